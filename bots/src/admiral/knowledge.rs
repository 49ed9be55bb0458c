//! What a shooter can know of a uniform fleet from its reports. `referee review` holds each shot against this.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use referee_game::protocol::Report;
use referee_game::{MAX_SIDE, Rules};

use super::belief::Belief;
use super::budget::{MAX_COUNT_STEPS, MIN_EXPLANATIONS};
use super::evidence::Evidence;
use super::exact_count;
use super::inference::{Inference, Prior};
use super::placement_table::PlacementTable;

/// Each explanation costs about one step for each placement. A classic board can afford a thousand.
const STEPS: usize = 600_000;
const MAX_EXPLANATIONS: usize = 2000;
const MAX_LINKS: usize = 100_000;

/// Every list is by cell, row by row.
pub struct Chances {
    /// The chance that a ship lies there.
    pub of_ship: Vec<f32>,
    /// No ship can lie there. This is certain even where the chances are estimates, but may then miss some cells.
    pub is_ruled_out: Vec<bool>,
    /// The chance that some ship has been hit and is still afloat.
    pub of_damaged_ship: f64,
    /// Whether the chances are counted, and not estimated.
    pub is_exact: bool,
}

/// It follows one game at a time.
pub trait Knowledge {
    /// Forgets every report, for a new game.
    fn forget(&mut self);
    /// Reports must come in the order of their shots.
    fn learn(&mut self, report: &Report);
    /// What follows from the reports so far.
    fn chances(&self) -> Chances;
}

/// The knowledge of a shooter that has not shot yet.
pub fn knowledge(rules: &Rules) -> Box<dyn Knowledge> {
    match rules.rows * rules.columns {
        ..=128 => Box::new(Reasoner::<2>::new(rules)),
        _ => Box::new(Reasoner::<{ (MAX_SIDE * MAX_SIDE).div_ceil(64) }>::new(rules)),
    }
}

pub(super) struct Reasoner<const W: usize> {
    table: PlacementTable<W>,
    prior: Prior,
    evidence: Evidence<W>,
    pub(super) max_explanations: usize,
    pub(super) count_steps: f64,
}

impl<const W: usize> Reasoner<W> {
    pub(super) fn new(rules: &Rules) -> Self {
        let table = PlacementTable::new(rules);
        Reasoner {
            prior: Prior::uniform(&table),
            evidence: Evidence::new(&table),
            max_explanations: (STEPS / table.placements.len()).clamp(MIN_EXPLANATIONS, MAX_EXPLANATIONS),
            count_steps: MAX_COUNT_STEPS as f64,
            table,
        }
    }

    /// Each ship by itself, on any of the placements that it still has. That rules no cell out wrongly.
    fn rough_chances(&self) -> Vec<f64> {
        let named = self.evidence.named.iter().map(|(_, placements)| (placements, 1));
        let unnamed_in_class =
            self.table.classes.iter().map(|class| (class.ships & self.evidence.unnamed).count_ones());
        let mut chances = vec![0.0; self.table.cells.len()];
        for (placements, ships) in named.chain(self.evidence.possible.iter().zip(unnamed_in_class)) {
            for cell in placements.iter().flat_map(|&id| self.table.placements[id].cell_indices()) {
                chances[cell] += f64::from(ships) / placements.len() as f64;
            }
        }
        chances
    }

    fn chances_from(&self, belief: &Belief) -> Vec<f64> {
        let mut chances = belief.damaged.clone();
        for (placement, &chance) in
            self.table.placements.iter().zip(&belief.hidden).filter(|(_, chance)| **chance > 0.0)
        {
            for cell in placement.cell_indices() {
                chances[cell] += chance;
            }
        }
        for cell in self.evidence.hits.iter() {
            chances[cell] = 1.0;
        }
        chances
    }
}

impl<const W: usize> Knowledge for Reasoner<W> {
    fn forget(&mut self) {
        self.evidence = Evidence::new(&self.table);
    }

    fn learn(&mut self, report: &Report) {
        self.evidence.learn(&self.table, report);
    }

    fn chances(&self) -> Chances {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let inference =
            Inference::new(&self.table, &self.evidence, &self.prior, self.max_explanations, MAX_LINKS, &mut rng);
        let belief = Belief::new(&inference, self.count_steps);
        let chances = belief.as_ref().map_or_else(|| self.rough_chances(), |belief| self.chances_from(belief));
        // A sample may lack the one explanation that puts a ship on a cell.
        let rough = inference.is_sampled.then(|| self.rough_chances());
        let is_ruled_out = rough.as_ref().unwrap_or(&chances).iter().map(|&chance| chance == 0.0).collect();

        let mut of_damaged_ship = 0.0;
        for (explanation, chance) in inference.explanations.iter().zip(belief.iter().flat_map(|it| &it.explanations)) {
            if !(explanation.cells - self.evidence.hits).is_empty() {
                of_damaged_ship += chance;
            }
        }
        let is_counted = exact_count::max_steps(&inference) <= self.count_steps;
        Chances {
            of_ship: chances.into_iter().map(|chance| chance.min(1.0) as f32).collect(),
            is_ruled_out,
            of_damaged_ship,
            is_exact: belief.is_some() && is_counted && !inference.is_sampled,
        }
    }
}
