//! Tables and messages, for people and scripts.

pub mod additions;
pub mod bench;
mod bracket;
pub mod console;
mod exclusions;
pub mod findings;
mod first_faults;
pub mod games;
mod histogram;
pub mod history;
pub mod invitations;
pub mod ladder_log;
pub mod leaderboard;
pub mod logger;
pub mod logs;
pub mod marks;
pub mod plan;
pub mod progress;
pub mod review;
mod standings;
pub mod table;
pub mod trial;
pub mod tuning;
pub mod verdict;
