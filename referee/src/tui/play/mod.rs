//! A person's side of `referee play`.
//!
//! The [`Session`] follows the game and asks the questions. A [`Frontend`], which is the screen or plain lines, gets
//! only the player's view of the game, and returns what was typed.

mod entry;
mod form;
mod frontend;
mod lines;
mod person;
mod placement;
mod screen;
mod session;
#[cfg(test)]
mod tests;

pub use frontend::Frontend;
pub use lines::Lines;
pub use person::Person;
pub use screen::Screen;
pub use session::Session;
