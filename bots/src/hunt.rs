//! `hunt` searches at random, and finishes every ship that it finds.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use referee_game::protocol::{FleetChoice, Hello, Place, Shoot};
use referee_game::{Cell, Fleet, Rules};

use crate::Bot;
use crate::fleet_draw::FleetDraw;
use crate::targeting::Targeting;

pub(crate) struct Hunt {
    rules: Rules,
    draw: FleetDraw,
    rng: ChaCha8Rng,
    targeting: Targeting,
}

impl Hunt {
    pub(crate) fn new(hello: &Hello) -> Hunt {
        Hunt {
            rules: hello.rules.clone(),
            draw: FleetDraw::new(hello),
            rng: ChaCha8Rng::seed_from_u64(0),
            targeting: Targeting::new(&hello.rules),
        }
    }

    /// Forgets the last game, and returns the seed of the new fleet.
    fn start_game(&mut self, request: &Place) -> u64 {
        self.rng = ChaCha8Rng::seed_from_u64(request.seed);
        self.targeting = Targeting::new(&self.rules);
        self.rng.random()
    }
}

impl Bot for Hunt {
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
            choices = self.targeting.search_cells(&request.board);
        }
        choices.choose(&mut self.rng).copied().unwrap_or(Cell::A1)
    }
}
