//! What every page has around its content, and the pages that are little more than that.

use std::collections::BTreeMap;

use askama::Template;
use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{Html, IntoResponse};
use referee_engine::error::Result;
use referee_engine::text;

use crate::assets;
use crate::report::{cards, render};
use crate::server::access::Caller;
use crate::server::failure::{Reply, not_found};
use crate::server::snapshot::Snapshot;

pub type Page = Reply<Html<String>>;

pub struct Frame {
    /// The way from this page to the top of the site.
    pub root: String,
    pub site_name: String,
    pub title: String,
    pub entrant: Option<String>,
    pub takes_entries: bool,
}

impl Frame {
    /// `depth` is the number of folders that the page's address is in.
    pub fn new(snapshot: &Snapshot, caller: &Caller, depth: usize, title: &str) -> Frame {
        Frame {
            root: if depth == 0 { "./".into() } else { "../".repeat(depth) },
            site_name: snapshot.contest.name().to_string(),
            title: title.to_owned(),
            entrant: caller.name().map(ToString::to_string),
            takes_entries: snapshot.ladder_file.is_some() && snapshot.contest.conditions().sandbox,
        }
    }
}

pub fn page(template: &impl Template) -> Page {
    Ok(Html(render(template)?))
}

/// The rules and the names for the scripts, without any card.
pub fn run_json(snapshot: &Snapshot) -> Result<String> {
    cards::json(&snapshot.board(), &snapshot.shared, &BTreeMap::new())
}

#[derive(Template)]
#[template(path = "site/problem.html")]
struct Problem {
    frame: Frame,
    why: String,
}

pub fn problem(snapshot: &Snapshot, path: &str, why: &str) -> Result<String> {
    let depth = path.matches('/').count().saturating_sub(1).min(20);
    render(&Problem {
        frame: Frame::new(snapshot, &Caller::ANYONE, depth, "That did not work"),
        why: text::escape(why),
    })
}

pub async fn asset(Path(name): Path<String>) -> Reply {
    let (media_type, text) = assets::for_site(&name).ok_or(not_found("file"))?;
    Ok(([(CONTENT_TYPE, media_type), (CACHE_CONTROL, "max-age=60")], text).into_response())
}
