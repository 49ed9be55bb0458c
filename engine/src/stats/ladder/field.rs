//! The endless round-robin of the active versions, filled in from what is expected of each pair.
//!
//! A rating's error has two sources: the errors of the strengths, and the matchups that are still unknown. Both reach
//! it only through the part of each pair that its games have not shown.

use ndarray::{Array1, Array2};

use super::strengths::{Strengths, variance};
use crate::stats::linear::{self, Link};
use crate::stats::ratings::{self, Sample, chance};

/// So many games for each pair that the fit's prior makes no difference.
const ENDLESS: f64 = 1e6;

pub(super) struct Field {
    pub(super) strengths: Strengths,
    /// The versions in the round-robin, and each version's place among them.
    pub(super) members: Vec<usize>,
    pub(super) places: Vec<Option<usize>>,
    /// The members' ratings in log-odds, and their covariance, which is right only for differences.
    pub(super) ratings: Array1<f64>,
    pub(super) covariance: Array2<f64>,
    /// How much each member's games can tell. One that wins or loses nearly all has next to none.
    pub(super) information: Array1<f64>,
    /// How the ratings answer a change in the members' total scores.
    response: Array2<f64>,
    /// How those scores answer a change in the strengths, and their covariance from unknown matchups.
    from_strengths: Array2<f64>,
    from_matchups: Array2<f64>,
}

impl Field {
    pub(super) fn new(strengths: Strengths, members: Vec<usize>) -> Field {
        let (size, mut places) = (members.len(), vec![None; strengths.by_version.len()]);
        members.iter().enumerate().for_each(|(place, &version)| places[version] = Some(place));
        let all_pairs = (0..size).flat_map(|a| (0..a).map(move |b| [a, b]));
        let expected: Vec<_> =
            all_pairs.map(|ends| (ends, strengths.expect(members[ends[0]], members[ends[1]]))).collect();
        let samples = expected.iter().map(|&(bots, it)| Sample { bots, wins: it.share * ENDLESS, games: ENDLESS });
        let (ratings, inverse) = ratings::fit(size, &Vec::from_iter(samples));
        let matrix = |weight: &dyn Fn(f64, f64) -> f64| {
            let links = expected.iter().map(|&([a, b], it)| Link {
                ends: [a, b],
                weight: weight(variance(chance(ratings[a] - ratings[b])), it.unknown),
            });
            linear::matrix(&Vec::from_iter(links), size)
        };
        let from_strengths = matrix(&|slope, unknown| slope * unknown);
        let from_matchups = matrix(&|slope, unknown| slope * slope * unknown * strengths.matchup_variance);
        let (information, response) = (matrix(&|slope, _| slope).diag().to_owned(), inverse * ENDLESS);
        let of_strengths = covariance_of_strengths(&strengths, &places, size);
        let of_scores = from_strengths.dot(&of_strengths).dot(&from_strengths) + &from_matchups;
        let covariance = response.dot(&of_scores).dot(&response);
        Field { strengths, members, places, ratings, covariance, information, response, from_strengths, from_matchups }
    }

    /// The rating at which a version would score what is expected of it against `opponents`, which are places.
    /// For a member and all the others, that is its rating in the round-robin.
    pub(super) fn rate(&self, version: usize, opponents: &[usize]) -> f64 {
        let score: f64 = opponents.iter().map(|&place| self.strengths.expect(version, self.members[place]).share).sum();
        let (mut low, mut high) = (-40.0, 40.0);
        while high - low > 1e-6 {
            let middle = (low + high) / 2.0;
            let predicted: f64 = opponents.iter().map(|&place| chance(middle - self.ratings[place])).sum();
            *(if predicted < score { &mut low } else { &mut high }) = middle;
        }
        low
    }

    /// The variance of a weighted sum of ratings, whose weights add up to 0. `members` weighs the members' own ratings.
    /// Each of `others` is a weight, a version, and the opponents that it was rated against.
    pub(super) fn variance_of(&self, mut members: Array1<f64>, others: &[(f64, usize, &[usize])]) -> f64 {
        let (mut on_strengths, mut of_matchups) = (Array1::zeros(self.places.len()), 0.0);
        for &(weight, version, opponents) in others {
            let rating = self.rate(version, opponents);
            let slope = |&place: &usize| variance(chance(rating - self.ratings[place]));
            let total: f64 = opponents.iter().map(slope).sum();
            for place in opponents {
                let (part, opponent) = (weight * slope(place) / total, self.members[*place]);
                let unknown = self.strengths.expect(version, opponent).unknown;
                members[*place] += part;
                on_strengths[version] += part * unknown;
                on_strengths[opponent] -= part * unknown;
                of_matchups += part * part * unknown * self.strengths.matchup_variance;
            }
        }
        let on_scores = self.response.dot(&members);
        for (&version, part) in self.members.iter().zip(self.from_strengths.dot(&on_scores)) {
            on_strengths[version] += part;
        }
        let solved = linear::solve(&self.strengths.links, self.strengths.prior_precision, on_strengths.clone(), 1e-2);
        on_strengths.dot(&solved) + of_matchups + on_scores.dot(&self.from_matchups.dot(&on_scores))
    }
}

/// The covariance of the members' strengths. It leaves out the games that versions outside the field played among
/// themselves. That can only widen an interval, and it keeps the work small however long the ladder has run.
fn covariance_of_strengths(strengths: &Strengths, places: &[Option<usize>], size: usize) -> Array2<f64> {
    let (mut weights, mut outsiders) = (Array2::<f64>::zeros((size, size)), vec![Vec::new(); places.len()]);
    for &Link { ends, weight } in &strengths.links {
        match ends.map(|version| places[version]) {
            [Some(a), Some(b)] => weights[(a, b)] += weight,
            [Some(member), None] => outsiders[ends[1]].push((member, weight)),
            [None, Some(member)] => outsiders[ends[0]].push((member, weight)),
            [None, None] => {}
        }
    }
    // An outsider links each two members that it has met.
    for met in outsiders {
        let total = met.iter().map(|(_, weight)| weight).sum::<f64>() + strengths.prior_precision;
        for (index, &(a, to_a)) in met.iter().enumerate() {
            met[..index].iter().for_each(|&(b, to_b)| weights[(a, b)] += to_a * to_b / total);
        }
    }
    let links = weights.indexed_iter().map(|((a, b), &weight)| Link { ends: [a, b], weight });
    linear::invert(&Vec::from_iter(links.filter(|link| link.weight > 0.0)), strengths.prior_precision, size)
}
