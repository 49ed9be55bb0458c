//! Getting bots ready to play: building them, finding their programs, and setting up the sandbox.

mod binary;
mod build;
mod copies;
mod failed_builds;
mod fingerprint;
mod heap;
pub(crate) mod hints;
mod host;
pub mod intake;
mod languages;
mod launch;
mod moved;
mod outputs;
mod preparation;
mod prepared;
mod program;
mod reach;
mod room;
mod sandbox;
mod watched;
mod windows;

pub(crate) use build::Builder;
pub use copies::{copy_folder, remove_folder};
pub(crate) use heap::ran_out_of_heap;
pub use host::Host;
pub use languages::{Language, current_languages};
pub use moved::{Move, follow_moves};
pub use preparation::{Builds, Preparation, too_few_bots};
pub use prepared::{Instance, NotReady, PreparedBot, Readiness};
pub use program::locate;
pub(crate) use reach::Reach;
pub use sandbox::{check_layout, check_results_hidden, warn_of_bots, warn_of_seed};
