//! Other people's programs: starting them, exchanging lines against a clock, and ending them.
//!
//! Nothing here knows Battleship. All platform code and all `unsafe` are here.
//! This crate is internal to `referee`, and offers no API to others.

#![expect(missing_docs, reason = "an internal crate")]

mod cancel;
mod child;
mod clock;
mod ending;
mod ending_text;
mod error;
mod exchange;
mod interrupts;
mod launch;
mod lines;
mod names;
mod pause;
mod pipes;
mod reading;
mod sandbox;
pub mod sys;
mod work;

pub use cancel::Cancel;
pub use child::Child;
pub use clock::Allowance;
pub use ending::{Ending, ExceededLimit};
pub use error::{Error, StartError, cause};
pub use exchange::{Failure, Stall};
pub use interrupts::{catch_interrupts, set_exit_message};
pub use launch::{Launch, Policy, Program};
pub use pause::{Pause, wait_while_held};
pub use sandbox::{Home, Runtime, Scratch, make_private_folder_in, survey};
pub use sys::run_supervisor_if_asked;
