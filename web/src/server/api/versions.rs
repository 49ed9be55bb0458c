//! A bot's history, and how one version's check went.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::response::IntoResponse;
use referee_engine::audience::Audience;
use referee_engine::export::{Change, ChangeVerdict, History, OpponentChange, VersionHistory};
use referee_engine::record::Finding;
use referee_engine::spec::ReportedStatus;
use referee_engine::text::{Explanation, Untrusted};
use serde::Serialize;

use crate::server::access::Caller;
use crate::server::failure::{Reply, not_found};
use crate::server::site::{Site, blocking};

const MAX_VERSIONS: usize = 200;

pub async fn bot(State(site): State<Arc<Site>>, caller: Caller, Path(name): Path<String>) -> Reply {
    site.work(move |site, snapshot| {
        let contest = &snapshot.contest;
        let audience = caller.audience(snapshot);
        let bot = contest.plain_name(snapshot.find(&name).ok_or(not_found("bot"))?);
        let mut versions = Vec::new();
        if let Some(ratings) = snapshot.standings.ladder() {
            for version in History::of_newest(contest, ratings, bot, MAX_VERSIONS).versions {
                let status = site.status_of(version.id, version.status);
                versions.push(HistoryEntry::new(version, status, &audience));
            }
        }
        Ok(Json(BotReply { bot, versions }).into_response())
    })
    .await
}

#[derive(Serialize)]
struct BotReply<'a> {
    bot: &'a Untrusted,
    /// Oldest first. A run's bot has none.
    versions: Vec<HistoryEntry<'a>>,
}

#[derive(Serialize)]
struct HistoryEntry<'a> {
    version: u32,
    status: ReportedStatus,
    active: bool,
    placed: bool,
    added: &'a str,
    elo: Option<f64>,
    elo_low: Option<f64>,
    elo_high: Option<f64>,
    games: u64,
    wins: u64,
    change: Option<PublicChange<'a>>,
    /// These two are null for everyone but the bot's entrant.
    note: Option<&'a Untrusted>,
    reason: Option<Explanation>,
}

impl<'a> HistoryEntry<'a> {
    fn new(full: VersionHistory<'a>, status: ReportedStatus, audience: &Audience<'a>) -> HistoryEntry<'a> {
        HistoryEntry {
            version: full.version,
            status,
            active: full.active,
            placed: full.placed,
            added: full.added,
            elo: full.elo,
            elo_low: full.elo_low,
            elo_high: full.elo_high,
            games: full.games,
            wins: full.wins,
            change: full.change.map(PublicChange::new),
            note: audience.note(full.id),
            reason: audience.reason(full.id),
        }
    }
}

#[derive(Serialize)]
struct PublicChange<'a> {
    from_version: u32,
    verdict: ChangeVerdict,
    elo: f64,
    elo_low: f64,
    elo_high: f64,
    summary: String,
    opponents: Vec<PublicOpponentChange<'a>>,
}

impl<'a> PublicChange<'a> {
    fn new(full: Change<'a>) -> PublicChange<'a> {
        PublicChange {
            from_version: full.from_version,
            verdict: full.verdict,
            elo: full.elo,
            elo_low: full.elo_low,
            elo_high: full.elo_high,
            summary: full.summary,
            opponents: full.opponents.into_iter().map(PublicOpponentChange::new).collect(),
        }
    }
}

#[derive(Serialize)]
struct PublicOpponentChange<'a> {
    bot: &'a Untrusted,
    before: f64,
    after: f64,
    clear: bool,
}

impl<'a> PublicOpponentChange<'a> {
    fn new(full: OpponentChange<'a>) -> PublicOpponentChange<'a> {
        PublicOpponentChange { bot: full.bot, before: full.before, after: full.after, clear: full.clear }
    }
}

pub async fn version(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Path((name, number)): Path<(String, u32)>,
) -> Reply {
    blocking(move || {
        let snapshot = site.snapshot();
        let audience = caller.audience(&snapshot);
        let version = snapshot.find_version(&name, number).ok_or(not_found("version"))?;
        let status = site.status_of(version.id, version.status);
        let findings = if status.is_waiting() { Vec::new() } else { site.findings(version.id)? };
        let steps = audience.findings(version.id, &findings);
        let check = steps.map(|steps| OwnCheck { steps, reason: audience.reason(version.id) });
        Ok(Json(VersionReply { bot: &version.bot, version: version.number, status, check }).into_response())
    })
    .await
}

#[derive(Serialize)]
struct VersionReply<'a> {
    bot: &'a Untrusted,
    version: u32,
    status: ReportedStatus,
    /// Only the bot's entrant gets these fields.
    #[serde(flatten)]
    check: Option<OwnCheck>,
}

#[derive(Serialize)]
struct OwnCheck {
    steps: Vec<Finding>,
    reason: Option<Explanation>,
}
