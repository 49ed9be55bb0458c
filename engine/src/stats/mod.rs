//! From scores to ratings and standings. Arithmetic only.

#[cfg(test)]
mod interval_tests;
mod ladder;
mod lead;
mod linear;
mod noise;
mod profile;
mod ratings;
mod shooting;
mod standings;
mod student;
pub mod tuning;

#[cfg(any(test, feature = "testing"))]
pub use ladder::simulation;
pub use ladder::{Comparison, LadderRatings, Matchup};
pub use lead::lead_in_test;
pub use profile::{CellCounts, Profile};
pub use ratings::Rating;
pub use shooting::{Estimate, Shooting};
pub use standings::{PerRow, RankBasis, RowId, Standing, Standings, percent_won};
