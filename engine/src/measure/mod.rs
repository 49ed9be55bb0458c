//! The commands that examine bots instead of ranking them: `check`, `bench` and `tune`.

mod bench;
mod check;
mod fleet_style;
mod opponent;
mod tune;
mod tuning;

pub use bench::{bench, fleet_number, stored_bench};
pub use check::check_bots;
pub use fleet_style::FleetStyle;
pub use tune::tune;
pub use tuning::{TunedParam, Tuning, values_in_match};
