//! The site's pages. They are made of the report's templates, and all their addresses are relative.

mod bot;
mod entrant;
mod frame;
mod home;
mod rules;
mod screen;

pub use bot::{bot, one_match};
pub use entrant::entrant;
pub use frame::{asset, play, problem};
pub use home::home;
pub use rules::{rules, starter};
pub use screen::{screen, screen_step};
