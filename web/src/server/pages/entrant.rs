//! An entrant's own page: uploading, the checks, and what the games have shown.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Query, State};
use referee_engine::audience::{Audience, Viewer};
use referee_engine::describe;
use referee_engine::error::Result;
use referee_engine::export::VersionHistory;
use referee_engine::ladder::{TrialReport, TrialStatus};
use referee_engine::record::{Finding, Grade};
use referee_engine::review::{self, Review, WorstShot};
use referee_engine::spec::{ReportedStatus, Status, Version};
use referee_engine::stats::{RowId, percent_won};
use referee_engine::text::{self, Untrusted};

use super::frame::{Frame, Page, page};
use super::milestones::MilestoneLine;
use super::rules::starters;
use super::versions::{SomeVersions, VersionsWanted};
use crate::report::tables::signed;
use crate::report::{in_address, replay};
use crate::server::access::{Caller, view_of_refusal};
use crate::server::site::Site;
use crate::server::snapshot::Snapshot;

const MAX_RIVALS: usize = 8;

#[derive(Template)]
#[template(path = "site/entrant.html")]
struct Entrant {
    frame: Frame,
    /// The bot's name as a part of an address. It is empty if no entrant is signed in.
    address: String,
    /// Why the reader is no longer signed in.
    ended_token: Option<&'static str>,
    is_projector: bool,
    is_retired: bool,
    is_closed: bool,
    upload_bytes: u64,
    starters: Vec<(&'static str, String)>,
    /// Why the last upload did not become a version.
    refusal: Option<String>,
    trial: Option<Trial>,
    milestones: Vec<MilestoneLine>,
    /// Where the active version stands.
    standing: Option<String>,
    rivals: Vec<Rival>,
    review: Option<ShownReview>,
    /// Newest first.
    versions: Vec<OwnVersion>,
    /// The number below which the next page of versions begins.
    older: Option<u32>,
    shows_newest: bool,
}

/// Where the active version's shots go, and how it hides.
struct ShownReview {
    games: String,
    shooting: String,
    /// Each is a link to a shot, its title, and what was wrong with it.
    worst: Vec<[String; 3]>,
    hiding: String,
}

impl ShownReview {
    fn new(review: &Review) -> ShownReview {
        let mut worst = Vec::new();
        for (kind, _) in review.shooting.losses() {
            if let Some(WorstShot { game, shot }) = review.shooting.worst.iter().find(|it| it.shot.kind == kind) {
                let link = format!("games?chances#game-{game}-shot-{}", shot.index + 1);
                worst.push([link, format!("Its worst shot {}", kind.in_words()), review::describe_shot(shot)]);
            }
        }
        ShownReview {
            games: text::count(review.shooting.games + review.left_out, "game"),
            shooting: review::describe_shooting(review).join(" "),
            worst,
            hiding: review.hiding.as_ref().map(|hiding| review::describe_hiding(hiding).join(" ")).unwrap_or_default(),
        }
    }
}

/// An opponent that the active version has lost games to.
struct Rival {
    name: String,
    link: String,
    percent: u64,
    games: String,
}

/// The entrant's newest trial upload.
struct Trial {
    stage: String,
    is_rejected: bool,
    score: Option<String>,
    steps: Vec<Step>,
}

pub struct OwnVersion {
    pub number: u32,
    pub has_games: bool,
    /// The word on its badge: its status, or `building` for the first part of its check.
    pub stage: String,
    pub is_rejected: bool,
    pub note: String,
    pub rating: Option<String>,
    pub change: Option<String>,
    pub can_restore: bool,
    /// Why it was rejected, if it did not get as far as a check.
    pub reason: Option<String>,
    pub steps: Vec<Step>,
}

pub struct Step {
    pub title: String,
    pub grade: &'static str,
    pub summary: String,
    /// Each is a label, and what the bot or its build was sent or wrote.
    pub quotes: Vec<(&'static str, String)>,
}

pub async fn entrant(State(site): State<Arc<Site>>, caller: Caller, Query(wanted): Query<VersionsWanted>) -> Page {
    site.work(move |site, snapshot| {
        let audience = caller.audience(snapshot);
        let title = caller.name().map_or("Your bot".into(), Untrusted::to_string);
        let address = caller.name().map(in_address).unwrap_or_default();
        let own_row = snapshot.standings.rows.position(|row| audience.owns(row.bot));
        let mut versions = Vec::new();
        let some = caller.name().and_then(|name| SomeVersions::new(snapshot, name, wanted, None));
        for version in some.iter().flat_map(|some| some.history.versions.iter().rev()) {
            versions.push(OwnVersion::new(site, &audience, version)?);
        }
        let refusal = site.read_ladder(|ladder| caller.name().map_or(Ok(None), |name| ladder.last_refusal(name)))?;
        let frame =
            Frame::new(snapshot, &caller, 0, &title).with_deadline(snapshot, snapshot.closes_for(caller.name()));
        let has_milestones = snapshot.ladder_file.as_ref().is_some_and(|file| !file.milestones.is_empty());
        let mut milestones = Vec::new();
        if let Some(name) = caller.name().filter(|_| has_milestones) {
            milestones.extend(site.evidence(snapshot)?.of(name).milestones.iter().map(MilestoneLine::new));
        }
        let review = own_row.and_then(|row| site.reviews.of(snapshot, snapshot.standings.rows[row].bot));
        page(&Entrant {
            review: review.as_deref().map(ShownReview::new),
            milestones,
            refusal: refusal.map(|why| view_of_refusal(snapshot, &why).brief()),
            trial: caller.name().and_then(|name| site.trial_of(name)).map(Trial::new),
            ended_token: caller.ended_token,
            is_projector: caller.viewer == Viewer::Projector,
            is_retired: own_versions(snapshot, &caller).any(|version| version.status == Status::Retired),
            is_closed: frame.deadline.as_ref().is_some_and(|deadline| deadline.has_passed),
            frame,
            older: some.and_then(|some| some.older),
            shows_newest: wanted.before.is_none(),
            upload_bytes: snapshot.ladder_file.as_ref().map_or(0, |file| file.site.upload_mb << 20),
            starters: starters(&site.installed()?),
            standing: own_row.map(|row| standing(snapshot, row)),
            rivals: own_row.map(|row| rivals(snapshot, row, &address)).unwrap_or_default(),
            address,
            versions,
        })
    })
    .await
}

fn own_versions<'a>(snapshot: &'a Snapshot, caller: &'a Caller) -> impl Iterator<Item = &'a Version> {
    snapshot.contest.ladder().zip(caller.name()).into_iter().flat_map(|(ladder, name)| ladder.versions.of_bot(name))
}

fn standing(snapshot: &Snapshot, own_row: RowId) -> String {
    let rows = &snapshot.standings.rows;
    let row = &rows[own_row];
    let name = describe::bot_name(&snapshot.contest, row.bot);
    let Some(rating) = row.rating else { return format!("{name} is waiting for its first games.") };
    let more = if row.is_settled { "" } else { " It needs more games, so this may change." };
    format!(
        "{name} is number {} of {}, at {} Elo, give or take {:.0}.{more}",
        row.rank,
        rows.len(),
        signed(rating.elo),
        rating.margin
    )
}

/// Those that it does worst against come first.
fn rivals(snapshot: &Snapshot, own_row: RowId, address: &str) -> Vec<Rival> {
    let rows = &snapshot.standings.rows;
    let own = rows[own_row].bot;
    let mut rivals = Vec::new();
    for (other, &[wins, games]) in rows.iter().zip(&snapshot.shared.head_to_head[own_row]) {
        if let Some(percent) = percent_won(wins, games)
            && wins < games
        {
            rivals.push(Rival {
                name: describe::bot_name(&snapshot.contest, other.bot),
                link: format!("bots/{address}#games-{own}-{}-lost", other.bot),
                percent,
                games: text::count(games, "game"),
            });
        }
    }
    rivals.sort_by_key(|rival| rival.percent);
    rivals.truncate(MAX_RIVALS);
    rivals
}

impl Trial {
    fn new(report: TrialReport) -> Trial {
        Trial {
            stage: report.status.to_string(),
            is_rejected: report.status == TrialStatus::Rejected,
            score: report.result.map(|score| score.to_string()),
            steps: report.steps.iter().map(Step::new).collect(),
        }
    }
}

impl OwnVersion {
    pub fn new(site: &Site, audience: &Audience<'_>, version: &VersionHistory<'_>) -> Result<OwnVersion> {
        let status = site.status_of(version.id, version.status);
        let is_building = status == ReportedStatus::Checking && site.is_building(version.id);
        let findings = if status.is_waiting() { Vec::new() } else { site.findings(version.id)? };
        let findings = audience.findings(version.id, &findings).unwrap_or_default();
        let reason = if findings.is_empty() { audience.reason(version.id) } else { None };
        let rating = version.elo.zip(version.elo_high);
        Ok(OwnVersion {
            number: version.version,
            has_games: version.games > 0,
            stage: if is_building { "building".into() } else { status.to_string() },
            is_rejected: version.status == Status::Rejected,
            note: audience.note(version.id).map(Untrusted::to_string).unwrap_or_default(),
            rating: rating.map(|(elo, high)| format!("{} ± {:.0} Elo", signed(elo), high - elo)),
            change: version.change.as_ref().map(|change| change.summary.clone()),
            can_restore: version.status == Status::Replaced,
            reason: reason.map(|reason| reason.to_string()),
            steps: findings.iter().map(Step::new).collect(),
        })
    }
}

impl Step {
    fn new(finding: &Finding) -> Step {
        let mut log = Vec::new();
        for entry in &finding.log {
            log.extend(entry.text.lines().map(|line| format!("{} {line}", entry.stream.mark())));
        }
        let mut quotes = vec![("Details", finding.detail.details.join("\n")), ("Before", log.join("\n"))];
        if let Some(fault) = &finding.fault {
            quotes.extend(replay::evidence(fault));
        }
        quotes.retain(|(_, text)| !text.is_empty());
        let grade = match finding.grade {
            Grade::Passed => "passed",
            Grade::Warning => "warning",
            Grade::Failed => "failed",
        };
        Step { title: finding.step.title(), grade, summary: finding.detail.summary.clone(), quotes }
    }
}
