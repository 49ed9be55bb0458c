//! The results file: one SQLite database, written by one run and read by anyone.
//!
//! It uses a rollback journal, not WAL, so that it is one file at rest and is
//! safe on a network filesystem. A reader holds a writer up, so readers keep
//! their transactions short and never wait for output inside one.

mod file;
mod location;
mod merge;
mod moves;
mod reader;
mod writer;

pub use location::{Destination, FOLDER, newest};
pub use merge::check_shards;
pub use reader::{Games, Reader, Summary};
pub use writer::Writer;
