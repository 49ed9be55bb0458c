//! Places the fleet where the opponent has searched late, to the extent that this has worked so far.
//!
//! Otherwise it draws fleets almost uniformly, which leaves a shooter little to learn. Either way, it plays the one of
//! several fleets that its own trial shooter finds hardest.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use referee_game::Fleet;

use super::bitboard::Bitboard;
use super::boldness::Boldness;
use super::budget::Budget;
use super::placement_table::{PlacementId, PlacementTable};
use super::settings::SETTINGS;
use super::shot_timing::ShotTiming;
use super::spacing::Spacing;
use super::trial_shooter::TrialShooter;

/// Each ship is moved this many times, so that each comes to fit the others.
const MOVES_PER_SHIP: usize = 2;
/// Boldness is judged by how a fleet with these two strengths would have done, whichever fleet was really played.
const JUDGED_EDGE: f32 = 0.6;
const JUDGED_STRENGTH: f32 = 6.0;
/// If the ships should keep apart, one that touches another has this taken from the logarithm of its weight.
const TOUCHING_PENALTY: f32 = 6.0;

pub(super) struct FleetPlacer {
    timing: ShotTiming,
    /// For each placement, this is the lateness that is expected in the next game. It is empty before the first.
    lateness: Vec<f32>,
    /// For each placement, this is higher the less that uniform fleets cover its cells.
    edge_scores: Vec<f32>,
    boldness: Boldness,
    spacing: Spacing,
    trial_shooter: TrialShooter,
}

impl FleetPlacer {
    pub(super) fn new<const W: usize>(table: &PlacementTable<W>) -> FleetPlacer {
        FleetPlacer {
            timing: ShotTiming::new(table),
            lateness: Vec::new(),
            edge_scores: edge_scores(table),
            boldness: Boldness::new(),
            spacing: Spacing::default(),
            trial_shooter: TrialShooter::new(table),
        }
    }

    /// Draws several fleets, starting from the `uniform` one, and returns the one that is hardest to sink.
    pub(super) fn improve<const W: usize>(
        &mut self,
        table: &PlacementTable<W>,
        uniform: Fleet,
        budget: &Budget,
        rng: &mut ChaCha8Rng,
    ) -> Fleet {
        let bold = self.boldness.level;
        let apart = self.spacing.apart() * (1.0 - bold);
        let touching = f64::from(-TOUCHING_PENALTY * apart).exp();
        let style = Style {
            // Ships keep apart against simple bots. Those do not search the middle first, so ships move inwards too.
            weights: self.weights(SETTINGS.edge - SETTINGS.inward * apart, bold * SETTINGS.late_strength),
            touching,
            shielded: touching * f64::from(SETTINGS.touching_bonus * bold * bold).exp(),
        };
        let mut fleet: Vec<_> = uniform.placements().iter().filter_map(|&placement| table.find(placement)).collect();
        let trials = budget.trials.min(SETTINGS.trials as usize);
        let moves = budget.ship_moves.min(MOVES_PER_SHIP * fleet.len());
        style.redraw(table, &mut fleet, moves, rng);
        if trials > 1 {
            let first_shots = self.trial_shooter.sink(table, &fleet, rng);
            self.trial_shooter.learn(table, &first_shots);
            let mut most_shots = first_shots.len();
            let mut hardest = fleet.clone();
            for _ in 1..trials {
                style.redraw(table, &mut fleet, moves, rng);
                let shots = self.trial_shooter.sink(table, &fleet, rng).len();
                if shots > most_shots {
                    most_shots = shots;
                    hardest.clone_from(&fleet);
                }
            }
            fleet = hardest;
        }
        let placements = fleet.iter().map(|&id| table.placements[id].placement);
        Fleet::new(&table.rules, placements.map(|placement| (placement.at, placement.direction))).unwrap_or(uniform)
    }

    /// Learns from the opponent's `shots` at our `fleet`.
    pub(super) fn learn<const W: usize>(&mut self, table: &PlacementTable<W>, fleet: &[PlacementId], shots: &[usize]) {
        let lateness = self.timing.record(table, shots);
        if !self.lateness.is_empty() {
            let mean = |strength| mean_lateness(table, &self.weights(JUDGED_EDGE, strength), &lateness);
            self.boldness.learn(mean(JUDGED_STRENGTH) - mean(0.0));
        }
        self.lateness = self.timing.forecast(table);
        self.spacing.learn(table, fleet, shots);
    }

    fn weights(&self, edge_strength: f32, late_strength: f32) -> Vec<f64> {
        let lateness = self.lateness.iter().chain(std::iter::repeat(&0.0));
        let logs =
            self.edge_scores.iter().zip(lateness).map(|(edge, late)| edge_strength * edge + late_strength * late);
        logs.map(|log| f64::from(log).exp()).collect()
    }
}

/// Says how likely each fleet is to be drawn.
struct Style {
    weights: Vec<f64>,
    /// A placement's weight is multiplied by `shielded` if it touches a ship in a way that hides it from a bot that
    /// counts placements, and by `touching` if it touches one otherwise.
    shielded: f64,
    touching: f64,
}

impl Style {
    /// Moves one ship at a time to a free placement, so the fleet stays legal under any rules.
    fn redraw<const W: usize>(
        &self,
        table: &PlacementTable<W>,
        fleet: &mut [PlacementId],
        moves: usize,
        rng: &mut ChaCha8Rng,
    ) {
        for ship in (0..fleet.len()).cycle().take(moves) {
            // These two cover all the ships but the one that moves.
            let mut cells = Bitboard::EMPTY;
            let mut margin = Bitboard::EMPTY;
            for (other, &id) in fleet.iter().enumerate() {
                if other != ship {
                    cells = cells | table.placements[id].cells;
                    margin = margin | table.placements[id].margin;
                }
            }
            // The shortest ship is the hardest to find, so a neighbour gives it away, unless they lie side by side.
            let shortest_id = fleet.iter().copied().max().unwrap_or(0);
            let shortest = table.placements[shortest_id].cells;
            let longer = if shortest.overlaps(&cells) { cells - shortest } else { Bitboard::EMPTY };
            let weight = |&id: &PlacementId| {
                let beside = table.surroundings[id][0];
                let by_longer = if beside.overlaps(&longer) { self.shielded } else { 1.0 };
                let by_others = match (beside & (cells - longer)).len() {
                    0 => 1.0,
                    1 => self.touching,
                    _ => self.shielded,
                };
                self.weights[id] * by_longer * by_others
            };
            let class = table.classes[table.placements[fleet[ship]].class].placements.clone();
            let free: Vec<PlacementId> = class.filter(|&id| !table.placements[id].cells.overlaps(&margin)).collect();
            if let Ok(&id) = free.choose_weighted(rng, weight) {
                fleet[ship] = id;
            }
        }
    }
}

/// Returns the lateness to expect of a ship that is placed by these weights.
fn mean_lateness<const W: usize>(table: &PlacementTable<W>, weights: &[f64], lateness: &[f32]) -> f32 {
    let means = table.classes.iter().map(|class| {
        let sum: f64 = class.placements.clone().map(|id| weights[id] * f64::from(lateness[id])).sum();
        sum / weights[class.placements.clone()].iter().sum::<f64>()
    });
    means.sum::<f64>() as f32 / table.classes.len() as f32
}

fn edge_scores<const W: usize>(table: &PlacementTable<W>) -> Vec<f32> {
    let mut logs = Vec::new();
    for class in &table.classes {
        let placements = &table.placements[class.placements.clone()];
        let mut coverage = vec![0.0; table.cells.len()];
        for cell in placements.iter().flat_map(|info| info.cell_indices()) {
            coverage[cell] += 1.0;
        }
        let usual = coverage.iter().sum::<f32>() / coverage.len() as f32 * class.length as f32;
        let covered = placements.iter().map(|info| info.cell_indices().map(|cell| coverage[cell]).sum::<f32>());
        logs.extend(covered.map(|covered| (usual / covered).ln()));
    }
    logs
}
