//! What a game leaves behind. The runner makes these, the store keeps them, and the views show them.

mod fault;
mod game;
mod log;
mod tally;

pub use fault::{FAULT_REASONS, Fault, Message};
pub use game::{Fixture, GameRecord, Overhead, Shot, side_as_index};
pub use log::{LogEntry, Moment, Stream};
pub use tally::{MatchScore, Tally};
