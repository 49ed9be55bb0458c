//! Places the fleet where the opponent tends to shoot late, for as long as that works.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use referee_game::Fleet;

use super::bitboard::Bitboard;
use super::placement_table::{PlacementId, PlacementTable};
use super::shot_timing::ShotTiming;

/// At full bias, each standard deviation of lateness adds this much to a placement's log-odds.
const LATENESS_WEIGHT: f32 = 40.0;
/// Touching ships are hard to tell apart, so they get this bonus. The shortest gets none, as it should be found last.
const TOUCH_BONUS: f32 = 5.0;
/// Each ship is moved this many times.
const SWEEPS: usize = 2;
const INITIAL_BIAS: f32 = 0.7;
const MIN_BIAS: f32 = 0.01;
/// After a game, the bias changes by this rate times the ships' mean lateness above the break-even level.
const LEARNING_RATE: f32 = 0.4;
const BREAK_EVEN_LATENESS: f32 = 0.4;

pub(super) struct FleetPlacer {
    timing: ShotTiming,
    /// At 0 the fleet is placed uniformly, and at 1 late placements are favoured most.
    bias: f32,
    /// This game's fleet is kept so that `learn` can see how late it was found.
    fleet: Vec<PlacementId>,
}

impl FleetPlacer {
    pub(super) fn new<const W: usize>(table: &PlacementTable<W>) -> FleetPlacer {
        FleetPlacer { timing: ShotTiming::new(table), bias: INITIAL_BIAS, fleet: Vec::new() }
    }

    pub(super) fn forget_fleet(&mut self) {
        self.fleet.clear();
    }

    /// Starts from a uniform fleet and moves one ship at a time, so the fleet stays legal even on a crowded board.
    pub(super) fn improve<const W: usize>(
        &mut self,
        table: &PlacementTable<W>,
        uniform: Fleet,
        max_moves: usize,
        rng: &mut ChaCha8Rng,
    ) -> Fleet {
        self.fleet = uniform.placements().iter().filter_map(|&placement| table.find(placement)).collect();
        let forecast = self.timing.forecast(table);
        for ship in (0..self.fleet.len()).cycle().take(max_moves.min(SWEEPS * self.fleet.len())) {
            let others = self.fleet.iter().enumerate().filter(|&(other, _)| other != ship);
            let (cells, margin) = others.fold((Bitboard::EMPTY, Bitboard::EMPTY), |(cells, margin), (_, &id)| {
                (cells | table.placements[id].cells, margin | table.placements[id].margin)
            });
            let ids = table.classes[table.placements[self.fleet[ship]].class].placements.clone();
            let free: Vec<PlacementId> = ids.filter(|&id| !table.placements[id].cells.overlaps(&margin)).collect();
            let shortest = table.placements[*self.fleet.iter().max().unwrap_or(&0)].cells;
            let longer = if shortest.overlaps(&cells) { cells - shortest } else { Bitboard::EMPTY };
            let weight = |&id: &PlacementId| {
                let touch_bonus = if table.surroundings[id][0].overlaps(&longer) { TOUCH_BONUS } else { 0.0 };
                f64::from(self.bias * (LATENESS_WEIGHT * forecast[id] + touch_bonus)).exp()
            };
            if let Ok(&id) = free.choose_weighted(rng, weight) {
                self.fleet[ship] = id;
            }
        }
        let placements = self.fleet.iter().map(|&id| table.placements[id].placement);
        Fleet::new(&table.rules, placements.map(|placement| (placement.at, placement.direction))).unwrap_or(uniform)
    }

    /// Learns from the opponent's shots. If it found the ships early, it may have adapted, so the bias falls.
    pub(super) fn learn<const W: usize>(&mut self, table: &PlacementTable<W>, shots: &[usize]) {
        let scores = self.timing.record(table, shots);
        // A fleet that the referee drew says nothing about how well the bias works.
        if self.fleet.is_empty() {
            return;
        }
        let lateness = self.fleet.iter().map(|&id| scores[id]).sum::<f32>() / self.fleet.len() as f32;
        self.bias = (self.bias + LEARNING_RATE * (lateness - BREAK_EVEN_LATENESS)).clamp(MIN_BIAS, 1.0);
    }
}
