//! Getting bots ready to play: building them, finding their programs, and setting up the sandbox.

mod binary;
mod build;
mod failed_builds;
mod field;
mod fingerprint;
pub mod frozen;
mod heap;
pub(crate) mod hints;
pub mod intake;
mod languages;
mod launch;
mod moved;
mod outputs;
mod prepared;
mod program;
mod sandbox;
mod windows;

pub use field::{Builds, NotReady, Preparation, Readiness, too_few_bots};
pub(crate) use heap::ran_out_of_heap;
pub use languages::Language;
pub(crate) use launch::{builtin_launch, of_bot as launch_of};
pub use moved::follow_move;
pub use prepared::PreparedBot;
pub use program::locate;
pub use sandbox::{check_layout, check_results_hidden, sandbox_for_this_machine, sandbox_warning};
