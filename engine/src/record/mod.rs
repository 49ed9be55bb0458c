//! What a game leaves behind. The runner makes these, the store keeps them, and the views show them.

mod fault;
mod finding;
mod game;
mod log;
mod numbering;
mod practice;
mod tally;

pub use fault::{FAULT_REASONS, Fault, Message};
pub use finding::{Finding, Grade, Step};
pub use game::{Fixture, GameRecord, Overhead, Shot, side_as_index};
pub use log::{LogEntry, Moment, Stream};
pub use numbering::{cell_number, ship_number};
pub use practice::{Practice, Trouble};
pub use tally::{MatchScore, Tally};
