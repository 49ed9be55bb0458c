//! One game, from the fleets to the last shot.

use std::collections::BTreeMap;
use std::time::Duration;

use referee_game::protocol::Reason;
use referee_game::{BySide, Cell, Direction, Duel, Fleet, Placement, Rules, ShotResult, Side};
use serde::{Deserialize, Serialize};

use super::fault::{Fault, Message};
use super::heat::Heat;
use super::log::LogEntry;
use crate::spec::{BotId, MatchId};

/// A match that the schedule calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fixture {
    /// In schedule order.
    pub id: MatchId,
    /// The round, or the Swiss stage. Two bots meet at most once in a round, so no two matches share their seeds.
    pub round: u32,
    /// The first opens the match.
    pub bots: [BotId; 2],
    /// The number of scheduled games. A tied knockout match plays more.
    pub games: u32,
    /// The id of its first game. The other games have the ids that follow.
    pub first_game: u64,
    /// Whether the first bot sinks the second one's fleets, and is never shot at.
    pub is_solo: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shot {
    pub by: Side,
    pub cell: Cell,
    /// What the shot really did, whatever the shooter was told.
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
    /// Counted from 1, in schedule order.
    pub id: u64,
    pub round: u32,
    pub match_id: MatchId,
    /// Its number in the match.
    pub game: u32,
    pub bots: BySide<BotId>,
    /// `None` when both lost.
    pub winner: Option<Side>,
    pub reason: Reason,
    pub faults: Vec<Fault>,
    pub fleets: BySide<Option<Fleet>>,
    pub shots: Vec<Shot>,
    pub overhead: BySide<Overhead>,
    pub log: Vec<LogEntry>,
    /// By the index of the shot.
    pub heat: BTreeMap<usize, Heat>,
    pub is_solo: bool,
}

/// The seeds that one side of a game had. They tell nothing of the other side's, or of any other game's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OwnSeeds {
    pub side: Side,
    /// What the bot was sent in `place`.
    pub for_bot: u64,
    /// What its fleet was drawn from, if it left that to the referee.
    pub for_fleet: u64,
}

/// The side that a match's first bot has in a game of that match, counted from 1. The bots take turns to shoot first.
pub fn home_side(game: u32, is_solo: bool) -> Side {
    if is_solo || game % 2 == 1 { Side::First } else { Side::Second }
}

/// A cell as one number. Results files hold these numbers, so they must never change.
pub fn cell_number(rules: &Rules, cell: Cell) -> usize {
    cell.row() * rules.columns + cell.column()
}

/// A ship's position as one number, which results files hold too.
pub fn ship_number(rules: &Rules, ship: Placement) -> usize {
    cell_number(rules, ship.at) * 2 + usize::from(ship.direction == Direction::Vertical)
}

impl Fixture {
    /// A match that belongs to no schedule.
    pub fn single(bots: [BotId; 2], games: u32) -> Fixture {
        Fixture { id: MatchId(1), round: 1, bots, games, first_game: 1, is_solo: false }
    }
}

impl GameRecord {
    /// A game in which nothing has happened yet. Until it is played, it counts as a forfeit by both bots.
    pub fn unplayed(fixture: &Fixture, game: u32) -> GameRecord {
        let [home, away] = fixture.bots;
        GameRecord {
            id: fixture.first_game + u64::from(game) - 1,
            round: fixture.round,
            match_id: fixture.id,
            game,
            bots: BySide::from_fn(|side| if side == home_side(game, fixture.is_solo) { home } else { away }),
            winner: None,
            reason: Reason::Forfeit,
            faults: Vec::new(),
            fleets: BySide::default(),
            shots: Vec::new(),
            overhead: BySide::default(),
            log: Vec::new(),
            heat: BTreeMap::new(),
            is_solo: fixture.is_solo,
        }
    }

    /// The side of the bot that opened the match.
    pub fn home(&self) -> Side {
        home_side(self.game, self.is_solo)
    }

    /// Adds this game to a match's score, in which the bot that opened the match comes first.
    pub fn add_to_score(&self, mut wins: [u32; 2]) -> [u32; 2] {
        if let Some(winner) = self.winner {
            wins[usize::from(winner != self.home())] += 1;
        }
        wins
    }

    pub fn side_of(&self, bot: BotId) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.bots[side] == bot)
    }

    pub fn fault_by(&self, side: Side) -> Option<&Fault> {
        self.faults.iter().find(|fault| fault.by == side)
    }

    /// The game before its first shot, if both fleets were placed.
    pub fn opening(&self, rules: &Rules) -> Option<Duel> {
        let BySide([Some(first), Some(second)]) = &self.fleets else { return None };
        let start = if self.is_solo { Duel::solo } else { Duel::new };
        Some(start(rules, BySide::new(first.clone(), second.clone())))
    }

    /// Fills in the shots by playing them, and checks that they lead to the recorded result.
    /// This is how every stored or exported game is read.
    pub fn replay(&mut self, rules: &Rules, shots: impl IntoIterator<Item = (Cell, Duration)>) -> Result<(), String> {
        let shots = shots.into_iter();
        let mut duel = self.opening(rules);
        self.shots.clear();
        self.shots.reserve_exact(shots.size_hint().0);
        for (cell, took) in shots {
            let duel = duel.as_mut().ok_or("it has shots, but a fleet is missing")?;
            let by = duel.turn();
            let result = duel.fire(cell).map_err(|error| format!("shot {}: {error}", self.shots.len() + 1))?;
            self.shots.push(Shot { by, cell, result, took });
        }
        if !self.result_follows_from(duel.as_ref()) {
            return Err("its winner and reason do not follow from its shots and faults".into());
        }
        Ok(())
    }

    /// `duel` is the game after its last shot, or `None` if a fleet is missing.
    fn result_follows_from(&self, duel: Option<&Duel>) -> bool {
        if self.reason == Reason::Forfeit {
            return duel.is_none();
        }
        if let Some(winner) = duel.and_then(Duel::winner) {
            return self.reason == Reason::Sunk && self.winner == Some(winner);
        }
        if self.reason == Reason::Sunk || !self.losing_faults().any(|fault| fault.reason == self.reason) {
            return false;
        }
        // A fault ended the game. Exactly the sides that owed an answer must have faulted, and must have lost.
        Side::BOTH.into_iter().all(|side| {
            let owed_an_answer = match duel {
                Some(duel) => duel.turn() == side,
                None => self.fleets[side].is_none(),
            };
            let has_faulted = self.losing_faults().any(|fault| fault.by == side);
            let has_lost = self.winner != Some(side);
            has_faulted == owed_an_answer && has_faulted == has_lost
        })
    }

    /// The faults that lost the game. A fault at `end` comes too late to change the result.
    pub fn losing_faults(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter().filter(|fault| fault.message != Message::End)
    }

    /// How many cells of the winner's fleet were never hit. `None` unless it won by sinking the other.
    pub fn margin(&self) -> Option<usize> {
        let winner = self.winner.filter(|_| self.reason == Reason::Sunk && !self.is_solo)?;
        let cells: usize = self.fleets[winner].as_ref()?.placements().iter().map(|ship| ship.length).sum();
        let hits = self.shots_by(!winner).filter(|shot| shot.result != ShotResult::Miss).count();
        Some(cells - hits)
    }

    /// The levels of the heat map that came with the shot of this index, if one did.
    pub fn heat_levels(&self, rules: &Rules, shot: usize) -> Option<Vec<u8>> {
        let heat = self.heat.get(&shot)?;
        let by = self.shots.get(shot)?.by;
        Some(self.levels_before(rules, heat, by, shot))
    }

    /// The levels of a heat map that a side made when this many shots had been fired.
    pub fn levels_before(&self, rules: &Rules, heat: &Heat, by: Side, fired: usize) -> Vec<u8> {
        let mut is_open = vec![true; rules.rows * rules.columns];
        for earlier in self.shots.iter().take(fired).filter(|earlier| earlier.by == by) {
            is_open[cell_number(rules, earlier.cell)] = false;
        }
        heat.levels(rules, |cell| is_open[cell_number(rules, cell)])
    }

    pub fn shots_by(&self, side: Side) -> impl Iterator<Item = &Shot> {
        self.shots.iter().filter(move |shot| shot.by == side)
    }
}
