//! The routes under `/api/v1` that only read.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::StreamExt;
use referee_engine::error::Error;
use referee_engine::export::{ExportedGame, History, json};
use referee_engine::store::Games;
use referee_engine::text::Untrusted;
use serde::Deserialize;
use serde_json::{Value, json};

use super::access::{self, Caller};
use super::connections::CONNECTION_TIME;
use super::failure::{Failure, Reply, not_found, refuse};
use super::site::{Site, blocking};
use super::snapshot::Snapshot;

const MAX_VERSIONS: usize = 200;
const PAGE_LENGTH: usize = 100;
/// How soon a browser connects again after its stream has ended.
const RETRY: Duration = Duration::from_secs(2);

pub async fn leaderboard(State(site): State<Arc<Site>>) -> Reply {
    let snapshot = site.snapshot();
    let make = |snapshot: &Snapshot| {
        snapshot.leaderboard_json.get_or_init(|| to_bytes(&access::public_leaderboard(snapshot))).clone()
    };
    let bytes = match snapshot.leaderboard_json.get() {
        Some(bytes) => bytes.clone(),
        // This is quick, so it does not wait for a turn behind the pages.
        None => blocking(move || Ok(make(&snapshot))).await?,
    };
    Ok(([(CONTENT_TYPE, "application/json")], bytes).into_response())
}

/// Control characters are escaped, as in all our JSON, so that it is safe to print in a terminal.
fn to_bytes(value: &impl serde::Serialize) -> Bytes {
    let mut bytes = Vec::new();
    // Writing to memory cannot fail.
    let _ = json::write_line(&mut bytes, value);
    bytes.into()
}

pub async fn bot(State(site): State<Arc<Site>>, caller: Caller, Path(name): Path<String>) -> Reply<Json<Value>> {
    site.work(move |site, snapshot| {
        let bot = snapshot.settings.plain_name(snapshot.find(&name).ok_or(not_found("bot"))?);
        let Some(ratings) = snapshot.standings.ladder() else { return Ok(Json(json!({"bot": bot, "versions": []}))) };
        let history = History::of_newest(&snapshot.settings, ratings, bot, MAX_VERSIONS);
        let mut json = caller.view_of_history(snapshot, &history);
        for (index, version) in history.versions.iter().enumerate() {
            json["versions"][index]["status"] = status(site.stage_of(version.id, version.status)).into();
        }
        Ok(Json(json))
    })
    .await
}

/// In the API, building counts as a part of the check.
pub fn status(stage: &'static str) -> &'static str {
    if stage == "building" { "checking" } else { stage }
}

pub async fn version(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Path((name, number)): Path<(String, u32)>,
) -> Reply<Json<Value>> {
    blocking(move || {
        let snapshot = site.snapshot();
        let found =
            snapshot.find(&format!("{name}@{number}")).and_then(|id| Some((id, snapshot.settings.version(id)?)));
        let (id, version) = found.ok_or(not_found("version"))?;
        let status = status(site.stage_of(id, version.status));
        let mut json = json!({"bot": version.bot, "version": version.number, "status": status});
        if let Some(steps) = caller.view_of_findings(&snapshot, id, site.with_store(|store| store.findings(id))?) {
            json["steps"] = if matches!(status, "queued" | "checking") { json!([]) } else { json!(steps) };
            json["reason"] =
                json!(version.reason.as_ref().and_then(|reason| caller.view_of_reason(&snapshot, id, reason)));
        }
        Ok(Json(json))
    })
    .await
}

#[derive(Deserialize)]
pub struct GamesWanted {
    bot: Option<String>,
    /// Only games with a lower id, which is how the next page is asked for.
    before: Option<u64>,
}

/// The newest games that the caller may see.
pub async fn games(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Query(wanted): Query<GamesWanted>,
) -> Reply<Json<Value>> {
    site.work(move |_, snapshot| {
        let (settings, results) = (&snapshot.settings, snapshot.results());
        let versions = |name: &String| {
            let all = snapshot.versions_of(&Untrusted::name(name));
            if all.is_empty() { snapshot.find(name).map(|one| vec![one]).ok_or(not_found("bot")) } else { Ok(all) }
        };
        let bots = wanted.bot.as_ref().map(versions).transpose()?;
        let mut matches = Vec::from_iter(snapshot.summary.with_games().filter(|score| {
            caller.may_see_games(snapshot, score.bots)
                && bots.as_ref().is_none_or(|bots| score.bots.iter().any(|bot| bots.contains(bot)))
        }));
        let before = wanted.before.unwrap_or(u64::MAX);
        matches.truncate(
            matches.partition_point(|score| !results.match_games(score.id).is_ok_and(|ids| *ids.start() >= before)),
        );
        let mut page = Vec::new();
        for score in matches.iter().rev().take(PAGE_LENGTH) {
            // It may have been pruned just now, and then so have all the older ones.
            let Ok(ids) = results.match_games(score.id) else { break };
            let last = (*ids.end()).min(before.saturating_sub(1));
            let first = (*ids.start()).max((last + 1).saturating_sub((PAGE_LENGTH - page.len()) as u64));
            let games: Vec<_> =
                results.games(Games { ids: first..=last, ..Games::default() }).collect::<Result<_, _>>()?;
            page.extend(games.into_iter().rev());
            if page.len() == PAGE_LENGTH {
                break;
            }
        }
        let next = page.last().filter(|_| page.len() == PAGE_LENGTH).map(|game| game.id);
        let games = page.iter().map(|game| {
            let bots = game.bots.map(|bot| &settings.bots[bot].name);
            json!({
                "id": game.id, "match": game.match_id, "game": game.game, "bots": bots,
                "winner": game.winner.map(|side| bots[side]), "reason": game.reason, "shots": game.shots.len(),
            })
        });
        Ok(Json(json!({"games": Vec::from_iter(games), "next_before": next})))
    })
    .await
}

pub async fn game(State(site): State<Arc<Site>>, caller: Caller, Path(id): Path<u64>) -> Reply {
    site.work(move |_, snapshot| {
        let game = snapshot.results().game(id).map_err(|error| match error {
            Error::Input(_) => not_found("game, or it has been pruned"),
            other => Failure::Internal(other),
        })?;
        let exported = ExportedGame::new(&snapshot.settings, caller.view_of_game(snapshot, game)?, false);
        Ok(([(CONTENT_TYPE, "application/json")], to_bytes(&exported)).into_response())
    })
    .await
}

/// An event at once, and another whenever anything has changed. It holds nothing private: a page then asks for itself.
pub async fn events(State(site): State<Arc<Site>>) -> Reply {
    let Ok(place) = site.event_streams.clone().try_acquire_owned() else {
        return refuse(StatusCode::SERVICE_UNAVAILABLE, "too many event streams are open; try again in a moment");
    };
    let mut changes = site.latest.subscribe();
    changes.mark_changed();
    let events = futures_util::stream::unfold((changes, place), async |(mut changes, place)| {
        changes.changed().await.ok()?;
        let snapshot = changes.borrow_and_update().clone();
        let data = json!({"games": snapshot.standings.games, "complete": snapshot.board().is_complete()});
        Some((Ok::<_, Infallible>(Event::default().retry(RETRY).data(data.to_string())), (changes, place)))
    });
    let events = Sse::new(events.take_until(tokio::time::sleep(CONNECTION_TIME))).keep_alive(KeepAlive::default());
    // The header keeps nginx from holding the events back.
    Ok(([("x-accel-buffering", "no")], events).into_response())
}
