//! A ladder's ratings: how each version would do in an endless round-robin of the active versions.
//!
//! Some pairs meet often and others never, and one bot may suit another better than their strengths say. So
//! `strengths` fits a model that allows for that, and `field` fills in the round-robin from it and rates that.
//! `past` fits the versions that no longer play afterwards, so that they cannot move those that do.
//! `docs/ladder.md` explains the method.

mod comparison;
mod field;
mod pairs;
mod past;
mod ratings;
#[cfg(any(test, feature = "testing"))]
pub mod simulation;
mod strengths;
#[cfg(test)]
mod tests;

pub use comparison::{Comparison, Matchup};
pub use ratings::LadderRatings;
