//! The results of the games that every entrant plays alike.

use std::collections::HashMap;

use rusqlite::Row;

use super::database::LadderStore;
use super::events::{self, LogLength};
use crate::error::Result;
use crate::spec::VersionId;

/// Which games, and who played them. It has no version if that was a builtin, whose name is then in the key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AssessmentId {
    pub key: String,
    pub version: Option<VersionId>,
}

#[derive(Clone, Default)]
pub struct Assessment {
    pub wins: u32,
    /// A hash of its shots. `None` if it made a fault.
    pub moves: Option<String>,
    /// The language of the starter that its source is.
    pub starter: Option<String>,
}

pub type Assessments = HashMap<AssessmentId, Assessment>;

impl LadderStore {
    pub fn assessments(&self) -> Result<Assessments> {
        let sql = "SELECT key, nullif(version, -1), wins, moves, starter FROM assessments";
        let read = |row: &Row<'_>| {
            let (key, version, wins, moves, starter) = row.try_into()?;
            Ok((AssessmentId { key, version }, Assessment { wins, moves, starter }))
        };
        self.read(|connection| connection.prepare_cached(sql)?.query_map([], read)?.collect())
    }

    pub fn has_assessment(&self, id: &AssessmentId) -> Result<bool> {
        let sql = "SELECT 1 FROM assessments WHERE key = ? AND version = coalesce(?, -1)";
        self.read(|connection| connection.prepare_cached(sql)?.exists((&id.key, id.version)))
    }

    /// The first result stands. Returns false, and stores nothing, if its bot may have been rejudged since it began.
    pub fn add_assessment(&self, id: &AssessmentId, result: &Assessment, began: LogLength) -> Result<bool> {
        let sql = "INSERT OR IGNORE INTO assessments VALUES (?, coalesce(?, -1), ?, ?, ?)";
        self.write(|connection| {
            let row = (&id.key, id.version, result.wins, &result.moves, &result.starter);
            Ok(!events::was_rejudged_since(connection, began)? && connection.execute(sql, row)? > 0)
        })
    }
}
