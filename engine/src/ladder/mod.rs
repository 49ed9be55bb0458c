//! A standing ladder: bots come in versions at any time, and what has been played is never played again.
//!
//! [`Ladder`] owns every rule. It has a method for each thing that a person can do, and says no with a [`Refusal`].

mod adding;
mod checking;
mod choosing;
mod final_round;
mod folder;
mod invitations;
mod match_job;
mod preparing;
mod reading;
mod refusal;
mod running;
mod serving;
mod uploads;

pub use adding::Addition;
pub use checking::CheckStage;
pub use final_round::FinalPlan;
pub use folder::Ladder;
pub use invitations::{DEFAULT_ADDRESS, Invitation};
pub use reading::{is_ladder, open_results};
pub use refusal::{LadderError, LadderResult, Refusal};
pub use running::{Goal, RunOutcome};
pub use serving::Serving;
pub use uploads::{Upload, UploadDetails, UploadLog};

pub use crate::store::ladder::Added;
