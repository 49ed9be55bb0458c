//! One game, from the fleets to the last shot.

use std::time::Duration;

use referee_game::protocol::Reason;
use referee_game::{BySide, Cell, Duel, Fleet, Rules, ShotResult, Side};

use super::{Fault, LogEntry, Message};

/// A match that the schedule calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixture {
    /// From 1, in schedule order.
    pub id: u64,
    /// In a Swiss, the stage. Two bots meet at most once in a round, which keeps their seeds apart.
    pub round: u32,
    /// Indices into the run's bots. The first shoots first in odd games.
    pub bots: [usize; 2],
    /// A tied knockout match goes on beyond these.
    pub games: u32,
    /// The id of its first game; the others follow on.
    pub first_game: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shot {
    pub by: Side,
    pub cell: Cell,
    /// The truth, whatever was announced.
    pub result: ShotResult,
    pub took: Duration,
}

/// A bot's time in one game, apart from its shots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overhead {
    pub start: Duration,
    pub place: Duration,
    pub end: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameRecord {
    /// From 1, in schedule order.
    pub id: u64,
    pub round: u32,
    pub match_id: u64,
    /// Its number in the match.
    pub game: u32,
    /// Indices into the run's bots.
    pub bots: BySide<usize>,
    /// `None` when both lost.
    pub winner: Option<Side>,
    pub reason: Reason,
    pub faults: Vec<Fault>,
    pub fleets: BySide<Option<Fleet>>,
    pub shots: Vec<Shot>,
    pub overhead: BySide<Overhead>,
    pub log: Vec<LogEntry>,
}

impl GameRecord {
    /// A game of a match before anything has happened, which stands as a forfeit by both.
    pub fn unplayed(fixture: &Fixture, game: u32) -> GameRecord {
        let [home, away] = fixture.bots;
        GameRecord {
            id: fixture.first_game + u64::from(game) - 1,
            round: fixture.round,
            match_id: fixture.id,
            game,
            bots: if game % 2 == 1 { BySide::new(home, away) } else { BySide::new(away, home) },
            winner: None,
            reason: Reason::Forfeit,
            faults: Vec::new(),
            fleets: BySide::default(),
            shots: Vec::new(),
            overhead: BySide::default(),
            log: Vec::new(),
        }
    }

    /// The game before its first shot, if both fleets were placed.
    pub fn opening(&self, rules: &Rules) -> Option<Duel> {
        let BySide([Some(first), Some(second)]) = &self.fleets else { return None };
        Some(Duel::new(rules, BySide::new(first.clone(), second.clone())))
    }

    /// Fills in the shots by playing them, and checks that they lead to the recorded result.
    /// This is how every stored or exported game is read.
    pub fn replay(&mut self, rules: &Rules, shots: impl IntoIterator<Item = (Cell, Duration)>) -> Result<(), String> {
        let mut duel = self.opening(rules);
        self.shots.clear();
        for (cell, took) in shots {
            let duel = duel.as_mut().ok_or("it has shots, but a fleet is missing")?;
            let by = duel.turn();
            let result = duel.fire(cell).map_err(|error| format!("shot {}: {error}", self.shots.len() + 1))?;
            self.shots.push(Shot { by, cell, result, took });
        }
        let is_consistent = match (self.reason, duel.as_ref().map(|duel| (duel.winner(), duel.turn()))) {
            (Reason::Forfeit, state) => state.is_none(),
            (reason, Some((Some(winner), _))) => reason == Reason::Sunk && self.winner == Some(winner),
            (Reason::Sunk, _) => false,
            (reason, state) => {
                let stopped = |side| state.map_or(self.fleets[side].is_none(), |(_, turn)| turn == side);
                self.losing_faults().any(|fault| fault.reason == reason)
                    && Side::BOTH.into_iter().all(|side| {
                        let faulted = self.losing_faults().any(|fault| fault.by == side);
                        faulted == stopped(side) && faulted != (self.winner == Some(side))
                    })
            }
        };
        if is_consistent { Ok(()) } else { Err("its winner and reason do not follow from its shots and faults".into()) }
    }

    /// A fault at `end` changes no result.
    pub fn losing_faults(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter().filter(|fault| fault.message != Message::End)
    }

    pub fn shots_by(&self, side: Side) -> impl Iterator<Item = &Shot> {
        self.shots.iter().filter(move |shot| shot.by == side)
    }
}

/// In JSON a side is 0 or 1.
pub mod side_as_index {
    use referee_game::Side;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(side: &Side, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(side.index() as u8)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Side, D::Error> {
        Side::BOTH.get(usize::deserialize(deserializer)?).copied().ok_or_else(|| de::Error::custom("`by` is 0 or 1"))
    }
}
