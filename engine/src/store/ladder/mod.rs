//! A ladder's database: its log, its versions and its matches.
//!
//! Unlike a run's file it uses WAL, so that no reader ever holds up play, and several programs may write in turn.

mod assessments;
mod database;
mod events;
mod handing_in;
mod invitations;
mod matches;
mod names;
mod tallies;
mod versions;
mod voiding;

pub use assessments::{Assessment, AssessmentId, Assessments};
pub use database::{LADDER_DATABASE, LadderStore};
pub use events::LogLength;
pub use handing_in::{Added, NewVersion, Origin};
pub use invitations::{Link, NewToken, Role, TokenState};
pub use matches::{MatchLog, PlayedMatch};
pub use versions::{CheckResult, Entries, StoredVersion};
