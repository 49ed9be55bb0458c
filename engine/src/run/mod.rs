//! A run from its start to its end: starting, resuming and merging it.

mod merge;
mod people;
mod pull;
mod ready;
mod resume;
mod scheduled;
mod start;

pub use merge::Shards;
pub use people::PeopleRun;
pub use pull::{Pulled, write_pulled};
pub use ready::ReadyRun;
pub use resume::{Resumed, resume};
pub use start::{Start, UnstoredBench, announce};
