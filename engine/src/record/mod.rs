//! Records of games and their results. `play` makes them, and `store` keeps them.

mod bench;
mod dependence;
mod fault;
mod finding;
mod game;
mod heat;
mod log;
mod log_cap;
mod program;
pub(crate) mod side_as_index;
mod tally;

pub use bench::{BenchResult, FaultCount};
pub use dependence::{Dependence, DependenceCount, Repeats};
pub use fault::{FAULT_REASONS, Fault, Message};
pub use finding::{Finding, Grade, Step};
pub use game::{Fixture, GameRecord, Overhead, OwnSeeds, Shot, cell_number, home_side, ship_number};
pub use heat::Heat;
pub use log::{ExitLogs, LogEntry, Moment, Stream};
pub use log_cap::LogCap;
pub use program::{Change, DataFiles, Files, Fingerprint};
pub use tally::{MatchScore, MatchTotals, Tally, Trial};
