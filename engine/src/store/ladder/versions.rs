//! A ladder's versions, each with the status that the log gives it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use rusqlite::{Connection, Row};

use super::database::LadderStore;
use super::events::{self, LogLength};
use crate::error::Result;
use crate::record::{Finding, Grade};
use crate::spec::{Act, Actor, BotState, Choice, Event, Kind, Languages, PerVersion, Version, VersionId};
use crate::store::columns::{json, to_json};
use crate::store::shapes::{StoredFinding, StoredKind};
use crate::text::Untrusted;

#[derive(Clone)]
pub struct StoredVersion {
    pub version: Version,
    pub hash: String,
    /// A command's `dir` is from the top of `source`. `None` if the submission could not be read.
    pub program: Option<Kind>,
    /// The name of its folder among the ladder's sources.
    pub source: Option<String>,
    /// What it passed its check with. `None` if it has not, or did so in a ladder of format 1.
    pub languages: Option<Languages>,
}

/// All the versions and bots, as of one moment.
#[derive(Default)]
pub struct Entries {
    pub versions: PerVersion<StoredVersion>,
    /// It also has those who were only invited or refused.
    pub bots: BTreeMap<Untrusted, BotState>,
    pub log_length: LogLength,
}

/// How a check went.
pub struct CheckResult {
    pub findings: Vec<Finding>,
    pub languages: Option<Languages>,
}

impl CheckResult {
    pub fn failure(&self) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.grade == Grade::Failed)
    }
}

impl LadderStore {
    pub fn entries(&self) -> Result<Entries> {
        self.read(read_entries)
    }

    /// With the versions that counted at this time as the active ones.
    pub fn entries_at(&self, time: Timestamp) -> Result<Entries> {
        let mut entries = self.entries()?;
        for state in entries.bots.values_mut() {
            // Builtins are the yardsticks, however late they were added.
            let is_builtin =
                |choice: &Choice| matches!(entries.versions[choice.version].program, Some(Kind::Builtin(_)));
            if !state.choices().iter().any(is_builtin) {
                *state = state.at(time);
            }
        }
        for StoredVersion { version, .. } in &mut entries.versions {
            version.status = entries.bots[&version.bot].status(version.id);
        }
        Ok(entries)
    }

    pub fn versions(&self) -> Result<PerVersion<StoredVersion>> {
        Ok(self.entries()?.versions)
    }

    pub fn findings(&self, id: VersionId) -> Result<Vec<Finding>> {
        let sql = "SELECT findings FROM versions WHERE id = ?";
        let stored: Vec<StoredFinding> = self.read(|connection| connection.query_one(sql, [id], |row| json(row, 0)))?;
        Ok(stored.into_iter().map(Finding::from).collect())
    }

    /// Stores a check that began when the log had this length. Returns false if a rejudge has made it worthless.
    pub fn finish_check(&self, version: &Version, result: &CheckResult, began: LogLength) -> Result<bool> {
        let failure = result.failure();
        let findings: Vec<StoredFinding> = result.findings.iter().cloned().map(StoredFinding::from).collect();
        let languages = result.languages.as_ref().filter(|_| failure.is_none());
        let act = if failure.is_some() { Act::Rejected } else { Act::Passed };
        let event = Event::new(&version.bot, act, Some(version.id), Actor::Referee);
        self.write(|connection| {
            if events::was_rejudged_since(connection, began)? {
                return Ok(false);
            }
            let languages = languages.map(|languages| to_json(&languages.0)).transpose()?;
            let sql = "UPDATE versions SET findings = ?, languages = ? WHERE id = ?";
            connection.execute(sql, (to_json(&findings)?, languages, version.id))?;
            events::append_now(connection, Event { reason: failure.map(Finding::explanation), ..event })?;
            Ok(true)
        })
    }
}

const SELECT: &str = "SELECT id, bot, number, added, note, hash, source, coalesce(program, 'null'),
                             coalesce(languages, 'null')
                      FROM versions";

pub(super) fn read_one(connection: &Connection, bot: &Untrusted, id: VersionId) -> rusqlite::Result<StoredVersion> {
    let mut bots = BTreeMap::from([(bot.clone(), BotState::of(&events::read_of_bot(connection, bot)?))]);
    connection.query_one(&format!("{SELECT} WHERE id = ?"), [id], |row| read_version(row, &mut bots))
}

fn read_entries(connection: &Connection) -> rusqlite::Result<Entries> {
    let mut events_of: BTreeMap<Untrusted, Vec<Event>> = BTreeMap::new();
    for event in events::read_all(connection)? {
        events_of.entry(event.bot.clone()).or_default().push(event);
    }
    let mut bots: BTreeMap<_, _> = events_of.into_iter().map(|(bot, events)| (bot, BotState::of(&events))).collect();

    let mut statement = connection.prepare_cached(&format!("{SELECT} ORDER BY id"))?;
    let mut versions = PerVersion::new();
    for stored in statement.query_map([], |row| read_version(row, &mut bots))? {
        let stored = stored?;
        let id = stored.version.id;
        // An id is an index into this list, so the ids must have no gaps.
        if id != versions.next_key() {
            return Err(rusqlite::Error::IntegralValueOutOfRange(0, id.0 as i64));
        }
        versions.push(stored);
    }
    for choice in bots.values().flat_map(BotState::choices) {
        if choice.version >= versions.next_key() {
            return Err(rusqlite::Error::IntegralValueOutOfRange(0, choice.version.0 as i64));
        }
    }
    Ok(Entries { versions, bots, log_length: events::read_length(connection)? })
}

fn read_version(row: &Row<'_>, bots: &mut BTreeMap<Untrusted, BotState>) -> rusqlite::Result<StoredVersion> {
    let (id, bot, number, added, note, hash, source) = row.try_into()?;
    let program: Option<StoredKind> = json(row, 7)?;
    let languages: Option<BTreeMap<String, String>> = json(row, 8)?;
    let state = bots.entry(Untrusted::clone(&bot)).or_default();
    let version = Version {
        id,
        bot,
        number,
        status: state.status(id),
        has_passed: state.has_passed(id),
        played_before: state.played_before(id),
        added,
        note,
        reason: state.reason(id).cloned(),
    };
    Ok(StoredVersion { version, hash, program: program.map(Kind::from), source, languages: languages.map(Languages) })
}
