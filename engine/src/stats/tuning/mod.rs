//! Finding the best point of a noisy function, for `referee tune`. Each coordinate runs from -1 to 1.
//!
//! It follows CLOP (Coulom, 2011): fit a quadratic, give less weight to the points that it shows to be poor, and
//! repeat until the rest cannot be told apart. New points are drawn from where the weight is.

mod quadratic;
mod search;
#[cfg(test)]
mod tests;

pub use quadratic::Sample;
pub use search::{Effect, Search};
