//! Turns the explanations into the chance that a ship lies on each cell or placement.
//!
//! The chances are exact if the budget allows. Otherwise they are estimated by letting hidden ships overlap one
//! another, which is much faster and changes the result little.

use super::bitboard::Bitboard;
use super::exact_count;
use super::inference::Inference;
use super::placement_table::PlacementId;

pub(super) struct Belief {
    /// Each of the inference's explanations has its chance here, in the same order.
    pub(super) explanations: Vec<f64>,
    /// For each cell not yet shot, this is the chance that a damaged ship lies on it.
    pub(super) damaged: Vec<f64>,
    /// For each placement, this is the chance that a hidden ship (one not yet hit) lies there.
    pub(super) hidden: Vec<f64>,
}

impl Belief {
    /// Returns `None` if no explanation leaves room for its hidden ships.
    pub(super) fn new<const W: usize>(inference: &Inference<W>, count_steps: f64) -> Option<Belief> {
        let mut hidden = vec![0.0; inference.table.placements.len()];
        let mut explanations: Vec<f64> = if exact_count::max_steps(inference) <= count_steps {
            inference.explanations.iter().map(|each| exact_count::count(inference, each, &mut hidden)).collect()
        } else {
            estimate(inference, &mut hidden)
        };
        let total: f64 = explanations.iter().sum();
        if !total.is_normal() {
            return None;
        }
        for weight in &mut explanations {
            *weight /= total;
        }
        for weight in &mut hidden {
            *weight /= total;
        }
        let mut damaged = vec![0.0; inference.table.cells.len()];
        for (explanation, chance) in inference.explanations.iter().zip(&explanations) {
            let unshot = explanation.cells - inference.evidence.hits;
            for cell in unshot.iter() {
                damaged[cell] += chance;
            }
        }
        Some(Belief { explanations, damaged, hidden })
    }
}

/// Approximates [`exact_count::count`] for every explanation, by letting hidden ships overlap one another.
fn estimate<const W: usize>(inference: &Inference<W>, usage: &mut [f64]) -> Vec<f64> {
    let explanations = &inference.explanations;
    let blockable = explanations.iter().fold(Bitboard::EMPTY, |cells, explanation| cells | explanation.margin);
    let mut classes: Vec<ClassSums<W>> =
        inference.candidates.iter().map(|candidates| ClassSums::new(inference, candidates, &blockable)).collect();
    let mut free = Vec::new();
    let mut weights = Vec::with_capacity(explanations.len());
    for explanation in explanations {
        free.clear();
        let margin = &explanation.margin;
        // Ships of one class have the same room, so it is measured once for them all.
        for (class, sums) in classes.iter().enumerate() {
            let ships = inference.hidden_count(explanation, class) as usize;
            if ships > 0 {
                free.push((class, ships, sums.free_chance(margin)));
            }
        }
        let chances = free.iter().flat_map(|&(_, ships, chance)| std::iter::repeat_n(chance, ships));
        let weight = explanation.weight * chances.product::<f64>();
        if weight > 0.0 {
            for &(class, ships, chance) in &free {
                classes[class].add(margin, ships, weight / chance);
            }
        }
        weights.push(weight);
    }
    for (sums, candidates) in classes.iter().zip(&inference.candidates) {
        for &(id, chance) in candidates {
            usage[id] = chance * sums.unblocked_sum;
        }
        for candidate in &sums.blockable {
            usage[candidate.id] = candidate.chance * candidate.sum;
        }
    }
    weights
}

/// Sums the weights of one class's candidates. Those that no explanation blocks share one sum, which saves time.
#[derive(Default)]
struct ClassSums<const W: usize> {
    unblocked_chance: f64,
    unblocked_sum: f64,
    blockable: Vec<Blockable<W>>,
}

struct Blockable<const W: usize> {
    cells: Bitboard<W>,
    id: PlacementId,
    chance: f64,
    sum: f64,
}

impl<const W: usize> ClassSums<W> {
    fn new(inference: &Inference<W>, candidates: &[(PlacementId, f64)], blockable: &Bitboard<W>) -> Self {
        let mut sums = ClassSums::default();
        for &(id, chance) in candidates {
            let cells = inference.table.placements[id].cells;
            if cells.overlaps(blockable) {
                sums.blockable.push(Blockable { cells, id, chance, sum: 0.0 });
            } else {
                sums.unblocked_chance += chance;
            }
        }
        sums
    }

    fn free_chance(&self, margin: &Bitboard<W>) -> f64 {
        let free = self.blockable.iter().filter(|candidate| !candidate.cells.overlaps(margin));
        self.unblocked_chance + free.map(|candidate| candidate.chance).sum::<f64>()
    }

    fn add(&mut self, margin: &Bitboard<W>, ships: usize, weight: f64) {
        // Multiplying would round differently, which could change a seed's game.
        let add = |sum: &mut f64| {
            for _ in 0..ships {
                *sum += weight;
            }
        };
        add(&mut self.unblocked_sum);
        for candidate in &mut self.blockable {
            if !candidate.cells.overlaps(margin) {
                add(&mut candidate.sum);
            }
        }
    }
}
