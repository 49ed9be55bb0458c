//! Describes the hidden ships of one length, and computes the features by which the search scores each cell.

use super::bitboard::Bitboard;
use super::placement_table::{PlacementTable, ShipClass};

pub(super) const FEATURES: usize = 6;
/// Each shot that a search pattern saves adds this much to its log-odds of being chosen.
const PATTERN_SHARPNESS: f32 = 2.0;
/// This is added to every cell's chance of being on the pattern, so that cells off it still get some weight.
const OFF_PATTERN_WEIGHT: f32 = 0.3;
const REFINEMENTS: usize = 4;

pub(super) struct HiddenShip {
    pub(super) class: usize,
    pub(super) length: usize,
    /// This is the expected number of hidden ships of this length.
    pub(super) count: f32,
    /// This is a rough estimate for one such ship.
    pub(super) shots_to_find: f32,
    /// For each cell, this is the chance that one such ship covers it.
    pub(super) coverage: Vec<f32>,
    /// Each cell has six features, in the order of the search's weights. They are its coverage, its coverage relative
    /// to a typical cell, that value and its square root each times the chance of being on the search pattern, its
    /// share of the candidates that cover it, and how much of their chance is allocated to it.
    pub(super) features: [Vec<f32>; FEATURES],
}

impl HiddenShip {
    /// `hidden` holds each placement's chance. Returns `None` if no ship of the class is hidden.
    pub(super) fn new<const W: usize>(
        table: &PlacementTable<W>,
        class: usize,
        hidden: &[f64],
        pending: &Bitboard<W>,
    ) -> Option<HiddenShip> {
        let ShipClass { length, placements, .. } = &table.classes[class];
        let count: f64 = hidden[placements.clone()].iter().sum();
        let is_any_hidden = count > 1e-6;
        if !is_any_hidden {
            return None;
        }
        let directions = [1, table.rules.columns].map(|step| (step, vec![0.0; table.cells.len()]));
        let mut grid = CandidateGrid { length: *length, directions };
        for (info, chance) in table.placements[placements.clone()].iter().zip(&hidden[placements.clone()]) {
            if !info.cells.overlaps(pending) {
                let is_vertical = info.step > 1;
                let (_, chances) = &mut grid.directions[usize::from(is_vertical)];
                chances[info.first] = (chance / count) as f32;
            }
        }
        let coverage = grid.coverage();
        let hit_rate = coverage.iter().map(|chance| chance * chance).sum::<f32>() / *length as f32;
        let shots_to_find = 1.0 / hit_rate.max(1e-4);
        let features = grid.features(&coverage, shots_to_find, &patterns(&table.classes[class], &coverage));
        Some(HiddenShip { class, length: *length, count: count as f32, shots_to_find, coverage, features })
    }
}

/// Returns, for each cell, the chance that the search should follow a pattern through it.
///
/// A ship of length n crosses every n-th diagonal exactly once, so such a pattern finds it with no shot wasted.
fn patterns(class: &ShipClass, coverage: &[f32]) -> Vec<f32> {
    let mut hit_rates = vec![1e-9f32; 2 * class.length];
    for (patterns, chance) in class.patterns.iter().zip(coverage) {
        for &pattern in patterns {
            hit_rates[pattern] += chance * chance;
        }
    }
    let shots = map(&hit_rates, |rate| 0.5 / rate);
    let fewest = shots.iter().copied().fold(f32::MAX, f32::min);
    let odds = map(&shots, |shots| ((fewest - shots) * PATTERN_SHARPNESS).exp());
    let total: f32 = odds.iter().sum();
    class.patterns.iter().map(|&[rising, falling]| (odds[rising] + odds[falling]) / total).collect()
}

/// Stores each candidate's chance at its top-left cell, so that sums over candidates are fast vector operations.
struct CandidateGrid {
    length: usize,
    /// Each direction has the index step from one cell of a ship to the next, and its candidates' chances.
    directions: [(usize, Vec<f32>); 2],
}

impl CandidateGrid {
    fn coverage(&self) -> Vec<f32> {
        let mut coverage = vec![0.0; self.directions[0].1.len()];
        for (step, chances) in &self.directions {
            self.spread(*step, chances, &mut coverage);
        }
        coverage
    }

    fn features(&self, coverage: &[f32], shots_to_find: f32, patterns: &[f32]) -> [Vec<f32>; FEATURES] {
        let relative = map(coverage, |chance| chance * shots_to_find);
        let shares = map(&self.per_weight(coverage), |share| share * self.length as f32);
        // Each round favours the cells that got most in the last, until a few cells remain that cover all candidates.
        let first_weights = zip(&relative, patterns, |coverage, pattern| coverage * (pattern + OFF_PATTERN_WEIGHT));
        let mut allocated = self.allocate(&first_weights);
        for _ in 0..REFINEMENTS {
            let weights = map(&allocated, |sum| (sum * shots_to_find).powi(2) + 1e-4);
            allocated = self.allocate(&weights);
        }
        let on_pattern = zip(&relative, patterns, |coverage, pattern| coverage * pattern);
        let root_on_pattern = zip(&relative, patterns, |coverage, pattern| coverage.sqrt() * pattern);
        let relative_allocated = map(&allocated, |sum| sum * shots_to_find);
        [coverage.to_vec(), relative, on_pattern, root_on_pattern, shares, relative_allocated]
    }

    /// Divides each candidate's chance among its cells in proportion to their weights, and returns each cell's total.
    fn allocate(&self, weights: &[f32]) -> Vec<f32> {
        zip(&self.per_weight(weights), weights, |rate, weight| rate * weight)
    }

    /// For each cell, sums over the candidates that cover it: each adds its chance divided by its cells' total weight.
    fn per_weight(&self, weights: &[f32]) -> Vec<f32> {
        let mut cells = vec![0.0; weights.len()];
        let mut candidates = vec![0.0; weights.len()];
        for (step, chances) in &self.directions {
            candidates.fill(1e-12);
            for offset in (0..self.length).map(|index| index * step) {
                add(&mut candidates, weights.get(offset..).unwrap_or_default());
            }
            for (sum, chance) in candidates.iter_mut().zip(chances) {
                *sum = chance / *sum;
            }
            self.spread(*step, &candidates, &mut cells);
        }
        cells
    }

    /// Adds each candidate's value to every cell that it covers.
    fn spread(&self, step: usize, candidates: &[f32], cells: &mut [f32]) {
        for offset in (0..self.length).map(|index| index * step) {
            add(cells.get_mut(offset..).unwrap_or_default(), candidates);
        }
    }
}

fn add(sums: &mut [f32], terms: &[f32]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}

fn map(values: &[f32], change: impl Fn(f32) -> f32) -> Vec<f32> {
    values.iter().map(|&value| change(value)).collect()
}

fn zip(left: &[f32], right: &[f32], combine: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    left.iter().zip(right).map(|(&left, &right)| combine(left, right)).collect()
}
