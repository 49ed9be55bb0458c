//! The list of games, and one whole game.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use referee_engine::audience::VisibleGame;
use referee_engine::error::Result;
use referee_engine::export::ExportedGame;
use referee_engine::record::GameRecord;
use referee_engine::results::{Contest, Games};
use referee_engine::spec::{BotId, MatchId};
use referee_engine::text::Untrusted;
use referee_game::BySide;
use referee_game::protocol::Reason;
use serde::{Deserialize, Serialize};

use super::{json_response, to_json};
use crate::server::access::Caller;
use crate::server::failure::{Reply, not_found, refuse};
use crate::server::game_search::{Direction, Filter, GameResult, Search};
use crate::server::site::Site;
use crate::server::snapshot::Snapshot;

const PAGE_LENGTH: usize = 100;

#[derive(Deserialize)]
pub struct GamesWanted {
    bot: Option<String>,
    against: Option<String>,
    #[serde(rename = "match")]
    match_id: Option<MatchId>,
    result: Option<GameResult>,
    #[serde(default)]
    faults: bool,
    /// Only games with a lower id, which is how the next page is asked for.
    before: Option<u64>,
}

#[derive(Serialize)]
struct GamesReply<'a> {
    games: Vec<ListedGame<'a>>,
    /// Null on the last page.
    next_before: Option<u64>,
}

#[derive(Serialize)]
struct ListedGame<'a> {
    id: u64,
    #[serde(rename = "match")]
    match_id: MatchId,
    game: u32,
    bots: BySide<&'a Untrusted>,
    winner: Option<&'a Untrusted>,
    reason: Reason,
    shots: usize,
}

impl<'a> ListedGame<'a> {
    fn new(contest: &'a Contest, visible: &VisibleGame<'_>) -> ListedGame<'a> {
        let game = visible.record();
        let bots = game.bots.map(|bot| &contest.bots()[bot].name);
        ListedGame {
            id: game.id,
            match_id: game.match_id,
            game: game.game,
            bots,
            winner: game.winner.map(|side| bots[side]),
            reason: game.reason,
            shots: game.shots.len(),
        }
    }
}

/// The newest games that the caller may see.
pub async fn games(State(site): State<Arc<Site>>, caller: Caller, Query(wanted): Query<GamesWanted>) -> Reply {
    site.work(move |_, snapshot| {
        let audience = caller.audience(snapshot);
        let named = |name: &Option<String>| name.as_ref().map_or(Ok(Vec::new()), |name| bots_named(snapshot, name));
        let filter = Filter {
            bots: named(&wanted.bot)?,
            against: named(&wanted.against)?,
            match_id: wanted.match_id,
            result: wanted.result,
            has_fault: wanted.faults,
        };
        if filter.result.is_some() && filter.bots.is_empty() {
            return refuse(StatusCode::BAD_REQUEST, "`result` needs a `bot` that has won or lost");
        }
        let search = Search::new(snapshot, &audience, &filter)?;
        let ids = search.ids_from(wanted.before.unwrap_or(u64::MAX), Direction::Older, PAGE_LENGTH)?;
        let next_before = if ids.len() == PAGE_LENGTH { ids.last().copied() } else { None };
        let page: Vec<GameRecord> = snapshot.results().listed_games(ids.into_iter(), false).collect::<Result<_>>()?;
        let visible = page.into_iter().filter_map(|game| audience.game(game));
        let games = visible.map(|game| ListedGame::new(&snapshot.contest, &game)).collect();
        Ok(Json(GamesReply { games, next_before }).into_response())
    })
    .await
}

/// A bot's name stands for all its versions, and a version's name for that one.
fn bots_named(snapshot: &Snapshot, name: &str) -> Reply<Vec<BotId>> {
    let versions = snapshot.contest.versions_of(&Untrusted::name(name));
    if !versions.is_empty() {
        return Ok(versions);
    }
    Ok(vec![snapshot.find(name).ok_or(not_found("bot"))?])
}

pub async fn game(State(site): State<Arc<Site>>, caller: Caller, Path(id): Path<u64>) -> Reply {
    site.work(move |_, snapshot| {
        let wanted = Games { ids: id..=id, with_logs: true, with_heat: true, ..Games::default() };
        let found = snapshot.results().games(wanted).next().transpose()?;
        let game = caller.require_game(snapshot, found.ok_or(not_found("game, or it has been pruned"))?)?;
        let exported = ExportedGame::new(&snapshot.contest, game.into_record_with_log(), false);
        Ok(json_response(to_json(&exported)?))
    })
    .await
}
