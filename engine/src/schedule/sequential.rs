//! Playing until the evidence is enough: a sequential probability ratio test on the scores of whole matches.
//!
//! Games within a match may depend on each other, so the match is the sample. `docs/measuring.md` has the method.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::record::MatchScore;

/// Fewer say too little of the variance.
pub const FEWEST_MATCHES: u64 = 10;

/// Whether the first bot leads the second by `elo1`, or only by `elo0`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SequentialTest {
    pub elo0: f64,
    pub elo1: f64,
    /// The chance of passing a bot that leads by `elo0`.
    pub alpha: f64,
    /// The chance of failing a bot that leads by `elo1`.
    pub beta: f64,
}

impl SequentialTest {
    /// Of the log-likelihood ratio: the lower, then the upper.
    pub fn bounds(self) -> [f64; 2] {
        [(self.beta / (1.0 - self.alpha)).ln(), ((1.0 - self.beta) / self.alpha).ln()]
    }
}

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
    /// Those counted, which are the first so many.
    pub matches: u64,
    games_per_match: u32,
    sum: f64,
    sum_of_squares: f64,
    /// Scores that wait for an earlier match, by id.
    early: BTreeMap<u64, f64>,
}

impl Evidence {
    pub fn new<'a>(
        test: SequentialTest,
        games_per_match: u32,
        scores: impl IntoIterator<Item = &'a MatchScore>,
    ) -> Evidence {
        let mut evidence =
            Evidence { test, matches: 0, games_per_match, sum: 0.0, sum_of_squares: 0.0, early: BTreeMap::new() };
        scores.into_iter().for_each(|score| evidence.add(score));
        evidence
    }

    pub fn add(&mut self, score: &MatchScore) {
        // A game that both lost counts half.
        let lead = (f64::from(score.wins[0]) - f64::from(score.wins[1])) / f64::from(score.games.max(1));
        self.early.insert(score.id, 0.5 + if score.bots[0] == 0 { lead } else { -lead } / 2.0);
        while self.verdict() == Verdict::Undecided
            && let Some(share) = self.early.remove(&(self.matches + 1))
        {
            self.matches += 1;
            self.sum += share;
            self.sum_of_squares += share * share;
        }
    }

    /// The log-likelihood ratio.
    pub fn llr(&self) -> f64 {
        let matches = self.matches as f64;
        let mean = self.sum / matches.max(1.0);
        let variance = (self.sum_of_squares - self.sum * mean) / (matches - 1.0).max(1.0);
        let [low, high] = [self.test.elo0, self.test.elo1].map(|elo| 1.0 / (1.0 + 10f64.powf(-elo / 400.0)));
        matches * (high - low) * (2.0 * mean - low - high)
            / (2.0 * variance.max(0.25 / f64::from(self.games_per_match)))
    }

    pub fn verdict(&self) -> Verdict {
        let [lower, upper] = self.test.bounds();
        match self.llr() {
            _ if self.matches < FEWEST_MATCHES => Verdict::Undecided,
            llr if llr >= upper => Verdict::Stronger,
            llr if llr <= lower => Verdict::NotStronger,
            _ => Verdict::Undecided,
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::distr::{Bernoulli, Distribution};
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::testing::score;

    const USUAL: SequentialTest = SequentialTest { elo0: 0.0, elo1: 10.0, alpha: 0.05, beta: 0.05 };

    fn won(id: u64, wins: u32) -> MatchScore {
        let score = if id % 2 == 1 { score([0, 1], [wins, 100 - wins]) } else { score([1, 0], [100 - wins, wins]) };
        MatchScore { id, ..score }
    }

    #[test]
    fn steady_scores_give_the_known_ratios() {
        for (matches, wins, llr) in [(10, 55, 2.464), (10, 50, -0.414), (1, 60, 0.534)] {
            let evidence = Evidence::new(USUAL, 100, &Vec::from_iter((1..=matches).map(|id| won(id, wins))));
            assert!((evidence.llr() / llr - 1.0).abs() < 0.002, "{}", evidence.llr());
        }
    }

    #[test]
    fn the_verdict_waits_for_the_tenth_match_in_order_and_then_stands() {
        let mut evidence = Evidence::new(USUAL, 100, &Vec::from_iter((2..=10).map(|id| won(id, 100))));
        (11..=30).for_each(|id| evidence.add(&won(id, 0)));
        assert_eq!((evidence.matches, evidence.verdict()), (0, Verdict::Undecided));
        evidence.add(&won(1, 100));
        assert_eq!((evidence.matches, evidence.verdict()), (10, Verdict::Stronger));
    }

    /// The shares of tests that pass and that reach the usual cap, and their mean length in games. Each match's
    /// chance of a win is off by up to `luck`, as when a bot keeps one fleet for a whole match.
    fn simulate(elo: f64, luck: f64, tests: u32) -> [f64; 3] {
        let (mut rng, mut totals) = (ChaCha8Rng::seed_from_u64(1), [0.0; 3]);
        for _ in 0..tests {
            let mut evidence = Evidence::new(USUAL, 100, []);
            while evidence.verdict() == Verdict::Undecided && evidence.matches < 1000 {
                let chance = 1.0 / (1.0 + 10f64.powf(-elo / 400.0)) + luck * rng.random_range(-1.0..1.0);
                let wins = Bernoulli::new(chance).unwrap().sample_iter(&mut rng).take(100).filter(|&won| won).count();
                evidence.add(&won(evidence.matches + 1, wins as u32));
            }
            totals[0] += f64::from(evidence.verdict() == Verdict::Stronger);
            totals[1] += f64::from(evidence.verdict() == Verdict::Undecided);
            totals[2] += evidence.matches as f64 * 100.0;
        }
        totals.map(|total| total / f64::from(tests))
    }

    /// `SIMULATED_TESTS` sets the number for each row.
    #[test]
    fn error_rates_hold_whether_or_not_games_are_independent() {
        let tests = std::env::var("SIMULATED_TESTS").map_or(300, |tests| tests.parse().unwrap());
        for luck in [0.0, 0.15] {
            for (elo, expected) in [(0.0, 0.0..0.08), (10.0, 0.92..1.0), (30.0, 0.99..1.01)] {
                let [passed, undecided, games] = simulate(elo, luck, tests);
                println!("luck {luck}, {elo} Elo: {passed} passed, {undecided} undecided, {games:.0} games");
                assert!(expected.contains(&passed));
            }
        }
    }
}
