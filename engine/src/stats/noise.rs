//! How much the score of each match would vary with the seed. `docs/results.md` explains the method.

use std::collections::BTreeMap;

use referee_game::{Fleet, Rules};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::student::{NORMAL_95, student_95};
use crate::record::{Dependence, MatchScore, Repeats};
use crate::spec::MatchId;

/// A pair's games count as dependent if its scores may vary this many times more than those of independent games.
const MIN_SUSPECTED: f64 = 2.0;
/// Drift is measured over a few stretches of games, so it may well be this many times what was seen.
const DRIFT_ALLOWANCE: f64 = 2.0;
/// On a small board fleets repeat by chance, and more often for a bot that merely prefers some.
const CHANCE_REPEATS_ALLOWANCE: f64 = 4.0;
const FLEETS_DRAWN: u64 = 200;
/// The degrees of freedom that it takes to trust a measured dispersion, for independent and for dependent games.
const MIN_FREEDOM: f64 = 6.0;
const MIN_FREEDOM_IF_DEPENDENT: f64 = 3.0;
/// A pair's share of wins is drawn towards what the ratings expect, with the weight of this many games.
const EXPECTED_SHARE_WEIGHT: f64 = 10.0;

/// What is known of a run's matches, besides their scores.
#[derive(Default)]
pub struct Design {
    /// Whether another seed would pair the same bots. A matchup is then part of the result, and no noise.
    pub has_fixed_pairs: bool,
    /// For the matches whose games repeat or drift: how many times more than usual their scores may vary.
    pub suspected: BTreeMap<MatchId, f64>,
}

impl Design {
    pub fn new(
        rules: &Rules,
        has_fixed_pairs: bool,
        scores: &[MatchScore],
        dependence: &BTreeMap<MatchId, Dependence>,
    ) -> Design {
        let mut by_chance = None;
        let mut suspected = BTreeMap::new();
        for score in scores {
            let Some(Dependence { repeats, drift }) = dependence.get(&score.id).copied() else { continue };
            let by_chance = *by_chance.get_or_insert_with(|| chance_of_repeat(rules));
            let is_repeating = repeats > (CHANCE_REPEATS_ALLOWANCE * by_chance).min(by_chance.midpoint(1.0));
            let for_repeats = if is_repeating { 1.0 + (f64::from(score.rated_games()) - 1.0) * repeats } else { 1.0 };
            let for_drift = if drift > 1.0 { DRIFT_ALLOWANCE * drift } else { 1.0 };
            suspected.insert(score.id, for_repeats.max(for_drift));
        }
        Design { has_fixed_pairs, suspected }
    }
}

/// The chance that two uniform fleets are the same.
fn chance_of_repeat(rules: &Rules) -> f64 {
    let mut repeats = Repeats::default();
    for seed in 0..FLEETS_DRAWN {
        repeats.add(&Fleet::random(rules, seed));
    }
    repeats.chance()
}

/// A match, seen from the bot with the lower number.
pub(super) struct FittedMatch {
    pub(super) bots: [usize; 2],
    pub(super) wins: f64,
    pub(super) games: f64,
    /// The share of wins that the ratings expect.
    pub(super) expected: f64,
    /// From 0 to 1: how far the ratings follow this match's own score.
    pub(super) leverage: f64,
    pub(super) suspected: f64,
}

pub(super) struct Noise {
    /// For each match, the variance of its wins, with the allowance of Student's t where it was measured.
    pub(super) variances: Vec<f64>,
    /// Some games are taken as independent, and there are too few matches to check that.
    pub(super) assumes_independence: bool,
    /// Some games repeat or drift, and there are too few matches to measure how much that matters.
    pub(super) discounts_games: bool,
}

/// A sum of squared differences, each in units of its usual variance.
#[derive(Clone, Copy, Default)]
struct Scatter {
    squares: f64,
    freedom: f64,
}

impl Scatter {
    fn add(&mut self, played: &FittedMatch, share: f64) {
        let variance = (played.games * share * (1.0 - share)).max(1e-12);
        self.squares += (played.wins - played.games * share).powi(2) / variance;
    }

    /// It is never less than that of independent games.
    fn dispersion(self) -> f64 {
        let allowance = (student_95(self.freedom.max(1.0)) / NORMAL_95).powi(2);
        (allowance * self.squares / self.freedom).max(1.0)
    }

    fn is_clearly_wide(self) -> bool {
        ChiSquared::new(self.freedom).is_ok_and(|distribution| distribution.cdf(self.squares) > 0.99)
    }
}

/// How the matches of some pairs vary.
#[derive(Default)]
struct Group {
    /// Between the rounds of each pair. That is noise alone.
    between_rounds: Scatter,
    /// Around what the ratings expect. That is noise and matchups together.
    around_ratings: Scatter,
}

impl Group {
    fn add_pair(&mut self, pair: &[FittedMatch]) {
        let [wins, games] = totals(pair);
        // A pair in which one bot won every game shows nothing of how scores vary.
        let shows_noise = wins > 0.0 && wins < games;
        for played in pair {
            self.around_ratings.add(played, played.expected);
            self.around_ratings.freedom += (1.0 - played.leverage).max(0.0);
            if shows_noise {
                self.between_rounds.add(played, wins / games);
            }
        }
        if shows_noise {
            self.between_rounds.freedom += (pair.len() - 1) as f64;
        }
    }

    fn dispersion_if_independent(&self, has_fixed_pairs: bool) -> Option<f64> {
        let scatter = if has_fixed_pairs { self.between_rounds } else { self.around_ratings };
        let is_trusted = scatter.freedom >= MIN_FREEDOM || scatter.freedom >= 0.9 && scatter.is_clearly_wide();
        is_trusted.then(|| scatter.dispersion())
    }

    fn dispersion_if_dependent(&self, has_fixed_pairs: bool) -> Option<f64> {
        let is_trusted = |scatter: &Scatter| scatter.freedom >= MIN_FREEDOM_IF_DEPENDENT;
        let best = Some(self.between_rounds).filter(|scatter| has_fixed_pairs && is_trusted(scatter));
        best.or(Some(self.around_ratings).filter(is_trusted)).map(Scatter::dispersion)
    }
}

/// `matches` must be sorted by their bots.
pub(super) fn measure(matches: &[FittedMatch], has_fixed_pairs: bool) -> Noise {
    let pairs = || matches.chunk_by(|a, b| a.bots == b.bots);
    let mut independent = Group::default();
    let mut dependent = Group::default();
    for pair in pairs() {
        let group = if is_dependent(pair) { &mut dependent } else { &mut independent };
        group.add_pair(pair);
    }
    let if_independent = independent.dispersion_if_independent(has_fixed_pairs);
    let if_dependent = dependent.dispersion_if_dependent(has_fixed_pairs);

    let mut noise =
        Noise { variances: Vec::with_capacity(matches.len()), assumes_independence: false, discounts_games: false };
    for pair in pairs() {
        let is_dependent = is_dependent(pair);
        let measured = if is_dependent { if_dependent } else { if_independent };
        noise.discounts_games |= measured.is_none() && is_dependent;
        noise.assumes_independence |= measured.is_none() && !is_dependent;
        let [wins, games] = totals(pair);
        let expected = pair[0].expected;
        let own_share = (wins + EXPECTED_SHARE_WEIGHT * expected) / (games + EXPECTED_SHARE_WEIGHT);
        let share = if has_fixed_pairs { own_share } else { expected };
        for played in pair {
            // At worst, a match is worth one game.
            let dispersion = measured.unwrap_or(played.suspected).min(played.games);
            noise.variances.push(dispersion * played.games * share * (1.0 - share));
        }
    }
    noise
}

fn is_dependent(pair: &[FittedMatch]) -> bool {
    pair.iter().map(|played| played.suspected).sum::<f64>() > MIN_SUSPECTED * pair.len() as f64
}

/// The wins and the games.
fn totals(pair: &[FittedMatch]) -> [f64; 2] {
    [pair.iter().map(|played| played.wins).sum(), pair.iter().map(|played| played.games).sum()]
}
