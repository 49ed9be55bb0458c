//! The one board renderer. It draws a position from a point of view, whether the game is live or stored.

mod draw;
mod scene;

pub use draw::{legend, side_by_side};
pub use scene::{Scene, Viewpoint};
