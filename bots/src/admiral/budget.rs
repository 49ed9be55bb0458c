//! How much work one shot may take. It follows from the limits, never from a clock, so one seed gives one game.

use referee_game::protocol::TimeLimits;

/// Few enough that the slowest shot takes a small part of its limit on a slow machine.
const STEPS_PER_MS: u64 = 10_000;
/// Beyond these, more work buys nothing measurable.
const MOST_EXPLANATIONS: usize = 300;
const MOST_CENSUS_STEPS: u64 = 20_000;
const MOST_LEADS: usize = 6;
const FEWEST_EXPLANATIONS: usize = 8;

pub(super) struct Effort {
    /// More than so many explanations are sampled.
    pub(super) explanations: usize,
    /// So many first shots of a chase are played out.
    pub(super) leads: usize,
    /// A census that would take longer gives way to an estimate.
    pub(super) census_steps: f64,
}

impl Effort {
    /// An explanation costs about one step for each of the rules' `places`.
    pub(super) fn new(limits: TimeLimits, places: usize) -> Effort {
        let steps = limits.move_ms.saturating_mul(STEPS_PER_MS);
        let affordable = usize::try_from(steps / places as u64).unwrap_or(usize::MAX);
        Effort {
            explanations: affordable.clamp(FEWEST_EXPLANATIONS, MOST_EXPLANATIONS),
            leads: MOST_LEADS,
            census_steps: steps.min(MOST_CENSUS_STEPS) as f64,
        }
    }
}
