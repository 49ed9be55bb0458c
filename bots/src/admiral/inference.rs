//! Finds the fleets that agree with the evidence.
//!
//! Such a fleet has two parts. An *explanation* places the ships that have been hit so that they cover every hit. The
//! other ships are *hidden*, and each lies on a *candidate*, which is a possible placement with no hit on it. All
//! explanations are listed, unless there are so many that they must be sampled.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::bitboard::Bitboard;
use super::budget::MIN_EXPLANATIONS;
use super::evidence::Evidence;
use super::placement_table::{GAPS, PlacementId, PlacementTable};

/// Sampling favours an explanation by this factor for each hit that it already covers, because the others will lose
/// weight when they come to cover that hit.
const COVERED_HIT_BOOST: f64 = 8.0;
/// This avoids a division by zero when a class has no candidates.
const MIN_TOTAL_WEIGHT: f64 = 1e-7;

/// Holds how many times likelier than chance the opponent is to use each placement. All are 1 for uniform fleets.
pub(super) struct Prior {
    pub(super) placements: Vec<f32>,
    /// A further factor depends on the gap to the nearest other ship.
    pub(super) gaps: [f32; GAPS],
}

impl Prior {
    pub(super) fn uniform<const W: usize>(table: &PlacementTable<W>) -> Prior {
        Prior { placements: vec![1.0; table.placements.len()], gaps: [1.0; GAPS] }
    }

    fn weight<const W: usize>(&self, table: &PlacementTable<W>, id: PlacementId, others: &Bitboard<W>) -> f64 {
        let gap = if self.gaps == [1.0; GAPS] { None } else { table.gap(id, others) };
        f64::from(self.placements[id] * gap.map_or(1.0, |gap| self.gaps[gap]))
    }
}

/// An explanation places some of the ships, and leaves the others hidden.
#[derive(Clone, Copy)]
pub(super) struct Explanation<const W: usize> {
    pub(super) cells: Bitboard<W>,
    pub(super) margin: Bitboard<W>,
    /// Bit `i` is set if ship `i` has not been placed.
    pub(super) hidden: u32,
    /// The weight is proportional to the explanation's chance, before clashes with hidden ships are counted.
    pub(super) weight: f64,
    /// This is the index in [`Inference::links`] of the last ship placed.
    link: Option<u32>,
}

pub(super) struct Inference<'a, const W: usize> {
    pub(super) table: &'a PlacementTable<W>,
    pub(super) evidence: &'a Evidence<W>,
    prior: &'a Prior,
    pub(super) explanations: Vec<Explanation<W>>,
    /// Whether some explanations were dropped.
    pub(super) is_sampled: bool,
    /// For each class, these are the candidates and the chance of each.
    pub(super) candidates: Vec<Vec<(PlacementId, f64)>>,
    /// For each class, this is the total weight of its candidates before they were scaled to chances.
    total_weights: Vec<f64>,
    /// Each link holds a placement and the previous link, so that explanations can share their first ships.
    links: Vec<(PlacementId, Option<u32>)>,
}

impl<'a, const W: usize> Inference<'a, W> {
    /// The result is exact while there are at most `limit` explanations. Beyond that, sampling may leave none.
    /// Once `max_links` ships have been added to explanations, the sample shrinks so that the rest is quick.
    pub(super) fn new(
        table: &'a PlacementTable<W>,
        evidence: &'a Evidence<W>,
        prior: &'a Prior,
        limit: usize,
        max_links: usize,
        rng: &mut ChaCha8Rng,
    ) -> Self {
        let nothing_placed = Explanation {
            cells: Bitboard::EMPTY,
            margin: Bitboard::EMPTY,
            hidden: evidence.unnamed,
            weight: 1.0,
            link: None,
        };
        let mut inference = Inference {
            table,
            evidence,
            prior,
            explanations: vec![nothing_placed],
            is_sampled: false,
            candidates: Vec::new(),
            total_weights: Vec::new(),
            links: Vec::new(),
        };
        let on_hits = inference.find_candidates();
        for (_, placements) in &evidence.named {
            inference.place_named(placements);
            inference.resample(limit, max_links, rng);
        }
        for hit in evidence.hits.iter() {
            if inference.explanations.iter().any(|explanation| !explanation.cells.has(hit)) {
                inference.cover(hit, &on_hits);
                inference.resample(limit, max_links, rng);
            }
        }
        inference
    }

    pub(super) fn placements(&self, explanation: &Explanation<W>) -> impl Iterator<Item = PlacementId> {
        let follow = |link: Option<u32>| link.map(|link| self.links[link as usize]);
        std::iter::successors(follow(explanation.link), move |&(_, before)| follow(before)).map(|(id, _)| id)
    }

    pub(super) fn hidden_count(&self, explanation: &Explanation<W>, class: usize) -> u32 {
        (explanation.hidden & self.table.classes[class].ships).count_ones()
    }

    /// Lists the class of each ship that an explanation leaves hidden, in ascending order.
    pub(super) fn hidden_classes(&self, explanation: &Explanation<W>) -> impl Iterator<Item = usize> {
        (0..self.candidates.len())
            .flat_map(|class| std::iter::repeat_n(class, self.hidden_count(explanation, class) as usize))
    }

    /// Draws one fleet that agrees with the evidence, roughly in proportion to its chance.
    pub(super) fn sample_fleet(&self, rng: &mut ChaCha8Rng) -> Option<Vec<PlacementId>> {
        let explanation = self.explanations.choose_weighted(rng, |explanation| explanation.weight).ok()?;
        let mut fleet: Vec<PlacementId> = self.placements(explanation).collect();
        let mut margin = explanation.margin;
        for class in self.hidden_classes(explanation) {
            let is_free = |id: PlacementId| !self.table.placements[id].cells.overlaps(&margin);
            let weight = |&(id, chance): &(PlacementId, f64)| if is_free(id) { chance } else { 0.0 };
            let &(id, _) = self.candidates[class].choose_weighted(rng, weight).ok()?;
            margin = margin | self.table.placements[id].margin;
            fleet.push(id);
        }
        Some(fleet)
    }

    /// Stores the possible placements that cover no hit as candidates, and returns those that do cover one.
    fn find_candidates(&mut self) -> Vec<PlacementId> {
        let hits = &self.evidence.hits;
        let mut on_hits = Vec::new();
        for possible in &self.evidence.possible {
            let mut candidates = Vec::with_capacity(possible.len());
            for &id in possible {
                if self.table.placements[id].cells.overlaps(hits) {
                    on_hits.push(id);
                } else {
                    candidates.push((id, self.prior.weight(self.table, id, hits)));
                }
            }
            let total = candidates.iter().map(|(_, weight)| weight).sum::<f64>().max(MIN_TOTAL_WEIGHT);
            for (_, weight) in &mut candidates {
                *weight /= total;
            }
            self.candidates.push(candidates);
            self.total_weights.push(total);
        }
        on_hits
    }

    fn place_named(&mut self, placements: &[PlacementId]) {
        for explanation in std::mem::take(&mut self.explanations) {
            for &id in placements {
                self.extend(&explanation, id, 0, 1.0);
            }
        }
    }

    /// Extends each explanation that does not yet cover `hit`, in every way that an unnamed ship can cover it.
    fn cover(&mut self, hit: usize, on_hits: &[PlacementId]) {
        let table = self.table;
        let ids: Vec<_> = on_hits.iter().copied().filter(|&id| table.placements[id].cells.has(hit)).collect();
        for explanation in std::mem::take(&mut self.explanations) {
            if explanation.cells.has(hit) {
                self.explanations.push(explanation);
                continue;
            }
            for &id in &ids {
                let class = table.placements[id].class;
                let ships = explanation.hidden & table.classes[class].ships;
                if ships != 0 {
                    // Any of these ships could lie here. It then stops being hidden, so the total weight of its
                    // candidates is divided out.
                    let odds = f64::from(ships.count_ones()) / self.total_weights[class];
                    self.extend(&explanation, id, 1 << ships.trailing_zeros(), odds);
                }
            }
        }
    }

    fn extend(&mut self, explanation: &Explanation<W>, id: PlacementId, ship: u32, odds: f64) {
        let placement = &self.table.placements[id];
        if placement.cells.overlaps(&explanation.margin) {
            return;
        }
        self.explanations.push(Explanation {
            cells: explanation.cells | placement.cells,
            margin: explanation.margin | placement.margin,
            hidden: explanation.hidden ^ ship,
            weight: explanation.weight * odds * self.prior.weight(self.table, id, &explanation.cells),
            link: Some(self.links.len() as u32),
        });
        self.links.push((id, explanation.link));
    }

    /// Keeps a sample of about `limit` explanations. Dividing each weight by its chance to be kept avoids bias.
    fn resample(&mut self, limit: usize, max_links: usize, rng: &mut ChaCha8Rng) {
        let limit = if self.links.len() > max_links { MIN_EXPLANATIONS } else { limit };
        if self.explanations.len() <= limit {
            return;
        }
        self.is_sampled = true;
        let covered = |explanation: &Explanation<W>| (explanation.cells & self.evidence.hits).len() as i32;
        let most = self.explanations.iter().map(covered).max().unwrap_or_default();
        let priorities: Vec<f64> =
            self.explanations.iter().map(|each| each.weight * COVERED_HIT_BOOST.powi(covered(each) - most)).collect();
        let scale = limit as f64 / priorities.iter().sum::<f64>();
        let mut chances = priorities.iter().map(|priority| (priority * scale).min(1.0));
        let mut carry: f64 = rng.random();
        self.explanations.retain_mut(|explanation| {
            let chance = chances.next().unwrap_or_default();
            carry += chance;
            let kept = carry >= 1.0;
            if kept {
                carry -= 1.0;
                explanation.weight /= chance;
            }
            kept
        });
    }
}
