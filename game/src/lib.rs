//! The rules of Battleship, and the messages that carry them to a bot.
//!
//! This crate alone decides what is legal and what a side may know. It does no
//! I/O and reads no clock.
//!
//! ```
//! use referee_game::{BySide, Duel, Fleet, Rules, Side};
//!
//! let rules = Rules::classic();
//! let fleets = BySide::new(Fleet::random(&rules, 1), Fleet::random(&rules, 2));
//! let mut duel = Duel::new(&rules, fleets);
//! duel.fire("B3".parse()?)?;
//! assert_eq!(duel.turn(), Side::Second);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
mod cell;
mod chart;
mod duel;
mod fleet;
mod placement;
mod preset;
pub mod protocol;
mod random_fleet;
mod room;
mod rules;
mod side;

pub use board::{Board, IllegalShot, ShotResult};
pub use cell::{Cell, CellError, MAX_SIDE};
pub use chart::{Chart, Mark};
pub use duel::Duel;
pub use fleet::{Fleet, FleetBuilder, IllegalPlacement};
pub use placement::{Direction, Placement};
pub use preset::Preset;
pub use rules::{Announce, Rules, RulesDraft, RulesError, Ship, Touching};
pub use side::{BySide, Side};
