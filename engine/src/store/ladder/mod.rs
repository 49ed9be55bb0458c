//! A ladder's database: its versions and its matches.
//!
//! Unlike a run's file it uses WAL, so that no reader ever holds up play, and several programs may write in turn.

mod database;
mod invitations;
mod matches;
mod versions;

pub use database::{LADDER_DATABASE, LadderStore};
pub use matches::{MatchLog, PlayedMatch};
pub use versions::{Added, NewVersion, StoredVersion};
