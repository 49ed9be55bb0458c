//! The hidden ships of one length, and the signs by which each cell is judged in the search for them.

use super::atlas::{Atlas, Class};
use super::bits::Bits;

/// How many [`Quarry::signs`] a cell has.
pub(super) const SIGNS: usize = 6;
/// How sharply the quickest lattice is preferred, for each shot that it saves.
const LATTICE_SHARPNESS: f32 = 2.0;
/// In the first election, a cell on no lattice has this much appeal, against one more on the best.
const OFF_LATTICE: f32 = 0.3;
const RUNOFFS: usize = 4;

pub(super) struct Quarry {
    pub(super) class: usize,
    pub(super) length: usize,
    /// How many of them are expected to be hidden.
    pub(super) ships: f32,
    /// Roughly the number of shots that it takes to find one.
    pub(super) wait: f32,
    /// For each cell, the chance that a given one of them lies there.
    pub(super) cover: Vec<f32>,
    /// For each cell: its cover; that against the typical cover; the lattices through it, scaled by the last and by
    /// its root; its share of the lairs through it; and the votes that it wins from them.
    pub(super) signs: [Vec<f32>; SIGNS],
}

impl Quarry {
    /// `hidden` has each place's chance. `None` if no ship of the class is hidden.
    pub(super) fn new<const W: usize>(
        atlas: &Atlas<W>,
        class: usize,
        hidden: &[f64],
        pending: &Bits<W>,
    ) -> Option<Quarry> {
        let Class { length, places, .. } = &atlas.classes[class];
        let ships = Some(hidden[places.clone()].iter().sum::<f64>()).filter(|&ships| ships > 1e-6)?;
        let directions = [1, atlas.rules.columns].map(|step| (step, vec![0.0; atlas.cells.len()]));
        let mut lairs = Lairs { length: *length, directions };
        for (place, chance) in atlas.places[places.clone()].iter().zip(&hidden[places.clone()]) {
            if !place.cells.meets(pending) {
                lairs.directions[usize::from(place.step > 1)].1[place.first] = (chance / ships) as f32;
            }
        }
        let cover = lairs.cover();
        let wait = 1.0 / (cover.iter().map(|chance| chance * chance).sum::<f32>() / *length as f32).max(1e-4);
        let signs = lairs.signs(&cover, wait, &lattices(&atlas.classes[class], &cover));
        Some(Quarry { class, length: *length, ships: ships as f32, wait, cover, signs })
    }
}

/// For each cell, the chance that the search should follow a lattice through it.
///
/// A ship of length n crosses every n-th diagonal exactly once, so such a lattice finds it with no shot wasted.
fn lattices(class: &Class, cover: &[f32]) -> Vec<f32> {
    let mut ease = vec![1e-9f32; 2 * class.length];
    for (lattices, chance) in class.lattices.iter().zip(cover) {
        lattices.iter().for_each(|&lattice| ease[lattice] += chance * chance);
    }
    let waits = map(&ease, |ease| 0.5 / ease);
    let shortest = waits.iter().copied().fold(f32::MAX, f32::min);
    let odds = map(&waits, |wait| ((shortest - wait) * LATTICE_SHARPNESS).exp());
    let total: f32 = odds.iter().sum();
    class.lattices.iter().map(|&[rising, falling]| (odds[rising] + odds[falling]) / total).collect()
}

/// The chances of one ship's lairs, by top-left cell, so that sums over them are vector operations.
struct Lairs {
    length: usize,
    /// For each direction, the step from cell to cell and the chances.
    directions: [(usize, Vec<f32>); 2],
}

impl Lairs {
    fn cover(&self) -> Vec<f32> {
        let mut cover = vec![0.0; self.directions[0].1.len()];
        self.directions.iter().for_each(|(step, chances)| self.spread(*step, chances, &mut cover));
        cover
    }

    fn signs(&self, cover: &[f32], wait: f32, lattices: &[f32]) -> [Vec<f32>; SIGNS] {
        let relative = map(cover, |chance| chance * wait);
        let shares = map(&self.per_claim(cover), |share| share * self.length as f32);
        // Each runoff favours the last winners, until few cells are left that between them cross every lair.
        let mut votes = self.vote(&zip(&relative, lattices, |cover, lattice| cover * (lattice + OFF_LATTICE)));
        for _ in 0..RUNOFFS {
            votes = self.vote(&map(&votes, |votes| (votes * wait).powi(2) + 1e-4));
        }
        let on_lattice = zip(&relative, lattices, |cover, lattice| cover * lattice);
        let thinly_on_lattice = zip(&relative, lattices, |cover, lattice| cover.sqrt() * lattice);
        [cover.to_vec(), relative, on_lattice, thinly_on_lattice, shares, map(&votes, |votes| votes * wait)]
    }

    /// Every lair divides its chance among its cells, in proportion to their claims.
    fn vote(&self, claims: &[f32]) -> Vec<f32> {
        zip(&self.per_claim(claims), claims, |votes, claim| votes * claim)
    }

    /// For each cell, the sum over its lairs of their chance divided by their cells' total claim.
    fn per_claim(&self, claims: &[f32]) -> Vec<f32> {
        let (mut cells, mut lairs) = (vec![0.0; claims.len()], vec![0.0; claims.len()]);
        for (step, chances) in &self.directions {
            lairs.fill(1e-12);
            for offset in (0..self.length).map(|index| index * step) {
                add(&mut lairs, claims.get(offset..).unwrap_or_default());
            }
            lairs.iter_mut().zip(chances).for_each(|(lair, chance)| *lair = chance / *lair);
            self.spread(*step, &lairs, &mut cells);
        }
        cells
    }

    /// Adds each lair's value to its cells.
    fn spread(&self, step: usize, lairs: &[f32], cells: &mut [f32]) {
        for offset in (0..self.length).map(|index| index * step) {
            add(cells.get_mut(offset..).unwrap_or_default(), lairs);
        }
    }
}

fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

fn map(values: &[f32], change: impl Fn(f32) -> f32) -> Vec<f32> {
    values.iter().map(|&value| change(value)).collect()
}

fn zip(left: &[f32], right: &[f32], combine: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    left.iter().zip(right).map(|(&left, &right)| combine(left, right)).collect()
}
