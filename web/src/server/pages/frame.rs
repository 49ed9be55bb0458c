//! What every page has around its content, and the pages that are little more than that.

use std::collections::BTreeMap;

use askama::Template;
use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{Html, IntoResponse};
use referee_engine::Timestamp;
use referee_engine::config::describe_time;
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
    pub contest_id: String,
    pub signed_in_as: Option<String>,
    pub is_staff: bool,
    pub takes_entries: bool,
    /// A knockout's list of games would begin with its final.
    pub lists_games: bool,
    /// Only the pages that keep themselves up to date show it.
    pub deadline: Option<Deadline>,
}

pub struct Deadline {
    /// When entries close, if they ever do: in milliseconds since 1970, and in the server's own time.
    pub closes: Option<(i64, String)>,
    pub has_passed: bool,
    /// The server's clock, as the reader's may be wrong.
    pub now: i64,
}

impl Frame {
    /// `depth` is the number of folders that the page's address is in.
    pub fn new(snapshot: &Snapshot, caller: &Caller, depth: usize, title: &str) -> Frame {
        Frame {
            root: if depth == 0 { "./".into() } else { "../".repeat(depth) },
            site_name: snapshot.contest.name().to_string(),
            title: title.to_owned(),
            contest_id: snapshot.contest_id.clone(),
            signed_in_as: caller.signed_in_as().map(|name| name.to_string()),
            is_staff: caller.is_staff(),
            lists_games: !snapshot.is_knockout(),
            deadline: None,
            takes_entries: snapshot.ladder_file.is_some() && snapshot.contest.conditions().sandbox,
        }
    }

    /// `own` is the deadline of the entrant whom the page is for.
    pub fn with_deadline(self, snapshot: &Snapshot, own: Option<Timestamp>) -> Frame {
        let now = Timestamp::now();
        let deadline = snapshot.ladder_file.as_ref().map(|file| own.or(file.closes)).map(|closes| Deadline {
            closes: closes.map(|time| (time.as_millisecond(), describe_time(time))),
            has_passed: closes.is_some_and(|time| time <= now),
            now: now.as_millisecond(),
        });
        Frame { deadline, ..self }
    }
}

pub fn page(template: &impl Template) -> Page {
    Ok(Html(render(template)?))
}

/// The rules and the names for the scripts, without any card.
pub fn run_json(snapshot: &Snapshot) -> Result<String> {
    cards::json(&snapshot.board(), &snapshot.shared, &BTreeMap::new(), snapshot.ranked_bots())
}

#[derive(Template)]
#[template(path = "site/problem.html")]
struct Problem {
    frame: Frame,
    why: String,
}

pub fn problem(snapshot: &Snapshot, caller: &Caller, path: &str, why: &str) -> Result<String> {
    let depth = path.matches('/').count().saturating_sub(1).min(20);
    render(&Problem { frame: Frame::new(snapshot, caller, depth, "That did not work"), why: text::escape(why) })
}

pub async fn asset(Path(name): Path<String>) -> Reply {
    let (media_type, text) = assets::for_site(&name).ok_or(not_found("file"))?;
    Ok(([(CONTENT_TYPE, media_type), (CACHE_CONTROL, "max-age=60")], text).into_response())
}
