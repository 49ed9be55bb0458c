//! The validated description of a run. It is stored with the results, and imports only `text`.

mod ladder;
mod limits;
mod measurement;
mod params;
mod roster;
mod settings;
mod shard;

pub use ladder::{Conditions, LADDER_FILE, LadderView, Status, Version};
pub use limits::{LIMITS, Limits, Scope};
pub use measurement::{BenchPlan, Objective, SequentialTest, TuningPlan};
pub use params::{Param, Params, Values, to_float, values_text};
pub use roster::{Member, Roster};
pub use settings::*;
pub use shard::Shard;
