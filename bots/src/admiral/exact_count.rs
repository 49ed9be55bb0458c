//! Counts exactly the ways in which the hidden ships can lie without clashing.

use super::bitboard::Bitboard;
use super::inference::{Explanation, Inference};
use super::placement_table::PlacementId;

#[derive(Clone, Copy)]
struct Candidate<const W: usize> {
    cells: Bitboard<W>,
    chance: f64,
    id: PlacementId,
}

/// Returns an upper bound on the steps needed to [`count`] every explanation.
pub(super) fn max_steps<const W: usize>(inference: &Inference<W>) -> f64 {
    let steps = |explanation: &Explanation<W>| -> f64 {
        inference.hidden_classes(explanation).map(|class| inference.candidates[class].len() as f64).product()
    };
    inference.explanations.iter().map(steps).sum()
}

/// Returns the total weight of the fleets that complete an explanation. Each fleet's weight is also added to `usage`,
/// at the placements of its hidden ships.
pub(super) fn count<const W: usize>(inference: &Inference<W>, explanation: &Explanation<W>, usage: &mut [f64]) -> f64 {
    let ships: Vec<usize> = inference.hidden_classes(explanation).collect();
    let placements = &inference.table.placements;
    let mut free = Vec::new();
    let mut weight = explanation.weight;
    for same_class in ships.chunk_by(|a, b| a == b) {
        // Ships of one class are tried in one order only, so the weight is multiplied by the number of orders.
        weight *= (1..=same_class.len()).map(|factor| factor as f64).product::<f64>();
        let with_cells = |&(id, chance): &(PlacementId, f64)| Candidate { cells: placements[id].cells, chance, id };
        let candidates = inference.candidates[same_class[0]].iter().map(with_cells);
        free.extend(candidates.filter(|candidate| !candidate.cells.overlaps(&explanation.margin)));
    }
    Counter { inference, usage }.count_fleets(&ships, &free, weight)
}

struct Counter<'a, const W: usize> {
    inference: &'a Inference<'a, W>,
    usage: &'a mut [f64],
}

impl<const W: usize> Counter<'_, W> {
    /// Tries each candidate of the first ship and recurses on the rest. `ships` and `free` must be sorted by class.
    fn count_fleets(&mut self, ships: &[usize], free: &[Candidate<W>], weight: f64) -> f64 {
        let Some((&class, others)) = ships.split_first() else { return weight };
        let table = self.inference.table;
        let own = free.partition_point(|candidate| candidate.id < table.classes[class].placements.end);
        let mut total = 0.0;
        let mut remaining = Vec::new();
        for (index, candidate) in free[..own].iter().enumerate() {
            // A second ship of the same class tries only the candidates after this one.
            let first_later = if others.first() == Some(&class) { index + 1 } else { own };
            let later = &free[first_later..];
            let margin = table.placements[candidate.id].margin;
            let clear = later.iter().filter(|other| !other.cells.overlaps(&margin));
            let fleets = if others.len() == 1 {
                self.count_last_ship(clear, weight * candidate.chance)
            } else {
                remaining.clear();
                remaining.extend(clear);
                self.count_fleets(others, &remaining, weight * candidate.chance)
            };
            self.usage[candidate.id] += fleets;
            total += fleets;
        }
        total
    }

    /// Nearly all the time is spent on the last ship, so this avoids copying its candidates.
    fn count_last_ship<'a>(&mut self, candidates: impl Iterator<Item = &'a Candidate<W>>, weight: f64) -> f64 {
        let mut total = 0.0;
        for candidate in candidates {
            let fleets = weight * candidate.chance;
            self.usage[candidate.id] += fleets;
            total += fleets;
        }
        total
    }
}
