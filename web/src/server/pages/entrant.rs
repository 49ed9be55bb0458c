//! An entrant's own page: uploading, the checks, and what the games have shown.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use referee_engine::describe;
use referee_engine::error::Result;
use referee_engine::export::{History, VersionHistory};
use referee_engine::record::{Finding, Grade};
use referee_engine::spec::Status;
use referee_engine::stats::percent_won;
use referee_engine::text::{self, Untrusted};

use super::frame::{Frame, Page, page};
use super::rules::Terms;
use crate::report::audience::in_address;
use crate::report::tables::signed;
use crate::server::access::Caller;
use crate::server::site::Site;
use crate::server::snapshot::Snapshot;

const MAX_VERSIONS: usize = 20;
const MAX_RIVALS: usize = 8;

#[derive(Template)]
#[template(path = "site/entrant.html")]
struct Entrant {
    frame: Frame,
    /// The bot's name as a part of an address.
    address: String,
    closed_since: Option<String>,
    upload_bytes: u64,
    terms: Terms,
    /// Where the active version stands.
    standing: Option<String>,
    rivals: Vec<Rival>,
    /// Newest first.
    versions: Vec<OwnVersion>,
}

/// An opponent that the active version has lost games to.
struct Rival {
    name: String,
    link: String,
    percent: u64,
    games: String,
}

struct OwnVersion {
    number: u32,
    stage: &'static str,
    note: String,
    rating: Option<String>,
    change: Option<String>,
    can_restore: bool,
    /// Why it was rejected, if it did not get as far as a check.
    reason: Option<String>,
    steps: Vec<Step>,
}

struct Step {
    title: String,
    grade: &'static str,
    summary: String,
    /// Each is a label, and what the bot or its build was sent or wrote.
    quotes: Vec<(&'static str, String)>,
}

pub async fn entrant(State(site): State<Arc<Site>>, caller: Caller) -> Page {
    site.work(move |site, snapshot| {
        let (settings, name) = (&snapshot.settings, caller.name().cloned().unwrap_or_default());
        let history =
            snapshot.standings.ladder().map(|ratings| History::of_newest(settings, ratings, &name, MAX_VERSIONS));
        let versions = history.iter().flat_map(|history| history.versions.iter().rev());
        let place = snapshot.standings.rows.iter().position(|row| caller.owns(snapshot, row.bot));
        page(&Entrant {
            frame: Frame::new(snapshot, &caller, 0, &caller.name().map_or("Your bot".into(), Untrusted::to_string)),
            address: in_address(&name),
            closed_since: snapshot.ladder_file.as_ref().and_then(|file| file.closed_since()),
            upload_bytes: snapshot.ladder_file.as_ref().map_or(0, |file| file.site.upload_mb << 20),
            terms: Terms::new(snapshot),
            standing: place.map(|place| standing(snapshot, place)),
            rivals: place.map(|place| rivals(snapshot, place, &in_address(&name))).unwrap_or_default(),
            versions: versions.map(|version| own_version(site, snapshot, &caller, version)).collect::<Result<_>>()?,
        })
    })
    .await
}

fn standing(snapshot: &Snapshot, place: usize) -> String {
    let (rows, row) = (&snapshot.standings.rows, &snapshot.standings.rows[place]);
    let name = describe::bot_name(&snapshot.settings, row.bot);
    let Some(rating) = row.rating else { return format!("{name} is waiting for its first games.") };
    let more = if row.is_placed { "" } else { " It is still being placed." };
    format!(
        "{name} is number {} of {}, at {} Elo, give or take {:.0}.{more}",
        row.rank,
        rows.len(),
        signed(rating.elo),
        rating.margin
    )
}

/// Those that it does worst against come first.
fn rivals(snapshot: &Snapshot, place: usize, address: &str) -> Vec<Rival> {
    let (rows, own) = (&snapshot.standings.rows, snapshot.standings.rows[place].bot);
    let rival = |(other, &[wins, games]): (usize, &[u64; 2])| {
        Some(Rival {
            name: describe::bot_name(&snapshot.settings, other),
            link: format!("bots/{address}#games-{own}-{other}-lost"),
            percent: percent_won(wins, games).filter(|_| wins < games)?,
            games: text::count(games, "game"),
        })
    };
    let mut rivals =
        Vec::from_iter(rows.iter().map(|row| row.bot).zip(&snapshot.tables.head_to_head[place]).filter_map(rival));
    rivals.sort_by_key(|rival| rival.percent);
    rivals.truncate(MAX_RIVALS);
    rivals
}

fn own_version(site: &Site, snapshot: &Snapshot, caller: &Caller, version: &VersionHistory<'_>) -> Result<OwnVersion> {
    let findings = if version.status == Status::Queued {
        Vec::new()
    } else {
        site.with_store(|store| store.findings(version.id))?
    };
    let findings = caller.view_of_findings(snapshot, version.id, findings).unwrap_or_default();
    let reason =
        version.reason.filter(|_| findings.is_empty()).and_then(|it| caller.view_of_reason(snapshot, version.id, it));
    Ok(OwnVersion {
        number: version.version,
        stage: site.stage_of(version.id, version.status),
        note: version.note.to_string(),
        rating: version.elo.zip(version.elo_high).map(|(elo, high)| format!("{} ± {:.0} Elo", signed(elo), high - elo)),
        change: version.change.as_ref().map(|change| change.summary.clone()),
        can_restore: version.status == Status::Replaced,
        reason: reason.map(|reason| reason.to_string()),
        steps: findings.iter().map(step).collect(),
    })
}

fn step(finding: &Finding) -> Step {
    let whole = |text: &Untrusted| Vec::from_iter(text.lines()).join("\n");
    let log =
        finding.log.iter().flat_map(|entry| entry.text.lines().map(|line| format!("{} {line}", entry.stream.mark())));
    let mut quotes = vec![("Details", finding.detail.details.join("\n")), ("Before", Vec::from_iter(log).join("\n"))];
    if let Some(fault) = &finding.fault {
        let of_fault = [
            ("Asked", &fault.asked),
            ("Answered", &describe::reply(fault)),
            ("Stderr", &fault.stderr),
            ("Hint", &fault.hint),
        ];
        quotes.extend(of_fault.map(|(label, text)| (label, whole(text))));
    }
    quotes.retain(|(_, text)| !text.is_empty());
    let grade = match finding.grade {
        Grade::Passed => "passed",
        Grade::Warning => "warning",
        Grade::Failed => "failed",
    };
    Step { title: finding.step.title(), grade, summary: finding.detail.summary.clone(), quotes }
}
