//! Reading a ladder: its results, through the same interface as a run's, and its checks.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use super::folder::{Ladder, folder_of};
use super::preparing::spec_of;
use super::refusal::LadderResult;
use crate::config::RosterFile;
use crate::error::Result;
use crate::record::Finding;
use crate::results::Results;
use crate::spec::{
    Act, Actor, BotState, Event, Exclusion, LADDER_FILE, LadderState, Lineup, PerVersion, Status, VersionId, Versions,
};
use crate::store::ladder::{Entries, LADDER_DATABASE, LadderStore, StoredVersion};
use crate::text::{Explanation, Untrusted};

/// An event, as `ladder log` gives it. Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
pub struct LogLine {
    /// In UTC, as in RFC 3339.
    pub time: String,
    pub bot: Untrusted,
    pub event: Act,
    pub version: Option<u32>,
    pub by: Actor,
    pub who: Option<Untrusted>,
    /// Of an extension, or the one that a late upload missed.
    pub deadline: Option<String>,
    pub milestone: Option<Untrusted>,
    pub reason: Option<Explanation>,
    pub file: Option<Untrusted>,
}

impl LogLine {
    /// What happened and who did it, to follow the name of the bot or the version. It is escaped.
    pub fn in_words(&self) -> String {
        let by = self.who.as_ref().map_or(format!("the {}", self.by), |name| format!("{name}, of the staff"));
        let deadline = self.deadline.as_deref().unwrap_or_default();
        match (self.event, &self.milestone) {
            (Act::HandedIn, _) => format!("handed in by {by}"),
            (Act::Passed, _) => "passed its check".into(),
            (Act::Refused, _) if self.deadline.is_some() => "refused as late".into(),
            (Act::Refused | Act::Rejected, _) => self.event.to_string(),
            (Act::Extended, Some(milestone)) => format!("given until {deadline} for {milestone} by {by}"),
            (Act::Extended, None) => format!("given until {deadline} by {by}"),
            _ => format!("{} by {by}", self.event),
        }
    }
}

pub fn is_ladder(path: &Path) -> bool {
    let folder = folder_of(path);
    folder.join(LADDER_FILE).exists() && folder.join(LADDER_DATABASE).exists()
}

/// Opens a results file, or a ladder's folder.
pub fn open_results(path: &Path) -> Result<Results> {
    if is_ladder(path) { Ladder::open(path)?.results() } else { Results::open(path) }
}

impl Ladder {
    /// The ladder as it stands now, with each version as one bot.
    pub fn results(&self) -> Result<Results> {
        self.results_at(None)
    }

    /// With a time, the versions that counted then are the active ones. They have all the games that they have now.
    pub fn results_at(&self, time: Option<Timestamp>) -> Result<Results> {
        Results::of_ladder(&self.path, LadderStore::open(&self.path)?, |store| {
            let entries = time.map_or_else(|| store.entries(), |time| store.entries_at(time))?;
            let stored = &entries.versions;
            let lineup = Lineup {
                bots: stored.iter().map(|stored| spec_of(stored).inside(&self.files_of(stored))).collect(),
                excluded: not_playing(&entries),
                skipped: Vec::new(),
                handed_in: Vec::new(),
                roster: if self.roster.is_some() {
                    self.roster.clone()
                } else {
                    self.roster_file()?.map(RosterFile::into_roster)
                },
            };
            Ok(LadderState {
                name: self.file.name.clone().unwrap_or_else(|| "ladder".into()),
                seed: store.seed()?,
                conditions: self.conditions_of_games()?,
                lineup,
                versions: versions_of(stored),
                settled_within: self.file.settled_within.into(),
                file: self.dir.join(LADDER_FILE),
                default_anchor: self.file.anchor.clone(),
            })
        })
    }

    /// Every event, or those of one bot, oldest first.
    pub fn log(&self, name: Option<&str>) -> LadderResult<Vec<LogLine>> {
        let mut events = self.store.events()?;
        if let Some(name) = name {
            let mut bot = Untrusted::name(name);
            // Someone who was only invited or refused has no version.
            if events.iter().all(|event| event.bot != bot) {
                bot = self.entrant_named(name).or_else(|_| self.find(name).map(|stored| stored.version.bot))?;
            }
            events.retain(|event| event.bot == bot);
        }
        events.sort_by_key(|event| event.time);
        let stored = self.store.versions()?;
        let lines = events.into_iter().map(|event| LogLine {
            time: format!("{:.6}", event.time),
            bot: event.bot,
            event: event.act,
            version: event.version.and_then(|id| stored.get(id)).map(|stored| stored.version.number),
            by: event.by,
            who: event.who,
            deadline: event.deadline.map(|time| time.to_string()),
            milestone: event.milestone,
            reason: event.reason,
            file: event.file.map(Untrusted::from),
        });
        Ok(lines.collect())
    }

    /// Why a bot's last upload was refused, unless something has been handed in or restored since.
    pub fn last_refusal(&self, bot: &Untrusted) -> Result<Option<Explanation>> {
        let is_sending = |event: &Event| matches!(event.act, Act::HandedIn | Act::Restored | Act::Refused);
        let last = self.store.events_of(bot)?.into_iter().rfind(is_sending);
        Ok(last.filter(|event| event.act == Act::Refused && event.version.is_none()).and_then(|event| event.reason))
    }

    /// For each bot, what follows from its log.
    pub fn states(&self) -> Result<BTreeMap<Untrusted, BotState>> {
        Ok(self.store.entries()?.bots)
    }

    /// The steps of a version's last check.
    pub fn findings(&self, version: VersionId) -> Result<Vec<Finding>> {
        self.store.findings(version)
    }

    /// A number that changes whenever something other than this `Ladder` has changed the ladder.
    pub fn change_count(&self) -> Result<i64> {
        self.store.change_count()
    }
}

pub(super) fn versions_of(stored: &PerVersion<StoredVersion>) -> Versions {
    Versions { all: stored.iter().map(|stored| stored.version.clone()).collect() }
}

/// Everyone who has sent something, has not been taken out, and has no version that plays. Each has its last reason.
fn not_playing(entries: &Entries) -> Vec<Exclusion> {
    let mut excluded = Vec::new();
    for (bot, state) in entries.bots.iter().filter(|(_, state)| state.active().is_none()) {
        if state.choices().iter().any(|choice| state.status(choice.version) == Status::Retired) {
            continue;
        }
        let reason = match (state.deciding(), state.choices().last()) {
            (Some(_), _) => Some("it has not been checked yet".into()),
            (None, Some(last)) => state.reason(last.version).cloned(),
            (None, None) => state
                .last_refusal()
                .map(|why| Explanation { summary: format!("its upload was refused: {}", why.summary), ..why.clone() }),
        };
        excluded.extend(reason.map(|reason| Exclusion { name: bot.clone(), reason }));
    }
    excluded
}
