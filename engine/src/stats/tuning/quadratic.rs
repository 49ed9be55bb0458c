//! A quadratic surface, fitted to weighted samples.

use std::ops::Range;

use ndarray::{Array1, Array2, Axis};

use crate::stats::linear::invert_by_blocks;

/// With more coordinates, there are too many products of two to estimate, so they are left out.
const MAX_INTERACTING: usize = 10;
/// How often the noise and the size of the coefficients are estimated from each other.
const REFINEMENTS: usize = 6;

#[derive(Clone, Debug)]
pub struct Sample {
    pub point: Vec<f64>,
    /// Higher is better.
    pub score: f64,
    /// The samples of a group share their luck, so only their differences count. They must be adjacent.
    pub group: u64,
}

pub(super) struct Quadratic {
    /// The weighted mean and standard deviation of each coordinate. The terms are in these units.
    pub(super) centre: Vec<f64>,
    pub(super) spread: Vec<f64>,
    coefficients: Array1<f64>,
    covariance: Array2<f64>,
    /// The standard deviation of a score around the surface.
    pub(super) noise: f64,
}

impl Quadratic {
    /// Bayesian ridge regression. How large each kind of term tends to be is estimated too, by MacKay's method.
    pub(super) fn fit(samples: &[Sample], weights: &[f64], size: usize) -> Quadratic {
        let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let mean = |value: &dyn Fn(&[f64]) -> f64| {
            samples.iter().zip(weights).map(|(sample, weight)| weight * value(&sample.point)).sum::<f64>() / total
        };
        let centre: Vec<f64> = (0..size).map(|axis| mean(&|point| point[axis])).collect();
        let variance_along = |axis: usize| mean(&|point| (point[axis] - centre[axis]).powi(2));
        let spread = (0..size).map(|axis| variance_along(axis).sqrt().max(1e-3)).collect();
        let count = term_count(size);
        let coefficients = Array1::zeros(count);
        let covariance = Array2::zeros((count, count));
        let mut fit = Quadratic { centre, spread, coefficients, covariance, noise: 0.0 };

        let (terms, scores) = fit.differences(samples, weights);
        let products = terms.t().dot(&terms);
        let moments = terms.t().dot(&scores);
        let squares = scores.dot(&scores);
        let freedom = degrees_of_freedom(samples, weights);
        let mut penalties = Array1::from_elem(count, 10.0);
        for _ in 0..REFINEMENTS {
            let inverse = invert_by_blocks((&products + &Array2::from_diag(&penalties)).view());
            fit.coefficients = inverse.dot(&moments);
            // How far the samples, rather than the penalty, decide each coefficient.
            let decided = 1.0 - &penalties * &inverse.diag();
            let residual = squares - fit.coefficients.dot(&(2.0 * &moments - products.dot(&fit.coefficients)));
            let variance = (residual / (freedom - decided.sum()).max(1.0)).max(1e-12);
            // The linear terms, the squares, and the products of two coordinates.
            for kind in [0..size, size..2 * size, 2 * size..count] {
                let length: f64 = kind.clone().map(|term| fit.coefficients[term].powi(2)).sum();
                let penalty = variance * kind.clone().map(|term| decided[term]).sum::<f64>() / length.max(1e-24);
                for term in kind {
                    penalties[term] = penalty.clamp(0.01, 4.0 * total + 1.0);
                }
            }
            fit.noise = variance.sqrt();
            fit.covariance = inverse * variance;
        }
        fit
    }

    /// The height of the surface, apart from a constant.
    pub(super) fn at(&self, point: &[f64]) -> f64 {
        self.terms(point).dot(&self.coefficients)
    }

    /// The standard error of the difference in height between two points.
    pub(super) fn error_between(&self, point: &[f64], other: &[f64]) -> f64 {
        let step = self.terms(point) - self.terms(other);
        step.dot(&self.covariance.dot(&step)).max(0.0).sqrt()
    }

    fn terms(&self, point: &[f64]) -> Array1<f64> {
        let size = point.len();
        let mut terms = Vec::with_capacity(term_count(size));
        terms.extend((0..size).map(|axis| (point[axis] - self.centre[axis]) / self.spread[axis]));
        for axis in 0..size {
            terms.push(terms[axis] * terms[axis]);
        }
        if size <= MAX_INTERACTING {
            for axis in 0..size {
                for other in 0..axis {
                    terms.push(terms[axis] * terms[other]);
                }
            }
        }
        terms.into()
    }

    /// Each sample's terms and score less the mean of its group, scaled for its weight.
    fn differences(&self, samples: &[Sample], weights: &[f64]) -> (Array2<f64>, Array1<f64>) {
        let mut terms = Array2::zeros((samples.len(), self.coefficients.len()));
        let mut scores: Array1<f64> = samples.iter().map(|sample| sample.score).collect();
        for (mut row, sample) in terms.axis_iter_mut(Axis(0)).zip(samples) {
            row.assign(&self.terms(&sample.point));
        }
        for rows in groups(samples) {
            let total = weights[rows.clone()].iter().sum::<f64>().max(f64::MIN_POSITIVE);
            let mut mean_terms = Array1::zeros(terms.ncols());
            let mut mean_score = 0.0;
            for row in rows.clone() {
                mean_terms.scaled_add(weights[row] / total, &terms.row(row));
                mean_score += weights[row] / total * scores[row];
            }
            for row in rows {
                let scale = weights[row].sqrt();
                terms.row_mut(row).zip_mut_with(&mean_terms, |term, mean| *term = (*term - mean) * scale);
                scores[row] = (scores[row] - mean_score) * scale;
            }
        }
        (terms, scores)
    }
}

pub(super) fn term_count(size: usize) -> usize {
    if size <= MAX_INTERACTING { size * (size + 3) / 2 } else { 2 * size }
}

/// The weight that is left once each group has paid for its own mean.
pub(super) fn degrees_of_freedom(samples: &[Sample], weights: &[f64]) -> f64 {
    let of_group = |weights: &[f64]| {
        let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        total - weights.iter().map(|weight| weight * weight).sum::<f64>() / total
    };
    groups(samples).into_iter().map(|rows| of_group(&weights[rows])).sum()
}

/// The indexes of the samples of each group.
fn groups(samples: &[Sample]) -> Vec<Range<usize>> {
    let mut groups = Vec::new();
    let mut start = 0;
    for group in samples.chunk_by(|a, b| a.group == b.group) {
        groups.push(start..start + group.len());
        start += group.len();
    }
    groups
}
