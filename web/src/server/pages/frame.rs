//! What every page has around its content, and the pages that are little more than that.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{Html, IntoResponse};
use referee_bots::Builtin;
use referee_engine::describe;
use referee_engine::error::Result;
use referee_engine::text;

use crate::assets;
use crate::report::{cards, render};
use crate::server::access::Caller;
use crate::server::failure::{Reply, not_found};
use crate::server::site::Site;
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
            site_name: snapshot.settings.name.to_string(),
            title: title.to_owned(),
            entrant: caller.name().map(ToString::to_string),
            takes_entries: snapshot.ladder_file.is_some() && snapshot.settings.sandbox.is_some(),
        }
    }
}

pub fn page(template: &impl Template) -> Page {
    Ok(Html(render(template)?))
}

/// The rules and the names for the scripts, without any card.
pub fn run_json(snapshot: &Snapshot) -> Result<String> {
    cards::json(&snapshot.board(), &snapshot.tables, &vec![None; snapshot.settings.bots.len()])
}

#[derive(Template)]
#[template(path = "site/problem.html")]
struct Problem {
    frame: Frame,
    why: String,
}

pub fn problem(snapshot: &Snapshot, path: &str, why: &str) -> Page {
    let depth = path.matches('/').count().saturating_sub(1).min(20);
    page(&Problem { frame: Frame::new(snapshot, &Caller::Anyone, depth, "That did not work"), why: text::escape(why) })
}

#[derive(Template)]
#[template(path = "site/play.html")]
struct Play {
    frame: Frame,
    rules: String,
    opponents: Vec<String>,
    touching: String,
    run_json: String,
}

pub async fn play(State(site): State<Arc<Site>>, caller: Caller) -> Page {
    site.work(move |_, snapshot| {
        let own = caller
            .own_versions(snapshot)
            .into_iter()
            .filter_map(|id| snapshot.settings.version(id))
            .find(|it| it.is_active());
        let builtins = Builtin::ALL.iter().map(|builtin| builtin.name.to_owned());
        page(&Play {
            frame: Frame::new(snapshot, &caller, 0, "Play"),
            rules: describe::rules(&snapshot.settings.rules),
            opponents: own.map(|version| version.name().to_string()).into_iter().chain(builtins).collect(),
            touching: serde_json::json!(snapshot.settings.rules.touching).as_str().unwrap_or_default().into(),
            run_json: run_json(snapshot)?,
        })
    })
    .await
}

pub async fn asset(Path(name): Path<String>) -> Reply {
    let (media_type, text) = assets::for_site(&name).ok_or(not_found("file"))?;
    Ok(([(CONTENT_TYPE, media_type), (CACHE_CONTROL, "max-age=60")], text).into_response())
}
