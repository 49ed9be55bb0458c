//! A ladder's versions, and which of them are active.

use rusqlite::{Connection, OptionalExtension, Row};

use super::database::LadderStore;
use crate::error::Result;
use crate::record::{Finding, Grade};
use crate::spec::{Kind, Status, Version};
use crate::store::rows::{json, to_json};
use crate::text::{Explanation, Untrusted, time_now};

#[derive(Clone)]
pub struct StoredVersion {
    pub id: usize,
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

/// What became of a version that was handed in. Each holds a version's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Added {
    /// It is stored, and waits for its check unless it could not even be read.
    New(usize),
    /// It is what the bot's author handed in last, or what plays now.
    Unchanged(usize),
    /// It is the same as an earlier version, which is now active again.
    Restored(usize),
}

impl Added {
    pub fn id(self) -> usize {
        let (Added::New(id) | Added::Unchanged(id) | Added::Restored(id)) = self;
        id
    }
}

impl LadderStore {
    /// All of them, by id.
    pub fn versions(&self) -> Result<Vec<StoredVersion>> {
        self.read(read_versions)
    }

    pub fn findings(&self, id: usize) -> Result<Vec<Finding>> {
        self.read(|connection| {
            connection.query_one("SELECT findings FROM versions WHERE id = ?", [id], |row| json(row, 0))
        })
    }

    pub fn has_version(&self, bot: &Untrusted, hash: &str) -> Result<bool> {
        self.read(|connection| {
            connection.prepare("SELECT 1 FROM versions WHERE bot = ? AND hash = ?")?.exists((bot.raw(), hash))
        })
    }

    pub fn add_version(&self, new: &NewVersion<'_>) -> Result<Added> {
        self.write(|connection| {
            let sql = "SELECT id, passed, id IN (active, last_added) FROM versions JOIN bots ON name = bot WHERE bot = ? AND hash = ?";
            let same: Option<(usize, Option<bool>, Option<bool>)> =
                connection.query_one(sql, (new.bot.raw(), &new.hash), |row| row.try_into()).optional()?;
            let added = match same {
                Some((id, Some(true), Some(true))) => return Ok(Added::Unchanged(id)),
                Some((id, Some(true), _)) => {
                    connection.execute("UPDATE bots SET active = ? WHERE name = ?", (id, new.bot.raw()))?;
                    Added::Restored(id)
                }
                // What was rejected is checked again, as the machine may since have got what it lacked.
                Some((id, ..)) => {
                    connection.execute("UPDATE versions SET passed = NULL WHERE id = ? AND program IS NOT NULL", [id])?;
                    Added::New(id)
                }
                None => Added::New(insert(connection, new)?),
            };
            let sql = "INSERT INTO bots VALUES (?1, NULL, ?2) ON CONFLICT DO UPDATE SET last_added = ?2";
            connection.execute(sql, (new.bot.raw(), added.id())).map(|_| added)
        })
    }

    /// Stores a version's check. One that passed becomes active, unless a later one has done so meanwhile.
    pub fn finish_check(&self, id: usize, findings: &[Finding]) -> Result<()> {
        let failure = findings.iter().find(|finding| finding.grade == Grade::Failed);
        self.write(|connection| {
            let row =
                (failure.is_none(), failure.map(|finding| finding.explanation().to_string()), to_json(&findings)?, id);
            connection.execute("UPDATE versions SET passed = ?, reason = ?, findings = ? WHERE id = ?", row)?;
            let sql = "UPDATE bots SET active = ?1 WHERE name = (SELECT bot FROM versions WHERE id = ?1 AND passed)
                       AND (last_added = ?1 OR active IS NULL OR active < ?1 AND active != last_added)";
            connection.execute(sql, [id]).map(drop)
        })
    }

    /// Makes a version its bot's active one. With `None`, the bot is retired.
    pub fn set_active(&self, bot: &Untrusted, id: Option<usize>) -> Result<()> {
        self.write(|connection| {
            connection.execute("UPDATE bots SET active = ? WHERE name = ?", (id, bot.raw())).map(drop)
        })
    }
}

fn insert(connection: &Connection, new: &NewVersion<'_>) -> rusqlite::Result<usize> {
    let sql = "INSERT INTO versions (id, bot, number, added, note, hash, program, source, passed, reason)
               SELECT (SELECT count(*) FROM versions), ?1, count(*) + 1, ?2, ?3, ?4, ?5, ?6, ?7, ?8 FROM versions WHERE bot = ?1
               RETURNING id";
    let (program, reason) = (new.program.as_ref().ok().map(to_json).transpose()?, new.program.as_ref().err());
    let (passed, reason) = (reason.map(|_| false), reason.map(Explanation::to_string));
    let row = (new.bot.raw(), time_now(), new.note.raw(), &new.hash, program, &new.source, passed, reason);
    connection.query_one(sql, row, |row| row.get(0))
}

fn read_versions(connection: &Connection) -> rusqlite::Result<Vec<StoredVersion>> {
    let sql = "SELECT id, bot, number, added, note, hash, source, passed, reason, active, coalesce(program, 'null')
               FROM versions JOIN bots ON name = bot ORDER BY id";
    let mut expected_ids = 0..;
    let read = |row: &Row<'_>| {
        type Columns =
            (usize, String, u32, String, String, String, Option<String>, Option<bool>, Option<String>, Option<usize>);
        let (id, bot, number, added, note, hash, source, passed, reason, active): Columns = row.try_into()?;
        if expected_ids.next() != Some(id) {
            return Err(rusqlite::Error::IntegralValueOutOfRange(0, id as i64));
        }
        let status = match (passed, active) {
            (None, _) => Status::Queued,
            (Some(false), _) => Status::Rejected,
            (Some(true), None) => Status::Retired,
            (Some(true), Some(active)) if active == id => Status::Active,
            (Some(true), Some(_)) => Status::Replaced,
        };
        let reason = reason.filter(|_| status == Status::Rejected).map(Explanation::from);
        let version = Version { bot: bot.into(), number, status, added, note: note.into(), reason };
        Ok(StoredVersion { id, version, hash, program: json(row, 10)?, source })
    };
    connection.prepare_cached(sql)?.query_map([], read)?.collect()
}
