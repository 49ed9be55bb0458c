//! The site's pages. They are made of the report's templates, and all their addresses are relative.

mod bot;
mod entrant;
mod frame;
mod home;
mod join;
mod knockout;
mod milestones;
mod play;
mod protocol;
mod rules;
mod screen;
mod screen_step;
mod versions;

pub use bot::{all_games, bot, one_game, one_match};
pub use entrant::{OwnVersion, entrant};
pub use frame::{Frame, Page, asset, page, problem};
pub use home::{home, instead_of_results};
pub use join::join;
pub use milestones::MilestoneLine;
pub use play::play;
pub use rules::{rules, starter};
pub use screen::{screen, screen_step};
pub use versions::{SomeVersions, VersionsWanted};
