//! Whether a version is better than the one before it, and against whom.

use super::ratings::LadderRatings;
use super::strengths::variance;
use crate::spec::VersionId;
use crate::stats::ratings::Rating;
use crate::stats::student::NORMAL_95;

pub struct Comparison {
    pub new: VersionId,
    pub old: VersionId,
    pub lead: Rating,
    /// The opponents that both have met, with the greatest gain first.
    pub matchups: Vec<Matchup>,
}

pub struct Matchup {
    pub opponent: VersionId,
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

impl Matchup {
    fn gain(&self) -> f64 {
        self.shares[1] - self.shares[0]
    }
}

/// How a version did against one opponent.
struct Showing {
    share: f64,
    games: f64,
}

impl LadderRatings {
    /// Compares a version with what was playing when it came. If that has no rating, what that one replaced stands in.
    /// If none has, it is the last one before it that has.
    pub fn compare_with_previous(&self, new: VersionId) -> Option<Comparison> {
        let played_before = |version: &VersionId| self.played_before[*version];
        let replaced = std::iter::successors(played_before(&new), played_before);
        let earlier = self.versions_of_same_bot(new).rev().filter(|&old| old < new);
        let (old, lead) = replaced.chain(earlier).find_map(|old| Some((old, self.difference(new, old)?)))?;

        let mut met_by_both = Vec::new();
        for opponent in self.records.keys() {
            if let Some(before) = self.showing(old, opponent)
                && let Some(after) = self.showing(new, opponent)
            {
                met_by_both.push((opponent, before, after));
            }
        }
        // Among many opponents, some would look changed by chance alone. This is close to Bonferroni's correction.
        let threshold = (NORMAL_95.powi(2) + 1.8 * (met_by_both.len() as f64).ln()).sqrt();
        let mut matchups = Vec::new();
        for (opponent, before, after) in met_by_both {
            let is_clear = (after.share - before.share).abs() > threshold * error_of_change(&before, &after);
            matchups.push(Matchup { opponent, shares: [before.share, after.share], is_clear });
        }
        matchups.sort_by(|a, b| b.gain().total_cmp(&a.gain()));
        Some(Comparison { new, old, lead, matchups })
    }

    fn showing(&self, version: VersionId, opponent: VersionId) -> Option<Showing> {
        let pair = self.field.strengths.pair(version, opponent)?;
        let share = if pair.ends[0] == version.0 { pair.share } else { 1.0 - pair.share };
        Some(Showing { share, games: pair.games })
    }
}

/// The standard error of the difference between the two shares, if nothing has really changed.
fn error_of_change(before: &Showing, after: &Showing) -> f64 {
    let pooled = (before.share * before.games + after.share * after.games) / (before.games + after.games);
    (variance(pooled) * (1.0 / before.games + 1.0 / after.games)).sqrt()
}
