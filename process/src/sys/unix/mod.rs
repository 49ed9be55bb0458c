//! What Linux and macOS do alike.

mod files;
mod folders;
mod pipes;
mod signals;
mod stderr_notifier;
mod supervisor;

pub use files::*;
pub(crate) use folders::make_private_folder;
pub use folders::{remove_tree, unlock_tree};
pub(crate) use pipes::*;
pub use signals::*;
pub(crate) use supervisor::Supervisor as Tree;
pub use supervisor::run_supervisor_if_asked;

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
