//! Estimates how many shots each cell would save in the search for the hidden ships.
//!
//! The game ends when the last ship is found, so a ship matters more the likelier it is to be that one. The weights
//! come from simulated classic games, and `fit.rs` derives them again.

use super::belief::Belief;
use super::bitboard::Bitboard;
use super::hidden_ship::{FEATURES, HiddenShip};
use super::placement_table::PlacementTable;

#[derive(Clone, Copy, Debug)]
pub(super) struct Weights {
    /// The `last` weights apply if the ship is the last one found, and the `earlier` weights apply if it is not.
    pub(super) last: [f32; FEATURES],
    pub(super) earlier: [f32; FEATURES],
}

/// The first three rows compare one search shot with another, for ships of up to 2 cells, of 3, and of 4 or more.
/// The last row compares a miss in target mode with not shooting at all.
pub(super) type AllWeights = [Weights; MISS_ROW + 1];
pub(super) const MISS_ROW: usize = 3;

pub(super) const WEIGHTS: AllWeights = [
    Weights { last: [1.19, 0.047, -0.184, 0.131, 0.008, 0.124], earlier: [0.66, 0.046, 0.008, 0.022, 0.0, 0.0] },
    Weights { last: [0.69, 0.037, -0.028, 0.009, 0.046, 0.069], earlier: [0.31, 0.008, -0.012, 0.002, 0.013, 0.0] },
    Weights { last: [0.41, 0.137, -0.056, 0.067, 0.065, 0.022], earlier: [0.12, 0.002, -0.012, 0.023, 0.006, 0.0] },
    Weights { last: [0.0, 0.36, 0.13, 0.0, 0.15, 0.0], earlier: [0.24, 0.043, 0.0, 0.0, 0.0, 0.0] },
];

pub(super) struct Search<'a> {
    /// For each cell, this is the chance that a hidden ship covers it.
    pub(super) chances: Vec<f32>,
    hidden_ships: Vec<HiddenShip>,
    weights: &'a AllWeights,
}

impl<'a> Search<'a> {
    /// Candidates that cover a `pending` shot are left out, because this volley already tests them.
    pub(super) fn new<const W: usize>(
        table: &PlacementTable<W>,
        belief: &Belief,
        pending: &Bitboard<W>,
        weights: &'a AllWeights,
    ) -> Self {
        let classes = 0..table.classes.len();
        let hidden_ships: Vec<HiddenShip> =
            classes.filter_map(|class| HiddenShip::new(table, class, &belief.hidden, pending)).collect();
        let mut chances = vec![0.0; table.cells.len()];
        for ship in &hidden_ships {
            add_scaled(&mut chances, &ship.coverage, ship.count);
        }
        Search { chances, hidden_ships, weights }
    }

    pub(super) fn shot_values(&self) -> Vec<f32> {
        self.values(|ship| ship.count, shot_row)
    }

    /// `hidden` gives the number of hidden ships in a class.
    pub(super) fn miss_values(&self, hidden: impl Fn(usize) -> f32) -> Vec<f32> {
        self.values(|ship| hidden(ship.class), |_| MISS_ROW)
    }

    /// Lists each hidden ship with the factors of its `last` and its `earlier` weights.
    pub(super) fn factors(&self, count: impl Fn(&HiddenShip) -> f32) -> impl Iterator<Item = (&HiddenShip, f32, f32)> {
        let odds_of_last = |ship: &HiddenShip, count: f32| count * ship.shots_to_find.powi(2);
        let total = self.hidden_ships.iter().map(|ship| odds_of_last(ship, count(ship))).sum::<f32>().max(f32::EPSILON);
        self.hidden_ships.iter().map(move |ship| {
            let last = odds_of_last(ship, count(ship)) / total;
            (ship, last, count(ship) * (1.0 - last))
        })
    }

    fn values(&self, count: impl Fn(&HiddenShip) -> f32, row: impl Fn(&HiddenShip) -> usize) -> Vec<f32> {
        let mut values = vec![0.0; self.chances.len()];
        for (ship, last, earlier) in self.factors(count) {
            let weights = &self.weights[row(ship)];
            for (index, feature) in ship.features.iter().enumerate() {
                add_scaled(&mut values, feature, last * weights.last[index] + earlier * weights.earlier[index]);
            }
        }
        values
    }
}

pub(super) fn shot_row(ship: &HiddenShip) -> usize {
    ship.length.clamp(2, 4) - 2
}

fn add_scaled(sums: &mut [f32], terms: &[f32], scale: f32) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += scale * term;
    }
}
