//! Games shot by shot: stored ones to pick from, or a match as it is played.

mod archive;
mod browse;
mod commentary;
mod live;
mod picker;
mod showing;
#[cfg(test)]
mod tests;
mod viewer;

pub use archive::{Archive, Exported, Slot, Stored};
pub use browse::{Start, browse};
pub use commentary::Commentary;
pub use live::{Feed, News, watch};
pub use showing::{Showing, home, wins_after};
