//! The endless round-robin of the active versions, filled in from what is expected of each pair.
//!
//! A rating's error has two sources: the errors of the strengths, and the matchups that are still unknown. Both reach
//! it only through the part of each pair that its games have not shown.

use std::sync::OnceLock;
use std::{panic, thread};

use ndarray::{Array1, Array2};

use super::past::Past;
use super::strengths::{Strengths, variance};
use crate::spec::{PerVersion, VersionId};
use crate::stats::linear::{self, Link};
use crate::stats::ratings::{self, Sample, chance};

/// So many games for each pair that the fit's prior makes no difference.
const ENDLESS: f64 = 1e6;
/// Fewer contrasts are not worth a thread.
const MIN_FOR_A_THREAD: usize = 64;

pub(super) struct Field {
    pub(super) strengths: Strengths,
    past: Past,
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
    /// The covariance of the members' strengths. It too is right only for differences.
    of_strengths: Array2<f64>,
}

/// A version that is not in the round-robin, rated against members that are.
pub(super) struct Outsider {
    version: VersionId,
    /// In log-odds.
    pub(super) rating: f64,
    opponents: Vec<Opponent>,
    error: OnceLock<StrengthError>,
}

/// Where the error of an outsider's strength comes from.
struct StrengthError {
    /// The variance that it would have if the members' strengths were exact.
    own: f64,
    /// How much it changes with the strength of each member.
    on_members: Array1<f64>,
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

impl Field {
    pub(super) fn new(strengths: Strengths, past: Past, members: Vec<VersionId>) -> Field {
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
            past,
            members,
            member_index,
            ratings,
            covariance,
            information,
            response,
            from_strengths,
            from_matchups,
            of_strengths,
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
        Outsider { version, rating, opponents: (0..members.len()).map(opponent).collect(), error: OnceLock::new() }
    }

    /// The variances of contrasts that have outsiders in them. A long list is shared among the cores.
    pub(super) fn variances_of(&self, contrasts: &[&Contrast<'_>]) -> Vec<f64> {
        if contrasts.len() <= MIN_FOR_A_THREAD {
            return self.variances_on_this_thread(contrasts);
        }
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let parts = contrasts.chunks(contrasts.len().div_ceil(cores).max(MIN_FOR_A_THREAD));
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
        contrasts.iter().map(|contrast| self.variance_of(contrast)).collect()
    }

    fn variance_of(&self, contrast: &Contrast<'_>) -> f64 {
        // How much the contrast changes with the members' ratings, their strengths, and the outsiders' strengths.
        let mut on_ratings = contrast.members.clone();
        let mut on_strengths = Array1::<f64>::zeros(self.members.len());
        let mut on_outsiders = Vec::new();
        let mut of_matchups = 0.0;
        for &(outsider, weight) in &contrast.outsiders {
            let mut on_outsider = 0.0;
            for &Opponent { member, share, unknown } in &outsider.opponents {
                let part = weight * share;
                on_ratings[member] += part;
                on_outsider += part * unknown;
                on_strengths[member] -= part * unknown;
                of_matchups += part * part * unknown * self.strengths.matchup_variance;
            }
            on_strengths.scaled_add(on_outsider, &self.error_of(outsider).on_members);
            on_outsiders.push((outsider.version.0, on_outsider));
        }
        let on_scores = self.response.dot(&on_ratings);
        on_strengths += &self.from_strengths.dot(&on_scores);
        of_matchups += on_scores.dot(&self.from_matchups.dot(&on_scores));

        let of_outsiders = match (&contrast.outsiders[..], &on_outsiders[..]) {
            ([(only, _)], [(_, weight)]) => weight * weight * self.error_of(only).own,
            _ => self.past.triangle().variance(&on_outsiders),
        };
        let of_members = on_strengths.dot(&self.of_strengths.dot(&on_strengths));
        // An outsider is held a little by the prior, so it does not quite follow an error that all members share.
        let of_their_mean = on_strengths.sum().powi(2) / (self.members.len() as f64 * self.strengths.prior_precision);
        of_outsiders + of_members + of_their_mean + of_matchups
    }

    fn error_of<'a>(&self, outsider: &'a Outsider) -> &'a StrengthError {
        outsider.error.get_or_init(|| {
            let covariances = self.past.triangle().solve(&[(outsider.version.0, 1.0)]);
            let mut on_members = Array1::<f64>::zeros(self.members.len());
            for &Link { ends: [old, active], weight } in &self.past.ties {
                if let Some(member) = self.member_index[VersionId(active)] {
                    on_members[member] += weight * covariances[old];
                }
            }
            StrengthError { own: covariances[outsider.version.0], on_members }
        })
    }
}

/// The rating at which a version would expect this score from one game against each opponent, by bisection.
pub(super) fn rating_that_scores(score: f64, opponents: &[f64]) -> f64 {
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

/// The covariance of the members' strengths. Every current pair has a member in it, which keeps the work small however
/// long the ladder has run.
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
