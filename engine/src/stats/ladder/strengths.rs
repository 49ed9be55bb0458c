//! The strength of every version that ever played, where each pair also has an effect of its own: its matchup.
//!
//! However often two versions meet, they show only their own matchup. So a pair's weight levels off as its games
//! grow, and a version is known well only once it has met many others.
//!
//! The active versions, and both variances, are fitted from the current pairs alone. `past` then fits the others.

use ndarray::Array1;

use super::pairs::{Pair, Role};
use crate::spec::VersionId;
use crate::stats::linear::{self, Link};
use crate::stats::ratings::{ELO_PER_UNIT, PRIOR_PRECISION, chance};

/// The variance of matchups that is expected until the games show it, and how many pairs that guess is worth.
const PRIOR_MATCHUP: f64 = (100.0 / ELO_PER_UNIT) * (100.0 / ELO_PER_UNIT);
const PRIOR_PAIRS: f64 = 4.0;
/// No single pair counts as further off than five standard deviations.
const MAX_SURPRISE: f64 = 25.0;
/// Strengths are taken to spread by at least 200 Elo.
const MAX_PRECISION: f64 = (ELO_PER_UNIT / 200.0) * (ELO_PER_UNIT / 200.0);
pub(super) const MAX_STEPS: usize = 100;

pub(super) struct Strengths {
    /// In log-odds.
    pub(super) by_version: Array1<f64>,
    /// The variance of the matchups, in log-odds.
    pub(super) matchup_variance: f64,
    /// One over the variance of the strengths, which pulls each a little towards the middle. Without that pull, pairing
    /// versions by their ratings would stretch the scale by some per cent, as it separates them by their luck.
    pub(super) prior_precision: f64,
    pub(super) pairs: Vec<Pair>,
    /// What each current pair tells about the difference of its two strengths.
    pub(super) links: Vec<Link>,
}

/// What is expected of the games between two versions.
#[derive(Clone, Copy)]
pub(super) struct Expectation {
    /// The share that the first would win in the long run.
    pub(super) share: f64,
    /// How much of their matchup their games have not shown: 1 if they never met.
    pub(super) unknown: f64,
}

/// The variance of one game's result. It is also how fast the chance of a win grows with the lead.
pub(super) fn variance(chance: f64) -> f64 {
    (chance * (1.0 - chance)).max(1e-12)
}

impl Strengths {
    pub(super) fn fit(roles: &[Role], pairs: Vec<Pair>) -> Strengths {
        let versions = roles.len();
        let mut has_played = vec![false; versions];
        let mut current_pairs = 0;
        for pair in pairs.iter().filter(|pair| pair.is_current) {
            current_pairs += 1;
            for version in pair.ends {
                has_played[version] = true;
            }
        }
        let unknowns = has_played.iter().filter(|&&has| has).count().saturating_sub(1);
        // The strengths take up this share of the pairs' deviations, and the rest shows the matchups.
        let free_share = (1.0 - unknowns as f64 / f64::from(current_pairs.max(1))).max(0.0);
        let active: Vec<usize> =
            (0..versions).filter(|&version| has_played[version] && roles[version].is_active).collect();
        let mut fit = Strengths {
            by_version: Array1::zeros(versions),
            matchup_variance: PRIOR_MATCHUP,
            prior_precision: PRIOR_PRECISION,
            pairs,
            links: Vec::new(),
        };
        for _ in 0..MAX_STEPS {
            let moved = fit.improve_strengths();
            // Until the strengths have nearly stopped moving, their errors would look like matchups.
            if moved < 0.1 {
                // A tournament's prior counts as one more version, which keeps the pull weak in a small field.
                let of_active: f64 = active.iter().map(|&version| fit.by_version[version].powi(2)).sum();
                let squares = of_active + 1.0 / PRIOR_PRECISION;
                fit.prior_precision = (active.len() as f64 / squares).clamp(PRIOR_PRECISION, MAX_PRECISION);
                let variance_change = fit.improve_matchup_variance(free_share);
                if variance_change < 0.01 && moved < 1e-3 {
                    break;
                }
            }
        }
        fit
    }

    fn current_pairs(&self) -> impl Iterator<Item = &Pair> {
        self.pairs.iter().filter(|pair| pair.is_current)
    }

    /// One step of Newton's method. Returns the largest change that it called for.
    fn improve_strengths(&mut self) -> f64 {
        let mut gradient = &self.by_version * -self.prior_precision;
        let mut links = Vec::with_capacity(self.links.len());
        for pair in self.current_pairs() {
            let (excess, weight) = self.pull(pair);
            gradient[pair.ends[0]] += excess;
            gradient[pair.ends[1]] -= excess;
            links.push(Link { ends: pair.ends, weight });
        }
        let step = linear::solve(&links, self.prior_precision, gradient, 1e-3);
        self.links = links;
        self.take_step(step)
    }

    /// How hard a pair pulls its first version up and its second down, and how fast that falls as they move.
    pub(super) fn pull(&self, pair: &Pair) -> (f64, f64) {
        let (predicted, unknown) = self.predict(pair);
        (pair.games * unknown * (pair.share - predicted), pair.games * unknown * variance(predicted))
    }

    /// Returns the largest change that the step called for.
    pub(super) fn take_step(&mut self, step: Array1<f64>) -> f64 {
        let longest = linear::largest_magnitude(&step);
        // A long step can overshoot where a version has a perfect score.
        self.by_version += &(step / (longest / 1.5).max(1.0));
        longest
    }

    /// One step towards the variance at which the pairs deviate as much as expected. Returns the relative change.
    fn improve_matchup_variance(&mut self, free_share: f64) -> f64 {
        let old = self.matchup_variance;
        let mut excess = PRIOR_PAIRS * (PRIOR_MATCHUP / old - 1.0);
        let mut slope = PRIOR_PAIRS * PRIOR_MATCHUP / (old * old);
        for pair in self.current_pairs() {
            let (predicted, unknown) = self.predict(pair);
            let information = pair.games * variance(predicted);
            // A pair that is decided in advance shows nothing of its matchup.
            if information >= 1.0 {
                let deviation = (pair.share - predicted) / variance(predicted);
                let surprise = (information * unknown * deviation * deviation).min(MAX_SURPRISE);
                excess += surprise - free_share;
                slope += surprise * information * unknown;
            }
        }
        self.matchup_variance = (old + excess / slope).clamp(old / 4.0, old * 4.0);
        (self.matchup_variance / old - 1.0).abs()
    }

    /// The first version's chance by the strengths alone, and how much of the matchup is still unknown.
    fn predict(&self, pair: &Pair) -> (f64, f64) {
        let predicted = chance(self.by_version[pair.ends[0]] - self.by_version[pair.ends[1]]);
        (predicted, 1.0 / (1.0 + pair.games * variance(predicted) * self.matchup_variance))
    }

    pub(super) fn pair(&self, version: VersionId, other: VersionId) -> Option<&Pair> {
        let ends = [version.min(other).0, version.max(other).0];
        self.pairs.binary_search_by_key(&ends, |pair| pair.ends).ok().map(|index| &self.pairs[index])
    }

    /// Their own games count for as much as they have shown, and the strengths for the rest.
    pub(super) fn expect(&self, version: VersionId, other: VersionId) -> Expectation {
        let Some(pair) = self.pair(version, other) else {
            let share = chance(self.by_version[version.0] - self.by_version[other.0]);
            return Expectation { share, unknown: 1.0 };
        };
        let (predicted, unknown) = self.predict(pair);
        let share = unknown * predicted + (1.0 - unknown) * pair.share;
        Expectation { share: if version.0 == pair.ends[0] { share } else { 1.0 - share }, unknown }
    }
}
