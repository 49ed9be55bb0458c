//! From scores to ratings and standings. Arithmetic only.

mod ratings;
mod shooting;
mod standings;

pub use shooting::{Estimate, Shooting};
pub use standings::{Achievement, Standing, Standings};
