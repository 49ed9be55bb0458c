//! Other people's programs: starting them, exchanging lines against a clock, and ending them.
//!
//! Nothing here knows Battleship. All platform code and all `unsafe` live here.

mod bell;
mod child;
mod clock;
mod custody;
mod exchange;
mod keeper;
mod launch;
mod lifeline;
mod lines;
pub mod os;
mod pipes;
mod sandbox;
mod signals;
mod spawn;

pub use child::{Child, Ending, Pause, StartError};
pub use clock::Allowance;
pub use exchange::{Failure, Stall};
pub use keeper::run_keeper_if_asked;
pub use launch::{Launch, Program, locate};
pub use sandbox::{Confinement, Excess, OwnFolder, Sandbox, Scratch};
pub use signals::{Cancel, catch_interrupts, suspend_self};

use crate::error::{Error, cause};

/// The referee's own trouble with a system call, which no bot is charged for.
fn shortage(doing: &str, error: impl Into<std::io::Error>) -> Error {
    Error::Shortage(format!("cannot {doing}: {}", cause(&error.into())))
}
