//! A quick shooter of our own, which tries each fleet that we might play, so that we can choose the hardest to sink.
//!
//! It shoots as `density` does. It also learns where it searches late, as a strong opponent would, so a fleet does
//! well against it only by how its ships lie together, and not by using cells that the opponent could learn.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::bitboard::Bitboard;
use super::placement_table::{PlacementId, PlacementTable};
use super::settings::SETTINGS;
use super::shot_timing::ShotTiming;

/// A placement counts this many times more for each hit that it covers.
const HIT_WEIGHT: f32 = 20.0;
/// More hits than this add nothing, so that a long ship's weight cannot overflow.
const MAX_HITS: usize = 8;

pub(super) struct TrialShooter {
    timing: ShotTiming,
    weights: Vec<f32>,
}

impl TrialShooter {
    pub(super) fn new<const W: usize>(table: &PlacementTable<W>) -> TrialShooter {
        TrialShooter { timing: ShotTiming::new(table), weights: vec![1.0; table.placements.len()] }
    }

    /// Learns from one of its own games.
    pub(super) fn learn<const W: usize>(&mut self, table: &PlacementTable<W>, shots: &[usize]) {
        self.timing.record(table, shots);
        self.weights = self.timing.forecast(table).iter().map(|late| (SETTINGS.trial_strength * late).exp()).collect();
    }

    /// Returns its shots at the fleet. It is shown each ship that it sinks.
    pub(super) fn sink<const W: usize>(
        &self,
        table: &PlacementTable<W>,
        fleet: &[PlacementId],
        rng: &mut ChaCha8Rng,
    ) -> Vec<usize> {
        let mut afloat: Vec<_> = fleet.iter().map(|&id| &table.placements[id]).collect();
        let mut counts: Vec<f32> = table.classes.iter().map(|class| class.ships.count_ones() as f32).collect();
        let mut possible: Vec<_> = table.placements.iter().zip(self.weights.iter().copied()).collect();
        let mut shots = Vec::new();
        let mut hits = Bitboard::<W>::EMPTY;
        // Each cell's coverage is multiplied by this, which breaks ties, and is 0 once the cell is shot.
        let mut factors: Vec<f32> =
            table.cells.iter().map(|_| 1.0 + SETTINGS.trial_noise * rng.random::<f32>()).collect();
        while !afloat.is_empty() && shots.len() < table.cells.len() {
            let mut coverage = vec![0.0; table.cells.len()];
            for (info, weight) in &possible {
                let by_hits = if info.cells.overlaps(&hits) {
                    HIT_WEIGHT.powi((info.cells & hits).len().min(MAX_HITS) as i32)
                } else {
                    1.0
                };
                for cell in info.cell_indices() {
                    coverage[cell] += weight * counts[info.class] * by_hits;
                }
            }
            let scores = coverage.iter().zip(&factors).map(|(coverage, factor)| coverage * factor);
            let Some((cell, _)) = scores.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            shots.push(cell);
            factors[cell] = 0.0;
            let Some(ship) = afloat.iter().position(|ship| ship.cells.has(cell)) else {
                possible.retain(|(info, _)| !info.cells.has(cell));
                continue;
            };
            hits.insert(cell);
            if (afloat[ship].cells - hits).is_empty() {
                let sunk = afloat.swap_remove(ship);
                counts[sunk.class] -= 1.0;
                hits = hits - sunk.cells;
                possible.retain(|(info, _)| counts[info.class] > 0.0 && !info.cells.overlaps(&sunk.margin));
            }
        }
        shots
    }
}
