//! Running totals, so that a leaderboard need not read every game.

use std::ops::AddAssign;

use referee_game::Side;
use referee_game::protocol::Reason;

use super::fault::FAULT_REASONS;
use super::game::GameRecord;
use crate::spec::{BotId, MatchId, Values};

/// The score of one match, finished or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatchScore {
    pub id: MatchId,
    pub round: u32,
    pub bots: [BotId; 2],
    pub wins: [u32; 2],
    /// The games played. This exceeds the sum of `wins` if both bots lost a game.
    pub games: u32,
    pub is_finished: bool,
}

impl MatchScore {
    pub fn unplayed(id: MatchId, round: u32, bots: [BotId; 2]) -> MatchScore {
        MatchScore { id, round, bots, wins: [0, 0], games: 0, is_finished: false }
    }

    pub fn add_game(&mut self, game: &GameRecord) {
        self.wins = game.add_to_score(self.wins);
        self.games += 1;
    }

    /// Its games that one bot or the other won, which are those that are rated.
    pub fn rated_games(&self) -> u32 {
        self.wins[0] + self.wins[1]
    }
}

/// A match's score, with the totals of its two bots in the same order.
#[derive(Clone, Copy, Debug)]
pub struct MatchTotals {
    pub score: MatchScore,
    pub tallies: [Tally; 2],
}

impl MatchTotals {
    pub fn add_game(&mut self, game: &GameRecord) {
        self.score.add_game(game);
        for (tally, side) in self.tallies.iter_mut().zip([game.home(), !game.home()]) {
            *tally += Tally::of(game, side);
        }
    }
}

/// A match of `referee tune`, with the values that the tuned bot has in it.
#[derive(Clone, Debug)]
pub struct Trial {
    pub match_id: MatchId,
    pub values: Values,
    /// Once the match is finished: its score, and the tuned bot's totals.
    pub result: Option<(MatchScore, Tally)>,
}

/// One bot's totals over some games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Games won by sinking the fleet, and the shots fired in them.
    pub sinkings: u64,
    pub sinking_shots: u64,
    /// Fleets placed and shots fired, and the microseconds that they took.
    pub moves: u64,
    pub move_micros: u64,
    pub forfeits: u64,
    /// The number of faults for each of the [`FAULT_REASONS`].
    pub faults: [u64; FAULT_REASONS.len()],
}

impl Tally {
    /// For the shooter of a solo match. A game that it lost by a fault counts as shooting all the board's `cells`,
    /// and one that the placer lost is left out.
    pub fn shots_per_fleet(&self, score: &MatchScore, cells: f64) -> Option<f64> {
        let lost = f64::from(score.games - score.wins[0]);
        let counted = self.sinkings as f64 + lost;
        (counted > 0.0).then(|| (self.sinking_shots as f64 + lost * cells) / counted)
    }

    /// Its faults, and the games that it forfeited after too many.
    pub fn failures(&self) -> u64 {
        self.faults.into_iter().fold(self.forfeits, u64::saturating_add)
    }

    pub fn of(game: &GameRecord, side: Side) -> Tally {
        let mut tally = Tally::default();
        for shot in game.shots_by(side) {
            tally.moves += 1;
            tally.move_micros += shot.took.as_micros() as u64;
        }
        let won = game.winner == Some(side);
        if won && game.reason == Reason::Sunk {
            tally.sinkings = 1;
            tally.sinking_shots = tally.moves;
        }
        if game.fleets[side].is_some() {
            tally.moves += 1;
            tally.move_micros += game.overhead[side].place.as_micros() as u64;
        }
        tally.forfeits = (!won && game.reason == Reason::Forfeit).into();
        tally.faults = FAULT_REASONS.map(|reason| {
            let faults = game.faults.iter().filter(|fault| fault.by == side && fault.reason == reason);
            faults.count() as u64
        });
        tally
    }
}

impl AddAssign for Tally {
    /// Saturates, as the totals may come from a damaged file.
    fn add_assign(&mut self, other: Tally) {
        self.sinkings = self.sinkings.saturating_add(other.sinkings);
        self.sinking_shots = self.sinking_shots.saturating_add(other.sinking_shots);
        self.moves = self.moves.saturating_add(other.moves);
        self.move_micros = self.move_micros.saturating_add(other.move_micros);
        self.forfeits = self.forfeits.saturating_add(other.forfeits);
        for (total, more) in self.faults.iter_mut().zip(other.faults) {
            *total = total.saturating_add(more);
        }
    }
}
