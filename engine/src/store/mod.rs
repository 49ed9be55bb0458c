//! The results file: one SQLite database, written by one run and read by anyone.
//!
//! A run's file uses a rollback journal, not WAL, so that it is one file at rest and is
//! safe on a network filesystem. A reader blocks the writer, so readers keep
//! their transactions short and never wait for output inside one.

mod columns;
mod earlier;
mod file;
pub mod ladder;
mod location;
mod moves;
mod packed;
mod pages;
mod played_on;
mod reader;
mod rows;
mod shapes;
mod summary;
mod waiting;
mod winners;
mod writer;

pub use file::{could_begin_results, is_database};
pub use location::{Destination, FOLDER, check_no_tilde, newest};
pub use packed::{PackedLog, PlayedGame};
pub use pages::Games;
pub use reader::Reader;
pub use shapes::differing_setting;
pub use summary::Summary;
pub use winners::GameWinner;
pub use writer::Writer;

/// A run as it comes back from its stored settings.
#[cfg(test)]
pub(crate) fn settings_round_trip(run: &crate::spec::Run) -> crate::spec::Run {
    let json = serde_json::to_string(&shapes::StoredSettings::new(run.clone(), None)).unwrap();
    serde_json::from_str::<shapes::StoredSettings>(&json).unwrap().into_run().unwrap().run
}
