//! The referee's side of `--on`: workers that other programs start, and tasks that are sent to them.
//!
//! It knows nothing of what a task is. `worker` is the other side, and `docs/clusters.md` is the manual.

mod attempts;
mod folder;
mod keeper;
mod launcher;
mod link;
pub(crate) mod messages;
mod outbox;
mod process;
mod seat;
mod sent_bot;
mod state;
mod status;

pub(crate) use attempts::Effort;
pub(crate) use folder::{SentFolder, unpack_folder};
pub use launcher::Launcher;
pub(crate) use outbox::Outbox;
pub(crate) use seat::{Seat, Stop};
pub(crate) use sent_bot::SentBot;
pub use state::Remote;
pub use status::WorkerStatus;
