//! The front page: the standings, and how the ratings have moved.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Query, State};
use axum::http::HeaderMap;
use axum::http::header::{ACCEPT, COOKIE, SET_COOKIE};
use axum::response::{IntoResponse, Redirect};
use referee_engine::error::Result;
use serde::Deserialize;

use super::frame::{Frame, Page, page};
use crate::report::layout::Layout;
use crate::report::overview::{self, Overview};
use crate::report::{in_address, render};
use crate::server::access::Caller;
use crate::server::failure::Reply;
use crate::server::history;
use crate::server::site::{Site, blocking};
use crate::server::snapshot::Snapshot;

/// The history begins with this many of the best entrants.
const BEST: usize = 4;

#[derive(Template)]
#[template(path = "site/home.html")]
struct Home<'a> {
    frame: Frame,
    /// `None` for a knockout, until the reader asks for its results.
    overview_html: Option<&'a str>,
}

#[derive(Template)]
#[template(path = "site/overview.html")]
struct Tables {
    description: String,
    style: &'static str,
    overview: Overview,
    /// By name. It is empty unless this is a ladder.
    history_choices: Vec<HistoryChoice>,
}

/// A bot whose history can be shown.
struct HistoryChoice {
    name: String,
    address: String,
    is_among_best: bool,
}

#[derive(Deserialize)]
pub struct Wanted {
    results: Option<String>,
}

pub async fn home(State(site): State<Arc<Site>>, caller: Caller, Query(wanted): Query<Wanted>) -> Reply {
    let snapshot = site.snapshot();
    let cookie =
        wanted.results.as_ref().map(|_| [(SET_COOKIE, format!("{}; SameSite=Lax", results_cookie(&snapshot)))]);
    Ok((cookie, front_page(snapshot, caller, wanted).await?).into_response())
}

/// The reader has this cookie once they have asked for a knockout's results.
fn results_cookie(snapshot: &Snapshot) -> String {
    format!("referee-results={}", snapshot.contest_id)
}

/// Until then, the pages that would tell who won lead to the front page. An old link or tab may ask for one.
pub fn instead_of_results(snapshot: &Snapshot, path: &str, headers: &HeaderMap) -> Option<Redirect> {
    let has = |name, words: &str| {
        headers.get_all(name).iter().any(|value| value.to_str().is_ok_and(|value| value.contains(words)))
    };
    let tells_results = ["/games", "/bots/", "/matches/"].iter().any(|start| path.starts_with(start));
    let is_hidden =
        snapshot.is_knockout() && tells_results && has(ACCEPT, "text/html") && !has(COOKIE, &results_cookie(snapshot));
    is_hidden.then(|| Redirect::to(if path == "/games" { "./" } else { "../" }))
}

async fn front_page(snapshot: Arc<Snapshot>, caller: Caller, wanted: Wanted) -> Page {
    let frame = Frame::new(&snapshot, &caller, 0, &snapshot.contest.name().to_string())
        .with_deadline(&snapshot, snapshot.closes_for(caller.name()));
    if snapshot.is_knockout() && wanted.results.is_none() {
        return page(&Home { frame, overview_html: None });
    }
    if let Some(html) = snapshot.overview_html.get() {
        return page(&Home { frame, overview_html: Some(html) });
    }
    blocking(move || {
        let html = snapshot.overview_html.get_or_make(|| tables(&snapshot))?;
        page(&Home { frame, overview_html: Some(html) })
    })
    .await
}

fn tables(snapshot: &Snapshot) -> Result<String> {
    let board = snapshot.board();
    let mut overview = Overview::new(&board, &snapshot.shared, Layout::Site);
    overview.table.has_changes = snapshot.ladder_file.is_some();
    for (shown, row) in overview.table.rows.iter_mut().zip(&snapshot.standings.rows) {
        shown.change = history::change_lately(snapshot, row);
    }
    render(&Tables {
        description: overview::description(&board),
        style: Layout::Site.style_attribute(),
        overview,
        history_choices: history_choices(snapshot),
    })
}

fn history_choices(snapshot: &Snapshot) -> Vec<HistoryChoice> {
    let contest = &snapshot.contest;
    let mut choices = Vec::new();
    let mut entrants = 0;
    for row in snapshot.standings.rows.iter().filter(|row| row.rating.is_some() && contest.ladder().is_some()) {
        let name = contest.plain_name(row.bot);
        let is_entrant = contest.bots()[row.bot].command().is_some();
        entrants += usize::from(is_entrant);
        let is_among_best = is_entrant && entrants <= BEST;
        choices.push(HistoryChoice { name: name.to_string(), address: in_address(name), is_among_best });
    }
    choices.sort_by_key(|choice| choice.name.to_lowercase());
    choices
}
