//! An entrant's own games, with all that `referee rerun` needs.

use std::sync::Arc;

use axum::extract::{Path, State};
use referee_engine::export::{PullIndex, PulledGame, PulledMatch};
use referee_engine::record::MatchScore;
use referee_engine::results::Games;
use referee_engine::spec::MatchId;

use super::{json_response, to_json};
use crate::server::access::Caller;
use crate::server::failure::{Reply, not_found};
use crate::server::site::Site;
use crate::server::snapshot::Snapshot;

fn own_matches<'a>(caller: &'a Caller, snapshot: &'a Snapshot) -> impl Iterator<Item = &'a MatchScore> {
    snapshot.summary.with_games().filter(|score| score.bots.iter().any(|&bot| caller.owns(snapshot, bot)))
}

pub async fn pull_index(State(site): State<Arc<Site>>, caller: Caller) -> Reply {
    site.work(move |_, snapshot| {
        let bot = caller.require_entrant()?;
        let ladder = snapshot.contest.ladder().ok_or(not_found("ladder"))?;
        Ok(json_response(to_json(&PullIndex::new(ladder, bot, own_matches(&caller, snapshot)))?))
    })
    .await
}

pub async fn pull_match(State(site): State<Arc<Site>>, caller: Caller, Path(id): Path<u64>) -> Reply {
    site.work(move |_, snapshot| {
        caller.require_entrant()?;
        let gone = || not_found("match of yours, or it has been pruned");
        let ladder = snapshot.contest.ladder().ok_or_else(gone)?;
        let score = own_matches(&caller, snapshot).find(|score| score.id == MatchId(id)).ok_or_else(gone)?;
        let ids = snapshot.match_games(score.id)?.ok_or_else(gone)?;
        let mut games = Vec::new();
        for game in snapshot.results().games(Games { ids, with_logs: true, ..Games::default() }) {
            games.extend(PulledGame::new(ladder, caller.require_game(snapshot, game?)?));
        }
        // It may have been pruned while it was being read.
        if games.len() != score.games as usize {
            return Err(gone());
        }
        Ok(json_response(to_json(&PulledMatch { games })?))
    })
    .await
}
