//! What each cell is worth, in shots saved, in the search for the ships not yet hit.
//!
//! The game ends with the last ship found, so a ship counts mostly as far as it is likely to be that one.
//! The weights are a regression of the length of simulated classic games on the signs of the cells shot.

use super::atlas::Atlas;
use super::belief::Belief;
use super::bits::Bits;
use super::quarry::{Quarry, SIGNS};

/// The weight of each of a quarry's signs.
struct Weights {
    /// If it is the last ship found.
    last: [f32; SIGNS],
    earlier: [f32; SIGNS],
}

/// For comparing one search shot with another; by length: up to 2, 3, and longer.
const SHOT_WEIGHTS: [Weights; 3] = [
    Weights { last: [1.19, 0.047, -0.184, 0.131, 0.008, 0.124], earlier: [0.66, 0.046, 0.008, 0.022, 0.0, 0.0] },
    Weights { last: [0.69, 0.037, -0.028, 0.009, 0.046, 0.069], earlier: [0.31, 0.008, -0.012, 0.002, 0.013, 0.0] },
    Weights { last: [0.41, 0.137, -0.056, 0.067, 0.065, 0.022], earlier: [0.12, 0.002, -0.012, 0.023, 0.006, 0.0] },
];
/// For comparing a miss in a chase with no shot at all.
const MISS_WEIGHTS: Weights =
    Weights { last: [0.0, 0.36, 0.13, 0.0, 0.15, 0.0], earlier: [0.24, 0.043, 0.0, 0.0, 0.0, 0.0] };

pub(super) struct Search {
    /// For each cell, the chance that a ship not yet hit lies there.
    pub(super) chances: Vec<f32>,
    quarries: Vec<Quarry>,
}

impl Search {
    /// Lairs that a `pending` shot crosses are taken as searched.
    pub(super) fn new<const W: usize>(atlas: &Atlas<W>, belief: &Belief, pending: &Bits<W>) -> Search {
        let classes = 0..atlas.classes.len();
        let quarries: Vec<Quarry> =
            classes.filter_map(|class| Quarry::new(atlas, class, &belief.hidden, pending)).collect();
        let mut chances = vec![0.0; atlas.cells.len()];
        quarries.iter().for_each(|quarry| add_scaled(&mut chances, &quarry.cover, quarry.ships));
        Search { chances, quarries }
    }

    pub(super) fn worth_of_shots(&self) -> Vec<f32> {
        self.worth(|quarry| quarry.ships, |quarry| &SHOT_WEIGHTS[quarry.length.clamp(2, 4) - 2])
    }

    /// `hidden` tells how many ships of a class there are to search for.
    pub(super) fn worth_of_misses(&self, hidden: impl Fn(usize) -> f32) -> Vec<f32> {
        self.worth(|quarry| hidden(quarry.class), |_| &MISS_WEIGHTS)
    }

    fn worth(&self, ships: impl Fn(&Quarry) -> f32, weights: impl Fn(&Quarry) -> &Weights) -> Vec<f32> {
        let odds_of_last = |quarry: &Quarry| ships(quarry) * quarry.wait.powi(2);
        let total = self.quarries.iter().map(odds_of_last).sum::<f32>().max(f32::EPSILON);
        let mut worth = vec![0.0; self.chances.len()];
        for quarry in &self.quarries {
            let (weights, last) = (weights(quarry), odds_of_last(quarry) / total);
            let earlier = ships(quarry) * (1.0 - last);
            for (index, sign) in quarry.signs.iter().enumerate() {
                add_scaled(&mut worth, sign, last * weights.last[index] + earlier * weights.earlier[index]);
            }
        }
        worth
    }
}

fn add_scaled(sums: &mut [f32], terms: &[f32], scale: f32) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += scale * term);
}
