//! All that is there only to read or migrate an earlier format. Nothing else parses text that the referee wrote.
//!
//! | Format | What it brought |
//! |---|---|
//! | results 2 | the files of each bot, changed programs, heat maps, `bench` and `tune`, exact times |
//! | results 3, ladder 2 | a fault's hint without the rerun command, `retry_error`, explanations in parts |

mod game_rows;
mod ladder;
mod ladder_log;
mod results;
mod texts;

pub(super) use ladder::migrate_ladder;
pub(super) use results::{Format, copy_faults_and_logs, migrate_results};
