//! A standing ladder: bots come in versions at any time, and what has been played is never played again.

mod adding;
mod checking;
mod entrants;
mod final_round;
mod folder;
mod playing;
mod reading;
mod running;

pub use adding::{Addition, MAX_BOTS, MAX_NOTE_CHARS};
pub use entrants::{DEFAULT_ADDRESS, Invitation};
pub use final_round::FinalPlan;
pub use folder::Ladder;
pub use reading::{is_ladder, open_results};
pub use running::{Goal, RunOutcome};
