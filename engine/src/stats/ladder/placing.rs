//! Each version's rating from the anchor, and whether it is known well enough to be called placed.

use std::f64::consts::FRAC_1_SQRT_2;

use ndarray::Array1;

use super::field::Field;
use super::pairs;
use super::strengths::Strengths;
use crate::record::MatchScore;
use crate::schedule::Contender;
use crate::spec::{LadderView, Settings};
use crate::stats::ratings::{ELO_PER_UNIT, Rating};

/// How many standard errors make a 95% interval. It is more than the usual 1.96, as the variances are themselves
/// estimated, and as a run stops when the intervals look narrow. It was chosen by simulation.
const ERRORS_IN_95: f64 = 2.1;
/// With fewer matches, it cannot be seen how much they vary.
const MIN_MATCHES: u64 = 6;
/// A version that has lost, or won, no more than one in this many games has no rating that more games would settle.
const ONE_SIDED: u64 = 200;
const MIN_ONE_SIDED_GAMES: u64 = 400;
/// Past both of these a version is placed however wide its interval is, so that every run ends.
const MAX_GAMES: u64 = 10_000;
const MAX_MATCHES: u64 = 50;

#[derive(Clone, Copy, Default)]
pub struct Record {
    pub matches: u64,
    pub games: u64,
    pub wins: u64,
}

pub struct LadderRatings {
    pub(super) ladder: LadderView,
    pub(super) field: Field,
    pub records: Vec<Record>,
    is_rated: Vec<bool>,
    /// The version whose Elo is 0, if it has a rated game. Otherwise the mean of the active versions is 0.
    pub anchor: Option<usize>,
}

impl LadderRatings {
    /// `None` unless the settings are a ladder's.
    pub fn of(settings: &Settings, scores: &[MatchScore]) -> Option<LadderRatings> {
        let ladder = settings.ladder.as_ref()?;
        Some(LadderRatings::new(ladder, scores, settings.anchor.as_ref().and_then(|name| ladder.find(name))))
    }

    pub fn new(ladder: &LadderView, scores: &[MatchScore], anchor: Option<usize>) -> LadderRatings {
        let count = ladder.versions.len();
        let (mut records, mut is_rated) = (vec![Record::default(); count], vec![false; count]);
        for score in scores {
            for (version, wins) in score.bots.into_iter().zip(score.wins) {
                let Record { matches, games, wins: before } = records[version];
                records[version] = Record {
                    matches: matches + 1,
                    games: games + u64::from(score.games),
                    wins: before + u64::from(wins),
                };
                is_rated[version] |= score.rated_games() > 0;
            }
        }
        let members = (0..count).filter(|&version| is_rated[version] && ladder.versions[version].is_active()).collect();
        let field = Field::new(Strengths::fit(count, pairs::add_up(count, scores)), members);
        let mut ratings = LadderRatings { ladder: ladder.clone(), field, records, is_rated, anchor: None };
        // A new version of the anchor takes over once it has a rating.
        let earlier = anchor.into_iter().flat_map(|anchor| ladder.versions_of(&ladder.versions[anchor].bot).rev());
        ratings.anchor = anchor.into_iter().chain(earlier).find(|&version| ratings.log_odds(version).is_some());
        ratings
    }

    /// The places of the active versions of all other bots.
    pub(super) fn opponents(&self, version: usize) -> Vec<usize> {
        let (members, versions) = (&self.field.members, &self.ladder.versions);
        (0..members.len()).filter(|&place| versions[members[place]].bot != versions[version].bot).collect()
    }

    fn log_odds(&self, version: usize) -> Option<f64> {
        self.field.places[version].map(|place| self.field.ratings[place]).or_else(|| {
            let opponents = self.opponents(version);
            (self.is_rated[version] && !opponents.is_empty()).then(|| self.field.rate(version, &opponents))
        })
    }

    /// A version's Elo, without the work of finding its interval.
    pub fn elo(&self, version: usize) -> Option<f64> {
        let zero = self.anchor.map_or(self.field.ratings.mean(), |anchor| self.log_odds(anchor))?;
        Some((self.log_odds(version)? - zero) * ELO_PER_UNIT)
    }

    pub fn rating(&self, version: usize) -> Option<Rating> {
        match self.anchor {
            Some(anchor) => self.difference(version, anchor),
            None => {
                let size = self.field.members.len();
                let elo = self.elo(version)?;
                Some(Rating { elo, margin: self.margin_from(version, Array1::from_elem(size, 1.0 / size as f64)) })
            }
        }
    }

    /// How far one version leads another, if both are rated.
    pub fn difference(&self, version: usize, other: usize) -> Option<Rating> {
        let (elo, field) = ((self.log_odds(version)? - self.log_odds(other)?) * ELO_PER_UNIT, &self.field);
        let variance = match [version, other].map(|version| field.places[version]) {
            _ if version == other => 0.0,
            [Some(a), Some(b)] => field.covariance[(a, a)] + field.covariance[(b, b)] - 2.0 * field.covariance[(a, b)],
            _ => self.variance_of(Array1::zeros(field.members.len()), &[(1.0, version), (-1.0, other)]),
        };
        Some(Rating { elo, margin: margin(variance) })
    }

    /// The margin of a version's difference from a weighted mean of the active versions.
    fn margin_from(&self, version: usize, weights: Array1<f64>) -> f64 {
        let mut contrast = -weights;
        let Some(place) = self.field.places[version] else {
            return margin(self.variance_of(contrast, &[(1.0, version)]));
        };
        contrast[place] += 1.0;
        margin(contrast.dot(&self.field.covariance.dot(&contrast)))
    }

    /// The variance of a weighted sum of the active versions' ratings and of those of any `versions`.
    fn variance_of(&self, mut members: Array1<f64>, versions: &[(f64, usize)]) -> f64 {
        let mut outside = Vec::new();
        for &(weight, version) in versions {
            match self.field.places[version] {
                Some(place) => members[place] += weight,
                None => outside.push((weight, version, self.opponents(version))),
            }
        }
        let outside =
            Vec::from_iter(outside.iter().map(|(weight, version, opponents)| (*weight, *version, &opponents[..])));
        self.field.variance_of(members, &outside)
    }

    pub fn is_placed(&self, version: usize) -> bool {
        if self.has_played_enough(version) {
            return true;
        }
        if self.records[version].matches < MIN_MATCHES || self.log_odds(version).is_none() {
            return false;
        }
        // Versions that win or lose nearly everything are known badly, so they count for little here.
        let from_field = || self.margin_from(version, &self.field.information / self.field.information.sum());
        let within = self.ladder.placed_within;
        match self.anchor {
            // The anchor's own error is in every interval, so it may take up only half of the variance.
            Some(anchor) if anchor == version => from_field() <= within * FRAC_1_SQRT_2,
            Some(anchor) if self.difference(version, anchor).is_some_and(|lead| lead.margin <= within) => true,
            // Nothing that this version plays will make up for an anchor that cannot be known better.
            Some(anchor) => {
                let is_fixed = self.has_played_enough(anchor) || self.field.places[anchor].is_none();
                is_fixed && from_field() <= within * FRAC_1_SQRT_2
            }
            None => from_field() <= within,
        }
    }

    /// The active versions, for the matchmaker.
    pub fn contenders(&self) -> Vec<Contender> {
        let versions = &self.ladder.versions;
        let (zero, middle) = (self.anchor.and_then(|anchor| self.log_odds(anchor)), self.field.ratings.mean());
        let middle = (middle.unwrap_or_default() - zero.or(middle).unwrap_or_default()) * ELO_PER_UNIT;
        let contender = |version: usize| {
            let mut family = self.ladder.versions_of(&versions[version].bot);
            // A new version is likely to be near the one before it.
            let elo = self.elo(version).or_else(|| family.clone().rev().find_map(|other| self.elo(other)));
            Contender {
                version,
                bot: family.next().unwrap_or(version),
                elo: elo.unwrap_or(middle),
                is_placed: self.is_placed(version),
            }
        };
        (0..versions.len()).filter(|&version| versions[version].is_active()).map(contender).collect()
    }

    fn has_played_enough(&self, version: usize) -> bool {
        let Record { matches, games, wins } = self.records[version];
        let is_one_sided =
            matches >= MIN_MATCHES && games >= MIN_ONE_SIDED_GAMES && wins.min(games - wins) * ONE_SIDED <= games;
        is_one_sided || games >= MAX_GAMES && matches >= MAX_MATCHES
    }
}

fn margin(variance: f64) -> f64 {
    ERRORS_IN_95 * variance.max(0.0).sqrt() * ELO_PER_UNIT
}
