//! Results in words, for the terminal and the web alike.

mod field;
mod game;
mod ladder;
mod leaderboard;
pub mod ranking;
mod verdict;

pub use field::{choices, legend, roster_problems};
pub use game::{bot_name, change, fault, names, outcome, reply, rules};
pub use ladder::{changed_conditions, comparison};
pub use leaderboard::Leaderboard;
pub use verdict::verdict;
