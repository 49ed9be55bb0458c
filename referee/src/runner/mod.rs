//! Playing: it drives the rules in `referee_game`, and talks to bots through `process`.

mod bot;
mod bout;
mod build;
mod diagnosis;
mod fingerprint;
mod game;
mod journal;
mod player;
mod pool;
mod seeds;
mod tournament;

pub use build::prepare;
pub use fingerprint::fingerprints;
pub use pool::Workers;
pub use tournament::{Observer, play_tournament};
#[cfg(test)]
pub use {
    game::play_game,
    player::{Player, Setback, Timed},
    seeds::Seeds,
};
