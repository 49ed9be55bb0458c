//! From scores to ratings and standings. Arithmetic only.

mod ladder;
mod lead;
mod linear;
mod profile;
mod ratings;
mod shooting;
mod standings;
pub mod tuning;

#[cfg(any(test, feature = "testing"))]
pub use ladder::simulation;
pub use ladder::{Comparison, LadderRatings, Matchup};
pub use lead::mirrored_lead;
pub use profile::{CellCounts, Profile};
pub use ratings::Rating;
pub use shooting::{Estimate, Sampling, Shooting};
pub use standings::{PerRow, RankBasis, RowId, Standing, Standings, percent_won};
