//! Everything that people and scripts read. No view touches a process.
//!
//! Names, logs and replies are other people's text: they pass through `text::inert`, or an
//! escape that suits the format, before they are written.

pub mod bench;
pub mod board;
pub mod bracket;
pub mod console;
pub mod exclusions;
pub mod export;
pub mod findings;
pub mod games;
mod histogram;
pub mod import;
pub mod json;
pub mod leaderboard;
pub mod logs;
pub mod plain_replay;
pub mod plan;
pub mod progress;
pub mod ranking;
pub mod report;
pub mod screens;
pub mod sheet;
pub mod verdict;
pub mod words;
