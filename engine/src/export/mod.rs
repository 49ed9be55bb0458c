//! Results as JSON for scripts, and reading exported games back.

mod evidence;
mod game;
mod history;
pub mod import;
pub mod json;
mod leaderboard;
mod lines;
mod marks;
mod pulled;
mod rules;
mod schedule;

pub use evidence::{EntrantRecord, Evidence, MilestoneResult, Verdict};
pub use game::ExportedGame;
pub use history::{Change, ChangeVerdict, History, OpponentChange, VersionHistory};
pub use leaderboard::{
    BracketMatchJson, ExclusionJson, FaultJson, LeaderboardJson, RankBasisJson, StandingJson, VersionJson,
    exclusions_json,
};
pub use lines::GameLines;
pub use marks::{Mark, MarkValue, Marks, Participation, distinct_columns};
pub use pulled::{ListedMatch, ListedVersion, PullIndex, PulledGame, PulledMatch};
pub use rules::RulesJson;
pub use schedule::{ScheduleJson, ScheduleName};
