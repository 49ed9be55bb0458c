//! Limits the work for one move. It counts steps and never reads a clock, so that one seed gives one game.

use std::collections::BTreeSet;

use referee_game::Placement;
use referee_game::protocol::{Hello, TimeLimits};

use super::placement_table::PlacementTable;

/// This is low enough that even on a slow machine the slowest shot uses a small part of its time limit.
const STEPS_PER_MS: u64 = 10_000;
/// Raising these two limits does not make the bot measurably stronger.
pub(super) const MAX_EXPLANATIONS: usize = 300;
pub(super) const MAX_COUNT_STEPS: u64 = 20_000;
/// Trying a fleet takes about half the cells in shots, and each shot passes over the placements.
const MAX_TRIAL_STEPS: u64 = 2_000_000;
pub(super) const MIN_EXPLANATIONS: usize = 8;
/// Moving a ship, or learning from one, costs this many steps for each placement that the ship has.
const MOVING_STEPS: usize = 2;
const LEARNING_STEPS: usize = 4;
/// Adding a ship to an explanation, or playing a shot out against one, costs this many steps.
const EXPLANATION_STEPS: usize = 5;

/// Returns the steps for one of `moves` moves that share the bank.
fn steps_with_bank(limits: TimeLimits, moves: usize) -> u64 {
    let share = limits.bank_ms.saturating_mul(STEPS_PER_MS) / moves as u64;
    limits.move_ms.saturating_mul(STEPS_PER_MS).saturating_add(share)
}

/// Whether there is time for the fewest explanations that are of use. 5 ms is enough unless a large board has ships
/// of many lengths, and 20 ms is always enough.
pub(super) fn is_enough(hello: &Hello) -> bool {
    let lengths: BTreeSet<usize> = hello.rules.ships.iter().map(|ship| ship.length).collect();
    let placements: usize = lengths.into_iter().map(|length| Placement::all(&hello.rules, length).count()).sum();
    let steps = steps_with_bank(hello.limits, hello.rules.rows * hello.rules.columns);
    steps >= (MIN_EXPLANATIONS * placements) as u64
}

pub(super) struct Budget {
    /// If there are more explanations than this, only a sample is kept.
    pub(super) explanations: usize,
    /// If the exact count could take more steps than this, an estimate is used instead.
    pub(super) count_steps: f64,
    /// Inference may add a ship to an explanation this often, and target mode may play a shot out against one as often.
    /// This limit is reached when many long ships are damaged at once.
    pub(super) explanation_uses: usize,
    /// Placing a fleet moves a ship at most this many times.
    pub(super) ship_moves: usize,
    /// At most this many fleets are drawn and tried.
    pub(super) trials: usize,
    /// The habits learn from at most this many ships of a fleet.
    pub(super) ships_learned: usize,
}

impl Budget {
    /// Each explanation costs about one step for each placement, so a large board can afford fewer of them.
    pub(super) fn new<const W: usize>(limits: TimeLimits, table: &PlacementTable<W>) -> Budget {
        let steps = limits.move_ms.saturating_mul(STEPS_PER_MS);
        let affordable = |steps: u64, cost: usize| usize::try_from(steps / cost as u64).unwrap_or(usize::MAX);
        // Placing and learning come once a game, so each may use a quarter of the bank.
        let spare_steps = steps_with_bank(limits, 4);
        let largest_class = table.classes.iter().map(|class| class.placements.len()).max().unwrap_or(1);
        Budget {
            explanations: affordable(steps, table.placements.len()).clamp(MIN_EXPLANATIONS, MAX_EXPLANATIONS),
            count_steps: steps.min(MAX_COUNT_STEPS) as f64,
            explanation_uses: affordable(steps_with_bank(limits, table.cells.len()), EXPLANATION_STEPS),
            ship_moves: affordable(spare_steps, MOVING_STEPS * largest_class),
            trials: affordable(spare_steps.min(MAX_TRIAL_STEPS), table.cells.len() * table.placements.len() / 2),
            ships_learned: affordable(spare_steps, LEARNING_STEPS * largest_class),
        }
    }
}
