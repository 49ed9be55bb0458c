//! Exact counting of the ways in which the hidden ships can lie clear of one another.

use super::atlas::PlaceId;
use super::bits::Bits;
use super::inference::{Explanation, Inference};

#[derive(Clone, Copy)]
struct Lair<const W: usize> {
    cells: Bits<W>,
    chance: f64,
    place: PlaceId,
}

/// At most so many steps are needed for every explanation's [`count`].
pub(super) fn work<const W: usize>(inference: &Inference<W>) -> f64 {
    let steps = |explanation: &Explanation<W>| -> f64 {
        inference.hidden_classes(explanation).map(|class| inference.lairs[class].len() as f64).product()
    };
    inference.explanations.iter().map(steps).sum()
}

/// The weight of all the fleets that complete an explanation. Each is also added to the lairs that it uses.
pub(super) fn count<const W: usize>(inference: &Inference<W>, explanation: &Explanation<W>, usage: &mut [f64]) -> f64 {
    let ships: Vec<usize> = inference.hidden_classes(explanation).collect();
    let (mut free, mut weight) = (Vec::new(), explanation.weight);
    for sisters in ships.chunk_by(|a, b| a == b) {
        // Ships of one class are tried in one order only, which stands for all their orders.
        weight *= (1..=sisters.len()).map(|factor| factor as f64).product::<f64>();
        let lairs = inference.lairs[sisters[0]].iter();
        let lairs = lairs.map(|&(place, chance)| Lair { cells: inference.atlas.places[place].cells, chance, place });
        free.extend(lairs.filter(|lair| !lair.cells.meets(&explanation.berth)));
    }
    Census { inference, usage }.place(&ships, &free, weight)
}

struct Census<'a, const W: usize> {
    inference: &'a Inference<'a, W>,
    usage: &'a mut [f64],
}

impl<const W: usize> Census<'_, W> {
    /// Tries the first ship in each of its `free` lairs, which are in the atlas's order, as the ships are.
    fn place(&mut self, ships: &[usize], free: &[Lair<W>], weight: f64) -> f64 {
        let Some((&class, others)) = ships.split_first() else { return weight };
        let atlas = self.inference.atlas;
        let own = free.partition_point(|lair| lair.place < atlas.classes[class].places.end);
        let (mut total, mut left) = (0.0, Vec::new());
        for (index, lair) in free[..own].iter().enumerate() {
            let later = &free[if others.first() == Some(&class) { index + 1 } else { own }..];
            let berth = atlas.places[lair.place].berth;
            let clear = later.iter().filter(|other| !other.cells.meets(&berth));
            let fleets = if others.len() == 1 {
                self.place_last(clear, weight * lair.chance)
            } else {
                left.clear();
                left.extend(clear);
                self.place(others, &left, weight * lair.chance)
            };
            self.usage[lair.place] += fleets;
            total += fleets;
        }
        total
    }

    /// Nearly all the time goes here, so the last ship's lairs are not copied.
    fn place_last<'a>(&mut self, lairs: impl Iterator<Item = &'a Lair<W>>, weight: f64) -> f64 {
        let mut total = 0.0;
        for lair in lairs {
            let fleets = weight * lair.chance;
            self.usage[lair.place] += fleets;
            total += fleets;
        }
        total
    }
}
