//! Playing until the evidence is enough: a sequential probability ratio test on the scores of whole matches.
//!
//! Games within a match may depend on each other, so the sample is a match, or a mirrored pair of matches.
//! `docs/measuring.md` has the method.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::elo;
use crate::record::MatchScore;
use crate::spec::SequentialTest;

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
    sum: f64,
    sum_of_squares: f64,
    /// The lowest and the highest share of any sample.
    extremes: [f64; 2],
    /// Scores that wait for an earlier match, by id.
    waiting: BTreeMap<u64, [u32; 2]>,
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
            extremes: [1.0, 0.0],
            waiting: BTreeMap::new(),
        };
        scores.into_iter().for_each(|score| evidence.add(score));
        evidence
    }

    pub fn add(&mut self, score: &MatchScore) {
        let first = usize::from(score.bots[0] != 0);
        self.waiting.insert(score.id, [score.wins[first], score.wins[1 - first]]);
        while !self.is_final() {
            let ids = self.matches + 1..=self.matches + self.matches_per_sample();
            if !ids.clone().all(|id| self.waiting.contains_key(&id)) {
                break;
            }
            self.matches = *ids.end();
            let scores = Vec::from_iter(ids.filter_map(|id| self.waiting.remove(&id)));
            let [won, lost] = [0, 1].map(|bot| scores.iter().map(|wins| u64::from(wins[bot])).sum::<u64>());
            if won + lost > 0 {
                let share = won as f64 / (won + lost) as f64;
                self.samples += 1;
                self.wins = [self.wins[0] + won, self.wins[1] + lost];
                self.sum += share;
                self.sum_of_squares += share * share;
                self.extremes = [self.extremes[0].min(share), self.extremes[1].max(share)];
            }
        }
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
        let [low, high] = [self.test.elo0, self.test.elo1].map(elo::share_won);
        let (samples, lean) = (self.samples as f64, 2.0 * self.mean() - low - high);
        let variance = if self.test.mirrored {
            // Pairs of like bots hardly vary, but a rare difference may be yet to come. So the pair that speaks most
            // against the verdict in sight has extra weight, and the floor falls only slowly. That weight was
            // chosen by simulation.
            let against = self.extremes[usize::from(lean < 0.0)] - self.mean();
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
        let [lower, upper] = self.test.bounds();
        match self.llr() {
            _ if self.samples * self.matches_per_sample() < MIN_MATCHES => Verdict::Undecided,
            llr if llr >= upper => Verdict::Stronger,
            llr if llr <= lower => Verdict::NotStronger,
            _ => Verdict::Undecided,
        }
    }
}

#[cfg(test)]
#[path = "sequential_tests.rs"]
mod tests;
