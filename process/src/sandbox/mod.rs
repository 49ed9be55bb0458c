//! The parts of the sandbox that need no platform calls. `sys` enforces a `Policy`, on Linux alone.

mod readable;
mod scratch;

pub use readable::{Home, Runtime, survey};
pub use scratch::{Scratch, make_private_folder_in};
