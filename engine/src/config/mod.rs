//! From what people write (tournament files, `bot.toml`, flags) to validated [`Settings`](crate::spec::Settings).

mod arguments;
mod bots;
mod candidates;
mod command;
mod draft;
mod entries;
mod keys;
mod ladder_file;
mod limits;
mod matching;
mod params;
mod roster;
mod rules;
mod schedule;
mod search;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod tournament_file;
mod variant;
pub mod writing;

pub use arguments::{add_bot, bots_from_arguments};
pub use candidates::{Candidate, Content, candidates, check_bot_name};
pub use draft::{Draft, random_seed};
pub use ladder_file::{LadderFile, SiteSettings};
pub use limits::{LimitChoices, SandboxChoices, real_path};
pub use params::{PARAMS_EXAMPLE, write_defaults};
pub use rules::{ANNOUNCE_NAMES, RuleChoices, TOUCHING_NAMES};
pub use table::choose;
pub use tournament_file::load;
pub use variant::Variant;
