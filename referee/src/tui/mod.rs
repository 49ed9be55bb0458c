//! The interactive screens: `replay`, `match --watch` and `play`.
//!
//! A screen is a function from its state and the terminal's size to lines, so it can be tested with no terminal.

mod board;
mod board_screen;
mod page;
pub mod play;
pub mod replay;
mod terminal;
#[cfg(test)]
mod testing;
mod viewport;
mod wrap;

pub use terminal::{Terminal, has_terminal};
