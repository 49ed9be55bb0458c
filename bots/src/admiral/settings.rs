//! The constants that decide how `admiral` hides and how it defends itself.
//!
//! A build with the feature `tuning` reads each from the environment, so that `referee tune` can try other values.

use std::sync::LazyLock;

pub(super) struct Settings {
    /// How much the ships favour the cells that uniform fleets cover least. At 0 they do not.
    pub(super) edge: f32,
    /// Against a simple bot, this is taken from `edge`.
    pub(super) inward: f32,
    /// At full boldness, one unit of lateness adds this to the logarithm of a placement's weight.
    pub(super) late_strength: f32,
    /// How fast boldness grows while it works.
    pub(super) boldness_growth: f32,
    /// Boldness falls unless it gains more lateness than this.
    pub(super) min_gain: f32,
    /// At full boldness, a ship that touches another has this added to the logarithm of its weight.
    pub(super) touching_bonus: f32,
    /// The fleet is the hardest of this many, if the budget allows.
    pub(super) trials: f32,
    /// One unit of its own lateness adds this to the logarithm of a placement's weight in the trial shooter.
    pub(super) trial_strength: f32,
    /// The trial shooter misjudges each cell by up to this share.
    pub(super) trial_noise: f32,
    /// At full caution, one unit of our own lateness adds this to the logarithm of a placement's prior.
    pub(super) caution_strength: f32,
    /// At full caution, each cell gets a random number up to this size, which changes the prior in the same way.
    pub(super) caution_noise: f32,
}

pub(super) static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings {
    edge: setting("EDGE", 0.3),
    inward: setting("INWARD", 2.0),
    late_strength: setting("LATE_STRENGTH", 30.0),
    boldness_growth: setting("BOLDNESS_GROWTH", 0.4),
    min_gain: setting("MIN_GAIN", 0.41),
    touching_bonus: setting("TOUCHING_BONUS", 5.0),
    trials: setting("TRIALS", 12.0),
    trial_strength: setting("TRIAL_STRENGTH", 2.0),
    trial_noise: setting("TRIAL_NOISE", 0.02),
    caution_strength: setting("CAUTION_STRENGTH", 1.2),
    caution_noise: setting("CAUTION_NOISE", 0.3),
});

fn setting(name: &str, usual: f32) -> f32 {
    match std::env::var(name) {
        Ok(text) if cfg!(feature = "tuning") => text.parse().unwrap_or_else(|_| panic!("{name} must be a number")),
        _ => usual,
    }
}
