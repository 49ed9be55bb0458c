//! Everything that a tournament is, with no command line, terminal, HTML or async runtime.
//!
//! This crate is internal to `referee`, and offers no API to others. `docs/architecture.md` is the map.

#![expect(missing_docs, reason = "an internal crate")]

pub mod audience;
pub mod config;
pub mod describe;
mod elo;
pub mod error;
pub mod export;
pub mod ladder;
pub mod measure;
pub mod play;
pub mod pool;
pub mod prepare;
pub mod record;
pub mod remote;
pub mod rerun;
pub mod results;
pub mod review;
pub mod run;
pub mod schedule;
pub mod spec;
pub mod stats;
mod store;
pub mod system;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
pub mod text;
pub mod worker;

pub use jiff::Timestamp;
