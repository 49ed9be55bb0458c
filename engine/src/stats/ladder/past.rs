//! The strengths of the versions that no longer play. They are fitted with those of the active versions held still.

use std::sync::OnceLock;

use ndarray::Array1;

use super::pairs::Role;
use super::strengths::{MAX_STEPS, Strengths};
use crate::stats::linear::{self, Link, Triangle};

/// What the games tell about those strengths.
#[derive(Default)]
pub(super) struct Past {
    /// Between two versions that no longer play.
    links: Vec<Link>,
    /// From such a version to an active one, in that order.
    pub(super) ties: Vec<Link>,
    /// How firmly each version is held by the prior and by its ties.
    diagonal: Vec<f64>,
    triangle: OnceLock<Triangle>,
}

impl Past {
    pub(super) fn fit(roles: &[Role], strengths: &mut Strengths) -> Past {
        let mut past = Past::default();
        for _ in 0..MAX_STEPS {
            if past.improve(roles, strengths) < 1e-3 {
                break;
            }
        }
        past
    }

    /// One step of Newton's method. Returns the largest change that it called for.
    fn improve(&mut self, roles: &[Role], strengths: &mut Strengths) -> f64 {
        self.links.clear();
        self.ties.clear();
        self.diagonal = vec![strengths.prior_precision; roles.len()];
        let mut gradient = &strengths.by_version * -strengths.prior_precision;
        for pair in &strengths.pairs {
            let [a, b] = pair.ends;
            let (ends, list) = match pair.ends.map(|end| roles[end].is_active) {
                [true, true] => continue,
                [false, false] => ([a, b], &mut self.links),
                [false, true] => ([a, b], &mut self.ties),
                [true, false] => ([b, a], &mut self.ties),
            };
            let (excess, weight) = strengths.pull(pair);
            gradient[a] += excess * pair.past_weight;
            gradient[b] -= excess * pair.past_weight;
            list.push(Link { ends, weight: weight * pair.past_weight });
        }
        for tie in &self.ties {
            self.diagonal[tie.ends[0]] += tie.weight;
        }
        let unless_active = |(role, pull): (&Role, f64)| if role.is_active { 0.0 } else { pull };
        let gradient: Array1<f64> = roles.iter().zip(gradient).map(unless_active).collect();
        strengths.take_step(linear::solve_with_diagonal(&self.links, &self.diagonal, gradient, 1e-3))
    }

    /// Its inverse is the covariance that these strengths would have if the active ones were exact.
    /// A version's row reaches only to those that were added while it played, so its mean length is about the field's.
    pub(super) fn triangle(&self) -> &Triangle {
        self.triangle.get_or_init(|| Triangle::new(&self.links, &self.diagonal))
    }
}
