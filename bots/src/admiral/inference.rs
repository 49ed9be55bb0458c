//! The fleets that agree with the evidence.
//!
//! Each such fleet is one *explanation*, which places the ships that have been
//! hit so that they cover every hit, and *hidden* ships, which lie clear of it on
//! cells not yet shot. Explanations are listed in full, or sampled if they are too many.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::atlas::{Atlas, GAPS, PlaceId};
use super::bits::Bits;
use super::evidence::Evidence;

/// Sampling favours an explanation by this much for each hit that it already covers,
/// as its rivals have yet to pay for that hit.
const HEAD_START: f64 = 8.0;
/// Stands in for the room of a class that has none, so that weights stay finite.
const NO_ROOM: f64 = 1e-7;

/// How much likelier than chance the opponent is to use a place. All ones for uniform fleets.
pub(super) struct Prior {
    pub(super) places: Vec<f32>,
    /// By the gap to the nearest other ship.
    pub(super) gaps: [f32; GAPS],
}

impl Prior {
    pub(super) fn uniform<const W: usize>(atlas: &Atlas<W>) -> Prior {
        Prior { places: vec![1.0; atlas.places.len()], gaps: [1.0; GAPS] }
    }

    fn weight<const W: usize>(&self, atlas: &Atlas<W>, place: PlaceId, others: &Bits<W>) -> f64 {
        let gap = if self.gaps == [1.0; GAPS] { None } else { atlas.gap(place, others) };
        f64::from(self.places[place] * gap.map_or(1.0, |gap| self.gaps[gap]))
    }
}

/// Places for some of the ships.
#[derive(Clone, Copy)]
pub(super) struct Explanation<const W: usize> {
    pub(super) cells: Bits<W>,
    pub(super) berth: Bits<W>,
    /// The ships not placed, one bit each.
    pub(super) hidden: u32,
    /// In proportion to its probability, if the hidden ships were never in anyone's way.
    pub(super) weight: f64,
    /// The last ship placed, in [`Inference::links`].
    link: Option<u32>,
}

pub(super) struct Inference<'a, const W: usize> {
    pub(super) atlas: &'a Atlas<W>,
    pub(super) evidence: &'a Evidence<W>,
    prior: &'a Prior,
    pub(super) explanations: Vec<Explanation<W>>,
    /// For each class, the places that a hidden ship may have, and the chance of each.
    pub(super) lairs: Vec<Vec<(PlaceId, f64)>>,
    /// For each class, the total weight of those places.
    room: Vec<f64>,
    /// Each a place and the link before it: explanations share their beginnings.
    links: Vec<(PlaceId, Option<u32>)>,
}

impl<'a, const W: usize> Inference<'a, W> {
    /// Exact while at most `limit` explanations compete. A sample may die out, and leave none.
    pub(super) fn new(
        atlas: &'a Atlas<W>,
        evidence: &'a Evidence<W>,
        prior: &'a Prior,
        limit: usize,
        rng: &mut ChaCha8Rng,
    ) -> Self {
        let (cells, hidden) = (Bits::EMPTY, evidence.unnamed);
        let explanations = vec![Explanation { cells, berth: cells, hidden, weight: 1.0, link: None }];
        let mut inference =
            Inference { atlas, evidence, prior, explanations, lairs: Vec::new(), room: Vec::new(), links: Vec::new() };
        let struck = inference.find_lairs();
        for (_, places) in &evidence.named {
            inference.place_named(places);
            inference.thin(limit, rng);
        }
        for hit in evidence.hits.iter() {
            if inference.explanations.iter().any(|explanation| !explanation.cells.has(hit)) {
                inference.cover(hit, &struck);
                inference.thin(limit, rng);
            }
        }
        inference
    }

    /// The places of the ships that an explanation has placed.
    pub(super) fn places(&self, explanation: &Explanation<W>) -> impl Iterator<Item = PlaceId> {
        let follow = |link: Option<u32>| link.map(|link| self.links[link as usize]);
        std::iter::successors(follow(explanation.link), move |&(_, before)| follow(before)).map(|(place, _)| place)
    }

    /// How many ships of a class an explanation leaves hidden.
    pub(super) fn hidden(&self, explanation: &Explanation<W>, class: usize) -> u32 {
        (explanation.hidden & self.atlas.classes[class].ships).count_ones()
    }

    /// The class of each ship that an explanation leaves hidden, in order.
    pub(super) fn hidden_classes(&self, explanation: &Explanation<W>) -> impl Iterator<Item = usize> {
        (0..self.lairs.len()).flat_map(|class| std::iter::repeat_n(class, self.hidden(explanation, class) as usize))
    }

    /// One fleet that agrees with the evidence, drawn roughly by its chance.
    pub(super) fn guess(&self, rng: &mut ChaCha8Rng) -> Option<Vec<PlaceId>> {
        let explanation = self.explanations.choose_weighted(rng, |explanation| explanation.weight).ok()?;
        let (mut fleet, mut berth) = (self.places(explanation).collect::<Vec<_>>(), explanation.berth);
        for class in self.hidden_classes(explanation) {
            let is_free = |place: PlaceId| !self.atlas.places[place].cells.meets(&berth);
            let lair =
                self.lairs[class].choose_weighted(rng, |&(place, chance)| if is_free(place) { chance } else { 0.0 });
            let &(place, _) = lair.ok()?;
            berth = berth | self.atlas.places[place].berth;
            fleet.push(place);
        }
        Some(fleet)
    }

    /// Sets apart the open places that cover no hit, and returns the others.
    fn find_lairs(&mut self) -> Vec<PlaceId> {
        let (hits, mut struck) = (&self.evidence.hits, Vec::new());
        for open in &self.evidence.open {
            let mut lairs = Vec::with_capacity(open.len());
            for &place in open {
                if self.atlas.places[place].cells.meets(hits) {
                    struck.push(place);
                } else {
                    lairs.push((place, self.prior.weight(self.atlas, place, hits)));
                }
            }
            let room = lairs.iter().map(|(_, weight)| weight).sum::<f64>().max(NO_ROOM);
            lairs.iter_mut().for_each(|(_, weight)| *weight /= room);
            self.lairs.push(lairs);
            self.room.push(room);
        }
        struck
    }

    fn place_named(&mut self, places: &[PlaceId]) {
        for explanation in std::mem::take(&mut self.explanations) {
            places.iter().for_each(|&place| self.extend(&explanation, place, 0, 1.0));
        }
    }

    /// Where a hit is not yet covered, tries every unnamed ship on it.
    fn cover(&mut self, hit: usize, struck: &[PlaceId]) {
        let atlas = self.atlas;
        let places: Vec<PlaceId> = struck.iter().copied().filter(|&place| atlas.places[place].cells.has(hit)).collect();
        for explanation in std::mem::take(&mut self.explanations) {
            if explanation.cells.has(hit) {
                self.explanations.push(explanation);
                continue;
            }
            for &place in &places {
                let class = atlas.places[place].class;
                let ships = explanation.hidden & atlas.classes[class].ships;
                if ships != 0 {
                    // Any of them would do, and the one that does gives up all its lairs.
                    let odds = f64::from(ships.count_ones()) / self.room[class];
                    self.extend(&explanation, place, 1 << ships.trailing_zeros(), odds);
                }
            }
        }
    }

    fn extend(&mut self, explanation: &Explanation<W>, id: PlaceId, ship: u32, odds: f64) {
        let place = &self.atlas.places[id];
        if place.cells.meets(&explanation.berth) {
            return;
        }
        self.explanations.push(Explanation {
            cells: explanation.cells | place.cells,
            berth: explanation.berth | place.berth,
            hidden: explanation.hidden ^ ship,
            weight: explanation.weight * odds * self.prior.weight(self.atlas, id, &explanation.cells),
            link: Some(self.links.len() as u32),
        });
        self.links.push((id, explanation.link));
    }

    /// Keeps each explanation with a chance that follows its promise, and reweighs it so that nothing is biased.
    fn thin(&mut self, limit: usize, rng: &mut ChaCha8Rng) {
        if self.explanations.len() <= limit {
            return;
        }
        let covered = |explanation: &Explanation<W>| (explanation.cells & self.evidence.hits).len() as i32;
        let most = self.explanations.iter().map(covered).max().unwrap_or_default();
        let promises: Vec<f64> =
            self.explanations.iter().map(|each| each.weight * HEAD_START.powi(covered(each) - most)).collect();
        let scale = limit as f64 / promises.iter().sum::<f64>();
        let mut chances = promises.iter().map(|promise| (promise * scale).min(1.0));
        let mut credit: f64 = rng.random();
        self.explanations.retain_mut(|explanation| {
            let chance = chances.next().unwrap_or_default();
            credit += chance;
            let kept = credit >= 1.0;
            if kept {
                credit -= 1.0;
                explanation.weight /= chance;
            }
            kept
        });
    }
}
