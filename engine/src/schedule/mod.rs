//! Who meets whom. A schedule is a pure, lazy function from the finished matches to the next ones.

mod comparison;
pub mod gauntlet;
pub mod knockout;
mod matches;
mod matchmaking;
mod pairing;
mod round_robin;
mod sequential;
mod sharing;
pub mod swiss;
#[cfg(test)]
mod tests;
mod types;

pub use comparison::{Comparison, Objection};
pub use matches::*;
pub use matchmaking::{Contender, Matchmaker};
pub use sequential::{Evidence, Verdict};
pub use sharing::{Claim, LONG_CHECK, Offer, Work, share_workers};
pub use types::Finished;
