//! Shoots as `density` does, but each placement counts by a weight.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use referee_game::protocol::Report;
use referee_game::{Cell, ShotResult};

use crate::ships::{CELLS, CONTACTS, RULES, SHIPS, SIDE, index, of_length};

const HIT_WEIGHT: f64 = 20.0;

#[derive(Default)]
pub struct Shooter {
    /// The placements that no miss or sunk ship rules out, with their weights.
    possible: Vec<(usize, f64)>,
    /// A placement's weight is multiplied by one of these, by its contact with the sunk ships.
    contacts: [f64; CONTACTS],
    shot: u128,
    hits: u128,
    sunk: u128,
}

impl Shooter {
    pub fn new(weights: Vec<f64>, contacts: [f64; CONTACTS]) -> Shooter {
        Shooter { possible: weights.into_iter().enumerate().collect(), contacts, ..Shooter::default() }
    }

    pub fn learn(&mut self, report: &Report) {
        let cell = 1 << index(report.cell);
        self.shot |= cell;
        if report.result != ShotResult::Miss {
            self.hits |= cell;
        }
        if report.result == ShotResult::Sunk
            && let Some(length) = report.length
        {
            let masks = SHIPS[of_length(length)].iter().map(|ship| ship.mask);
            let certain = masks.filter(|mask| mask & cell != 0 && mask & !self.hits == 0).reduce(|a, b| a & b);
            self.sunk |= certain.unwrap_or(cell);
            self.hits &= !self.sunk;
        }
        let blocked = self.shot & !self.hits;
        self.possible.retain(|&(id, _)| SHIPS[id].mask & blocked == 0);
    }

    pub fn choose(&self, afloat: &[usize], rng: &mut ChaCha8Rng) -> Cell {
        let ships = &*SHIPS;
        let mut counts = [0.0; 6];
        let mut coverage = [0.0; CELLS];
        for &length in afloat {
            counts[length] += 1.0;
        }
        for &(id, weight) in &self.possible {
            let ship = &ships[id];
            let mut weight = weight * counts[ship.cells.len()];
            if ship.mask & self.hits != 0 {
                weight *= HIT_WEIGHT.powi((ship.mask & self.hits).count_ones() as i32);
            }
            weight *= self.contacts[ship.contact(self.sunk)];
            for &cell in &ship.cells {
                coverage[cell] += weight;
            }
        }
        let open = (0..CELLS).filter(|cell| self.shot >> cell & 1 == 0);
        let most = open.clone().map(|cell| coverage[cell]).fold(0.0, f64::max);
        let best: Vec<usize> = open.filter(|&cell| coverage[cell] >= most * (1.0 - 1e-9)).collect();
        best.choose(rng).and_then(|cell| Cell::new(cell / SIDE, cell % SIDE)).unwrap_or(RULES.last_cell())
    }
}
