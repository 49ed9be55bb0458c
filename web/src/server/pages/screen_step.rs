//! What the projector is sent for one step.

use referee_engine::record::GameRecord;
use referee_game::BySide;
use serde::Serialize;

use crate::report::replay::{self, Replay};
use crate::server::access::Caller;
use crate::server::failure::Reply;
use crate::server::snapshot::Snapshot;

/// `scripts/site/screen.js` reads it.
#[derive(Default, Serialize)]
pub struct Step {
    pub(super) caption: String,
    #[serde(flatten)]
    pub(super) game: Option<NamedGame>,
    #[serde(flatten)]
    pub(super) knockout: Option<KnockoutStep>,
}

#[derive(Serialize)]
pub(super) struct NamedGame {
    game: Replay,
    /// The page may be older than these two versions, and then it does not have their names.
    names: BySide<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct KnockoutStep {
    /// The bracket before this match, as HTML.
    pub(super) bracket: String,
    /// What to show once its game is over.
    pub(super) ending: Option<Ending>,
    /// The winner of the whole knockout, at the step after the final.
    pub(super) winner: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Ending {
    pub(super) bracket: String,
    pub(super) score: String,
    pub(super) ends_round: bool,
}

pub(super) fn named_game(snapshot: &Snapshot, room: &Caller, game: GameRecord) -> Reply<NamedGame> {
    let names = game.bots.map(|bot| snapshot.shared.names.in_bracket[bot].clone());
    let visible = room.require_game(snapshot, game)?;
    let mut game = Replay::new(&snapshot.contest, &visible);
    game.heat = replay::heat_maps(snapshot.contest.rules(), &visible);
    Ok(NamedGame { game, names })
}
