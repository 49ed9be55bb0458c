//! `parity`: hunt's targeting, with a search that skips cells.
//!
//! A ship of length n must cross every n-th diagonal, so only those need searching.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use referee_game::protocol::{Hello, Place, Shoot};
use referee_game::{Cell, Fleet, Rules};

use crate::Bot;
use crate::targeting::Targeting;

pub(crate) struct Parity {
    rules: Rules,
    rng: ChaCha8Rng,
    targeting: Targeting,
}

impl Parity {
    pub(crate) fn new(hello: &Hello) -> Parity {
        Parity {
            rules: hello.rules.clone(),
            rng: ChaCha8Rng::seed_from_u64(0),
            targeting: Targeting::new(&hello.rules),
        }
    }

    /// Of the lattices with this stride, the one with the fewest cells left to search.
    fn lattice(&mut self, unexplored: &[Cell], stride: usize) -> Vec<Cell> {
        // A random start breaks ties, so that no cell is always searched last.
        let start = self.rng.random_range(0..stride);
        let lattices = (start..start + stride).map(|offset| {
            let on_lattice = |cell: &Cell| (cell.row() + cell.column() + offset).is_multiple_of(stride);
            unexplored.iter().copied().filter(on_lattice).collect::<Vec<Cell>>()
        });
        lattices.filter(|cells| !cells.is_empty()).min_by_key(Vec::len).unwrap_or_default()
    }
}

impl Bot for Parity {
    fn place(&mut self, request: &Place) -> Fleet {
        self.rng = ChaCha8Rng::seed_from_u64(request.seed);
        self.targeting = Targeting::new(&self.rules);
        Fleet::random(&self.rules, self.rng.random())
    }

    fn shoot(&mut self, request: &Shoot) -> Cell {
        self.targeting.learn(&request.results);
        let mut choices = self.targeting.leads(&request.board);
        if choices.is_empty() {
            let shortest = request.afloat.iter().copied().min().unwrap_or(1);
            let stride = shortest.clamp(1, referee_game::MAX_SIDE);
            choices = self.lattice(&self.targeting.unexplored(&request.board), stride);
        }
        choices.choose(&mut self.rng).copied().unwrap_or(Cell::A1)
    }
}
