//! The page on which a person plays against a bot.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use referee_bots::Builtin;
use referee_game::Touching;

use super::frame::{Frame, Page, page, run_json};
use crate::server::access::Caller;
use crate::server::site::Site;
use crate::server::snapshot::Snapshot;

#[derive(Template)]
#[template(path = "site/play.html")]
struct Play {
    frame: Frame,
    has_own_bot: bool,
    opponents: Vec<String>,
    /// As `scripts/site/placing.js` reads it.
    touching: &'static str,
    run_json: String,
}

pub async fn play(State(site): State<Arc<Site>>, caller: Caller) -> Page {
    site.work(move |site, snapshot| {
        let rules = snapshot.contest.rules();
        let opponents = opponents(site, snapshot, &caller);
        page(&Play {
            frame: Frame::new(snapshot, &caller, 0, "Play"),
            has_own_bot: opponents.len() > Builtin::ALL.len(),
            opponents,
            touching: match rules.touching {
                Touching::Allowed => "allowed",
                Touching::Corners => "corners",
                Touching::Never => "never",
            },
            run_json: run_json(snapshot)?,
        })
    })
    .await
}

/// The caller's own active version, and then the builtins.
fn opponents(site: &Site, snapshot: &Snapshot, caller: &Caller) -> Vec<String> {
    let mut opponents = Vec::new();
    if let Some(ladder) = snapshot.contest.ladder().filter(|_| site.workers.includes_this_machine())
        && let Some(own) = ladder.versions.active().find(|version| caller.owns(snapshot, version.id.as_bot()))
    {
        opponents.push(own.name().to_string());
    }
    opponents.extend(Builtin::ALL.iter().map(|builtin| builtin.name.to_owned()));
    opponents
}
