//! Each version's rating from the anchor, and whether it is known well enough to be called settled.

use std::collections::HashMap;
use std::f64::consts::FRAC_1_SQRT_2;
use std::iter;
use std::sync::OnceLock;

use ndarray::Array1;

use super::field::{Contrast, Field, Outsider};
use super::pairs::{self, Role};
use super::past::Past;
use super::strengths::Strengths;
use crate::record::MatchScore;
use crate::results::View;
use crate::schedule::Contender;
use crate::spec::{LadderState, PerVersion, Version, VersionId, Versions};
use crate::stats::ratings::{ELO_PER_UNIT, Rating};

/// How many standard errors make a 95% interval. It is more than the usual 1.96, as the variances are themselves
/// estimated, and as a run stops when the intervals look narrow. It was chosen by simulation.
const ERRORS_IN_95: f64 = 2.1;
/// With fewer matches, it cannot be seen how much they vary.
const MIN_MATCHES: u64 = 6;
/// A version that has lost, or won, no more than one in this many games has no rating that more games would settle.
const ONE_SIDED: u64 = 200;
const MIN_ONE_SIDED_GAMES: u64 = 400;
/// Few games across a gap of this many Elo go to the weaker side, so they tell little of how wide it is.
const WIDE_GAP: f64 = 250.0;
/// A version beyond such a gap is settled after `GAMES_BEYOND_GAP`, if others are settled within `USUAL_WITHIN` Elo.
/// Like the games that those need, it grows with the square of the precision that is asked for.
const GAMES_BEYOND_GAP: f64 = 1000.0;
const USUAL_WITHIN: f64 = 50.0;
/// Past both of these a version is settled however wide its interval is, so that every run ends.
const MAX_GAMES: u64 = 10_000;
const MAX_MATCHES: u64 = 50;

#[derive(Clone, Copy, Default)]
pub struct Record {
    pub matches: u64,
    pub games: u64,
    pub wins: u64,
    /// Whether it has played a game that one side won.
    is_rated: bool,
}

pub struct LadderRatings {
    pub(super) field: Field,
    pub records: PerVersion<Record>,
    /// The version whose Elo is 0, if it has a rated game. Otherwise the mean of the active versions is 0.
    pub anchor: Option<VersionId>,
    settled_within: f64,
    active: Vec<VersionId>,
    /// The field's ratings in log-odds, the lowest first.
    rungs: Vec<f64>,
    /// For each version, the first version of its bot.
    first_versions: PerVersion<VersionId>,
    cache: PerVersion<Cached>,
    /// For each version, the one that it took the place of.
    pub(super) played_before: PerVersion<Option<VersionId>>,
}

/// What is slow to work out about one version. Each is found when it is first needed, and then kept.
#[derive(Default)]
struct Cached {
    outsider: OnceLock<Option<Outsider>>,
    rating: OnceLock<Option<Rating>>,
    lead_over_field: OnceLock<Option<Rating>>,
}

/// A lead in Elo whose margin has yet to be worked out.
struct Lead<'a> {
    elo: f64,
    variance: Variance<'a>,
}

enum Variance<'a> {
    Known(f64),
    /// It is slow to find, because it involves a version that is not in the field.
    Of(Contrast<'a>),
}

/// Whether a version is settled.
enum Settling {
    Yes,
    No,
    /// It is, if its lead over the field is known to within this many Elo.
    IfKnownInFieldWithin(f64),
}

impl LadderRatings {
    pub fn of(ladder: &LadderState, scores: &[MatchScore], view: &View) -> LadderRatings {
        let anchor = view.anchor.as_ref().and_then(|name| ladder.versions.find(name));
        LadderRatings::new(&ladder.versions, ladder.settled_within, scores, anchor)
    }

    pub fn new(
        versions: &Versions,
        settled_within: f64,
        scores: &[MatchScore],
        anchor: Option<VersionId>,
    ) -> LadderRatings {
        let count = versions.all.len();
        let records = records(count, scores);
        let active: Vec<VersionId> = versions.active().map(|version| version.id).collect();
        let members = active.iter().copied().filter(|&version| records[version].is_rated).collect();
        let first_versions = first_versions(versions);
        let role = |version: &Version| Role { bot: first_versions[version.id].0, is_active: version.is_active() };
        let roles: Vec<Role> = versions.all.iter().map(role).collect();
        let mut strengths = Strengths::fit(&roles, pairs::add_up(&roles, scores));
        let past = Past::fit(&roles, &mut strengths);
        let field = Field::new(strengths, past, members);
        let mut rungs = field.ratings.to_vec();
        rungs.sort_by(f64::total_cmp);
        let mut ratings = LadderRatings {
            field,
            records,
            anchor: None,
            settled_within,
            active,
            rungs,
            first_versions,
            cache: (0..count).map(|_| Cached::default()).collect(),
            played_before: versions.all.iter().map(|version| version.played_before).collect(),
        };
        ratings.anchor = anchor.and_then(|anchor| ratings.rated_anchor(anchor));
        ratings
    }

    /// A new version of the anchor takes over only once it has a rating. Until then, the newest that has one stays.
    fn rated_anchor(&self, anchor: VersionId) -> Option<VersionId> {
        let mut candidates = iter::once(anchor).chain(self.versions_of_same_bot(anchor).rev());
        candidates.find(|&version| self.log_odds(version).is_some())
    }

    /// Oldest first, with the version itself among them.
    pub(super) fn versions_of_same_bot(&self, version: VersionId) -> impl DoubleEndedIterator<Item = VersionId> {
        (0..self.records.len()).map(VersionId).filter(move |&other| self.is_same_bot(version, other))
    }

    fn is_same_bot(&self, version: VersionId, other: VersionId) -> bool {
        self.first_versions[version] == self.first_versions[other]
    }

    /// Rates a version that is not in the field against the active versions of all other bots.
    fn outsider(&self, version: VersionId) -> Option<&Outsider> {
        let rate = || {
            if !self.records[version].is_rated {
                return None;
            }
            let members = &self.field.members;
            let opponents: Vec<usize> =
                (0..members.len()).filter(|&index| !self.is_same_bot(version, members[index])).collect();
            (!opponents.is_empty()).then(|| self.field.rate_outsider(version, &opponents))
        };
        self.cache[version].outsider.get_or_init(rate).as_ref()
    }

    fn log_odds(&self, version: VersionId) -> Option<f64> {
        match self.field.member_index[version] {
            Some(index) => Some(self.field.ratings[index]),
            None => Some(self.outsider(version)?.rating),
        }
    }

    /// The log-odds at which Elo is 0.
    fn zero(&self) -> Option<f64> {
        match self.anchor {
            Some(anchor) => self.log_odds(anchor),
            None => self.field.ratings.mean(),
        }
    }

    /// A version's Elo, without the work of finding its interval.
    pub fn elo(&self, version: VersionId) -> Option<f64> {
        Some((self.log_odds(version)? - self.zero()?) * ELO_PER_UNIT)
    }

    pub fn rating(&self, version: VersionId) -> Option<Rating> {
        *self.cache[version].rating.get_or_init(|| self.with_margin(self.lead_over_zero(version)))
    }

    /// How far one version leads another, if both are rated.
    pub fn difference(&self, version: VersionId, other: VersionId) -> Option<Rating> {
        self.with_margin(self.lead(version, other))
    }

    /// The [`difference`](Self::difference) of each pair. This is much quicker than asking for them one by one.
    pub(in crate::stats) fn differences(&self, pairs: &[[VersionId; 2]]) -> Vec<Option<Rating>> {
        self.with_margins(pairs.iter().map(|&[version, other]| self.lead(version, other)).collect())
    }

    /// Does the slow part of `rating` and `is_settled` for many versions at once, which is much quicker than one by
    /// one. It changes no answer.
    pub(in crate::stats) fn prepare(&self, versions: &[VersionId]) {
        let ratings = self.with_margins(versions.iter().map(|&version| self.lead_over_zero(version)).collect());
        for (&version, rating) in versions.iter().zip(ratings) {
            self.cache[version].rating.get_or_init(|| rating);
        }

        let mut in_doubt = versions.to_vec();
        in_doubt.retain(|&version| matches!(self.settling(version), Settling::IfKnownInFieldWithin(_)));
        let leads = self.with_margins(in_doubt.iter().map(|&version| self.lead_over_field(version)).collect());
        for (&version, lead) in in_doubt.iter().zip(leads) {
            self.cache[version].lead_over_field.get_or_init(|| lead);
        }
    }

    fn with_margin(&self, lead: Option<Lead<'_>>) -> Option<Rating> {
        self.with_margins(vec![lead]).remove(0)
    }

    fn with_margins(&self, leads: Vec<Option<Lead<'_>>>) -> Vec<Option<Rating>> {
        let mut contrasts = Vec::new();
        for lead in leads.iter().flatten() {
            if let Variance::Of(contrast) = &lead.variance {
                contrasts.push(contrast);
            }
        }
        let mut solved = self.field.variances_of(&contrasts).into_iter();
        let finish = |lead: Option<Lead<'_>>| {
            let Lead { elo, variance } = lead?;
            let variance = match variance {
                Variance::Known(variance) => variance,
                Variance::Of(_) => solved.next()?,
            };
            Some(Rating { elo, margin: ERRORS_IN_95 * variance.max(0.0).sqrt() * ELO_PER_UNIT })
        };
        leads.into_iter().map(finish).collect()
    }

    fn lead(&self, version: VersionId, other: VersionId) -> Option<Lead<'_>> {
        let elo = (self.log_odds(version)? - self.log_odds(other)?) * ELO_PER_UNIT;
        let Field { member_index, members, covariance, .. } = &self.field;
        let variance = if version == other {
            Variance::Known(0.0)
        } else if let Some(a) = member_index[version]
            && let Some(b) = member_index[other]
        {
            Variance::Known(covariance[(a, a)] + covariance[(b, b)] - 2.0 * covariance[(a, b)])
        } else {
            Variance::Of(self.contrast(Array1::zeros(members.len()), &[(version, 1.0), (other, -1.0)])?)
        };
        Some(Lead { elo, variance })
    }

    /// A version's lead over the anchor, or else over the mean of the active versions.
    fn lead_over_zero(&self, version: VersionId) -> Option<Lead<'_>> {
        if let Some(anchor) = self.anchor {
            return self.lead(version, anchor);
        }
        let size = self.field.members.len();
        let variance = self.variance_from_mean(version, Array1::from_elem(size, 1.0 / size as f64))?;
        Some(Lead { elo: self.elo(version)?, variance })
    }

    /// Versions that win or lose nearly everything are known badly, so they count for little in this mean.
    fn lead_over_field(&self, version: VersionId) -> Option<Lead<'_>> {
        let weights = &self.field.information / self.field.information.sum();
        let elo = (self.log_odds(version)? - weights.dot(&self.field.ratings)) * ELO_PER_UNIT;
        Some(Lead { elo, variance: self.variance_from_mean(version, weights)? })
    }

    /// The variance of a version's difference from a weighted mean of the active versions.
    fn variance_from_mean(&self, version: VersionId, weights: Array1<f64>) -> Option<Variance<'_>> {
        let contrast = self.contrast(-weights, &[(version, 1.0)])?;
        if contrast.outsiders.is_empty() {
            return Some(Variance::Known(contrast.members.dot(&self.field.covariance.dot(&contrast.members))));
        }
        Some(Variance::Of(contrast))
    }

    /// Adds weighted versions to the weights of the members. `None` if one of them has no rating.
    fn contrast(&self, mut members: Array1<f64>, versions: &[(VersionId, f64)]) -> Option<Contrast<'_>> {
        let mut outsiders = Vec::new();
        for &(version, weight) in versions {
            match self.field.member_index[version] {
                Some(index) => members[index] += weight,
                None => outsiders.push((self.outsider(version)?, weight)),
            }
        }
        Some(Contrast { members, outsiders })
    }

    pub fn is_settled(&self, version: VersionId) -> bool {
        match self.settling(version) {
            Settling::Yes => true,
            Settling::No => false,
            Settling::IfKnownInFieldWithin(within) => {
                let cached = &self.cache[version].lead_over_field;
                let lead = cached.get_or_init(|| self.with_margin(self.lead_over_field(version)));
                lead.is_some_and(|lead| lead.margin <= within)
            }
        }
    }

    fn settling(&self, version: VersionId) -> Settling {
        if self.has_played_enough(version) {
            return Settling::Yes;
        }
        if self.records[version].matches < MIN_MATCHES || self.log_odds(version).is_none() {
            return Settling::No;
        }
        let within = self.settled_within;
        let Some(anchor) = self.anchor else { return Settling::IfKnownInFieldWithin(within) };
        // The anchor's own error is in every interval, so it may take up only half of the variance.
        let if_within_half_the_variance = Settling::IfKnownInFieldWithin(within * FRAC_1_SQRT_2);
        if version == anchor {
            return if_within_half_the_variance;
        }
        if self.rating(version).is_some_and(|rating| rating.margin <= within) {
            return Settling::Yes;
        }
        // Nothing that this version plays will make up for an anchor that cannot be known better.
        let is_anchor_fixed = self.has_played_enough(anchor) || self.field.member_index[anchor].is_none();
        if is_anchor_fixed { if_within_half_the_variance } else { Settling::No }
    }

    fn has_played_enough(&self, version: VersionId) -> bool {
        let Record { matches, games, wins, .. } = self.records[version];
        let is_one_sided =
            matches >= MIN_MATCHES && games >= MIN_ONE_SIDED_GAMES && wins.min(games - wins) * ONE_SIDED <= games;
        let enough_beyond_gap = GAMES_BEYOND_GAP * (USUAL_WITHIN / self.settled_within).powi(2);
        let is_far_off = || matches >= MIN_MATCHES && games as f64 >= enough_beyond_gap && self.is_beyond_gap(version);
        is_one_sided || (games >= MAX_GAMES && matches >= MAX_MATCHES) || is_far_off()
    }

    /// Whether a wide gap with no active version in it parts this one from the middle of the field, or from the anchor.
    /// Its share of wins would not show that, as two hopeless bots can be even with each other.
    fn is_beyond_gap(&self, version: VersionId) -> bool {
        let Some(own) = self.log_odds(version) else { return false };
        let has_gap_to = |other: f64| {
            let mut steps = vec![own.min(other)];
            steps.extend(self.rungs.iter().filter(|&&rung| own.min(other) < rung && rung < own.max(other)));
            steps.push(own.max(other));
            steps.windows(2).any(|step| (step[1] - step[0]) * ELO_PER_UNIT >= WIDE_GAP)
        };
        let middle = self.rungs.get(self.rungs.len() / 2).copied();
        let anchor = self.anchor.and_then(|anchor| self.log_odds(anchor));
        [middle, anchor].into_iter().flatten().any(has_gap_to)
    }

    /// The active versions, for the matchmaker.
    pub fn contenders(&self) -> Vec<Contender> {
        let mean = self.field.ratings.mean().unwrap_or_default();
        let mean_elo = (mean - self.zero().unwrap_or_default()) * ELO_PER_UNIT;
        let contender = |&version: &VersionId| {
            // A new version is likely to be near the one before it.
            let earlier_elo = || self.versions_of_same_bot(version).rev().find_map(|other| self.elo(other));
            Contender {
                version,
                first_version: self.first_versions[version],
                elo: self.elo(version).or_else(earlier_elo).unwrap_or(mean_elo),
                is_settled: self.is_settled(version),
            }
        };
        self.active.iter().map(contender).collect()
    }
}

fn records(versions: usize, scores: &[MatchScore]) -> PerVersion<Record> {
    let mut records = PerVersion::from(vec![Record::default(); versions]);
    for score in scores {
        for (bot, wins) in score.bots.into_iter().zip(score.wins) {
            let record = &mut records[bot.as_version()];
            record.matches += 1;
            record.games += u64::from(score.games);
            record.wins += u64::from(wins);
            record.is_rated |= score.rated_games() > 0;
        }
    }
    records
}

fn first_versions(versions: &Versions) -> PerVersion<VersionId> {
    let mut first_by_name = HashMap::new();
    let mut first_versions = PerVersion::new();
    for version in &versions.all {
        first_versions.push(*first_by_name.entry(version.bot.raw()).or_insert(version.id));
    }
    first_versions
}
