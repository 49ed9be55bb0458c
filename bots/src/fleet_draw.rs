//! Draws a builtin's uniform fleet in time, or leaves the draw to the referee.
//!
//! A uniform draw starts again at every clash, so under crowded rules it can outlast any time limit. The referee draws
//! off the clock and just as uniformly, so giving up costs the bot nothing.

use referee_game::protocol::{FleetChoice, Hello};
use referee_game::{Fleet, Rules};

/// A draw that gives up has used about a fifth of its time. Steps are counted so that one seed gives one game.
const STEPS_PER_MS: u64 = 12_000;

pub(crate) struct FleetDraw {
    rules: Rules,
    steps: u64,
}

impl FleetDraw {
    pub(crate) fn new(hello: &Hello) -> FleetDraw {
        // Placing is the first move of a game, so the whole bank is still there.
        let time_ms = hello.limits.move_ms.saturating_add(hello.limits.bank_ms);
        FleetDraw { rules: hello.rules.clone(), steps: time_ms.saturating_mul(STEPS_PER_MS) }
    }

    pub(crate) fn in_time(&self, seed: u64) -> FleetChoice {
        Fleet::random_within(&self.rules, seed, self.steps).map_or(FleetChoice::Random, FleetChoice::Placed)
    }
}
