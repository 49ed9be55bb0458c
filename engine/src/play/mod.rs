//! Playing: it drives the rules in `referee_game`, and talks to bots through `process`.

mod bench;
mod bot;
mod bout;
mod build;
mod check;
mod diagnosis;
mod fingerprint;
mod game;
mod habit;
mod journal;
mod launch;
mod player;
mod pool;
mod seeds;
mod tournament;

pub use bot::{Bot, GRACE};
pub use bout::{Event, Venue, play_match};
pub use build::prepare;
pub use fingerprint::fingerprints;
pub use game::play_game;
pub use player::{Player, Setback, Timed};
pub use pool::Workers;
pub use seeds::Seeds;
pub use tournament::{Observer, play_tournament, save};
pub use {
    bench::{Targets, bench},
    build::{Readiness, Unready},
    check::examine_all,
    habit::Habit,
};
