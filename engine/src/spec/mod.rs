//! Validated descriptions of runs, ladders and bots. This module imports only `text`.

mod bot;
mod bot_state;
mod conditions;
mod events;
mod ids;
mod ladder;
mod languages;
mod limits;
mod lineup;
mod measurement;
mod milestone;
mod params;
mod roster;
mod run;
mod sandbox;
mod schedule;
mod shard;

pub use bot::{BOT_FILE, BotSpec, Command, Kind};
pub use bot_state::{BotState, Choice};
pub use conditions::{Conditions, MAX_GAMES};
pub use events::{Act, Actor, Event};
pub use ids::{BotId, MatchId, PerBot, PerVersion, VersionId};
pub use ladder::{CheckStage, LADDER_FILE, LadderState, ReportedStatus, Status, Version, Versions};
pub use languages::Languages;
pub use limits::{LIMITS, Limit, Limits, Scope};
pub use lineup::{Exclusion, HandedIn, Lineup, MAX_BOTS, Skipped, anchor_advice};
pub use measurement::{BenchPlan, ComparePlan, Objective, Question, SequentialTest, TuningPlan};
pub use milestone::{MARK_COLUMNS, Milestone};
pub use params::{Param, Params, Values, to_float, values_text};
pub use roster::{Member, Roster};
pub use run::{Mode, Recording, Run};
pub use sandbox::Sandbox;
pub use schedule::{MAX_ROUNDS, MAX_STAGES, Schedule, ScheduleKind};
pub use shard::Shard;
