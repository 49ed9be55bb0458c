//! Playing until the evidence is enough: a sequential probability ratio test on the scores of whole matches.
//!
//! Games within a match may depend on each other, so the sample is a match, or a mirrored pair of matches.
//! `docs/measuring.md` has the method.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::elo;
use crate::record::MatchScore;
use crate::spec::{BotId, MatchId, SequentialTest};

/// There is no verdict before this many matches, as fewer give a poor estimate of the variance.
pub const MIN_MATCHES: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Stronger,
    NotStronger,
    Undecided,
}

/// Matches count in schedule order, however they finish, and none counts after the verdict.
pub struct Evidence {
    pub test: SequentialTest,
    /// How many matches have been counted. They are always the first ones of the schedule.
    pub matches: u64,
    /// The samples with a game that one bot won. A game that both lost says nothing about which is stronger.
    pub samples: u64,
    /// The games in them that the first bot won, and that the second won.
    pub wins: [u64; 2],
    games_per_match: u32,
    /// The sum over the samples of the first bot's share of the games.
    sum: f64,
    sum_of_squares: f64,
    lowest_share: f64,
    highest_share: f64,
    /// Scores that wait for an earlier match, by id.
    waiting: BTreeMap<MatchId, [u32; 2]>,
}

impl Evidence {
    pub fn new<'a>(
        test: SequentialTest,
        games_per_match: u32,
        scores: impl IntoIterator<Item = &'a MatchScore>,
    ) -> Self {
        let mut evidence = Evidence {
            test,
            matches: 0,
            samples: 0,
            wins: [0, 0],
            games_per_match,
            sum: 0.0,
            sum_of_squares: 0.0,
            lowest_share: 1.0,
            highest_share: 0.0,
            waiting: BTreeMap::new(),
        };
        for score in scores {
            evidence.add(score);
        }
        evidence
    }

    pub fn add(&mut self, score: &MatchScore) {
        let mut wins = score.wins;
        if score.bots[0] != BotId(0) {
            wins.reverse();
        }
        self.waiting.insert(score.id, wins);
        while !self.is_final()
            && let Some([won, lost]) = self.take_next_sample()
        {
            if won + lost > 0 {
                self.count_sample(won, lost);
            }
        }
    }

    /// The games that the first bot won and lost in the next sample, once all its matches are finished.
    fn take_next_sample(&mut self) -> Option<[u64; 2]> {
        let last = self.matches + self.matches_per_sample();
        let ids = (self.matches + 1..=last).map(MatchId);
        if !ids.clone().all(|id| self.waiting.contains_key(&id)) {
            return None;
        }
        let mut totals = [0, 0];
        for id in ids {
            let [won, lost] = self.waiting.remove(&id)?;
            totals[0] += u64::from(won);
            totals[1] += u64::from(lost);
        }
        self.matches = last;
        Some(totals)
    }

    fn count_sample(&mut self, won: u64, lost: u64) {
        let share = won as f64 / (won + lost) as f64;
        self.samples += 1;
        self.wins[0] += won;
        self.wins[1] += lost;
        self.sum += share;
        self.sum_of_squares += share * share;
        self.lowest_share = self.lowest_share.min(share);
        self.highest_share = self.highest_share.max(share);
    }

    fn matches_per_sample(&self) -> u64 {
        if self.test.mirrored { 2 } else { 1 }
    }

    /// Whether to stop playing: there is a verdict, or neither bot can win a game.
    pub fn is_final(&self) -> bool {
        self.verdict() != Verdict::Undecided || (self.matches >= MIN_MATCHES && self.samples == 0)
    }

    /// The first bot's share of the games in a sample, on average.
    pub fn mean(&self) -> f64 {
        self.sum / (self.samples as f64).max(1.0)
    }

    /// The variance of that share from one sample to the next. A few samples that agree do not make it 0.
    pub fn variance(&self) -> f64 {
        self.squared_differences().max(self.coin_toss_variance()) / (self.samples as f64 - 1.0).max(1.0)
    }

    /// The log-likelihood ratio.
    pub fn llr(&self) -> f64 {
        let low = elo::share_won(self.test.elo0);
        let high = elo::share_won(self.test.elo1);
        let samples = self.samples as f64;
        // This is above 0 when the results are nearer to `elo1` than to `elo0`.
        let lean = 2.0 * self.mean() - low - high;
        let variance = if self.test.mirrored {
            // Pairs of similar bots hardly vary, but a rare difference may be yet to come. So the pair that most
            // disagrees with the likely verdict counts extra, by a weight that was chosen by simulation.
            let most_contrary = if lean < 0.0 { self.highest_share } else { self.lowest_share };
            let against = most_contrary - self.mean();
            let squares = self.squared_differences() + 3.0 * against * against;
            squares.max(self.coin_toss_variance()) / (samples + 1.0)
        } else {
            self.variance().max(self.coin_toss_variance())
        };
        samples * (high - low) * lean / (2.0 * variance)
    }

    fn squared_differences(&self) -> f64 {
        self.sum_of_squares - self.sum * self.mean()
    }

    fn coin_toss_variance(&self) -> f64 {
        0.25 / f64::from(self.games_per_match)
    }

    pub fn verdict(&self) -> Verdict {
        if self.samples * self.matches_per_sample() < MIN_MATCHES {
            return Verdict::Undecided;
        }
        let [lower, upper] = self.test.bounds();
        match self.llr() {
            llr if llr >= upper => Verdict::Stronger,
            llr if llr <= lower => Verdict::NotStronger,
            _ => Verdict::Undecided,
        }
    }
}

#[cfg(test)]
#[path = "sequential_tests.rs"]
mod tests;
