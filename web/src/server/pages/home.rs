//! The front page: the standings, and how the ratings have moved.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Query, State};
use referee_engine::error::Result;
use serde::Deserialize;

use super::frame::{Frame, Page, page};
use crate::report::layout::Layout;
use crate::report::overview::{self, Overview};
use crate::report::{in_address, render};
use crate::server::access::Caller;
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

pub async fn home(State(site): State<Arc<Site>>, caller: Caller, Query(wanted): Query<Wanted>) -> Page {
    let snapshot = site.snapshot();
    let frame = Frame::new(&snapshot, &caller, 0, &snapshot.contest.name().to_string()).with_deadline(&snapshot);
    if snapshot.is_knockout() && wanted.results.is_none() {
        return page(&Home { frame, overview_html: None });
    }
    if let Some(html) = snapshot.overview_html.get() {
        return page(&Home { frame, overview_html: Some(html) });
    }
    blocking(move || {
        let html = snapshot.overview_html.get_or_make(|| tables(&site, &snapshot))?;
        page(&Home { frame, overview_html: Some(html) })
    })
    .await
}

fn tables(site: &Site, snapshot: &Snapshot) -> Result<String> {
    let board = snapshot.board();
    let mut overview = Overview::new(&board, &snapshot.shared, Layout::Site);
    overview.table.has_changes = snapshot.ladder_file.is_some();
    for (shown, row) in overview.table.rows.iter_mut().zip(&snapshot.standings.rows) {
        shown.change = history::change_lately(site, snapshot, row)?;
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
