//! A person's side of `referee play`.
//!
//! The [`Host`] follows the game and puts the questions. A [`Desk`], the screen or plain lines, is handed only a
//! [`Sight`](desk::Sight) of it, and hands back text.

mod desk;
mod entry;
mod host;
mod lines;
mod screen;
mod shipyard;
#[cfg(test)]
mod tests;

pub use desk::Desk;
pub use host::Host;
pub use lines::Lines;
pub use screen::Screen;
