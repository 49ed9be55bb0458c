//! Games shot by shot: stored ones to pick from, or a run as it is played.

mod archive;
mod commentary;
pub mod difference;
mod live;
mod log_pane;
mod picker;
pub mod plain;
mod shown_game;
mod standings;
#[cfg(test)]
mod tests;
mod viewer;

pub use archive::{Archive, ExportedArchive, GameIndex, Start, StoredArchive};
pub use live::{Watch, watch};
pub use picker::browse;
pub use shown_game::ShownGame;
