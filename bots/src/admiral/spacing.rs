//! Learns whether our ships should keep apart.
//!
//! A simple bot searches beside a sunk ship as often as anywhere else, and finds a neighbour while it finishes a ship.
//! A bot that counts placements seldom searches there, so against it a neighbour is well hidden.

use super::bitboard::Bitboard;
use super::placement_table::{PlacementId, PlacementTable};

/// The opponent's shots beside sunk ships, as a share of those that chance would give. Between these two shares,
/// the ships go from ignoring one another to keeping apart.
const IGNORE_BELOW: f32 = 0.55;
const APART_ABOVE: f32 = 0.85;
/// Before any game, the share is assumed to be half way, with the weight of this many shots.
const PRIOR_SHOTS: f32 = 3.0;
/// The counts are multiplied by this after each game.
const DECAY: f32 = 0.9;

#[derive(Default)]
pub(super) struct Spacing {
    /// These count the opponent's search shots beside a sunk ship, and those that chance would have put there.
    seen: f32,
    expected: f32,
}

impl Spacing {
    /// Returns 1 if the ships should keep apart, 0 if they need not, and a number between while in doubt.
    pub(super) fn apart(&self) -> f32 {
        let prior_share = IGNORE_BELOW.midpoint(APART_ABOVE);
        let share = (self.seen + PRIOR_SHOTS * prior_share) / (self.expected + PRIOR_SHOTS);
        ((share - IGNORE_BELOW) / (APART_ABOVE - IGNORE_BELOW)).clamp(0.0, 1.0)
    }

    /// Learns from the opponent's `shots` at our `fleet`.
    pub(super) fn learn<const W: usize>(&mut self, table: &PlacementTable<W>, fleet: &[PlacementId], shots: &[usize]) {
        self.seen *= DECAY;
        self.expected *= DECAY;
        let mut shot = Bitboard::<W>::EMPTY;
        for &cell in shots {
            let is_sunk = |id: PlacementId| (table.placements[id].cells - shot).is_empty();
            let is_searching = fleet.iter().all(|&id| is_sunk(id) || !table.placements[id].cells.overlaps(&shot));
            if is_searching {
                let sunk = fleet.iter().filter(|&&id| is_sunk(id));
                let beside = sunk.fold(Bitboard::EMPTY, |cells, &id| cells | table.surroundings[id][0]) - shot;
                self.seen += f32::from(beside.has(cell));
                self.expected += beside.len() as f32 / (table.cells.len() - shot.len()).max(1) as f32;
            }
            shot.insert(cell);
        }
    }
}
