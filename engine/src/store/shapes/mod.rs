//! The JSON that results files and ladders hold, and its conversion to and from the engine's types.
//!
//! Files outlive the code that wrote them, so a change to any struct here is a change of format. The same goes for the
//! few small types that are stored as they are, such as `Rules`, `Limits` and the enums.

mod bot;
mod explanation;
mod game;
mod ladder;
mod lineup;
mod settings;

pub(super) use bot::StoredKind;
pub(super) use explanation::StoredExplanation;
pub(super) use game::{StoredFault, StoredLogEntry};
pub(super) use ladder::{StoredConditions, StoredFinding};
pub use settings::differing_setting;
pub(super) use settings::{StoredRun, StoredSettings};
