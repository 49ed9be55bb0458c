//! From scores to ratings and standings. Arithmetic only.

mod profile;
mod ratings;
mod shooting;
mod standings;

pub use profile::{Heat, Profile};
pub use shooting::{Estimate, Shooting};
pub use standings::{Achievement, Standing, Standings, percent_won};
