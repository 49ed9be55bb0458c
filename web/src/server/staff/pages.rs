//! The staff's page of the whole class, and that of one entrant.

use std::collections::BTreeMap;
use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query, State};
use referee_engine::config::{RosterFile, describe_time};
use referee_engine::export::{Evidence, Mark, Marks, Participation};
use referee_engine::ladder::{Link, LogLine};
use referee_engine::remote::{Remote, WorkerStatus};
use referee_engine::text::{self, Untrusted};

use super::caller::Staff;
use crate::report::in_address;
use crate::report::tables::signed;
use crate::server::failure::Reply;
use crate::server::pages::{Frame, MilestoneLine, OwnVersion, Page, SomeVersions, VersionsWanted, page};
use crate::server::site::Site;
use crate::server::snapshot::Snapshot;

/// Enough of a roster's columns to tell who someone is.
const ROSTER_COLUMNS: usize = 3;
const MAX_FILES: usize = 100;
const MAX_EVENTS: usize = 200;

#[derive(Template)]
#[template(path = "site/staff.html")]
struct Class {
    frame: Frame,
    projector_token: Option<String>,
    problems: Vec<String>,
    milestones: Vec<String>,
    rows: Vec<Student>,
    /// It is empty without `--on`.
    workers: Vec<WorkerStatus>,
}

struct Student {
    /// Their row's `match`, as it is. `None` if they are not on the roster.
    member: Option<String>,
    who: String,
    bot: String,
    address: String,
    sign_in: &'static str,
    version: Option<u32>,
    state: &'static str,
    elo: String,
    /// What staff should look at.
    remarks: Vec<String>,
    verdicts: Vec<String>,
    points: String,
}

pub async fn class(State(site): State<Arc<Site>>, staff: Staff) -> Page {
    site.work(move |site, snapshot| {
        let evidence = site.evidence(snapshot)?;
        page(&Class {
            frame: Frame::new(snapshot, &staff.caller, 0, "The class").with_deadline(snapshot, None),
            projector_token: site.read_ladder(|ladder| ladder.projector_token(&staff.name))?,
            problems: evidence.problems.clone(),
            milestones: evidence.of_nobody.milestones.iter().map(|result| result.milestone.name.to_string()).collect(),
            rows: students(site, snapshot, &staff)?,
            workers: site.workers.remote.map(Remote::statuses).unwrap_or_default(),
        })
    })
    .await
}

/// One for each row of the marks.
fn students(site: &Site, snapshot: &Snapshot, staff: &Staff) -> Reply<Vec<Student>> {
    let evidence = site.evidence(snapshot)?;
    let marks = Marks::new(&snapshot.board(), evidence);
    // While the roster has a mistake, the marks have its last good rows, and these cannot be told apart.
    let (roster, links) =
        site.ask_ladder_as(&staff.name, |ladder| Ok((ladder.roster_file().ok().flatten(), ladder.links()?)))?;
    let rows = roster.map(|roster: RosterFile| roster.rows).unwrap_or_default();
    let links: BTreeMap<(&Untrusted, &str), &Link> =
        links.iter().map(|link| ((&link.bot, link.member.raw()), link)).collect();
    let mut students = Vec::new();
    for (index, mark) in marks.rows.iter().enumerate() {
        let member = rows.get(index).filter(|row| row.name == mark.bot).map(|row| row.key.raw());
        let link = links.get(&(&mark.bot, member.unwrap_or_default())).or(links.get(&(&mark.bot, "")));
        let values = marks
            .roster_columns
            .iter()
            .map(|column| &mark.roster[column])
            .filter(|value| !value.is_empty() && **value != mark.bot);
        students.push(Student {
            member: member.map(str::to_owned),
            who: values.take(ROSTER_COLUMNS).map(Untrusted::to_string).collect::<Vec<_>>().join(" · "),
            bot: mark.bot.to_string(),
            address: in_address(&mark.bot),
            sign_in: link.map_or("no link", |link| if link.has_been_used { "yes" } else { "not yet" }),
            version: mark.version,
            state: match mark.status {
                Participation::Played => "playing",
                Participation::Excluded => "not playing",
                Participation::Missing => "nothing sent",
            },
            elo: mark.elo.map(signed).unwrap_or_default(),
            remarks: remarks(mark, evidence),
            verdicts: marks.milestones.iter().map(|name| mark.milestones[name].to_string()).collect(),
            points: mark.points.map(|points| points.to_string()).unwrap_or_default(),
        });
    }
    Ok(students)
}

fn remarks(mark: &Mark, evidence: &Evidence) -> Vec<String> {
    let mut remarks = Vec::new();
    if mark.late {
        remarks.push("A later upload came after the deadline.".into());
    }
    if let Some(own) = evidence.of(&mark.bot).closes.filter(|own| Some(*own) != evidence.of_nobody.closes) {
        remarks.push(format!("Has until {}.", describe_time(own)));
    }
    if !mark.same_as.is_empty() {
        remarks.push(format!("Has the same source or moves as {}.", text::shorten(&mark.same_as.join(", "), 200)));
    }
    if !mark.reason.is_empty() && mark.status != Participation::Missing {
        remarks.push(text::shorten(&mark.reason, 200));
    }
    remarks
}

#[derive(Template)]
#[template(path = "site/staff-entrant.html")]
struct Entrant {
    frame: Frame,
    address: String,
    members: Vec<Student>,
    milestones: Vec<MilestoneLine>,
    /// The choices of what to extend, each as it is and as it is shown.
    milestone_names: Vec<(String, String)>,
    /// Newest first, each with the names of its files and those names in an address.
    versions: Vec<(OwnVersion, Vec<(String, String)>)>,
    older: Option<u32>,
    log: Vec<LogLine>,
}

pub async fn entrant(
    State(site): State<Arc<Site>>,
    staff: Staff,
    Path(name): Path<String>,
    Query(wanted): Query<VersionsWanted>,
) -> Page {
    site.work(move |site, snapshot| {
        let bot = site.ask_ladder_as(&staff.name, |ladder| ladder.entrant_named(&name))?;
        let address = in_address(&bot);
        let audience = staff.caller.audience(snapshot);
        let record = site.evidence(snapshot)?.of(&bot);
        let some = SomeVersions::new(snapshot, &bot, wanted, None);
        let mut versions = Vec::new();
        for version in some.iter().flat_map(|some| some.history.versions.iter().rev()) {
            let files = site.ask_ladder_as(&staff.name, |ladder| {
                ladder.source_files(&format!("{}@{}", bot.raw(), version.version))
            })?;
            let names =
                files.into_iter().take(MAX_FILES).map(|(name, _)| (text::escape(&name), in_address(&name.into())));
            versions.push((OwnVersion::new(site, &audience, version)?, names.collect()));
        }
        let log = site.ask_ladder_as(&staff.name, |ladder| ladder.log(Some(&name)))?;
        let names = record.milestones.iter().map(|result| &result.milestone.name);
        page(&Entrant {
            frame: Frame::new(snapshot, &staff.caller, 2, &bot.to_string()).with_deadline(snapshot, record.closes),
            members: students(site, snapshot, &staff)?
                .into_iter()
                .filter(|student| student.address == address)
                .collect(),
            address,
            milestones: record.milestones.iter().map(MilestoneLine::new).collect(),
            milestone_names: names.map(|name| (name.raw().to_owned(), name.to_string())).collect(),
            versions,
            older: some.and_then(|some| some.older),
            log: log.into_iter().rev().take(MAX_EVENTS).collect(),
        })
    })
    .await
}
