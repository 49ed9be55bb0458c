//! `parity` finishes ships as `hunt` does, but its search skips cells.
//!
//! A ship of length n must cross every n-th diagonal, so only those need searching.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use referee_game::protocol::{FleetChoice, Hello, Place, Shoot};
use referee_game::{Cell, Fleet, Rules};

use crate::Bot;
use crate::fleet_draw::FleetDraw;
use crate::targeting::Targeting;

pub(crate) struct Parity {
    rules: Rules,
    draw: FleetDraw,
    rng: ChaCha8Rng,
    targeting: Targeting,
}

impl Parity {
    pub(crate) fn new(hello: &Hello) -> Parity {
        Parity {
            rules: hello.rules.clone(),
            draw: FleetDraw::new(hello),
            rng: ChaCha8Rng::seed_from_u64(0),
            targeting: Targeting::new(&hello.rules),
        }
    }

    /// A search pattern is every `stride`-th diagonal. This returns the one with the fewest cells left to search.
    fn pattern(&mut self, search_cells: &[Cell], stride: usize) -> Vec<Cell> {
        // A random start breaks ties, so that no cell is always searched last.
        let start = self.rng.random_range(0..stride);
        let patterns = (start..start + stride).map(|offset| {
            let on_pattern = |cell: &Cell| (cell.row() + cell.column() + offset).is_multiple_of(stride);
            search_cells.iter().copied().filter(on_pattern).collect::<Vec<Cell>>()
        });
        patterns.filter(|cells| !cells.is_empty()).min_by_key(Vec::len).unwrap_or_default()
    }

    /// Forgets the last game, and returns the seed of the new fleet.
    fn start_game(&mut self, request: &Place) -> u64 {
        self.rng = ChaCha8Rng::seed_from_u64(request.seed);
        self.targeting = Targeting::new(&self.rules);
        self.rng.random()
    }
}

impl Bot for Parity {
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
        let mut choices = self.targeting.targets(&request.board);
        if choices.is_empty() {
            let shortest = request.afloat.iter().copied().min().unwrap_or(1);
            let stride = shortest.clamp(1, referee_game::MAX_SIDE);
            choices = self.pattern(&self.targeting.search_cells(&request.board), stride);
        }
        choices.choose(&mut self.rng).copied().unwrap_or(Cell::A1)
    }
}
