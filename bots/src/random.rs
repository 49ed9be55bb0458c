//! `random` shoots any cell that it has not yet shot.

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use referee_game::protocol::{FleetChoice, Hello, Place, Shoot};
use referee_game::{Cell, Fleet, Rules};

use crate::Bot;
use crate::fleet_draw::FleetDraw;

pub(crate) struct Random {
    rules: Rules,
    draw: FleetDraw,
    /// The cells are shuffled once a game, so each shot only has to take the last one.
    remaining: Vec<Cell>,
}

impl Random {
    pub(crate) fn new(hello: &Hello) -> Random {
        Random { rules: hello.rules.clone(), draw: FleetDraw::new(hello), remaining: Vec::new() }
    }

    /// Forgets the last game, and returns the seed of the new fleet.
    fn start_game(&mut self, request: &Place) -> u64 {
        let mut rng = ChaCha8Rng::seed_from_u64(request.seed);
        self.remaining = self.rules.cells().collect();
        self.remaining.shuffle(&mut rng);
        rng.random()
    }
}

impl Bot for Random {
    fn place(&mut self, request: &Place) -> Fleet {
        let seed = self.start_game(request);
        Fleet::random(&self.rules, seed)
    }

    fn choose_fleet(&mut self, request: &Place) -> FleetChoice {
        let seed = self.start_game(request);
        self.draw.in_time(seed)
    }

    fn shoot(&mut self, _request: &Shoot) -> Cell {
        self.remaining.pop().unwrap_or(Cell::A1)
    }
}
