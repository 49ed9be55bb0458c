//! From what people write (tournament files, `bot.toml`, flags) to validated [`Settings`].

mod bots;
mod draft;
mod entries;
mod limits;
mod rules;
mod sandbox;
mod schedule;
mod settings;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod tournament_file;

pub use bots::{BOT_FILE, from_arguments as bots_from_arguments, tidy_name};
pub use draft::Draft;
pub use entries::exclude;
pub use limits::{LimitChoices, Limits};
pub use rules::RuleChoices;
#[cfg(test)]
pub use rules::{ANNOUNCE_NAMES, TOUCHING_NAMES};
pub use sandbox::{SandboxChoices, check_results_hidden, sandbox_warning};
pub use settings::{BotSpec, Command, Exclusion, Format, Kind, MAX_GAMES, MAX_ROUNDS, Settings};
pub use source::decode;
pub use table::choose;
pub use tournament_file::load;
