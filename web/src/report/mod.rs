//! A run as one web page that needs nothing else.
//!
//! Templates draw the tables. Scripts draw the bots' cards and the replays from embedded JSON, which holds every
//! shot's result, so they know no rules. Replays get whatever space is left under the size limit.
//! What a page may show is decided in [`referee_engine::audience`].

mod axis;
pub(crate) mod bracket;
pub(crate) mod cards;
pub(crate) mod grid;
pub(crate) mod layout;
pub(crate) mod names;
pub(crate) mod overview;
pub(crate) mod packing;
mod page;
pub(crate) mod replay;
mod replays;
mod sample;
pub(crate) mod shared;
mod survey;
pub(crate) mod tables;
pub(crate) mod versions;

pub use layout::in_address;
pub(crate) use page::render;
pub use page::{Pages, ReportPage};
