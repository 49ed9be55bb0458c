//! Playing until the evidence is enough: a sequential probability ratio test on the scores of whole matches.
//!
//! Games within a match may depend on each other, so a sample is one match, a mirrored pair of matches, or a match of
//! each of the two bots against every opponent. `docs/measuring.md` has the method.

use std::collections::BTreeMap;

use serde::Serialize;
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::error::{Error, Result};
use crate::record::MatchTotals;
use crate::spec::{ComparePlan, Conditions, MAX_ROUNDS, MatchId, Question, SequentialTest};
use crate::{elo, text};

/// There is no verdict before this many matches, as fewer give a poor estimate of the variance.
const MIN_MATCHES: u64 = 10;
/// The same for samples, where one has many matches.
const MIN_SAMPLES: u64 = 5;
/// However alike two shooters seem, one fleet is taken to differ by this share of the board.
const RARE_DIFFERENCE: f64 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Stronger,
    NotStronger,
    Undecided,
}

/// Matches count in schedule order, however they finish, and none counts after the verdict.
#[derive(Clone)]
pub struct Evidence {
    pub test: SequentialTest,
    pub question: Question,
    /// How many matches have been counted. They are always the first ones of the schedule.
    pub matches: u64,
    /// The samples that say something. A game that both bots lost does not.
    pub samples: u64,
    /// The games that the new bot won, and that the old one won.
    pub wins: [u64; 2],
    /// Their faults and forfeits.
    pub failures: [u64; 2],
    /// For each opponent, the sum over the samples of the new and the old bot's results against it.
    by_opponent: Vec<[f64; 2]>,
    games_per_match: f64,
    cells: f64,
    sum: f64,
    sum_of_squares: f64,
    lowest: f64,
    highest: f64,
    /// Matches that wait for an earlier one, by id.
    waiting: BTreeMap<MatchId, MatchTotals>,
}

impl Evidence {
    /// `opponents` counts the bots besides the new and the old one.
    pub fn new(test: SequentialTest, question: Question, opponents: usize, conditions: &Conditions) -> Evidence {
        Evidence {
            test,
            question,
            matches: 0,
            samples: 0,
            wins: [0, 0],
            failures: [0, 0],
            by_opponent: vec![[0.0, 0.0]; opponents],
            games_per_match: conditions.games.into(),
            cells: (conditions.rules.rows * conditions.rules.columns) as f64,
            sum: 0.0,
            sum_of_squares: 0.0,
            lowest: f64::MAX,
            highest: f64::MIN,
            waiting: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, totals: MatchTotals) {
        self.waiting.insert(totals.score.id, totals);
        while !self.is_final()
            && let Some(sample) = self.take_next_sample()
        {
            if let Some(value) = self.count(&sample) {
                self.samples += 1;
                self.sum += value;
                self.sum_of_squares += value * value;
                self.lowest = self.lowest.min(value);
                self.highest = self.highest.max(value);
            }
        }
    }

    /// The matches of the next sample, once all of them are finished.
    fn take_next_sample(&mut self) -> Option<Vec<MatchTotals>> {
        let last = self.matches + self.matches_per_sample();
        let ids = (self.matches + 1..=last).map(MatchId);
        if !ids.clone().all(|id| self.waiting.contains_key(&id)) {
            return None;
        }
        self.matches = last;
        ids.map(|id| self.waiting.remove(&id)).collect()
    }

    /// Adds a sample to the totals, and returns its value, which is higher the better the new bot did.
    fn count(&mut self, sample: &[MatchTotals]) -> Option<f64> {
        let mut wins = [0, 0];
        for totals in sample {
            for (index, bot) in totals.score.bots.into_iter().enumerate().filter(|(_, bot)| *bot <= ComparePlan::OLD) {
                wins[bot.0] += u64::from(totals.score.wins[index]);
                self.failures[bot.0] += totals.tallies[index].failures();
            }
        }
        self.wins = [self.wins[0] + wins[0], self.wins[1] + wins[1]];
        if self.question == Question::HeadToHead {
            return share(wins[0] as f64, wins[1] as f64);
        }
        let results: Vec<f64> = sample.iter().map(|totals| self.result_of(totals)).collect::<Option<_>>()?;
        let mut difference = 0.0;
        for (sums, pair) in self.by_opponent.iter_mut().zip(results.chunks(2)) {
            *sums = [sums[0] + pair[0], sums[1] + pair[1]];
            difference += pair[0] - pair[1];
        }
        let mean = difference / self.by_opponent.len() as f64;
        Some(if self.question == Question::Pool { mean } else { -mean })
    }

    /// The new or the old bot's share of the games in a match against an opponent, or its shots for a fleet.
    fn result_of(&self, totals: &MatchTotals) -> Option<f64> {
        let own = usize::from(totals.score.bots[0] > ComparePlan::OLD);
        if self.question == Question::Pool {
            return share(totals.score.wins[own].into(), totals.score.wins[1 - own].into());
        }
        totals.tallies[own].shots_per_fleet(&totals.score, self.cells)
    }

    fn matches_per_sample(&self) -> u64 {
        match self.question {
            Question::HeadToHead if self.test.mirrored => 2,
            Question::HeadToHead => 1,
            Question::Pool | Question::Shots { .. } => 2 * self.by_opponent.len() as u64,
        }
    }

    /// There is no verdict before this many matches.
    pub fn min_matches(&self) -> u64 {
        MIN_MATCHES.max(MIN_SAMPLES * self.matches_per_sample())
    }

    /// How many matches `--max-games` allows, in whole samples.
    pub fn matches_within(&self, max_games: u64) -> Result<u32> {
        let matches = max_games / self.games_per_match as u64;
        if !(self.min_matches()..=MAX_ROUNDS.into()).contains(&matches) {
            let [least, most] =
                [self.min_matches(), MAX_ROUNDS.into()].map(|matches| matches * self.games_per_match as u64);
            return Err(Error::Input(format!(
                "--max-games {max_games} allows {} of {}, and this test takes from {} to {} games\n\
                 Change --max-games, or the length of a match with --games.",
                text::count(matches, "match"),
                self.games_per_match,
                text::thousands(least),
                text::thousands(most)
            )));
        }
        Ok((matches - matches % self.matches_per_sample()) as u32)
    }

    /// Whether to stop playing: there is a verdict, or no game says anything.
    pub fn is_final(&self) -> bool {
        self.verdict() != Verdict::Undecided || (self.matches >= self.min_matches() && self.samples == 0)
    }

    /// For each opponent, the new and the old bot's share of the games against it, or their shots for its fleets.
    pub fn results_by_opponent(&self) -> impl Iterator<Item = [f64; 2]> {
        self.by_opponent.iter().map(|sums| sums.map(|sum| sum / (self.samples as f64).max(1.0)))
    }

    /// The mean value of a sample.
    pub fn mean(&self) -> f64 {
        if self.samples == 0 { self.value_at(0.0) } else { self.sum / self.samples as f64 }
    }

    /// The variance of that value from one sample to the next. A few samples that agree do not make it 0.
    pub fn variance(&self) -> f64 {
        self.squared_differences().max(self.least_squares()) / (self.samples as f64 - 1.0).max(1.0)
    }

    /// The value that a sample has on average, if the new bot leads by this much: in Elo, or in shots saved.
    pub fn value_at(&self, lead: f64) -> f64 {
        match self.question {
            Question::HeadToHead => elo::share_won(lead),
            Question::Shots { .. } => lead,
            Question::Pool => {
                let games = 2.0 * self.samples as f64 * self.games_per_match;
                let mut difference = 0.0;
                for [new, old] in self.results_by_opponent() {
                    // One more win and one more loss keep a perfect score finite.
                    let wins = games * new.midpoint(old);
                    let middle = elo::lead(wins + 1.0, games - wins + 1.0);
                    difference += elo::share_won(middle + lead / 2.0) - elo::share_won(middle - lead / 2.0);
                }
                difference / self.by_opponent.len() as f64
            }
        }
    }

    /// The lead that should fail, and the one that should pass.
    pub fn hypotheses(&self) -> [f64; 2] {
        match self.question {
            Question::HeadToHead | Question::Pool => [self.test.elo0, self.test.elo1],
            Question::Shots { shots0, shots1 } => [shots0, shots1],
        }
    }

    /// The log-likelihood ratio.
    pub fn llr(&self) -> f64 {
        if self.samples == 0 {
            return 0.0;
        }
        let [low, high] = self.hypotheses().map(|lead| self.value_at(lead));
        let samples = self.samples as f64;
        // This is above 0 when the results are nearer to the lead that should pass.
        let lean = 2.0 * self.mean() - low - high;
        let variance = if self.test.mirrored {
            // Pairs of similar bots hardly vary, but a rare difference may be yet to come. So the pair that most
            // disagrees with the likely verdict counts extra, by a weight that was chosen by simulation.
            let most_contrary = if lean < 0.0 { self.highest } else { self.lowest };
            let against = most_contrary - self.mean();
            let squares = self.squared_differences() + 3.0 * against * against;
            squares.max(self.least_squares()) / (samples + 1.0)
        } else {
            self.variance().max(self.least_squares())
        };
        samples * (high - low) * lean / (2.0 * variance)
    }

    fn squared_differences(&self) -> f64 {
        self.sum_of_squares - self.sum * self.mean()
    }

    /// For wins, this is the variance of a sample of coin tosses.
    fn least_squares(&self) -> f64 {
        let games = self.games_per_match * self.by_opponent.len().max(1) as f64;
        match self.question {
            Question::HeadToHead => 0.25 / games,
            Question::Pool => 0.5 / games,
            Question::Shots { .. } => (RARE_DIFFERENCE * self.cells / games).powi(2),
        }
    }

    pub fn verdict(&self) -> Verdict {
        if self.samples * self.matches_per_sample() < self.min_matches() {
            return Verdict::Undecided;
        }
        let [lower, upper] = self.test.bounds();
        match self.llr() {
            llr if llr >= upper => Verdict::Stronger,
            llr if llr <= lower => Verdict::NotStronger,
            _ => Verdict::Undecided,
        }
    }

    /// Whether the new bot has so many more faults that, of two equal bots, it would in under 1 test of 40.
    pub fn has_new_bot_more_faults(&self) -> bool {
        let [new, old] = self.failures;
        Binomial::new(0.5, new + old).is_ok_and(|by_chance| by_chance.cdf(old) < 0.025)
    }
}

fn share(won: f64, lost: f64) -> Option<f64> {
    (won + lost > 0.0).then(|| won / (won + lost))
}

#[cfg(test)]
#[path = "sequential_tests.rs"]
mod tests;
