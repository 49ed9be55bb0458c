//! `admiral`: infers where the fleet can lie, shoots to end the game soonest, and learns across a match.
//!
//! One shot flows through [`evidence`], [`inference`] and [`belief`] to [`aim`], which either
//! [`chase`]s a ship already hit or goes on with the [`search`]. Between games, [`habits`]
//! learns the opponent's placement and [`hiding`] its search.

mod aim;
mod atlas;
mod belief;
mod bits;
mod census;
mod chase;
mod effort;
mod evidence;
mod habits;
mod hiding;
mod inference;
mod lateness;
mod quarry;
mod search;
#[cfg(test)]
mod tests;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use referee_game::protocol::{End, Hello, Place, Reason, Report, Shoot};
use referee_game::{Cell, Fleet, MAX_SIDE, Mark, Placement};

use self::atlas::{Atlas, PlaceId};
use self::belief::Belief;
use self::effort::Effort;
use self::evidence::Evidence;
use self::habits::Habits;
use self::hiding::Hiding;
use self::inference::{Inference, Prior};
use crate::Bot;
use crate::targeting::Targeting;

/// An admiral with bitboards no wider than the board needs.
pub(crate) fn start(hello: &Hello) -> Box<dyn Bot> {
    match hello.rules.rows * hello.rules.columns {
        ..=128 => Box::new(Admiral::<2>::new(hello)),
        _ => Box::new(Admiral::<{ (MAX_SIDE * MAX_SIDE).div_ceil(64) }>::new(hello)),
    }
}

struct Admiral<const W: usize> {
    atlas: Atlas<W>,
    effort: Effort,
    habits: Habits,
    hiding: Hiding,
    game: Game<W>,
}

/// What is forgotten when a game ends.
struct Game<const W: usize> {
    rng: ChaCha8Rng,
    prior: Prior,
    evidence: Evidence<W>,
    /// Takes over for a shot if a sample of the explanations dies out.
    targeting: Targeting,
    fired: Vec<usize>,
    incoming: Vec<usize>,
}

impl<const W: usize> Game<W> {
    fn new(atlas: &Atlas<W>, prior: Prior, seed: u64) -> Self {
        Game {
            rng: ChaCha8Rng::seed_from_u64(seed),
            prior,
            evidence: Evidence::new(atlas),
            targeting: Targeting::new(&atlas.rules),
            fired: Vec::new(),
            incoming: Vec::new(),
        }
    }

    fn hear(&mut self, atlas: &Atlas<W>, results: &[Report], incoming: &[Report]) {
        results.iter().for_each(|report| self.evidence.learn(atlas, report));
        self.targeting.learn(results);
        self.fired.extend(results.iter().filter_map(|report| atlas.number(report.cell)));
        self.incoming.extend(incoming.iter().filter_map(|report| atlas.number(report.cell)));
    }
}

impl<const W: usize> Admiral<W> {
    fn new(hello: &Hello) -> Self {
        let atlas = Atlas::new(&hello.rules);
        Admiral {
            effort: Effort::new(hello.limits, atlas.places.len()),
            habits: Habits::new(&atlas),
            hiding: Hiding::new(&atlas),
            game: Game::new(&atlas, Prior::uniform(&atlas), 0),
            atlas,
        }
    }

    fn best_shot(&mut self, request: &Shoot) -> Option<Cell> {
        let Admiral { atlas, effort, game, .. } = self;
        let pending = request.board.cells(Mark::Pending).filter_map(|cell| atlas.number(cell)).collect();
        let inference = Inference::new(atlas, &game.evidence, &game.prior, effort.explanations, &mut game.rng);
        let belief = Belief::new(&inference, effort.census_steps)?;
        let cell = aim::choose(&inference, &belief, &pending, effort, &mut game.rng)?;
        Some(atlas.cells[cell]).filter(|&cell| request.board.is_open(cell))
    }

    /// The opponent's fleet if it is shown, or else one that agrees with the game.
    fn opponent_fleet(&mut self, request: &End) -> Option<Vec<PlaceId>> {
        let Admiral { atlas, effort, game, .. } = self;
        if atlas.rules.reveal_fleets {
            let ships = request.opponent_ships.iter().take(atlas.rules.ships.len());
            let placements =
                ships.map(|ship| Placement { at: ship.at, direction: ship.direction, length: ship.length });
            return placements.map(|placement| atlas.find(placement)).collect();
        }
        // Guessing by the habits would let them confirm themselves.
        let uniform = Prior::uniform(atlas);
        Inference::new(atlas, &game.evidence, &uniform, effort.explanations, &mut game.rng).guess(&mut game.rng)
    }
}

impl<const W: usize> Bot for Admiral<W> {
    fn place(&mut self, request: &Place) -> Fleet {
        self.game = Game::new(&self.atlas, self.habits.prior(&self.atlas), request.seed);
        self.hiding.place(&self.atlas, &mut self.game.rng)
    }

    fn shoot(&mut self, request: &Shoot) -> Cell {
        self.game.hear(&self.atlas, &request.results, &request.incoming);
        self.best_shot(request)
            .or_else(|| self.game.targeting.leads(&request.board).pop())
            .or_else(|| self.game.targeting.unexplored(&request.board).pop())
            .unwrap_or(Cell::A1)
    }

    fn end(&mut self, request: &End) {
        // A game cut short by a fault says little of either side's ways.
        if request.reason != Reason::Sunk {
            return;
        }
        self.game.hear(&self.atlas, &request.results, &request.incoming);
        self.hiding.learn(&self.atlas, &self.game.incoming);
        if let Some(mut fleet) = self.opponent_fleet(request) {
            fleet.sort_by_key(|&place| self.atlas.places[place].class);
            self.habits.learn(&self.atlas, &fleet, &self.game.fired);
        }
    }
}
