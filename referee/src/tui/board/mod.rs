//! The one board renderer. It draws a position from a point of view, whether the game is live or stored.
//!
//! A [`Position`] knows everything, a [`Scene`] only what may be shown, and [`Boards`] draws only scenes.

mod align;
mod draw;
mod fleet;
mod grid;
mod position;
mod scene;
#[cfg(test)]
mod tests;
mod theme;

pub use align::{centred, padded};
pub use draw::{Boards, legend};
pub use grid::{Pointer, pan};
pub use position::{Position, Viewpoint};
pub use scene::{BoardView, Scene, Tile, letters};
pub use theme::{BAD, FAINT, GOOD, PLAYER_STYLES, STRONG, Theme};
