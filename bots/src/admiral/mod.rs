//! `admiral`: infers where the fleet can lie, shoots to end the game soonest, and learns across a match.
//!
//! Each shot is worked out by [`evidence`], [`inference`], [`belief`] and [`aim`], in that order. Between games,
//! [`habits`] learns where the opponent puts its ships, and [`fleet_placer`] learns where it shoots.
//! [`caution`] and [`boldness`] notice when the opponent is learning too.

mod aim;
mod belief;
mod bitboard;
mod boldness;
mod budget;
mod caution;
mod evidence;
mod exact_count;
#[cfg(any(test, feature = "tuning"))]
pub mod fit;
mod fleet_placer;
mod habits;
mod hidden_ship;
mod inference;
pub mod knowledge;
mod placement_table;
mod search;
mod settings;
mod shot_timing;
mod spacing;
mod target_mode;
#[cfg(test)]
mod tests;
mod trial_shooter;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use referee_game::protocol::{End, FleetChoice, Hello, Place, PlacedShip, Reason, Report, Shoot};
use referee_game::{Cell, Fleet, MAX_SIDE, Mark, Placement};

use self::belief::Belief;
use self::budget::Budget;
use self::evidence::Evidence;
use self::fleet_placer::FleetPlacer;
use self::habits::Habits;
use self::inference::{Inference, Prior};
use self::placement_table::{PlacementId, PlacementTable};
use self::search::{Search, WEIGHTS};
use crate::Bot;
use crate::density::Density;
use crate::fleet_draw::FleetDraw;
use crate::targeting::Targeting;

/// Starts an admiral. Boards of usual size get small bitboards, because those are faster.
pub(crate) fn start(hello: &Hello) -> Box<dyn Bot + Send> {
    // Every move passes over all the placements, so if time is too short even for that, a simpler bot must play.
    if !budget::is_enough(hello) {
        return Box::new(Density::new(hello));
    }
    match hello.rules.rows * hello.rules.columns {
        ..=128 => Box::new(Admiral::<2>::new(hello)),
        _ => Box::new(Admiral::<{ (MAX_SIDE * MAX_SIDE).div_ceil(64) }>::new(hello)),
    }
}

struct Admiral<const W: usize> {
    table: PlacementTable<W>,
    budget: Budget,
    habits: Habits,
    draw: FleetDraw,
    placer: FleetPlacer,
    game: Game<W>,
    wants_heat: bool,
    /// For each cell, the chance of a hit that the last shot was chosen from. It is kept only for the heat map.
    hit_chances: Option<Vec<f32>>,
}

/// This state is reset for every game.
struct Game<const W: usize> {
    rng: ChaCha8Rng,
    prior: Prior,
    evidence: Evidence<W>,
    /// This simpler method chooses the shot when sampling leaves no explanation of the hits.
    targeting: Targeting,
    fired: Vec<usize>,
    incoming: Vec<usize>,
}

impl<const W: usize> Game<W> {
    fn new(table: &PlacementTable<W>, prior: Prior, rng: ChaCha8Rng) -> Self {
        Game {
            rng,
            prior,
            evidence: Evidence::new(table),
            targeting: Targeting::new(&table.rules),
            fired: Vec::new(),
            incoming: Vec::new(),
        }
    }

    fn record(&mut self, table: &PlacementTable<W>, results: &[Report], incoming: &[Report]) {
        for report in results {
            self.evidence.learn(table, report);
        }
        self.targeting.learn(results);
        self.fired.extend(results.iter().filter_map(|report| table.cell_index(report.cell)));
        self.incoming.extend(incoming.iter().filter_map(|report| table.cell_index(report.cell)));
    }
}

impl<const W: usize> Admiral<W> {
    fn new(hello: &Hello) -> Self {
        let table = PlacementTable::new(&hello.rules);
        Admiral {
            budget: Budget::new(hello.limits, &table),
            habits: Habits::new(&table),
            draw: FleetDraw::new(hello),
            placer: FleetPlacer::new(&table),
            game: Game::new(&table, Prior::uniform(&table), ChaCha8Rng::seed_from_u64(0)),
            table,
            wants_heat: hello.want_heat,
            hit_chances: None,
        }
    }

    /// Forgets the last game, and returns the seed of the uniform fleet that the new one starts from.
    fn start_game(&mut self, request: &Place) -> u64 {
        let mut rng = ChaCha8Rng::seed_from_u64(request.seed);
        let prior = self.habits.prior(&self.table, &mut rng);
        self.game = Game::new(&self.table, prior, rng);
        self.game.rng.random()
    }

    fn improve(&mut self, uniform: Fleet) -> Fleet {
        self.placer.improve(&self.table, uniform, &self.budget, &mut self.game.rng)
    }

    fn best_shot(&mut self, request: &Shoot) -> Option<Cell> {
        let Admiral { table, budget, game, wants_heat, hit_chances, .. } = self;
        *hit_chances = None;
        let pending = request.board.cells(Mark::Pending).filter_map(|cell| table.cell_index(cell)).collect();
        let inference = Inference::new(
            table,
            &game.evidence,
            &game.prior,
            budget.explanations,
            budget.explanation_uses,
            &mut game.rng,
        );
        let belief = Belief::new(&inference, budget.count_steps)?;
        if *wants_heat {
            let hidden = Search::new(table, &belief, &pending, &WEIGHTS).chances;
            let chances = hidden.iter().zip(&belief.damaged).map(|(hidden, &damaged)| hidden + damaged as f32);
            *hit_chances = Some(chances.collect());
        }
        let index = aim::choose(&inference, &belief, &pending, &WEIGHTS, budget.explanation_uses, &mut game.rng)?;
        let cell = table.cells[index];
        request.board.is_open(cell).then_some(cell)
    }

    /// Returns the opponent's fleet if the rules reveal it. Otherwise it samples one that fits the results.
    fn opponent_fleet(&mut self, request: &End) -> Option<Vec<PlacementId>> {
        let Admiral { table, budget, game, .. } = self;
        if table.rules.reveal_fleets {
            return find_fleet(table, &request.opponent_ships);
        }
        // The prior is uniform because a fleet sampled from the learned habits would only confirm them.
        let uniform = Prior::uniform(table);
        Inference::new(table, &game.evidence, &uniform, budget.explanations, budget.explanation_uses, &mut game.rng)
            .sample_fleet(&mut game.rng)
    }
}

fn find_fleet<const W: usize>(table: &PlacementTable<W>, ships: &[PlacedShip]) -> Option<Vec<PlacementId>> {
    let ships = ships.iter().take(table.rules.ships.len());
    ships.map(|ship| table.find(Placement { at: ship.at, direction: ship.direction, length: ship.length })).collect()
}

impl<const W: usize> Bot for Admiral<W> {
    fn place(&mut self, request: &Place) -> Fleet {
        let seed = self.start_game(request);
        self.improve(Fleet::random(&self.table.rules, seed))
    }

    fn choose_fleet(&mut self, request: &Place) -> FleetChoice {
        let seed = self.start_game(request);
        match self.draw.in_time(seed) {
            FleetChoice::Placed(uniform) => FleetChoice::Placed(self.improve(uniform)),
            FleetChoice::Random => FleetChoice::Random,
        }
    }

    fn shoot(&mut self, request: &Shoot) -> Cell {
        self.game.record(&self.table, &request.results, &request.incoming);
        self.best_shot(request)
            .or_else(|| self.game.targeting.targets(&request.board).pop())
            .or_else(|| self.game.targeting.search_cells(&request.board).pop())
            .unwrap_or(Cell::A1)
    }

    fn heat_map(&self, _: &Shoot) -> Option<Vec<Vec<f32>>> {
        let rows = self.hit_chances.as_ref()?.chunks(self.table.rules.columns);
        let rounded = |chance: &f32| (chance * 1e4).round() / 1e4;
        Some(rows.map(|row| row.iter().map(rounded).collect()).collect())
    }

    fn end(&mut self, request: &End) {
        // A game that a fault cut short has too few shots to learn from.
        if request.reason != Reason::Sunk {
            return;
        }
        self.game.record(&self.table, &request.results, &request.incoming);
        let own_fleet = find_fleet(&self.table, &request.own_ships).unwrap_or_default();
        self.placer.learn(&self.table, &own_fleet, &self.game.incoming);
        if let Some(mut fleet) = self.opponent_fleet(request) {
            fleet.sort_by_key(|&id| self.table.placements[id].class);
            fleet.truncate(self.budget.ships_learned);
            self.habits.learn(&self.table, &fleet, &self.game.fired);
        }
    }
}
