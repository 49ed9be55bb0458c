//! `hunt`: searches at random, and finishes every ship that it finds.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use referee_game::protocol::{Hello, Place, Shoot};
use referee_game::{Cell, Fleet, Rules};

use crate::Bot;
use crate::targeting::Targeting;

pub(crate) struct Hunt {
    rules: Rules,
    rng: ChaCha8Rng,
    targeting: Targeting,
}

impl Hunt {
    pub(crate) fn new(hello: &Hello) -> Hunt {
        Hunt { rules: hello.rules.clone(), rng: ChaCha8Rng::seed_from_u64(0), targeting: Targeting::new(&hello.rules) }
    }
}

impl Bot for Hunt {
    fn place(&mut self, request: &Place) -> Fleet {
        self.rng = ChaCha8Rng::seed_from_u64(request.seed);
        self.targeting = Targeting::new(&self.rules);
        Fleet::random(&self.rules, self.rng.random())
    }

    fn shoot(&mut self, request: &Shoot) -> Cell {
        self.targeting.learn(&request.results);
        let mut choices = self.targeting.leads(&request.board);
        if choices.is_empty() {
            choices = self.targeting.unexplored(&request.board);
        }
        choices.choose(&mut self.rng).copied().unwrap_or(Cell::A1)
    }
}
