//! Results as JSON for scripts, and reading exported games back.

mod game;
mod history;
pub mod import;
pub mod json;
mod leaderboard;
mod marks;

pub use game::ExportedGame;
pub use history::{Change, History, VersionHistory};
pub use leaderboard::{LeaderboardJson, RankBasisJson, ScheduleJson, VersionJson, exclusions_json};

pub use marks::Marks;
