//! What the viewer on the site's pages fetches: a page of a list of games, and one game. `scripts/site/games.js` reads it.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Query, State};
use referee_engine::audience::VisibleGame;
use referee_engine::describe::ranking;
use referee_engine::error::Result;
use referee_engine::spec::{BotId, MatchId};
use serde::{Deserialize, Serialize};

use super::access::Caller;
use super::failure::{Reply, not_found};
use super::game_search::{Direction, Filter, GameResult, Search};
use super::site::Site;
use super::snapshot::Snapshot;
use crate::report::replay::{self, Replay, ShotChances};

const PAGE_LENGTH: usize = 12;

#[derive(Deserialize)]
pub struct ListWanted {
    bot: Option<BotId>,
    against: Option<BotId>,
    #[serde(rename = "match")]
    match_id: Option<MatchId>,
    result: Option<GameResult>,
    faults: Option<String>,
    /// A page is named by the id of its first game, so it stays the same while more games are played.
    page: Option<u64>,
    /// Without a page, it is one that has this game.
    game: Option<u64>,
}

#[derive(Serialize)]
pub struct Listing {
    entries: Vec<Entry>,
    names: NamesOfSome,
    page: Option<u64>,
    /// The pages before and after this one in the list, whose newest game is first.
    previous: Option<u64>,
    next: Option<u64>,
    found: u64,
    private: u64,
    pruned: u64,
    /// What the filter's match is called.
    stage: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: u64,
    bots: [BotId; 2],
    winner: Option<usize>,
    has_fault: bool,
}

/// Each bot's whole name and its short one. A page has only those of the versions that played when it was made.
type NamesOfSome = BTreeMap<BotId, [String; 2]>;

fn names_of(snapshot: &Snapshot, bots: impl Iterator<Item = BotId>) -> NamesOfSome {
    let names = &snapshot.shared.names;
    bots.filter_map(|bot| Some((bot, [names.full.get(bot)?.clone(), names.in_caption.get(bot)?.clone()]))).collect()
}

pub async fn list(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Query(wanted): Query<ListWanted>,
) -> Reply<Json<Listing>> {
    site.work(move |_, snapshot| {
        let filter = Filter {
            bots: wanted.bot.into_iter().collect(),
            against: wanted.against.into_iter().collect(),
            match_id: wanted.match_id,
            result: wanted.result,
            has_fault: wanted.faults.is_some(),
        };
        let audience = caller.audience(snapshot);
        let search = Search::new(snapshot, &audience, &filter)?;
        let mut ids = page_and_one_more(&search, &wanted)?;
        let next = if ids.len() > PAGE_LENGTH { ids.pop() } else { None };
        let page = ids.first().copied();
        let newer = search.ids_from(page.or(wanted.page).unwrap_or(u64::MAX), Direction::Newer, PAGE_LENGTH)?;

        let mut entries = Vec::new();
        for game in snapshot.results().listed_games(ids.into_iter(), false) {
            let Some(visible) = audience.game(game?) else { continue };
            let game = visible.record();
            let winner = game.winner.map(|side| side.index());
            entries.push(Entry { id: game.id, bots: game.bots.0, winner, has_fault: !game.faults.is_empty() });
        }
        let named = entries.iter().flat_map(|entry| entry.bots).chain(wanted.bot).chain(wanted.against);
        let score = wanted.match_id.and_then(|id| snapshot.score_of(id));
        Ok(Json(Listing {
            names: names_of(snapshot, named),
            entries,
            page,
            previous: newer.last().copied(),
            next,
            found: search.found,
            private: search.private,
            pruned: search.pruned,
            stage: score.map(|score| ranking::match_name(&snapshot.contest, score.id, score.round)),
        }))
    })
    .await
}

fn page_and_one_more(search: &Search<'_>, wanted: &ListWanted) -> Result<Vec<u64>> {
    let from = |first: u64| search.ids_from(first.saturating_add(1), Direction::Older, PAGE_LENGTH + 1);
    if let Some(page) = wanted.page {
        return from(page);
    }
    let newest = from(u64::MAX)?;
    match wanted.game {
        Some(game) if newest.get(PAGE_LENGTH).is_some_and(|&beyond| game <= beyond) => {
            let around = from(game)?;
            Ok(if around.is_empty() { newest } else { around })
        }
        _ => Ok(newest),
    }
}

#[derive(Serialize)]
pub struct NamedGame {
    game: Replay,
    names: NamesOfSome,
}

pub async fn game(State(site): State<Arc<Site>>, caller: Caller, Path(id): Path<u64>) -> Reply<Json<NamedGame>> {
    site.work(move |_, snapshot| {
        let visible = visible_game(snapshot, &caller, id, caller.signed_in_as().is_some())?;
        let mut game = Replay::new(&snapshot.contest, &visible);
        game.log = replay::passages(&visible);
        game.heat = replay::heat_maps(snapshot.contest.rules(), &visible);
        Ok(Json(NamedGame { game, names: names_of(snapshot, visible.record().bots.0.into_iter()) }))
    })
    .await
}

/// They take time to work out, so they are sent only when a reader asks for them.
pub async fn chances(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Path(id): Path<u64>,
) -> Reply<Json<Vec<ShotChances>>> {
    site.work(move |_, snapshot| {
        let visible = visible_game(snapshot, &caller, id, false)?;
        Ok(Json(replay::chances(snapshot.contest.rules(), &visible)))
    })
    .await
}

fn visible_game<'a>(snapshot: &'a Snapshot, caller: &'a Caller, id: u64, with_logs: bool) -> Reply<VisibleGame<'a>> {
    let found = snapshot.results().listed_games([id].into_iter(), with_logs).next().transpose()?;
    let missing = || not_found("game; old games are removed in time, and so are those of a bot that is rejudged");
    caller.require_game(snapshot, found.ok_or_else(missing)?)
}
