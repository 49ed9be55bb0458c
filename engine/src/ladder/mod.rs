//! A standing ladder: bots come in versions at any time, and what has been played is never played again.
//!
//! [`Ladder`] owns every rule. It has a method for each thing that a person can do, and says no with a [`Refusal`].
//! What is done goes into a log, and [`crate::spec::BotState`] works out from that log which versions count.

mod adding;
mod arguments;
mod assessing;
mod backup;
mod builds;
mod choosing;
mod class;
mod deadlines;
mod evidence;
mod extensions;
mod final_files;
mod final_round;
mod folder;
mod hosts;
mod invitations;
mod locks;
mod preparing;
mod queue;
mod reading;
mod refusal;
mod rejudging;
mod renaming;
mod serving;
mod sources;
mod storage;
#[cfg(test)]
mod tests;
mod trial_uploads;
mod upload_log;
mod uploads;

pub use crate::store::ladder::{Link, Role, TokenState};
pub use adding::Addition;
pub use arguments::read_bots;
pub use final_round::FinalPlan;
pub use folder::Ladder;
pub use invitations::{DEFAULT_ADDRESS, Invitation};
pub use queue::{Goal, RunOutcome};
pub use reading::{LogLine, is_ladder, open_results};
pub use refusal::{LadderError, LadderResult, Refusal};
pub use serving::Serving;
pub use trial_uploads::{TrialReport, TrialScore, TrialStatus, TrialUploads};
pub use upload_log::UploadLog;
pub use uploads::{Upload, UploadDetails};

pub use crate::store::ladder::Added;
