//! Chooses whether to take a certain hit, to finish a damaged ship, or to search for the hidden ships.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::belief::Belief;
use super::bitboard::Bitboard;
use super::inference::Inference;
use super::search::{AllWeights, Search};
use super::target_mode;

const CERTAIN: f64 = 0.999;
/// A damaged ship is left for later unless its best cell has more than this share of the best search cell's chance.
const MIN_TARGET_SHARE: f32 = 0.25;
/// Scores this close count as equal, because rounding makes mirror-image cells differ slightly.
const TIE: f32 = 1e-5;

/// Skips the `pending` cells, which this volley has already shot. Returns `None` if no other cell can hold a ship.
pub(super) fn choose<const W: usize>(
    inference: &Inference<W>,
    belief: &Belief,
    pending: &Bitboard<W>,
    weights: &AllWeights,
    max_plays: usize,
    rng: &mut ChaCha8Rng,
) -> Option<usize> {
    let cells = (0..inference.table.cells.len()).filter(|&cell| !pending.has(cell));
    let mut targets: Vec<usize> = cells.clone().filter(|&cell| belief.damaged[cell] > 0.0).collect();
    targets.sort_by(|&a, &b| belief.damaged[b].total_cmp(&belief.damaged[a]));
    let best_target = targets.first().map_or(0.0, |&cell| belief.damaged[cell]);
    if best_target > CERTAIN {
        return Some(targets[0]);
    }
    let search = Search::new(inference.table, belief, pending, weights);
    let best_search_chance = search.chances.iter().copied().fold(0.0, f32::max);
    if best_target as f32 > MIN_TARGET_SHARE * best_search_chance {
        return target_mode::choose(inference, belief, &search, &targets, max_plays);
    }
    let values = search.shot_values();
    let score = |cell: usize| values[cell] + belief.damaged[cell] as f32;
    let cells = cells.filter(|&cell| search.chances[cell] > 0.0);
    let best = cells.clone().map(score).fold(f32::MIN, f32::max);
    let best_cells: Vec<usize> = cells.filter(|&cell| score(cell) >= best - TIE).collect();
    best_cells.choose(rng).copied()
}
