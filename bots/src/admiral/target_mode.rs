//! Finishing the ships already hit, at the least cost in misses.
//!
//! Each likely lead is played out against every explanation. A miss costs one
//! shot, less what it is worth to the search for the ships still hidden.

use referee_game::Announce;

use super::belief::Belief;
use super::bits::Bits;
use super::inference::{Explanation, Inference};
use super::search::Search;

/// A lead is played out if its chance is at least this share of the best one's.
const LEAD_SHARE: f64 = 0.25;
/// A branch less likely than this is not followed.
const NEGLIGIBLE: f32 = 0.004;
/// The weights, in shots, of a miss and of the chance to strike a hidden ship by luck.
const MISS: f32 = 0.87;
const LUCK: f32 = 0.1;

/// The best of the `leads`, which are cells with the likeliest first. At most `breadth` are played out.
pub(super) fn choose<const W: usize>(
    inference: &Inference<W>,
    belief: &Belief,
    search: &Search,
    leads: &[usize],
    breadth: usize,
) -> Option<usize> {
    let &likeliest = leads.first()?;
    let is_likely = |&cell: &usize| belief.wounded[cell] > belief.wounded[likeliest] * LEAD_SHARE;
    let leads: Vec<usize> = leads.iter().copied().filter(is_likely).take(breadth).collect();
    if leads.len() < 2 {
        return Some(likeliest);
    }
    let mut chase = Chase { inference, outlooks: Vec::new(), chances: vec![0.0; belief.wounded.len()] };
    let possible = inference.explanations.iter().zip(&belief.explanations).filter(|&(_, &chance)| chance > 0.0);
    let mut worlds: Vec<World<W>> = possible
        .map(|(explanation, &chance)| World {
            explanation,
            chance: chance as f32,
            outlook: chase.outlook(explanation, belief, search),
            named: None,
        })
        .collect();
    let costs = leads
        .into_iter()
        .map(|lead| (lead, chase.cost(&mut worlds, inference.evidence.hits, Some(lead)) - LUCK * search.chances[lead]));
    costs.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(lead, _)| lead)
}

/// One explanation, while it is played out.
struct World<'a, const W: usize> {
    explanation: &'a Explanation<W>,
    chance: f32,
    /// An index into [`Chase::outlooks`].
    outlook: usize,
    /// The class that the last imagined hit would announce.
    named: Option<usize>,
}

/// What a miss on each cell costs while these ships are hidden.
struct Outlook {
    hidden: u32,
    costs: Vec<f32>,
}

struct Chase<'a, const W: usize> {
    inference: &'a Inference<'a, W>,
    outlooks: Vec<Outlook>,
    /// Scratch space, all zeros between uses.
    chances: Vec<f32>,
}

impl<const W: usize> Chase<'_, W> {
    fn outlook(&mut self, explanation: &Explanation<W>, belief: &Belief, search: &Search) -> usize {
        self.outlooks.iter().position(|outlook| outlook.hidden == explanation.hidden).unwrap_or_else(|| {
            let worth = search.worth_of_misses(|class| self.inference.hidden(explanation, class) as f32);
            // The worth counts only the fleets in which no wounded ship takes the cell, and a miss is one of those.
            let cost = |(worth, &wounded): (&f32, &f64)| MISS - worth / (1.0 - wounded as f32).max(0.05);
            let costs = worth.iter().zip(&belief.wounded).map(cost).collect();
            self.outlooks.push(Outlook { hidden: explanation.hidden, costs });
            self.outlooks.len() - 1
        })
    }

    /// The expected cost of the misses that it takes to tell these worlds apart, starting with `first`.
    fn cost(&mut self, mut worlds: &mut [World<W>], hits: Bits<W>, mut first: Option<usize>) -> f32 {
        let mut cost = 0.0;
        while let Some(cell) = first.take().or_else(|| self.next_shot(worlds, hits)) {
            let (hit, missed) = split(worlds, |world| world.explanation.cells.has(cell));
            let mut more_hits = hits;
            more_hits.insert(cell);
            hit.iter_mut().for_each(|world| world.named = self.announcement(world.explanation, cell, more_hits));
            hit.sort_unstable_by_key(|world| world.named);
            for alike in hit.chunk_by_mut(|a, b| a.named == b.named) {
                cost += self.cost(alike, more_hits, None);
            }
            cost += missed.iter().map(|world| world.chance * self.outlooks[world.outlook].costs[cell]).sum::<f32>();
            worlds = missed;
        }
        cost
    }

    /// A certain hit, or else the cell with the best odds for the cost of missing it.
    fn next_shot(&mut self, worlds: &[World<W>], hits: Bits<W>) -> Option<usize> {
        let total: f32 = worlds.iter().map(|world| world.chance).sum();
        if worlds.len() < 2 || total < NEGLIGIBLE {
            return None;
        }
        let unshot = || worlds.iter().map(|world| world.explanation.cells - hits);
        if let Some(certain) = unshot().reduce(|a, b| a & b)?.iter().next() {
            return Some(certain);
        }
        for (world, cells) in worlds.iter().zip(unshot()) {
            cells.iter().for_each(|cell| self.chances[cell] += world.chance);
        }
        let costs = &self.outlooks[worlds.iter().max_by(|a, b| a.chance.total_cmp(&b.chance))?.outlook].costs;
        let merits = unshot().reduce(|a, b| a | b)?.iter().map(|cell| {
            let chance = std::mem::take(&mut self.chances[cell]);
            (cell, chance / ((total - chance) * costs[cell].max(0.1)).max(f32::EPSILON))
        });
        merits.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(cell, _)| cell)
    }

    /// The class of the ship that a hit on this cell would name, if the rules tell it.
    fn announcement(&self, explanation: &Explanation<W>, cell: usize, hits: Bits<W>) -> Option<usize> {
        let atlas = self.inference.atlas;
        let ship = self.inference.places(explanation).map(|id| &atlas.places[id]).find(|ship| ship.cells.has(cell))?;
        let is_told = match atlas.rules.announce {
            Announce::None => false,
            Announce::Sunk | Announce::Wreck => (ship.cells - hits).is_empty(),
            Announce::Hits => true,
        };
        is_told.then_some(ship.class)
    }
}

/// Moves the items that pass the test to the front, and returns them and the rest.
fn split<T>(items: &mut [T], test: impl Fn(&T) -> bool) -> (&mut [T], &mut [T]) {
    let mut passed = 0;
    for index in 0..items.len() {
        if test(&items[index]) {
            items.swap(index, passed);
            passed += 1;
        }
    }
    items.split_at_mut(passed)
}
