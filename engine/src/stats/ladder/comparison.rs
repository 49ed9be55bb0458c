//! Whether a version is better than the one before it, and against whom.

use super::placing::LadderRatings;
use super::strengths::variance;
use crate::stats::ratings::{NORMAL_95, Rating};

pub struct Comparison {
    pub new: usize,
    pub old: usize,
    pub lead: Rating,
    /// The opponents that both have met, with the greatest gain first.
    pub matchups: Vec<Matchup>,
}

pub struct Matchup {
    pub opponent: usize,
    /// The share of its games that the old version won, and that the new one did.
    pub shares: [f64; 2],
    /// Whether the change is more than chance, allowing for how many opponents are looked at.
    pub is_clear: bool,
}

impl Comparison {
    /// `None` if it could be chance.
    pub fn is_better(&self) -> Option<bool> {
        (self.lead.elo.abs() > self.lead.margin).then_some(self.lead.elo > 0.0)
    }
}

impl LadderRatings {
    /// Compares a version with the last one before it that has a rating.
    pub fn compare_with_previous(&self, new: usize) -> Option<Comparison> {
        let earlier = self.ladder.versions_of(&self.ladder.versions[new].bot).rev().filter(|&old| old < new);
        let (old, lead) = earlier.into_iter().find_map(|old| Some((old, self.difference(new, old)?)))?;
        let result = |version: usize, opponent: usize| {
            let pair = self.field.strengths.pair(version, opponent)?;
            Some((if pair.ends[0] == version { pair.share } else { 1.0 - pair.share }, pair.games))
        };
        let met = (0..self.ladder.versions.len()).filter_map(|it| Some((it, result(old, it)?, result(new, it)?)));
        let met = Vec::from_iter(met);
        // Among many opponents, some would look changed by chance alone. This is close to Bonferroni's correction.
        let threshold = (NORMAL_95.powi(2) + 1.8 * (met.len() as f64).ln()).sqrt();
        let matchup = |&(opponent, (before, old_games), (after, new_games)): &(usize, (f64, f64), (f64, f64))| {
            let pooled = (before * old_games + after * new_games) / (old_games + new_games);
            let error = (variance(pooled) * (1.0 / old_games + 1.0 / new_games)).sqrt();
            Matchup { opponent, shares: [before, after], is_clear: (after - before).abs() > threshold * error }
        };
        let mut matchups = Vec::from_iter(met.iter().map(matchup));
        matchups.sort_by(|a, b| (b.shares[1] - b.shares[0]).total_cmp(&(a.shares[1] - a.shares[0])));
        Some(Comparison { new, old, lead, matchups })
    }
}
