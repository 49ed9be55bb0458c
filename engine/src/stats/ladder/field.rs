//! The endless round-robin of the active versions, filled in from what is expected of each pair.
//!
//! A rating's error has two sources: the errors of the strengths, and the matchups that are still unknown. Both reach
//! it only through the part of each pair that its games have not shown.

use std::{panic, thread};

use ndarray::{Array1, Array2};

use super::strengths::{Strengths, variance};
use crate::spec::{PerVersion, VersionId};
use crate::stats::linear::{self, Link};
use crate::stats::ratings::{self, Sample, chance};

/// So many games for each pair that the fit's prior makes no difference.
const ENDLESS: f64 = 1e6;
/// This many contrasts are solved together. More would no longer fit in the processor's cache.
const BATCH: usize = 64;

pub(super) struct Field {
    pub(super) strengths: Strengths,
    /// The versions in the round-robin. The arrays below are in this order.
    pub(super) members: Vec<VersionId>,
    /// Each version's index in `members`, if it is one.
    pub(super) member_index: PerVersion<Option<usize>>,
    /// The members' ratings in log-odds.
    pub(super) ratings: Array1<f64>,
    /// The covariance of those ratings. It is right only for differences between them.
    pub(super) covariance: Array2<f64>,
    /// How much each member's games can tell. One that wins or loses nearly all has next to none.
    pub(super) information: Array1<f64>,
    /// How the ratings change when the members' total scores do.
    response: Array2<f64>,
    /// How those scores change when the strengths do.
    from_strengths: Array2<f64>,
    /// The covariance that those scores get from unknown matchups.
    from_matchups: Array2<f64>,
}

/// A version that is not in the round-robin, rated against members that are.
pub(super) struct Outsider {
    version: VersionId,
    /// In log-odds.
    pub(super) rating: f64,
    opponents: Vec<Opponent>,
}

struct Opponent {
    member: usize,
    /// How much the outsider's rating depends on this opponent. The shares add up to 1.
    share: f64,
    /// How much of their matchup their games have not shown.
    unknown: f64,
}

/// A weighted sum of ratings whose weights add up to 0, such as one version's lead over another.
pub(super) struct Contrast<'a> {
    /// The weight of each member's rating.
    pub(super) members: Array1<f64>,
    /// The other versions in the sum, each with its weight.
    pub(super) outsiders: Vec<(&'a Outsider, f64)>,
}

/// Where the error of a contrast comes from.
struct ErrorSources {
    /// How much it changes with the strength of each version.
    on_strengths: Array1<f64>,
    /// The variance that it gets from unknown matchups.
    of_matchups: f64,
}

impl Field {
    pub(super) fn new(strengths: Strengths, members: Vec<VersionId>) -> Field {
        let size = members.len();
        let mut member_index = PerVersion::from(vec![None; strengths.by_version.len()]);
        for (index, &version) in members.iter().enumerate() {
            member_index[version] = Some(index);
        }

        let mut samples = Vec::new();
        let mut unknowns = Vec::new();
        for (a, &version) in members.iter().enumerate() {
            for (b, &other) in members[..a].iter().enumerate() {
                let expected = strengths.expect(version, other);
                samples.push(Sample { bots: [a, b], wins: expected.share * ENDLESS, games: ENDLESS });
                unknowns.push(expected.unknown);
            }
        }
        let (ratings, inverse) = ratings::fit(size, &samples);
        let response = inverse * ENDLESS;

        let mut information = Array1::<f64>::zeros(size);
        let mut strength_links = Vec::with_capacity(samples.len());
        let mut matchup_links = Vec::with_capacity(samples.len());
        for (sample, unknown) in samples.iter().zip(unknowns) {
            let [a, b] = sample.bots;
            let slope = variance(chance(ratings[a] - ratings[b]));
            information[a] += slope;
            information[b] += slope;
            strength_links.push(Link { ends: [a, b], weight: slope * unknown });
            matchup_links.push(Link { ends: [a, b], weight: slope * slope * unknown * strengths.matchup_variance });
        }
        let from_strengths = linear::matrix(&strength_links, size);
        let from_matchups = linear::matrix(&matchup_links, size);

        let of_strengths = covariance_of_strengths(&strengths, &member_index.raw, size);
        let of_scores = from_strengths.dot(&of_strengths).dot(&from_strengths) + &from_matchups;
        let covariance = response.dot(&of_scores).dot(&response);
        Field {
            strengths,
            members,
            member_index,
            ratings,
            covariance,
            information,
            response,
            from_strengths,
            from_matchups,
        }
    }

    /// Gives a version the rating at which it would score what is expected of it against these members.
    pub(super) fn rate_outsider(&self, version: VersionId, members: &[usize]) -> Outsider {
        let expected: Vec<_> =
            members.iter().map(|&member| self.strengths.expect(version, self.members[member])).collect();
        let their_ratings: Vec<f64> = members.iter().map(|&member| self.ratings[member]).collect();
        let rating = rating_that_scores(expected.iter().map(|expected| expected.share).sum(), &their_ratings);

        let slopes: Vec<f64> = their_ratings.iter().map(|theirs| variance(chance(rating - theirs))).collect();
        let total: f64 = slopes.iter().sum();
        let opponent = |index: usize| Opponent {
            member: members[index],
            share: slopes[index] / total,
            unknown: expected[index].unknown,
        };
        Outsider { version, rating, opponents: (0..members.len()).map(opponent).collect() }
    }

    /// The variances of contrasts that have outsiders in them. Each takes many passes over all pairs that ever met,
    /// so a long list is shared among the cores.
    pub(super) fn variances_of(&self, contrasts: &[&Contrast<'_>]) -> Vec<f64> {
        if contrasts.len() <= BATCH {
            return self.variances_on_this_thread(contrasts);
        }
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let parts = contrasts.chunks(contrasts.len().div_ceil(cores).max(BATCH));
        thread::scope(|scope| {
            let start = |part| thread::Builder::new().spawn_scoped(scope, move || self.variances_on_this_thread(part));
            let workers: Vec<_> = parts.clone().map(start).collect();
            let mut variances = Vec::with_capacity(contrasts.len());
            for (worker, part) in workers.into_iter().zip(parts) {
                variances.extend(match worker {
                    Ok(worker) => worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
                    // The system has no thread to spare.
                    Err(_) => self.variances_on_this_thread(part),
                });
            }
            variances
        })
    }

    fn variances_on_this_thread(&self, contrasts: &[&Contrast<'_>]) -> Vec<f64> {
        let mut variances = Vec::with_capacity(contrasts.len());
        for batch in contrasts.chunks(BATCH) {
            let errors: Vec<ErrorSources> = batch.iter().map(|contrast| self.error_sources(contrast)).collect();
            let targets = errors.iter().map(|error| error.on_strengths.clone()).collect();
            let solutions = linear::solve_all(&self.strengths.links, self.strengths.prior_precision, targets, 1e-2);
            for (error, solution) in errors.iter().zip(solutions) {
                variances.push(error.on_strengths.dot(&solution) + error.of_matchups);
            }
        }
        variances
    }

    fn error_sources(&self, contrast: &Contrast<'_>) -> ErrorSources {
        let mut members = contrast.members.clone();
        let mut on_strengths = Array1::<f64>::zeros(self.member_index.len());
        let mut of_matchups = 0.0;
        for &(outsider, weight) in &contrast.outsiders {
            for &Opponent { member, share, unknown } in &outsider.opponents {
                let part = weight * share;
                members[member] += part;
                on_strengths[outsider.version.0] += part * unknown;
                on_strengths[self.members[member].0] -= part * unknown;
                of_matchups += part * part * unknown * self.strengths.matchup_variance;
            }
        }
        let on_scores = self.response.dot(&members);
        for (version, part) in self.members.iter().zip(self.from_strengths.dot(&on_scores)) {
            on_strengths[version.0] += part;
        }
        of_matchups += on_scores.dot(&self.from_matchups.dot(&on_scores));
        ErrorSources { on_strengths, of_matchups }
    }
}

/// The rating at which a version would expect this score from one game against each opponent, by bisection.
fn rating_that_scores(score: f64, opponents: &[f64]) -> f64 {
    let mut low = -40.0;
    let mut high = 40.0;
    while high - low > 1e-6 {
        let middle = (low + high) / 2.0;
        let predicted: f64 = opponents.iter().map(|opponent| chance(middle - opponent)).sum();
        if predicted < score {
            low = middle;
        } else {
            high = middle;
        }
    }
    low
}

/// The covariance of the members' strengths. It leaves out the games that versions outside the field played among
/// themselves. That can only widen an interval, and it keeps the work small however long the ladder has run.
fn covariance_of_strengths(strengths: &Strengths, member_index: &[Option<usize>], size: usize) -> Array2<f64> {
    let mut weights = Array2::<f64>::zeros((size, size));
    let mut met_by_outsiders = vec![Vec::new(); member_index.len()];
    for &Link { ends, weight } in &strengths.links {
        match ends.map(|version| member_index[version]) {
            [Some(a), Some(b)] => weights[(a, b)] += weight,
            [Some(member), None] => met_by_outsiders[ends[1]].push((member, weight)),
            [None, Some(member)] => met_by_outsiders[ends[0]].push((member, weight)),
            [None, None] => {}
        }
    }
    // An outsider links each two members that it has met.
    for met in met_by_outsiders {
        let total = met.iter().map(|(_, weight)| weight).sum::<f64>() + strengths.prior_precision;
        for (index, &(a, to_a)) in met.iter().enumerate() {
            for &(b, to_b) in &met[..index] {
                weights[(a, b)] += to_a * to_b / total;
            }
        }
    }
    let linked = weights.indexed_iter().filter(|&(_, &weight)| weight > 0.0);
    let links: Vec<Link> = linked.map(|((a, b), &weight)| Link { ends: [a, b], weight }).collect();
    linear::invert(&links, strengths.prior_precision, size)
}
