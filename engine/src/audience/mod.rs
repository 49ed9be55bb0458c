//! Who may see what. The report and the site both ask here, and decide nothing themselves.
//!
//! Nobody gets the seed or a path. Only staff get sources, and more of a roster than the public names. Logs, findings,
//! notes, reasons and the evidence of a fault go only to the bot's own entrant and to staff. A game goes to its two
//! entrants, to staff and to their projector, unless it is public.

mod game;
mod recipient;
mod redact;
#[cfg(test)]
mod tests;
mod viewer;

pub use game::VisibleGame;
pub use recipient::{Recipient, entrant_named, entrants};
pub use viewer::{Audience, GamesShown, Viewer, refusal, trial_findings};
