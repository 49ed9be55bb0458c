//! The leaderboard's figures.

use std::cmp::Reverse;
use std::time::Duration;

use super::ratings::{Rating, rate};
use crate::config::{Format, Settings};
use crate::record::{MatchScore, Tally};
use crate::schedule::knockout::{Bracket, Reach};
use crate::schedule::{self, swiss};
use crate::store::Summary;

pub struct Standings {
    /// Best first.
    pub rows: Vec<Standing>,
    pub games: u64,
    pub assumes_independence: bool,
    /// Of a knockout.
    pub bracket: Option<Bracket>,
}

pub struct Standing {
    /// From 1. Bots that cannot be told apart share one.
    pub rank: usize,
    pub bot: usize,
    pub achievement: Achievement,
    /// `None` without a rated game.
    pub rating: Option<Rating>,
    pub games: u64,
    pub wins: u64,
    pub tally: Tally,
}

/// What a bot's rank rests on, which depends on the schedule.
#[derive(Clone, Copy)]
pub enum Achievement {
    Elo,
    Swiss(swiss::Card),
    Knockout(Reach),
}

impl Standings {
    pub fn new(settings: &Settings, summary: &Summary) -> Standings {
        let (bots, finished) = (settings.bots.len(), || schedule::finished(&summary.scores));
        let bracket = (settings.schedule == Format::Knockout).then(|| Bracket::new(bots, &finished()));
        let achievements: Vec<Achievement> = match (&bracket, settings.schedule) {
            (Some(bracket), _) => bracket.reaches(bots).into_iter().map(Achievement::Knockout).collect(),
            (_, Format::Swiss) => swiss::cards(bots, &finished()).into_iter().map(Achievement::Swiss).collect(),
            _ => vec![Achievement::Elo; bots],
        };
        let ratings = rate(bots, &summary.scores);
        let mut rows: Vec<Standing> = (ratings.by_bot.iter().zip(&summary.tallies).enumerate())
            .map(|(bot, (&rating, &tally))| Standing {
                rank: 0,
                bot,
                achievement: achievements[bot],
                rating,
                games: 0,
                wins: 0,
                tally,
            })
            .collect();
        for score in &summary.scores {
            for (bot, wins) in score.bots.into_iter().zip(score.wins) {
                rows[bot].games += u64::from(score.games);
                rows[bot].wins += u64::from(wins);
            }
        }
        rows.sort_by_key(|row| Reverse((row.merit(), row.rounded_elo())));
        for place in 0..rows.len() {
            let is_tied = place > 0 && rows[place].merit() == rows[place - 1].merit();
            rows[place].rank = if is_tied { rows[place - 1].rank } else { place + 1 };
        }
        let games = summary.scores.iter().map(|score| u64::from(score.games)).sum();
        Standings { rows, games, assumes_independence: ratings.assumes_independence, bracket }
    }

    /// Each bot's wins and games against each other, both in the order of `rows`.
    pub fn head_to_head(&self, scores: &[MatchScore]) -> Vec<Vec<[u64; 2]>> {
        let mut places = vec![0; self.rows.len()];
        self.rows.iter().enumerate().for_each(|(place, row)| places[row.bot] = place);
        let mut grid = vec![vec![[0, 0]; places.len()]; places.len()];
        for (score, seat) in scores.iter().flat_map(|score| [(score, 0), (score, 1)]) {
            let [wins, games] = &mut grid[places[score.bots[seat]]][places[score.bots[1 - seat]]];
            *wins += u64::from(score.wins[seat]);
            *games += u64::from(score.games);
        }
        grid
    }
}

/// To the nearest whole one. `None` without games.
pub fn percent_won(wins: u64, games: u64) -> Option<u64> {
    (wins * 200 + games).checked_div(games * 2)
}

impl Standing {
    /// Greater ranks higher.
    fn merit(&self) -> [i64; 3] {
        match self.achievement {
            Achievement::Elo => [self.rounded_elo(), 0, 0],
            Achievement::Swiss(card) => card.merit().map(u64::cast_signed),
            Achievement::Knockout(reach) => [reach.round.into(), reach.is_unbeaten.into(), 0],
        }
    }

    /// To a hundredth of a point, so that rounding noise breaks no tie.
    fn rounded_elo(&self) -> i64 {
        self.rating.map_or(i64::MIN, |rating| (rating.elo * 100.0).round() as i64)
    }

    /// Elo, and the low and high ends of its interval. Without a rated game, the prior's.
    pub fn elo(&self) -> [f64; 3] {
        let Rating { elo, margin } = self.rating.unwrap_or(Rating::UNKNOWN);
        [elo, elo - margin, elo + margin]
    }

    pub fn losses(&self) -> u64 {
        self.games - self.wins
    }

    pub fn shots_per_win(&self) -> Option<f64> {
        (self.tally.sinkings > 0).then(|| self.tally.sinking_shots as f64 / self.tally.sinkings as f64)
    }

    pub fn time_per_move(&self) -> Option<Duration> {
        self.tally.move_micros.saturating_mul(1000).checked_div(self.tally.moves).map(Duration::from_nanos)
    }

    pub fn faults(&self) -> u64 {
        self.tally.faults.into_iter().fold(0, u64::saturating_add)
    }
}
