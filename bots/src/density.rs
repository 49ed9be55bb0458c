//! `density`: counts the places where each ship afloat can still lie, and shoots the most covered cell.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use referee_game::protocol::{Hello, Place, Shoot};
use referee_game::{Cell, Fleet, MAX_SIDE, Mark, Placement, Rules};

use crate::Bot;
use crate::targeting::Targeting;

/// A place counts this many times more for each hit that it would explain.
const WOUND_WEIGHT: f64 = 20.0;

type Grid = [[f64; MAX_SIDE]; MAX_SIDE];

pub(crate) struct Density {
    rules: Rules,
    rng: ChaCha8Rng,
    targeting: Targeting,
}

impl Density {
    pub(crate) fn new(hello: &Hello) -> Density {
        Density {
            rules: hello.rules.clone(),
            rng: ChaCha8Rng::seed_from_u64(0),
            targeting: Targeting::new(&hello.rules),
        }
    }

    /// For each cell, the weighted number of places that cover it.
    fn coverage(&self, request: &Shoot) -> Grid {
        // A place weighs the product of its cells, so one miss or wreck rules it out.
        let mut weights = Grid::default();
        for cell in self.targeting.unexplored(&request.board) {
            weights[cell.row()][cell.column()] = 1.0;
        }
        for cell in self.targeting.wounds() {
            weights[cell.row()][cell.column()] = WOUND_WEIGHT;
        }
        let mut coverage = Grid::default();
        for place in request.afloat.iter().flat_map(|&length| Placement::all(&self.rules, length)) {
            let weight: f64 = place.cells().map(|cell| weights[cell.row()][cell.column()]).product();
            place.cells().for_each(|cell| coverage[cell.row()][cell.column()] += weight);
        }
        coverage
    }
}

impl Bot for Density {
    fn place(&mut self, request: &Place) -> Fleet {
        self.rng = ChaCha8Rng::seed_from_u64(request.seed);
        self.targeting = Targeting::new(&self.rules);
        Fleet::random(&self.rules, self.rng.random())
    }

    fn shoot(&mut self, request: &Shoot) -> Cell {
        self.targeting.learn(&request.results);
        let coverage = self.coverage(request);
        let covered = |cell: Cell| coverage[cell.row()][cell.column()];
        let open = request.board.cells(Mark::Open);
        let most = open.clone().map(covered).fold(0.0, f64::max);
        let choices: Vec<Cell> = open.filter(|&cell| covered(cell) == most).collect();
        choices.choose(&mut self.rng).copied().unwrap_or(Cell::A1)
    }
}
