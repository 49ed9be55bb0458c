//! The front page: the standings, and how the ratings have moved.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use referee_engine::error::Result;
use referee_engine::text::{self, rounded};

use super::frame::{Frame, Page, page};
use crate::report::audience::{Audience, in_address};
use crate::report::axis::Axis;
use crate::report::overview::Overview;
use crate::report::render;
use crate::report::tables::signed;
use crate::server::access::Caller;
use crate::server::site::{Site, blocking};
use crate::server::snapshot::Snapshot;

/// The chart has this many of the best bots, each with this many of its newest versions.
const CHART_BOTS: usize = 6;
const CHART_VERSIONS: usize = 20;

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

/// Places are in per cent, from the left and from the top.
struct Chart {
    ticks: Vec<(String, f64)>,
    lines: Vec<Line>,
}

struct Line {
    name: String,
    address: String,
    /// An SVG path that steps from each version's rating to the next one's.
    path: String,
    /// Each version's place, and its name and rating.
    dots: Vec<(f64, f64, String)>,
}

pub async fn home(State(site): State<Arc<Site>>, caller: Caller) -> Page {
    let snapshot = site.snapshot();
    if snapshot.overview_html.get().is_none() {
        let snapshot = snapshot.clone();
        // Those who come meanwhile wait here, so the tables are made only once.
        blocking(move || Ok(snapshot.overview_html.get_or_init(|| tables(&snapshot).unwrap_or_default()).len()))
            .await?;
    }
    let frame = Frame::new(&snapshot, &caller, 0, &snapshot.settings.name.to_string());
    page(&Home { frame, overview_html: snapshot.overview_html.get().map_or("", String::as_str) })
}

fn tables(snapshot: &Snapshot) -> Result<String> {
    let board = snapshot.board();
    render(&Tables {
        description: format!("{}, {}", text::count(board.standings.rows.len() as u64, "bot"), board.description()),
        style: Audience::Site.style_attribute(),
        overview: Overview::new(&board, &snapshot.tables, Audience::Site),
        chart: chart(snapshot),
    })
}

fn chart(snapshot: &Snapshot) -> Option<Chart> {
    let (settings, ratings) = (&snapshot.settings, snapshot.standings.ladder()?);
    let entrants =
        snapshot.standings.rows.iter().filter(|row| row.rating.is_some() && settings.bots[row.bot].command().is_some());
    let rated = |active: usize| {
        let mut versions = snapshot.versions_of(settings.plain_name(active));
        versions.retain(|&id| id <= active);
        let newest = &versions[versions.len().saturating_sub(CHART_VERSIONS)..];
        (active, Vec::from_iter(newest.iter().filter_map(|&id| Some((id, ratings.elo(id)?)))))
    };
    let bots = Vec::from_iter(entrants.take(CHART_BOTS).map(|row| rated(row.bot)));
    let all = || bots.iter().flat_map(|(_, versions)| versions);
    let (axis, mut order) = (Axis::around(all().map(|(_, elo)| *elo)), Vec::from_iter(all().map(|(id, _)| *id)));
    order.sort_unstable();
    let down = |elo: f64| rounded(100.0 - axis.place(elo), 1);
    let across =
        |id: usize| rounded(2.0 + 98.0 * order.partition_point(|&other| other < id) as f64 / order.len() as f64, 1);
    let line = |(active, versions): &(usize, Vec<(usize, f64)>)| {
        let dot =
            |&(id, elo): &(usize, f64)| (across(id), down(elo), format!("{}: {}", settings.bots[id].name, signed(elo)));
        let (dots, name) = (Vec::from_iter(versions.iter().map(dot)), settings.plain_name(*active));
        let steps = dots
            .iter()
            .enumerate()
            .map(|(index, (x, y, _))| if index == 0 { format!("M{x} {y}") } else { format!("H{x}V{y}") });
        Line { name: name.to_string(), address: in_address(name), path: String::from_iter(steps) + "H100", dots }
    };
    let ticks = axis.ticks().map(|elo| (signed(elo), down(elo))).collect();
    (!bots.is_empty()).then(|| Chart { ticks, lines: bots.iter().map(line).collect() })
}
