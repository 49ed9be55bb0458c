//! The commands that examine bots instead of ranking them: `check`, `bench` and `tune`.

mod bench;
mod check;
mod check_opponents;
mod check_steps;
mod tune;
mod tuned_values;
mod tuning;

pub(crate) use bench::bench;
pub use bench::{fleet_number, stored_bench};
pub use check::{Check, CheckedBot};
pub(crate) use check_steps::{Extent, Steps};
pub(crate) use tune::tune;
pub use tuned_values::own_bot_file;
pub(crate) use tuned_values::write_tuned_values;
pub use tuning::{TunedParam, Tuning, values_in_match};
