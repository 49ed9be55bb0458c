//! Narrowing down on the region of the best scores, and choosing points in it.

use rand::{Rng, RngExt};

use super::quadratic::{Quadratic, Sample, degrees_of_freedom, term_count};

/// A point keeps 1/e of its weight when it is this many standard errors below the mean. More narrows more slowly.
const TOLERANCE: f64 = 20.0;
const MAX_CUTS: usize = 20;
/// A coordinate matters if its effect is this many standard errors.
const SIGNIFICANT: f64 = 2.5;
/// How many values of one coordinate are tried when looking for the highest or the lowest point.
const STEPS: u32 = 100;
/// How many standard errors are held against a point when the best is chosen.
const CAUTION: f64 = 0.5;
const SWEEPS: usize = 8;

pub struct Search {
    /// The surface of all the samples.
    whole: Quadratic,
    cuts: Vec<Cut>,
    /// The surface of the region that the cuts leave.
    local: Quadratic,
}

/// Takes weight from the points at which a surface is below its mean.
struct Cut {
    surface: Quadratic,
    mean: f64,
    scale: f64,
}

impl Cut {
    fn weight(&self, point: &[f64]) -> f64 {
        ((self.surface.at(point) - self.mean) / self.scale).min(0.0).exp()
    }
}

/// How much is lost when one coordinate alone goes from its best value to its worst.
#[derive(Clone, Copy, Debug)]
pub struct Effect {
    pub size: f64,
    pub is_clear: bool,
}

impl Search {
    /// `size` is the number of coordinates.
    pub fn new(samples: &[Sample], size: usize) -> Search {
        let mut weights = vec![1.0; samples.len()];
        let mut cuts = Vec::new();
        let least_freedom = (term_count(size) + 12) as f64;
        let local = loop {
            let surface = Quadratic::fit(samples, &weights, size);
            let total: f64 = weights.iter().sum();
            let heights = samples.iter().zip(&weights).map(|(sample, weight)| weight * surface.at(&sample.point));
            let mean = heights.sum::<f64>() / total;
            let mut cut = Cut { mean, scale: TOLERANCE * surface.noise / total.sqrt(), surface };
            let kept: Vec<f64> =
                samples.iter().zip(&weights).map(|(sample, &old)| cut.weight(&sample.point).min(old)).collect();
            let is_done = kept.iter().sum::<f64>() > 0.99 * total || cuts.len() == MAX_CUTS;
            if is_done || degrees_of_freedom(samples, &kept) < least_freedom {
                break cut.surface;
            }
            cut.scale = cut.scale.max(f64::MIN_POSITIVE);
            weights = kept;
            cuts.push(cut);
        };
        Search { whole: Quadratic::fit(samples, &vec![1.0; samples.len()], size), cuts, local }
    }

    fn weight(&self, point: &[f64]) -> f64 {
        self.cuts.iter().map(|cut| cut.weight(point)).fold(1.0, f64::min)
    }

    /// Random points, each as likely as its weight: a Metropolis walk that changes one coordinate at a time.
    pub fn next_points(&self, count: usize, rng: &mut impl Rng) -> Vec<Vec<f64>> {
        let mut point = self.local.centre.clone();
        let mut weight = self.weight(&point);
        let mut points = Vec::with_capacity(count);
        for _ in 0..count {
            for axis in (0..SWEEPS).flat_map(|_| 0..self.local.centre.len()) {
                let old = point[axis];
                let step = rng.random_range(-1.0..1.0);
                // Half of the moves jump anywhere, and the rest stay near.
                point[axis] = if rng.random() { step } else { old + 2.0 * self.local.spread[axis] * step };
                let new_weight = if point[axis].abs() <= 1.0 { self.weight(&point) } else { -1.0 };
                if rng.random::<f64>() * weight <= new_weight {
                    weight = new_weight;
                } else {
                    point[axis] = old;
                }
            }
            points.push(point.clone());
        }
        points
    }

    /// The highest point of the local surface, less a charge for how little is known of it there.
    pub fn best(&self) -> Vec<f64> {
        let surface = &self.local;
        let mut point = surface.centre.clone();
        let worth = |point: &[f64]| surface.at(point) - CAUTION * surface.error_between(point, &surface.centre);
        for axis in (0..SWEEPS).flat_map(|_| 0..surface.centre.len()) {
            let centre = surface.centre[axis];
            let reach = 2.0 * surface.spread[axis];
            point = highest_along(&point, axis, [(centre - reach).max(-1.0), (centre + reach).min(1.0)], worth);
        }
        point
    }

    pub fn effect(&self, point: &[f64], axis: usize) -> Effect {
        let best = highest_along(point, axis, [-1.0, 1.0], |point| self.whole.at(point));
        let worst = highest_along(point, axis, [-1.0, 1.0], |point| -self.whole.at(point));
        let size = self.whole.at(&best) - self.whole.at(&worst);
        Effect { size, is_clear: size > SIGNIFICANT * self.whole.error_between(&best, &worst) }
    }
}

/// The point with one coordinate moved to where `height` is highest between two limits.
fn highest_along(point: &[f64], axis: usize, [low, high]: [f64; 2], height: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    let moved = |step: u32| {
        let mut moved = point.to_vec();
        moved[axis] = low + (high - low) * f64::from(step) / f64::from(STEPS);
        (height(&moved), moved)
    };
    let highest = (0..=STEPS).map(moved).max_by(|(a, _), (b, _)| a.total_cmp(b));
    highest.map_or_else(|| point.to_vec(), |(_, moved)| moved)
}
