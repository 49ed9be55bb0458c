//! One bot's target practice, for `referee bench`.

use std::time::Duration;

use super::Fault;

#[derive(Clone, Debug, Default)]
pub struct Practice {
    /// By game: the shots that sank the fleet, or `None` after a fault.
    pub shots: Vec<Option<u16>>,
    /// The time of all those shots.
    pub time: Duration,
    pub own: Trouble,
    /// Of the bot that placed the fleets, if one did.
    pub placers: Trouble,
}

#[derive(Clone, Debug, Default)]
pub struct Trouble {
    pub faults: u64,
    /// With its game, from 1.
    pub first: Option<(u64, Fault)>,
}

impl Trouble {
    pub fn add(&mut self, other: Trouble) {
        self.faults += other.faults;
        self.first = self.first.take().into_iter().chain(other.first).min_by_key(|(game, _)| *game);
    }
}
