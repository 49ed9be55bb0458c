//! Chooses the shot that should finish the damaged ships with the lowest cost in misses.
//!
//! A *target* is a cell where a damaged ship may lie. Each likely target is played out against every explanation. A
//! miss costs about one shot, less the help that it gives to the search for the hidden ships.

use referee_game::Announce;

use super::belief::Belief;
use super::bitboard::Bitboard;
use super::inference::{Explanation, Inference};
use super::search::Search;

/// To save time, only targets with more than this share of the best target's chance are played out.
const MIN_SHARE_OF_BEST: f64 = 0.25;
/// Playing out more targets than this does not make the bot measurably stronger.
const MAX_TARGETS: usize = 6;
/// A branch less likely than this is not followed, as it would barely change the cost.
const NEGLIGIBLE: f32 = 0.004;
/// Both are measured in shots. A lucky hit is one that happens to find a hidden ship.
const MISS_COST: f32 = 0.87;
const LUCKY_HIT_VALUE: f32 = 0.1;

/// Returns the best of `targets`, which must be sorted with the likeliest first.
///
/// A *play* tries one shot against one explanation. If `max_plays` are too few, this settles for the likeliest target.
pub(super) fn choose<const W: usize>(
    inference: &Inference<W>,
    belief: &Belief,
    search: &Search,
    targets: &[usize],
    max_plays: usize,
) -> Option<usize> {
    let &likeliest = targets.first()?;
    let is_likely = |&cell: &usize| belief.damaged[cell] > belief.damaged[likeliest] * MIN_SHARE_OF_BEST;
    let targets: Vec<usize> = targets.iter().copied().filter(is_likely).take(MAX_TARGETS).collect();
    if targets.len() < 2 {
        return Some(likeliest);
    }
    let mut lookahead = Lookahead {
        inference,
        miss_costs: Vec::new(),
        chances: vec![0.0; belief.damaged.len()],
        plays_left: max_plays,
    };
    let possible = inference.explanations.iter().zip(&belief.explanations).filter(|&(_, &chance)| chance > 0.0);
    let mut scenarios: Vec<Scenario<W>> = possible
        .map(|(explanation, &chance)| Scenario {
            explanation,
            chance: chance as f32,
            costs_index: lookahead.costs_index(explanation, belief, search),
            named: None,
        })
        .collect();
    let mut costs = Vec::with_capacity(targets.len());
    for target in targets {
        let Some(cost) = lookahead.cost(&mut scenarios, inference.evidence.hits, Some(target)) else {
            return Some(likeliest);
        };
        costs.push((target, cost - LUCKY_HIT_VALUE * search.chances[target]));
    }
    costs.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).map(|(target, _)| target)
}

/// A scenario assumes that one explanation is true while shots are played out.
struct Scenario<'a, const W: usize> {
    explanation: &'a Explanation<W>,
    chance: f32,
    /// This is an index into [`Lookahead::miss_costs`].
    costs_index: usize,
    /// The last simulated hit would announce a ship of this class.
    named: Option<usize>,
}

/// Holds the cost of a miss on each cell. It depends on which ships are hidden, so each such set has its own.
struct MissCosts {
    hidden: u32,
    costs: Vec<f32>,
}

struct Lookahead<'a, const W: usize> {
    inference: &'a Inference<'a, W>,
    miss_costs: Vec<MissCosts>,
    /// This buffer is reused to avoid allocating, and must be all zeros between uses.
    chances: Vec<f32>,
    plays_left: usize,
}

impl<const W: usize> Lookahead<'_, W> {
    fn costs_index(&mut self, explanation: &Explanation<W>, belief: &Belief, search: &Search) -> usize {
        if let Some(index) = self.miss_costs.iter().position(|costs| costs.hidden == explanation.hidden) {
            return index;
        }
        let values = search.miss_values(|class| self.inference.hidden_count(explanation, class) as f32);
        // The value assumes that no damaged ship is on the cell, so it is divided by the chance of that.
        let cost = |(value, &damaged): (&f32, &f64)| MISS_COST - value / (1.0 - damaged as f32).max(0.05);
        let costs = values.iter().zip(&belief.damaged).map(cost).collect();
        self.miss_costs.push(MissCosts { hidden: explanation.hidden, costs });
        self.miss_costs.len() - 1
    }

    /// Returns the expected cost of the misses needed to tell the scenarios apart, if `first` is shot first.
    /// Returns `None` if the plays run out.
    fn cost(&mut self, mut scenarios: &mut [Scenario<W>], hits: Bitboard<W>, mut first: Option<usize>) -> Option<f32> {
        let mut cost = 0.0;
        while let Some(cell) = first.take().or_else(|| self.next_shot(scenarios, hits)) {
            self.plays_left = self.plays_left.checked_sub(scenarios.len())?;
            let (hit, missed) = partition(scenarios, |scenario| scenario.explanation.cells.has(cell));
            let mut more_hits = hits;
            more_hits.insert(cell);
            for scenario in &mut *hit {
                scenario.named = self.announcement(scenario.explanation, cell, more_hits);
            }
            hit.sort_unstable_by_key(|scenario| scenario.named);
            for alike in hit.chunk_by_mut(|a, b| a.named == b.named) {
                cost += self.cost(alike, more_hits, None)?;
            }
            cost += missed.iter().map(|each| each.chance * self.miss_costs[each.costs_index].costs[cell]).sum::<f32>();
            scenarios = missed;
        }
        Some(cost)
    }

    /// Picks a certain hit if there is one, and otherwise the cell with the best odds for the cost of a miss.
    fn next_shot(&mut self, scenarios: &[Scenario<W>], hits: Bitboard<W>) -> Option<usize> {
        let total: f32 = scenarios.iter().map(|scenario| scenario.chance).sum();
        if scenarios.len() < 2 || total < NEGLIGIBLE {
            return None;
        }
        let unshot = || scenarios.iter().map(|scenario| scenario.explanation.cells - hits);
        let in_every_scenario = unshot().reduce(|a, b| a & b)?;
        if let Some(certain) = in_every_scenario.iter().next() {
            return Some(certain);
        }
        for (scenario, cells) in scenarios.iter().zip(unshot()) {
            for cell in cells.iter() {
                self.chances[cell] += scenario.chance;
            }
        }
        let likeliest = scenarios.iter().max_by(|a, b| a.chance.total_cmp(&b.chance))?;
        let costs = &self.miss_costs[likeliest.costs_index].costs;
        let in_any_scenario = unshot().reduce(|a, b| a | b)?;
        let scores = in_any_scenario.iter().map(|cell| {
            let chance = std::mem::take(&mut self.chances[cell]);
            let miss_cost = (total - chance) * costs[cell].max(0.1);
            (cell, chance / miss_cost.max(f32::EPSILON))
        });
        scores.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(cell, _)| cell)
    }

    /// Returns the class of the ship that a hit on this cell would name, if the rules announce it.
    fn announcement(&self, explanation: &Explanation<W>, cell: usize, hits: Bitboard<W>) -> Option<usize> {
        let mut ships = self.inference.placements(explanation).map(|id| &self.inference.table.placements[id]);
        let ship = ships.find(|ship| ship.cells.has(cell))?;
        let is_told = match self.inference.table.rules.announce {
            Announce::None => false,
            Announce::Sunk | Announce::Wreck => (ship.cells - hits).is_empty(),
            Announce::Hits => true,
        };
        is_told.then_some(ship.class)
    }
}

/// Moves the items that pass the test to the front, and returns them and the rest.
fn partition<T>(items: &mut [T], test: impl Fn(&T) -> bool) -> (&mut [T], &mut [T]) {
    let mut passed = 0;
    for index in 0..items.len() {
        if test(&items[index]) {
            items.swap(index, passed);
            passed += 1;
        }
    }
    items.split_at_mut(passed)
}
