//! Decides how far to trust that the opponent will search as it has before.
//!
//! Hiding where it searches late gains much against a bot that never changes, and loses against one that expects it.

use super::settings::SETTINGS;

const INITIAL_LEVEL: f32 = 0.2;
/// For each unit of loss, the level shrinks by this power of e.
const LEVEL_FALL: f32 = 3.0;
/// A loss also slows the later growth, the more so the bolder the fleet was.
const GROWTH_FALL: f32 = 2.0;
/// The growth recovers by this factor in each game.
const GROWTH_RECOVERY: f32 = 1.02;

pub(super) struct Boldness {
    /// At 0 the opponent's past searches are ignored, and at 1 they decide where the ships go.
    pub(super) level: f32,
    /// This is the share of the usual growth that is left after past losses.
    growth: f32,
}

impl Boldness {
    pub(super) fn new() -> Boldness {
        Boldness { level: INITIAL_LEVEL, growth: 1.0 }
    }

    /// `gain` is how much later than a nearly uniform fleet a bold one would have been found in the last game.
    pub(super) fn learn(&mut self, gain: f32) {
        let gain = gain - SETTINGS.min_gain;
        if gain > 0.0 {
            self.level = (self.level + SETTINGS.boldness_growth * self.growth * gain).min(1.0);
        } else {
            self.growth *= (GROWTH_FALL * self.level * gain).exp();
            self.level *= (LEVEL_FALL * gain).exp();
        }
        self.growth = (self.growth * GROWTH_RECOVERY).min(1.0);
    }
}
