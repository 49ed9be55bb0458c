//! `random`: any cell not yet shot.

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use referee_game::protocol::{Hello, Place, Shoot};
use referee_game::{Cell, Fleet, Rules};

use crate::Bot;

pub(crate) struct Random {
    rules: Rules,
    /// The cells still to shoot, shuffled once a game.
    deck: Vec<Cell>,
}

impl Random {
    pub(crate) fn new(hello: &Hello) -> Random {
        Random { rules: hello.rules.clone(), deck: Vec::new() }
    }
}

impl Bot for Random {
    fn place(&mut self, request: &Place) -> Fleet {
        let mut rng = ChaCha8Rng::seed_from_u64(request.seed);
        self.deck = self.rules.cells().collect();
        self.deck.shuffle(&mut rng);
        Fleet::random(&self.rules, rng.random())
    }

    fn shoot(&mut self, _request: &Shoot) -> Cell {
        self.deck.pop().unwrap_or(Cell::A1)
    }
}
