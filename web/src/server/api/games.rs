//! The list of games, and one whole game.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::response::IntoResponse;
use referee_engine::audience::VisibleGame;
use referee_engine::error::Result;
use referee_engine::export::ExportedGame;
use referee_engine::record::{GameRecord, MatchScore};
use referee_engine::results::{Contest, Games};
use referee_engine::spec::{BotId, MatchId};
use referee_engine::text::Untrusted;
use referee_game::BySide;
use referee_game::protocol::Reason;
use serde::{Deserialize, Serialize};

use super::{json_response, to_json};
use crate::server::access::Caller;
use crate::server::failure::{Reply, not_found};
use crate::server::site::Site;
use crate::server::snapshot::Snapshot;

const PAGE_LENGTH: usize = 100;

#[derive(Deserialize)]
pub struct GamesWanted {
    bot: Option<String>,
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
        let mut matches: Vec<&MatchScore> =
            snapshot.summary.with_games().filter(|score| audience.may_see_games(score.bots)).collect();
        if let Some(name) = &wanted.bot {
            let bots = bots_named(snapshot, name)?;
            matches.retain(|score| score.bots.iter().any(|bot| bots.contains(bot)));
        }
        let page = newest_games(snapshot, &matches, wanted.before.unwrap_or(u64::MAX))?;
        let next_before = if page.len() == PAGE_LENGTH { page.last().map(|game| game.id) } else { None };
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

/// A page of the games of these matches whose ids are below `before`, newest first.
fn newest_games(snapshot: &Snapshot, matches: &[&MatchScore], before: u64) -> Result<Vec<GameRecord>> {
    let earlier = &matches[..count_begun_before(snapshot, matches, before)?];
    let mut page = Vec::new();
    for score in earlier.iter().rev().take(PAGE_LENGTH) {
        // If it has just been pruned, then so have all the older ones.
        let Some(ids) = snapshot.match_games(score.id)? else { break };
        let room = (PAGE_LENGTH - page.len()) as u64;
        let last = (*ids.end()).min(before.saturating_sub(1));
        let first = (*ids.start()).max((last + 1).saturating_sub(room));
        let wanted = Games { ids: first..=last, ..Games::default() };
        let games: Vec<GameRecord> = snapshot.results().games(wanted).collect::<Result<_>>()?;
        page.extend(games.into_iter().rev());
        if page.len() == PAGE_LENGTH {
            break;
        }
    }
    Ok(page)
}

/// How many of the matches begin before the game with this id. It is a binary search whose steps can fail.
fn count_begun_before(snapshot: &Snapshot, matches: &[&MatchScore], game: u64) -> Result<usize> {
    let mut low = 0;
    let mut high = matches.len();
    while low < high {
        let middle = low.midpoint(high);
        // A pruned match is older than every game that is left.
        if snapshot.match_games(matches[middle].id)?.is_none_or(|ids| *ids.start() < game) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    Ok(low)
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
