//! Every placement of the classic ships, and a weight for each.

use std::ops::Range;
use std::sync::LazyLock;

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use referee_game::protocol::{PlacedShip, Report};
use referee_game::{Cell, Fleet, Placement, Rules};

pub const SIDE: usize = 10;
pub const CELLS: usize = SIDE * SIDE;
/// A ship touches the others nowhere, at one cell, or at several.
pub const CONTACTS: usize = 3;

pub static RULES: LazyLock<Rules> = LazyLock::new(Rules::classic);
/// The shortest ships come first. A list of weights is in the same order.
pub static SHIPS: LazyLock<Vec<Ship>> =
    LazyLock::new(|| (2..=5).flat_map(|length| Placement::all(&RULES, length)).map(Ship::new).collect());

pub struct Ship {
    pub placement: Placement,
    pub cells: Vec<usize>,
    /// One bit for each cell.
    pub mask: u128,
    /// The cells that share a side with the ship.
    pub beside: u128,
}

impl Ship {
    fn new(placement: Placement) -> Ship {
        let mask = mask_of(placement.cells());
        let neighbours = |cell: Cell| [(0, 1), (0, -1), (1, 0), (-1, 0)].map(|(down, right)| cell.offset(down, right));
        let around = placement.cells().flat_map(neighbours).flatten().filter(|&cell| RULES.contains(cell));
        let beside = mask_of(around) & !mask;
        Ship { placement, cells: placement.cells().map(index).collect(), mask, beside }
    }

    pub fn contact(&self, others: u128) -> usize {
        ((self.beside & others).count_ones() as usize).min(CONTACTS - 1)
    }

    pub fn mean(&self, values: &[f64; CELLS]) -> f64 {
        self.cells.iter().map(|&cell| values[cell]).sum::<f64>() / self.cells.len() as f64
    }
}

fn mask_of(cells: impl Iterator<Item = Cell>) -> u128 {
    cells.fold(0, |mask, cell| mask | (1 << index(cell)))
}

pub fn index(cell: Cell) -> usize {
    cell.row() * SIDE + cell.column()
}

pub fn of_length(length: usize) -> Range<usize> {
    let start = SHIPS.partition_point(|ship| ship.cells.len() < length);
    let end = SHIPS.partition_point(|ship| ship.cells.len() <= length);
    start..end
}

pub fn find(placement: Placement) -> usize {
    of_length(placement.length).find(|&id| SHIPS[id].placement == placement).expect("a legal placement")
}

pub fn find_all(ships: &[PlacedShip]) -> Vec<usize> {
    ships.iter().map(|ship| find(Placement { at: ship.at, direction: ship.direction, length: ship.length })).collect()
}

pub fn uniform() -> Vec<f64> {
    vec![1.0; SHIPS.len()]
}

/// Favours the cells that uniform fleets cover least. At a strength near 2, all are covered about equally.
pub fn towards_edges(strength: f64) -> Vec<f64> {
    let mut weights = Vec::new();
    for ships in (2..=5).map(|length| &SHIPS[of_length(length)]) {
        let mut coverage = [0.0; CELLS];
        for &cell in ships.iter().flat_map(|ship| &ship.cells) {
            coverage[cell] += 1.0;
        }
        let most = coverage.iter().copied().fold(0.0, f64::max);
        weights.extend(ships.iter().map(|ship| (ship.mean(&coverage) / most).powf(-strength)));
    }
    weights
}

/// Draws the ships one after another. A placement beside an earlier ship has its weight multiplied by `touching`.
pub fn draw_fleet(weights: &[f64], touching: f64, rng: &mut ChaCha8Rng) -> Fleet {
    let mut taken = 0;
    let mut positions = Vec::new();
    for ship in &RULES.ships {
        let free: Vec<usize> = of_length(ship.length).filter(|&id| SHIPS[id].mask & taken == 0).collect();
        let weight = |&id: &usize| weights[id] * if SHIPS[id].beside & taken == 0 { 1.0 } else { touching };
        let chosen = &SHIPS[*free.choose_weighted(rng, weight).expect("room for a ship")];
        taken |= chosen.mask;
        positions.push((chosen.placement.at, chosen.placement.direction));
    }
    Fleet::new(&RULES, positions).expect("a legal fleet")
}

/// The mean, over past games, of how late a player first shot at each placement, in standard deviations.
pub struct Lateness {
    sums: Vec<f64>,
    games: f64,
    /// Past games are weighted by this after each game.
    decay: f64,
}

impl Lateness {
    pub fn new(decay: f64) -> Lateness {
        Lateness { sums: vec![0.0; SHIPS.len()], games: 0.0, decay }
    }

    pub fn record(&mut self, shots: &[Report]) {
        let mut times = [(shots.len() + CELLS) as f64 / 2.0; CELLS];
        for (time, shot) in shots.iter().enumerate() {
            times[index(shot.cell)] = time as f64;
        }
        for ids in (2..=5).map(of_length) {
            let first_shot = |ship: &Ship| ship.cells.iter().map(|&cell| times[cell]).fold(f64::MAX, f64::min);
            let firsts: Vec<f64> = SHIPS[ids.clone()].iter().map(first_shot).collect();
            let mean = firsts.iter().sum::<f64>() / firsts.len() as f64;
            let variance = firsts.iter().map(|first| (first - mean).powi(2)).sum::<f64>() / firsts.len() as f64;
            let deviation = variance.sqrt();
            for (sum, first) in self.sums[ids].iter_mut().zip(firsts) {
                *sum = *sum * self.decay + (first - mean) / deviation.max(1.0);
            }
        }
        self.games = self.games * self.decay + 1.0;
    }

    pub fn weights(&self, strength: f64) -> Vec<f64> {
        self.sums.iter().map(|sum| (strength * sum / (self.games + 2.0)).exp()).collect()
    }
}
