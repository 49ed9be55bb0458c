//! The fleets that agree with the evidence, summed up as chances.
//!
//! The chances are exact where a census is affordable. Otherwise hidden ships
//! keep clear of each explanation, but not of one another, which is close.

use super::atlas::PlaceId;
use super::bits::Bits;
use super::census;
use super::inference::Inference;

pub(super) struct Belief {
    /// The chance of each of the inference's explanations.
    pub(super) explanations: Vec<f64>,
    /// For each cell not yet shot, the chance that a ship already hit lies on it.
    pub(super) wounded: Vec<f64>,
    /// For each place, the chance that a ship not yet hit lies there.
    pub(super) hidden: Vec<f64>,
}

impl Belief {
    /// `None` if no explanation leaves room for its hidden ships.
    pub(super) fn new<const W: usize>(inference: &Inference<W>, census_steps: f64) -> Option<Belief> {
        let mut hidden = vec![0.0; inference.atlas.places.len()];
        let mut explanations: Vec<f64> = if census::work(inference) <= census_steps {
            inference.explanations.iter().map(|each| census::count(inference, each, &mut hidden)).collect()
        } else {
            estimate(inference, &mut hidden)
        };
        let total: f64 = explanations.iter().sum();
        if !total.is_normal() {
            return None;
        }
        explanations.iter_mut().chain(&mut hidden).for_each(|weight| *weight /= total);
        let mut wounded = vec![0.0; inference.atlas.cells.len()];
        for (explanation, chance) in inference.explanations.iter().zip(&explanations) {
            (explanation.cells - inference.evidence.hits).iter().for_each(|cell| wounded[cell] += chance);
        }
        Some(Belief { explanations, wounded, hidden })
    }
}

/// Like a census of every explanation, but with hidden ships that ignore one another.
fn estimate<const W: usize>(inference: &Inference<W>, usage: &mut [f64]) -> Vec<f64> {
    let explanations = &inference.explanations;
    let disputed = explanations.iter().fold(Bits::EMPTY, |cells, explanation| cells | explanation.berth);
    let mut classes: Vec<Tally<W>> =
        inference.lairs.iter().map(|lairs| Tally::new(inference, lairs, &disputed)).collect();
    let mut rooms = Vec::new();
    let mut weights = Vec::with_capacity(explanations.len());
    for explanation in explanations {
        rooms.clear();
        rooms.extend(
            inference.hidden_classes(explanation).map(|class| (class, classes[class].room(&explanation.berth))),
        );
        let weight = explanation.weight * rooms.iter().map(|(_, room)| room).product::<f64>();
        if weight > 0.0 {
            rooms.iter().for_each(|&(class, room)| classes[class].add(&explanation.berth, weight / room));
        }
        weights.push(weight);
    }
    for (tally, lairs) in classes.iter().zip(&inference.lairs) {
        lairs.iter().for_each(|&(place, chance)| usage[place] = chance * tally.safe_sum);
        tally.disputed.iter().for_each(|lair| usage[lair.place] = lair.chance * lair.sum);
    }
    weights
}

/// Sums one class's lairs over the explanations. Those that no explanation blocks are summed as one.
#[derive(Default)]
struct Tally<const W: usize> {
    safe_room: f64,
    safe_sum: f64,
    disputed: Vec<Disputed<W>>,
}

struct Disputed<const W: usize> {
    cells: Bits<W>,
    place: PlaceId,
    chance: f64,
    sum: f64,
}

impl<const W: usize> Tally<W> {
    fn new(inference: &Inference<W>, lairs: &[(PlaceId, f64)], disputed: &Bits<W>) -> Self {
        let mut tally = Tally::default();
        for &(place, chance) in lairs {
            let cells = inference.atlas.places[place].cells;
            if cells.meets(disputed) {
                tally.disputed.push(Disputed { cells, place, chance, sum: 0.0 });
            } else {
                tally.safe_room += chance;
            }
        }
        tally
    }

    fn room(&self, berth: &Bits<W>) -> f64 {
        let free = self.disputed.iter().filter(|lair| !lair.cells.meets(berth));
        self.safe_room + free.map(|lair| lair.chance).sum::<f64>()
    }

    fn add(&mut self, berth: &Bits<W>, weight: f64) {
        self.safe_sum += weight;
        self.disputed.iter_mut().filter(|lair| !lair.cells.meets(berth)).for_each(|lair| lair.sum += weight);
    }
}
