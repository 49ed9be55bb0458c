//! The front page: the standings, and how the ratings have moved.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use referee_engine::error::Result;

use super::chart::Chart;
use super::frame::{Frame, Page, page};
use crate::report::layout::Layout;
use crate::report::overview::{self, Overview};
use crate::report::render;
use crate::server::access::Caller;
use crate::server::site::{Site, blocking};
use crate::server::snapshot::Snapshot;

#[derive(Template)]
#[template(path = "site/home.html")]
struct Home<'a> {
    frame: Frame,
    overview_html: &'a str,
}

#[derive(Template)]
#[template(path = "site/overview.html")]
struct Tables {
    description: String,
    style: &'static str,
    overview: Overview,
    chart: Option<Chart>,
}

pub async fn home(State(site): State<Arc<Site>>, caller: Caller) -> Page {
    let snapshot = site.snapshot();
    let frame = Frame::new(&snapshot, &caller, 0, &snapshot.contest.name().to_string());
    if let Some(overview_html) = snapshot.overview_html.get() {
        return page(&Home { frame, overview_html });
    }
    blocking(move || {
        let overview_html = snapshot.overview_html.get_or_make(|| tables(&snapshot))?;
        page(&Home { frame, overview_html })
    })
    .await
}

fn tables(snapshot: &Snapshot) -> Result<String> {
    let board = snapshot.board();
    render(&Tables {
        description: overview::description(&board),
        style: Layout::Site.style_attribute(),
        overview: Overview::new(&board, &snapshot.shared, Layout::Site),
        chart: Chart::new(&snapshot.contest, &snapshot.standings),
    })
}
