//! One bot's results in `referee bench`.

use std::time::Duration;

use referee_game::Side;
use referee_game::protocol::Reason;

use super::fault::Fault;
use super::game::GameRecord;

#[derive(Clone, Debug, Default)]
pub struct BenchResult {
    /// For each game, how many shots sank the fleet, or `None` after a fault.
    pub shots: Vec<Option<u16>>,
    /// The time of all those shots.
    pub time: Duration,
    pub own: FaultCount,
    /// The faults of the bot that placed the fleets, if a bot did.
    pub placer: FaultCount,
}

#[derive(Clone, Debug, Default)]
pub struct FaultCount {
    pub faults: u64,
    /// The first fault, and the id of its game.
    pub first: Option<(u64, Fault)>,
}

impl BenchResult {
    pub fn add_game(&mut self, game: &GameRecord) {
        if game.reason == Reason::Sunk {
            self.shots.push(Some(game.shots.len() as u16));
            self.time += game.shots.iter().map(|shot| shot.took).sum::<Duration>();
        } else {
            self.shots.push(None);
        }
        for fault in &game.faults {
            let count = if fault.by == Side::First { &mut self.own } else { &mut self.placer };
            count.add(FaultCount { faults: 1, first: Some((game.id, fault.clone())) });
        }
    }

    /// Adds the results of some games in a row, of which the first has this index.
    pub fn add_games(&mut self, first: usize, other: BenchResult) {
        for (slot, shots) in self.shots.iter_mut().skip(first).zip(other.shots) {
            *slot = shots;
        }
        self.time += other.time;
        self.own.add(other.own);
        self.placer.add(other.placer);
    }
}

impl FaultCount {
    fn add(&mut self, other: FaultCount) {
        self.faults += other.faults;
        let Some((game, fault)) = other.first else { return };
        if self.first.as_ref().is_none_or(|(earliest, _)| game < *earliest) {
            self.first = Some((game, fault));
        }
    }
}
