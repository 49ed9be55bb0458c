//! The view for a projector. Everyone can see it, so it shows only what anyone may, whoever is signed in.

use std::sync::Arc;

use askama::Template;
use axum::Json;
use axum::extract::{Path, State};
use referee_engine::describe::{self, ranking};
use referee_engine::error::Error;
use referee_engine::record::{GameRecord, MatchScore};
use referee_engine::schedule::knockout::Bracket;
use referee_engine::schedule::{self, Finished};
use referee_engine::store::Games;
use referee_engine::text;
use serde_json::{Value, json};

use super::frame::{Frame, Page, page, run_json};
use crate::report::audience::Audience;
use crate::report::bracket::{Round, Rounds};
use crate::report::render;
use crate::report::replays::Replays;
use crate::report::tables::{Table, short_names};
use crate::server::access::Caller;
use crate::server::failure::Reply;
use crate::server::site::Site;
use crate::server::snapshot::Snapshot;

const MAX_ROWS: usize = 12;
/// The games are taken from this many of the newest matches.
const RECENT_MATCHES: usize = 20;
/// So many games of a tie are looked at for one that its winner won.
const GAMES_SEARCHED: u64 = 200;
const MAX_TIES: usize = 16;

#[derive(Template)]
#[template(path = "site/screen.html")]
struct Screen {
    frame: Frame,
    /// `None` for a knockout, where the standings would give the results away.
    table: Option<Table>,
    run_json: String,
}

#[derive(Template)]
#[template(path = "site/screen-bracket.html")]
struct ScreenBracket {
    rounds: Vec<Round>,
}

pub async fn screen(State(site): State<Arc<Site>>) -> Page {
    site.work(|_, snapshot| {
        let mut table = snapshot.standings.bracket.is_none().then(|| Table::new(&snapshot.board(), Audience::Site));
        table.iter_mut().for_each(|table| table.rows.truncate(MAX_ROWS));
        page(&Screen {
            frame: Frame::new(snapshot, &Caller::Anyone, 0, "Projector"),
            table,
            run_json: run_json(snapshot)?,
        })
    })
    .await
}

/// What to show at this step, counted from 0: a `caption`, perhaps a `game`, and for a knockout the `bracket` so far.
pub async fn screen_step(State(site): State<Arc<Site>>, Path(step): Path<usize>) -> Reply<Json<Value>> {
    site.work(move |_, snapshot| {
        if snapshot.standings.bracket.is_some() { knockout_step(snapshot, step) } else { recent_game(snapshot, step) }
            .map(Json)
    })
    .await
}

fn recent_game(snapshot: &Snapshot, step: usize) -> Reply<Value> {
    let public = Vec::from_iter(
        snapshot.summary.with_games().filter(|score| Caller::Anyone.may_see_games(snapshot, score.bots)),
    );
    let recent = &public[public.len().saturating_sub(RECENT_MATCHES)..];
    let Some(score) = recent.iter().rev().nth(step % recent.len().max(1)) else {
        return Ok(json!({"caption": "No game can be shown to everyone yet."}));
    };
    let results = snapshot.results();
    let id = results.match_games(score.id)?.start() + (step / recent.len()) as u64 % u64::from(score.games);
    with_game(snapshot, json!({"caption": format!("Game {}", text::thousands(id))}), results.game(id)?)
}

/// The bracket has only the first `step` results, and the game is from the next match.
fn knockout_step(snapshot: &Snapshot, step: usize) -> Reply<Value> {
    let (settings, finished) = (&snapshot.settings, schedule::finished(&snapshot.summary.scores));
    let shown: Finished =
        finished.iter().filter(|&(&id, _)| id <= step as u64).map(|(&id, &score)| (id, score)).collect();
    let (bracket, next_id) = (Bracket::new(settings.bots.len(), &shown), (step as u64).saturating_add(1));
    let round =
        bracket.ties().find(|(_, tie)| tie.match_id == Some(next_id)).map_or(u32::MAX, |(round, _)| round) as usize;
    let Rounds { mut listed, drawn } = Rounds::new(settings, &bracket, Audience::Site);
    let rounds = match listed.get_mut(round - 1) {
        // In an early round of a large field, only the ties around this one fit.
        Some(early) => {
            let done = early.ties.iter().filter(|pair| pair.link.is_some()).count();
            vec![Round {
                name: early.name.clone(),
                ties: early.ties.drain(done / MAX_TIES * MAX_TIES..).take(MAX_TIES).collect(),
            }]
        }
        None => drawn,
    };
    let html = render(&ScreenBracket { rounds })?;
    if let Some(winner) = bracket.winner() {
        return Ok(json!({"bracket": html, "caption": "The winner", "winner": describe::bot_name(settings, winner)}));
    }
    let Some(score) = finished.get(&next_id) else {
        return Ok(json!({"bracket": html, "caption": "The next match is being played."}));
    };
    let caption = ranking::match_name(settings, score.id, score.round);
    with_game(snapshot, json!({"bracket": html, "caption": caption}), last_win(snapshot, score)?)
}

/// The last game that the match's winner won, or else its last game.
fn last_win(snapshot: &Snapshot, score: &MatchScore) -> Reply<GameRecord> {
    let (results, winner) = (snapshot.results(), score.bots[usize::from(score.wins[1] > score.wins[0])]);
    let ids = results.match_games(score.id)?;
    let ids = (*ids.start()).max(ids.end().saturating_sub(GAMES_SEARCHED))..=*ids.end();
    let games: Vec<GameRecord> = results.games(Games { ids, ..Games::default() }).collect::<Result<_, _>>()?;
    let game = games.into_iter().max_by_key(|game| game.winner.is_some_and(|side| game.bots[side] == winner));
    Ok(game.ok_or_else(|| Error::Failed(format!("match {} has no game", score.id)))?)
}

fn with_game(snapshot: &Snapshot, mut step: Value, game: GameRecord) -> Reply<Value> {
    let (names, game) = (short_names(&snapshot.settings, 24), Caller::Anyone.view_of_game(snapshot, game)?);
    // The page may be older than these versions.
    step["names"] = json!(game.bots.map(|bot| &names[bot]));
    let mut replays = Replays::new(1);
    replays.fill(&snapshot.settings, [Ok(game)].into_iter(), &[], usize::MAX / 2)?;
    step["game"] = serde_json::from_str(&replays.json).unwrap_or_default();
    Ok(step)
}
