//! From what people write (tournament files, `bot.toml`, flags) to the validated types of [`spec`](crate::spec).

mod arguments;
mod bots;
mod candidates;
mod command;
mod conditions;
mod entries;
mod keys;
mod ladder_file;
mod matching;
mod milestones;
mod params;
mod pattern;
mod platforms;
mod roster;
mod roster_sheet;
mod rules;
mod run;
mod schedule;
mod search;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod time;
mod tournament_file;
mod variant;
pub mod writing;

pub use arguments::add_bot;
pub(crate) use arguments::{bots_from_arguments, set_values};
pub use candidates::{Candidate, Content, candidates, check_bot_name};
pub use command::split_command;
pub use conditions::{ConditionChoices, LimitChoices, real_path};
pub use ladder_file::{LadderFile, SiteSettings};
pub use params::PARAMS_EXAMPLE;
pub(crate) use params::{read_defaults, write_defaults};
pub use roster::{RosterFile, Row};
pub use roster_sheet::{RosterSetting, Sheet};
pub use rules::{ANNOUNCE_NAMES, RuleChoices, TOUCHING_NAMES};
pub use run::{NewRun, RunChoices, random_seed};
pub use schedule::ScheduleChoices;
pub use table::choose;
pub use time::{describe_time, parse_time};
pub use tournament_file::{load, load_lineup};
pub use variant::Variant;
