//! From scores to ratings and standings. Arithmetic only.

mod ratings;
mod standings;

pub use standings::{Standing, Standings};
