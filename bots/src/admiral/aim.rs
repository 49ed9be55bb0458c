//! Choosing a shot: a certain hit, the chase of a ship already hit, or the search for the others.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::belief::Belief;
use super::bits::Bits;
use super::chase;
use super::effort::Effort;
use super::inference::Inference;
use super::search::Search;

const CERTAIN: f64 = 0.999;
/// A lead is left for later if it is less likely than this share of the best chance in the search.
const FAINT: f32 = 0.25;
/// Scores this close are a tie: mirror images differ by rounding alone.
const TIE: f32 = 1e-5;

/// `pending` holds the shots of this volley. `None` if no other cell can hold a ship.
pub(super) fn choose<const W: usize>(
    inference: &Inference<W>,
    belief: &Belief,
    pending: &Bits<W>,
    effort: &Effort,
    rng: &mut ChaCha8Rng,
) -> Option<usize> {
    let cells = (0..inference.atlas.cells.len()).filter(|&cell| !pending.has(cell));
    let mut leads: Vec<usize> = cells.clone().filter(|&cell| belief.wounded[cell] > 0.0).collect();
    leads.sort_by(|&a, &b| belief.wounded[b].total_cmp(&belief.wounded[a]));
    let best_lead = leads.first().map_or(0.0, |&cell| belief.wounded[cell]);
    if best_lead > CERTAIN {
        return Some(leads[0]);
    }
    let search = Search::new(inference.atlas, belief, pending);
    if best_lead as f32 > FAINT * search.chances.iter().copied().fold(0.0, f32::max) {
        return chase::choose(inference, belief, &search, &leads, effort.leads);
    }
    let worth = search.worth_of_shots();
    let score = |cell: usize| worth[cell] + belief.wounded[cell] as f32;
    let cells = cells.filter(|&cell| search.chances[cell] > 0.0);
    let best = cells.clone().map(score).fold(f32::MIN, f32::max);
    cells.filter(|&cell| score(cell) >= best - TIE).collect::<Vec<_>>().choose(rng).copied()
}
