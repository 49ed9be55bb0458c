//! The view for a projector. Everyone can see it, so it shows only what anyone may, whoever is signed in.

use std::sync::Arc;

use askama::Template;
use axum::Json;
use axum::extract::{Path, State};
use referee_engine::describe::{self, ranking};
use referee_engine::error::{Error, Result};
use referee_engine::record::{GameRecord, MatchScore};
use referee_engine::results::Games;
use referee_engine::schedule;
use referee_engine::schedule::knockout::Bracket;
use referee_engine::spec::MatchId;
use referee_engine::text;
use referee_game::BySide;
use serde::Serialize;

use super::frame::{Frame, Page, page, run_json};
use crate::report::bracket::{Round, Rounds};
use crate::report::layout::Layout;
use crate::report::render;
use crate::report::replay::{self, Replay};
use crate::report::tables::Table;
use crate::server::access::Caller;
use crate::server::failure::Reply;
use crate::server::site::Site;
use crate::server::snapshot::Snapshot;

const MAX_ROWS: usize = 12;
/// The games are taken from this many of the newest matches.
const RECENT_MATCHES: usize = 20;
/// This many of a match's last games are searched for one that its winner won.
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

/// What the projector shows at one step. `scripts/site/screen.js` reads it.
#[derive(Default, Serialize)]
pub struct Step {
    caption: String,
    #[serde(flatten)]
    game: Option<NamedGame>,
    /// A knockout's bracket so far, as HTML.
    #[serde(skip_serializing_if = "Option::is_none")]
    bracket: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    winner: Option<String>,
}

#[derive(Serialize)]
struct NamedGame {
    game: Replay,
    /// The page may be older than these two versions, and then it does not have their names.
    names: BySide<String>,
}

pub async fn screen(State(site): State<Arc<Site>>) -> Page {
    site.work(|_, snapshot| {
        page(&Screen {
            frame: Frame::new(snapshot, &Caller::ANYONE, 0, "Projector"),
            table: snapshot.standings.bracket.is_none().then(|| top_of_table(snapshot)),
            run_json: run_json(snapshot)?,
        })
    })
    .await
}

fn top_of_table(snapshot: &Snapshot) -> Table {
    let mut table = Table::new(&snapshot.board(), &snapshot.shared.names, Layout::Site);
    table.rows.truncate(MAX_ROWS);
    table
}

/// Steps are counted from 0.
pub async fn screen_step(State(site): State<Arc<Site>>, Path(step): Path<usize>) -> Reply<Json<Step>> {
    site.work(move |_, snapshot| {
        let is_knockout = snapshot.standings.bracket.is_some();
        let shown = if is_knockout { knockout_step(snapshot, step)? } else { recent_game(snapshot, step)? };
        Ok(Json(shown))
    })
    .await
}

/// The steps go through the recent matches, newest first, and take each one's next game when they come round again.
fn recent_game(snapshot: &Snapshot, step: usize) -> Reply<Step> {
    let anyone = Caller::ANYONE;
    let audience = anyone.audience(snapshot);
    let public: Vec<&MatchScore> =
        snapshot.summary.with_games().filter(|score| audience.may_see_games(score.bots)).collect();
    let recent: Vec<&MatchScore> = public.into_iter().rev().take(RECENT_MATCHES).collect();
    if recent.is_empty() {
        return Ok(Step { caption: "No game can be shown to everyone yet.".into(), ..Step::default() });
    }
    let score = recent[step % recent.len()];
    let visits = (step / recent.len()) as u64;
    let results = snapshot.results();
    let id = results.match_games(score.id)?.start() + visits % u64::from(score.games);
    let game = named_game(snapshot, results.game(id)?)?;
    Ok(Step { caption: format!("Game {}", text::thousands(id)), game: Some(game), ..Step::default() })
}

/// The bracket has only the first `step` results, and the game is from the next match.
fn knockout_step(snapshot: &Snapshot, step: usize) -> Reply<Step> {
    let contest = &snapshot.contest;
    let next_id = MatchId((step as u64).saturating_add(1));
    let mut shown = schedule::finished(&snapshot.summary.scores);
    let next = shown.get(&next_id).copied();
    shown.retain(|&id, _| id < next_id);
    let bracket = Bracket::new(contest.bots().len(), &shown);

    let html = render(&ScreenBracket { rounds: rounds_around(snapshot, &bracket, next_id) })?;
    let mut step = Step { bracket: Some(html), ..Step::default() };
    if let Some(winner) = bracket.winner() {
        step.caption = "The winner".into();
        step.winner = Some(describe::bot_name(contest, winner));
    } else if let Some(score) = next {
        step.caption = ranking::match_name(contest, score.id, score.round);
        step.game = Some(named_game(snapshot, last_win(snapshot, &score)?)?);
    } else {
        step.caption = "The next match is being played.".into();
    }
    Ok(step)
}

/// The last rounds. In an early round of a large field, it is only the ties around the next match, as no more fit.
fn rounds_around(snapshot: &Snapshot, bracket: &Bracket, next_id: MatchId) -> Vec<Round> {
    let Rounds { listed, drawn } = Rounds::new(&snapshot.contest, &snapshot.shared.names, bracket, Layout::Site);
    let index = bracket.rounds.iter().position(|ties| ties.iter().any(|tie| tie.match_id == Some(next_id)));
    let Some(early) = index.and_then(|index| listed.into_iter().nth(index)) else { return drawn };
    let played = early.ties.iter().filter(|pair| pair.link.is_some()).count();
    let first_shown = played - played % MAX_TIES;
    vec![Round { name: early.name, ties: early.ties.into_iter().skip(first_shown).take(MAX_TIES).collect() }]
}

/// The last game that the match's winner won, or else its last game.
fn last_win(snapshot: &Snapshot, score: &MatchScore) -> Result<GameRecord> {
    let winner = if score.wins[1] > score.wins[0] { score.bots[1] } else { score.bots[0] };
    let results = snapshot.results();
    let (first, last) = results.match_games(score.id)?.into_inner();
    let ids = first.max(last.saturating_sub(GAMES_SEARCHED))..=last;
    let games: Vec<GameRecord> = results.games(Games { ids, ..Games::default() }).collect::<Result<_>>()?;
    // Of equals, `max_by_key` gives the last.
    let game = games.into_iter().max_by_key(|game| game.winner.is_some_and(|side| game.bots[side] == winner));
    game.ok_or_else(|| Error::Failed(format!("match {} has no game", score.id)))
}

fn named_game(snapshot: &Snapshot, game: GameRecord) -> Reply<NamedGame> {
    let names = game.bots.map(|bot| snapshot.shared.names.in_bracket[bot].clone());
    let anyone = Caller::ANYONE;
    let visible = anyone.require_game(snapshot, game)?;
    let mut game = Replay::new(&snapshot.contest, &visible);
    game.heat = replay::heat_maps(snapshot.contest.rules(), &visible);
    Ok(NamedGame { game, names })
}
