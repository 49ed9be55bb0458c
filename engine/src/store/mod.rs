//! The results file: one SQLite database, written by one run and read by anyone.
//!
//! A run's file uses a rollback journal, not WAL, so that it is one file at rest and is
//! safe on a network filesystem. A reader blocks the writer, so readers keep
//! their transactions short and never wait for output inside one.

mod file;
pub mod ladder;
mod lazy_writer;
mod location;
mod merge;
mod moves;
mod reader;
mod rows;
mod summary;
mod waiting;
mod writer;

pub use file::is_database;
pub use lazy_writer::LazyWriter;
pub use location::{Destination, FOLDER, check_no_tilde, newest};
pub use merge::check_shards;
pub use reader::{Games, Reader};
pub use summary::Summary;
pub use waiting::on_long_wait;
pub use writer::Writer;
