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
        let is_sunk = game.reason == Reason::Sunk;
        self.shots.push(is_sunk.then_some(game.shots.len() as u16));
        self.time += game.shots.iter().filter(|_| is_sunk).map(|shot| shot.took).sum::<Duration>();
        for fault in &game.faults {
            let count = if fault.by == Side::First { &mut self.own } else { &mut self.placer };
            count.add(FaultCount { faults: 1, first: Some((game.id, fault.clone())) });
        }
    }

    /// Adds the results of some games in a row, of which the first has this index.
    pub fn add_games(&mut self, first: usize, other: BenchResult) {
        self.shots.iter_mut().skip(first).zip(other.shots).for_each(|(shots, other)| *shots = other);
        self.time += other.time;
        self.own.add(other.own);
        self.placer.add(other.placer);
    }
}

impl FaultCount {
    fn add(&mut self, other: FaultCount) {
        self.faults += other.faults;
        self.first = self.first.take().into_iter().chain(other.first).min_by_key(|(game, _)| *game);
    }
}
