//! The view for a projector. A whole room sees it, so it shows only what anyone may, unless staff have set it up.

use std::collections::BTreeSet;
use std::sync::Arc;

use askama::Template;
use axum::Json;
use axum::extract::{Path, State};
use referee_engine::audience::Viewer;
use referee_engine::record::MatchScore;
use referee_engine::spec::BotId;
use referee_engine::text;

use super::frame::{Frame, Page, page, run_json};
use super::knockout;
use super::screen_step::{Step, named_game};
use crate::report::layout::Layout;
use crate::report::tables::Table;
use crate::server::access::Caller;
use crate::server::failure::Reply;
use crate::server::site::Site;
use crate::server::snapshot::Snapshot;

#[derive(Template)]
#[template(path = "site/screen.html")]
struct Screen {
    frame: Frame,
    /// `None` for a knockout, where the standings would give the results away.
    table: Option<Table>,
    /// The name in each row, cut so that similar ones still differ.
    names: Vec<String>,
    hides_games: bool,
    run_json: String,
}

fn room(caller: &Caller) -> Caller {
    let viewer = if shows_every_game(caller) { Viewer::Projector } else { Viewer::Anyone };
    Caller { viewer, ..Caller::ANYONE }
}

fn shows_every_game(caller: &Caller) -> bool {
    matches!(caller.viewer, Viewer::Staff(_) | Viewer::Projector)
}

pub async fn screen(State(site): State<Arc<Site>>, caller: Caller) -> Page {
    site.work(move |_, snapshot| {
        let table = || Table::new(&snapshot.board(), &snapshot.shared.names, Layout::Site);
        page(&Screen {
            frame: Frame::new(snapshot, &caller, 0, "Projector"),
            table: (!snapshot.is_knockout()).then(table),
            names: snapshot
                .standings
                .rows
                .iter()
                .map(|row| snapshot.shared.names.in_bracket[row.bot].clone())
                .collect(),
            hides_games: snapshot.has_private_games() && !shows_every_game(&caller),
            run_json: run_json(snapshot)?,
        })
    })
    .await
}

/// Steps are counted from 0.
pub async fn screen_step(State(site): State<Arc<Site>>, caller: Caller, Path(step): Path<usize>) -> Reply<Json<Step>> {
    site.work(move |_, snapshot| {
        let room = room(&caller);
        let shown = if snapshot.is_knockout() {
            knockout::step(snapshot, &room, step)
        } else {
            recent_game(snapshot, &room, step)
        };
        shown.map(Json)
    })
    .await
}

/// The steps give each bot its turn, and take the next game of its match when they come round again.
fn recent_game(snapshot: &Snapshot, room: &Caller, step: usize) -> Reply<Step> {
    let nothing = || Step { caption: "There is no game to show yet.".into(), ..Step::default() };
    let matches = newest_match_of_each(snapshot, room);
    let Some(turn) = step.checked_rem(matches.len()) else { return Ok(nothing()) };
    let score = matches[turn];
    let Some(ids) = snapshot.match_games(score.id)? else { return Ok(nothing()) };
    let id = ids.start() + (step / matches.len()) as u64 % u64::from(score.games);
    let found = snapshot.results().listed_games([id].into_iter(), false).next().transpose()?;
    let Some(game) = found else { return Ok(nothing()) };
    let game = named_game(snapshot, room, game)?;
    Ok(Step { caption: format!("Game {}", text::thousands(id)), game: Some(game), knockout: None })
}

/// In the order of the bots, which does not change as they play. Builtins get a turn only if no entrant has one.
fn newest_match_of_each<'a>(snapshot: &'a Snapshot, room: &Caller) -> Vec<&'a MatchScore> {
    let audience = room.audience(snapshot);
    let mut waiting = snapshot.ranked_bots();
    let mut turns = Vec::new();
    for score in snapshot.summary.scores.iter().rev().filter(|score| snapshot.summary.has_games(score)) {
        for bot in score.bots {
            if waiting.contains(&bot) && audience.may_see_games(score.bots) {
                waiting.remove(&bot);
                turns.push((bot, score));
            }
        }
    }
    let is_entrant = |bot: BotId| snapshot.contest.bots()[bot].command().is_some();
    if turns.iter().any(|&(bot, _)| is_entrant(bot)) {
        turns.retain(|&(bot, _)| is_entrant(bot));
    }
    turns.sort_by_key(|&(bot, _)| bot);
    let mut seen = BTreeSet::new();
    turns.into_iter().map(|(_, score)| score).filter(|score| seen.insert(score.id)).collect()
}
