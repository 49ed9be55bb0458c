//! The reference bots, and the kit that they and any other Rust bot are written with.
//!
//! ```no_run
//! use referee_bots::game::protocol::{Place, Shoot};
//! use referee_bots::game::{Cell, Fleet, Mark, Rules};
//! use referee_bots::{Bot, serve};
//!
//! struct Sweeper(Rules);
//!
//! impl Bot for Sweeper {
//!     fn place(&mut self, request: &Place) -> Fleet {
//!         Fleet::random(&self.0, request.seed)
//!     }
//!
//!     fn shoot(&mut self, request: &Shoot) -> Cell {
//!         request.board.cells(Mark::Open).next().unwrap_or(Cell::A1)
//!     }
//! }
//!
//! fn main() -> std::io::Result<()> {
//!     serve(|hello| Box::new(Sweeper(hello.rules.clone())))
//! }
//! ```

mod admiral;
mod density;
mod fleet_draw;
/// It is for `referee bench` and `referee-gym`, and not part of this crate's API.
#[doc(hidden)]
pub mod fleet_style;
mod hunt;
mod kit;
mod parity;
mod random;
/// Only the `referee` command uses this module. It is not part of this crate's API.
#[doc(hidden)]
pub mod starters;
mod targeting;

/// It is for work on `admiral`, and not part of this crate's API.
#[cfg(feature = "tuning")]
#[doc(hidden)]
pub use admiral::fit::fit_weights;
/// It is for `referee review`, and not part of this crate's API.
#[doc(hidden)]
pub use admiral::knowledge;
pub use kit::{Bot, serve};
pub use referee_game as game;
use referee_game::protocol::Hello;

/// A bot that ships with the referee.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Builtin {
    /// Its name on the command line and in tournament files.
    pub name: &'static str,
    /// It goes up whenever a release changes how this bot plays, so that results of two versions can be told apart.
    pub version: u32,
    /// Makes one for a match.
    pub start: fn(&Hello) -> Box<dyn Bot>,
    /// The same, for a bot that may be moved to another thread.
    pub start_sendable: fn(&Hello) -> Box<dyn Bot + Send>,
}

macro_rules! builtin {
    ($name:literal, version $version:literal, $start:expr) => {{
        const START: fn(&Hello) -> Box<dyn Bot + Send> = $start;
        Builtin { name: $name, version: $version, start: |hello| START(hello), start_sendable: START }
    }};
}

impl Builtin {
    /// Every builtin, weakest first.
    pub const ALL: &[Builtin] = &[
        builtin!("random", version 1, |hello| Box::new(random::Random::new(hello))),
        builtin!("hunt", version 1, |hello| Box::new(hunt::Hunt::new(hello))),
        builtin!("parity", version 1, |hello| Box::new(parity::Parity::new(hello))),
        builtin!("density", version 1, |hello| Box::new(density::Density::new(hello))),
        builtin!("admiral", version 2, admiral::start),
    ];

    /// The builtin of this name.
    pub fn named(name: &str) -> Option<Builtin> {
        Builtin::ALL.iter().copied().find(|builtin| builtin.name == name)
    }
}
