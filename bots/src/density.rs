//! `density` counts the placements still possible for each ship afloat, and shoots the cell that most of them cover.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use referee_game::protocol::{FleetChoice, Hello, Place, Shoot};
use referee_game::{Cell, Fleet, MAX_SIDE, Mark, Placement, Rules};

use crate::Bot;
use crate::fleet_draw::FleetDraw;
use crate::targeting::Targeting;

/// A placement counts this many times more for each hit that it covers, so that damaged ships are finished first.
const HIT_WEIGHT: f64 = 20.0;

type Grid = [[f64; MAX_SIDE]; MAX_SIDE];

pub(crate) struct Density {
    rules: Rules,
    draw: FleetDraw,
    rng: ChaCha8Rng,
    targeting: Targeting,
}

impl Density {
    pub(crate) fn new(hello: &Hello) -> Density {
        Density {
            rules: hello.rules.clone(),
            draw: FleetDraw::new(hello),
            rng: ChaCha8Rng::seed_from_u64(0),
            targeting: Targeting::new(&hello.rules),
        }
    }

    /// Returns, for each cell, the weighted number of placements that cover it.
    fn coverage(&self, request: &Shoot) -> Grid {
        // A placement's weight is the product of its cells' weights, so one miss or sunk cell rules it out.
        let mut weights = Grid::default();
        for cell in self.targeting.search_cells(&request.board) {
            weights[cell.row()][cell.column()] = 1.0;
        }
        for cell in &self.targeting.unsunk_hits {
            weights[cell.row()][cell.column()] = HIT_WEIGHT;
        }
        let mut coverage = Grid::default();
        for placement in request.afloat.iter().flat_map(|&length| Placement::all(&self.rules, length)) {
            let weight: f64 = placement.cells().map(|cell| weights[cell.row()][cell.column()]).product();
            for cell in placement.cells() {
                coverage[cell.row()][cell.column()] += weight;
            }
        }
        coverage
    }

    /// Forgets the last game, and returns the seed of the new fleet.
    fn start_game(&mut self, request: &Place) -> u64 {
        self.rng = ChaCha8Rng::seed_from_u64(request.seed);
        self.targeting = Targeting::new(&self.rules);
        self.rng.random()
    }
}

impl Bot for Density {
    fn place(&mut self, request: &Place) -> Fleet {
        let seed = self.start_game(request);
        Fleet::random(&self.rules, seed)
    }

    fn choose_fleet(&mut self, request: &Place) -> FleetChoice {
        let seed = self.start_game(request);
        self.draw.in_time(seed)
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

    fn heat_map(&self, request: &Shoot) -> Option<Vec<Vec<f32>>> {
        let coverage = self.coverage(request);
        let mut heat = vec![vec![0.0; self.rules.columns]; self.rules.rows];
        for cell in request.board.cells(Mark::Open) {
            heat[cell.row()][cell.column()] = coverage[cell.row()][cell.column()] as f32;
        }
        Some(heat)
    }
}
