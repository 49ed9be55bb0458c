//! Signs that the games of one match depend on each other, gathered game by game in bounded memory.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use referee_game::Fleet;

use super::game::GameRecord;

/// Only this many fleets of each bot are compared.
const MAX_FLEETS: u32 = 1000;
/// A match is cut into between half as many and this many stretches of games.
const MAX_STRETCHES: usize = 10;
const MIN_STRETCHES: usize = 4;
/// Independent games drift more than this in about one match of 100.
const MIN_DRIFT: f64 = 3.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dependence {
    /// The chance that two games have the same fleet, for the bot that repeats its fleets more.
    pub repeats: f64,
    /// How many times more the score varies from one stretch of games to the next than it would by chance.
    /// It is 1 unless that is clear.
    pub drift: f64,
}

/// How often the fleets of one bot repeat.
#[derive(Clone, Default)]
pub struct Repeats {
    times_seen: HashMap<u64, u32>,
    fleets: u32,
    equal_pairs: u32,
}

impl Repeats {
    pub fn add(&mut self, fleet: &Fleet) {
        if self.fleets < MAX_FLEETS {
            let mut hasher = DefaultHasher::new();
            fleet.hash(&mut hasher);
            let seen = self.times_seen.entry(hasher.finish()).or_default();
            self.equal_pairs += *seen;
            *seen += 1;
            self.fleets += 1;
        }
    }

    /// The chance that two of the fleets are the same.
    pub fn chance(&self) -> f64 {
        let pairs = self.fleets * self.fleets.saturating_sub(1) / 2;
        f64::from(self.equal_pairs) / f64::from(pairs.max(1))
    }
}

/// Follows the games of one match.
#[derive(Clone)]
pub struct DependenceCount {
    repeats: [Repeats; 2],
    /// The score in each stretch of games. The last may be shorter than the others.
    stretches: Vec<[u32; 2]>,
    /// It is even, so that each bot shoots first equally often in a stretch.
    stretch_length: u32,
}

impl Default for DependenceCount {
    fn default() -> DependenceCount {
        DependenceCount { repeats: Default::default(), stretches: Vec::new(), stretch_length: 2 }
    }
}

impl DependenceCount {
    pub fn add_game(&mut self, game: &GameRecord) {
        for (repeats, side) in self.repeats.iter_mut().zip([game.home(), !game.home()]) {
            if let Some(fleet) = &game.fleets[side] {
                repeats.add(fleet);
            }
        }
        if let Some(winner) = game.winner {
            self.add_result(winner == game.home());
        }
    }

    pub(crate) fn add_result(&mut self, has_home_won: bool) {
        if self.stretches.last().is_none_or(|[won, lost]| won + lost == self.stretch_length) {
            if self.stretches.len() == MAX_STRETCHES {
                let joined = self.stretches.chunks(2).map(|two| [two[0][0] + two[1][0], two[0][1] + two[1][1]]);
                self.stretches = joined.collect();
                self.stretch_length *= 2;
            }
            self.stretches.push([0, 0]);
        }
        if let Some(last) = self.stretches.last_mut() {
            last[usize::from(!has_home_won)] += 1;
        }
    }

    /// `None` if there is no sign of any.
    pub fn dependence(&self) -> Option<Dependence> {
        let repeats = self.repeats[0].chance().max(self.repeats[1].chance());
        let drift = self.drift().filter(|&drift| drift > MIN_DRIFT);
        (repeats > 0.0 || drift.is_some()).then(|| Dependence { repeats, drift: drift.unwrap_or(1.0) })
    }

    fn drift(&self) -> Option<f64> {
        let wins: u32 = self.stretches.iter().map(|[won, _]| won).sum();
        let losses: u32 = self.stretches.iter().map(|[_, lost]| lost).sum();
        if self.stretches.len() < MIN_STRETCHES || wins == 0 || losses == 0 {
            return None;
        }
        let share = f64::from(wins) / f64::from(wins + losses);
        let mut squares = 0.0;
        for &[won, lost] in &self.stretches {
            let games = f64::from(won + lost);
            squares += (f64::from(won) - games * share).powi(2) / (games * share * (1.0 - share));
        }
        Some(squares / (self.stretches.len() - 1) as f64)
    }
}
