//! A ladder's versions, and which of them are active.

use rusqlite::{Connection, OptionalExtension, Row};

use super::database::LadderStore;
use crate::error::Result;
use crate::record::{Finding, Grade};
use crate::spec::{Kind, PerVersion, Status, Version, VersionId};
use crate::store::columns::{json, to_json};
use crate::store::shapes::{StoredExplanation, StoredFinding, StoredKind};
use crate::text::{Explanation, Untrusted, time_now};

#[derive(Clone)]
pub struct StoredVersion {
    pub version: Version,
    pub hash: String,
    /// A command's `dir` is from the top of `source`. `None` if the submission could not be read.
    pub program: Option<Kind>,
    /// The name of its folder among the ladder's sources.
    pub source: Option<String>,
}

pub struct NewVersion<'a> {
    pub bot: &'a Untrusted,
    pub note: &'a Untrusted,
    pub hash: String,
    /// The error is why the submission could not be read.
    pub program: Result<Kind, Explanation>,
    pub source: Option<String>,
}

/// What became of a version that was handed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Added {
    /// It is stored, and waits for its check unless it could not even be read.
    New(VersionId),
    /// It is what the bot's author handed in last, or what plays now.
    Unchanged(VersionId),
    /// It is the same as an earlier version, which is now active again.
    Restored(VersionId),
}

impl Added {
    pub fn id(self) -> VersionId {
        let (Added::New(id) | Added::Unchanged(id) | Added::Restored(id)) = self;
        id
    }
}

impl LadderStore {
    pub fn versions(&self) -> Result<PerVersion<StoredVersion>> {
        self.read(read_versions)
    }

    pub fn findings(&self, id: VersionId) -> Result<Vec<Finding>> {
        let sql = "SELECT findings FROM versions WHERE id = ?";
        let stored: Vec<StoredFinding> = self.read(|connection| connection.query_one(sql, [id], |row| json(row, 0)))?;
        Ok(stored.into_iter().map(Finding::from).collect())
    }

    pub fn has_version(&self, bot: &Untrusted, hash: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM versions WHERE bot = ? AND hash = ?";
        self.read(|connection| connection.prepare(sql)?.exists((bot, hash)))
    }

    pub fn add_version(&self, new: &NewVersion<'_>) -> Result<Added> {
        self.write(|connection| {
            let added = match find_same(connection, new)? {
                None => Added::New(insert(connection, new)?),
                Some(same) if !same.has_passed => {
                    // What was rejected is checked again, as the machine may since have got what it lacked.
                    let sql = "UPDATE versions SET passed = NULL WHERE id = ? AND program IS NOT NULL";
                    connection.execute(sql, [same.id])?;
                    Added::New(same.id)
                }
                Some(same) if same.is_active_or_last => return Ok(Added::Unchanged(same.id)),
                Some(same) => {
                    write_active(connection, new.bot, Some(same.id))?;
                    Added::Restored(same.id)
                }
            };
            let sql = "INSERT INTO bots VALUES (?1, NULL, ?2) ON CONFLICT DO UPDATE SET last_added = ?2";
            connection.execute(sql, (new.bot, added.id()))?;
            Ok(added)
        })
    }

    /// Stores a version's check. One that passed becomes active, unless a later one has done so meanwhile.
    pub fn finish_check(&self, id: VersionId, findings: &[Finding]) -> Result<()> {
        let failure = findings.iter().find(|finding| finding.grade == Grade::Failed);
        let findings: Vec<StoredFinding> = findings.iter().cloned().map(StoredFinding::from).collect();
        self.write(|connection| {
            let refusal = failure.map(|finding| refusal_json(&finding.explanation())).transpose()?;
            let sql = "UPDATE versions SET passed = ?, refusal = ?, findings = ? WHERE id = ?";
            connection.execute(sql, (failure.is_none(), refusal, to_json(&findings)?, id))?;
            let sql = "UPDATE bots SET active = ?1 WHERE name = (SELECT bot FROM versions WHERE id = ?1 AND passed)
                       AND (last_added = ?1 OR active IS NULL OR active < ?1 AND active != last_added)";
            connection.execute(sql, [id])?;
            Ok(())
        })
    }

    /// Makes a version its bot's active one. With `None`, the bot is retired.
    pub fn set_active(&self, bot: &Untrusted, id: Option<VersionId>) -> Result<()> {
        self.write(|connection| write_active(connection, bot, id))
    }
}

/// A stored version that has the same bot and hash as a new one.
struct SameVersion {
    id: VersionId,
    has_passed: bool,
    /// Whether it is the one that plays, or the one that was handed in last.
    is_active_or_last: bool,
}

fn find_same(connection: &Connection, new: &NewVersion<'_>) -> rusqlite::Result<Option<SameVersion>> {
    let sql = "SELECT id, passed IS 1, id IS active OR id = last_added
               FROM versions JOIN bots ON name = bot WHERE bot = ? AND hash = ?";
    let read = |row: &Row<'_>| {
        let (id, has_passed, is_active_or_last) = row.try_into()?;
        Ok(SameVersion { id, has_passed, is_active_or_last })
    };
    connection.query_one(sql, (new.bot, &new.hash), read).optional()
}

fn write_active(connection: &Connection, bot: &Untrusted, id: Option<VersionId>) -> rusqlite::Result<()> {
    connection.execute("UPDATE bots SET active = ? WHERE name = ?", (id, bot))?;
    Ok(())
}

fn insert(connection: &Connection, new: &NewVersion<'_>) -> rusqlite::Result<VersionId> {
    let sql = "INSERT INTO versions (id, bot, number, added, note, hash, program, source, passed, refusal)
               SELECT (SELECT count(*) FROM versions), ?1, count(*) + 1, ?2, ?3, ?4, ?5, ?6, ?7, ?8
               FROM versions WHERE bot = ?1
               RETURNING id";
    // A submission that could not be read is rejected at once, with no check.
    let (program, passed, refusal) = match &new.program {
        Ok(program) => (Some(to_json(&StoredKind::from(program.clone()))?), None, None),
        Err(why) => (None, Some(false), Some(refusal_json(why)?)),
    };
    let row = (new.bot, time_now(), new.note, &new.hash, program, &new.source, passed, refusal);
    connection.query_one(sql, row, |row| row.get(0))
}

fn refusal_json(why: &Explanation) -> rusqlite::Result<String> {
    to_json(&StoredExplanation::from(why.clone()))
}

fn read_versions(connection: &Connection) -> rusqlite::Result<PerVersion<StoredVersion>> {
    let sql = "SELECT id, bot, number, added, note, hash, source, passed, active,
                      coalesce(refusal, 'null'), coalesce(program, 'null')
               FROM versions JOIN bots ON name = bot ORDER BY id";
    let mut statement = connection.prepare_cached(sql)?;
    let mut versions = PerVersion::new();
    for stored in statement.query_map([], read_version)? {
        let stored = stored?;
        let id = stored.version.id;
        // An id is an index into this list, so the ids must have no gaps.
        if id != versions.next_key() {
            return Err(rusqlite::Error::IntegralValueOutOfRange(0, id.0 as i64));
        }
        versions.push(stored);
    }
    Ok(versions)
}

fn read_version(row: &Row<'_>) -> rusqlite::Result<StoredVersion> {
    let (id, bot, number, added, note, hash, source, passed, active) = row.try_into()?;
    let status = status_of(id, passed, active);
    // A version that waits to be checked again still has the reason from the last time.
    let refusal: Option<StoredExplanation> = if status == Status::Rejected { json(row, 9)? } else { None };
    let program: Option<StoredKind> = json(row, 10)?;
    let version = Version { id, bot, number, status, added, note, reason: refusal.map(Explanation::from) };
    Ok(StoredVersion { version, hash, program: program.map(Kind::from), source })
}

/// `active` is the active version of the same bot.
fn status_of(id: VersionId, passed: Option<bool>, active: Option<VersionId>) -> Status {
    match (passed, active) {
        (None, _) => Status::Queued,
        (Some(false), _) => Status::Rejected,
        (Some(true), None) => Status::Retired,
        (Some(true), Some(active)) if active == id => Status::Active,
        (Some(true), Some(_)) => Status::Replaced,
    }
}
