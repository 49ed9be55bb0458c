//! Something that every entrant is to achieve by a certain time.

use jiff::Timestamp;

use crate::text::Untrusted;

/// The marks' own columns, whose names no milestone may take. The roster's columns come after the first eight.
#[rustfmt::skip]
pub const MARK_COLUMNS: [&str; 16] = [
    "bot", "status", "rank", "elo", "games", "wins", "faults", "reason",
    "version", "handed_in", "late", "elo_low", "elo_high", "entrant_rank", "same_as", "points",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Milestone {
    pub name: Untrusted,
    pub by: Timestamp,
    /// A builtin, or a bot that the organiser has added.
    pub against: Untrusted,
    /// Of the games, to pass.
    pub share: f64,
    pub games: u32,
    pub points: f64,
}

impl Milestone {
    pub fn wins_needed(&self) -> u32 {
        // Without the rounding, 0.55 of 100 games would come to a little over 55.
        crate::text::rounded(self.share * f64::from(self.games), 6).ceil() as u32
    }
}
