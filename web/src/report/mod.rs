//! A run as one web page that needs nothing else.
//!
//! Templates draw the tables. Scripts draw the bots' cards and the replays from embedded JSON, which holds every
//! shot's result, so they know no rules. Replays get whatever space is left under the size limit.

pub(crate) mod audience;
pub(crate) mod axis;
pub(crate) mod bracket;
pub(crate) mod cards;
pub(crate) mod overview;
pub(crate) mod packing;
mod page;
pub(crate) mod redact;
pub(crate) mod replays;
pub(crate) mod sample;
pub(crate) mod tables;
pub(crate) mod versions;

pub use audience::{Audience, in_address};
pub(crate) use page::render;
pub use page::{Pages, Report};
