//! Games shot by shot: stored ones to pick from, or a run as it is played.

mod archive;
mod browse;
mod commentary;
pub mod difference;
mod exported_archive;
mod live;
mod log_pane;
mod picker;
pub mod plain;
mod shown_game;
mod standings;
mod stored_archive;
#[cfg(test)]
mod tests;
mod viewer;

pub use archive::{Archive, GameIndex, Start};
pub use browse::browse;
pub use exported_archive::ExportedArchive;
pub use live::{Watch, watch};
pub use shown_game::ShownGame;
pub use stored_archive::StoredArchive;
