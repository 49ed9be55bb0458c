//! Faults and log entries as results formats 1 and 2 and ladder format 1 stored them.

use rusqlite::{Connection, Row};

use super::texts::{self, RETRY_LEAD};
use crate::record::{Fault, LogEntry};
use crate::store::columns::to_json;
use crate::store::rows;
use crate::store::shapes::{StoredFault, StoredLogEntry};

pub(super) fn read_fault(row: &Row<'_>, column: usize) -> rusqlite::Result<Fault> {
    rows::read_fault(row, column).map(texts::without_rerun_command)
}

pub(super) fn read_log_entry(row: &Row<'_>, column: usize) -> rusqlite::Result<LogEntry> {
    rows::read_log_entry(row, column).map(texts::with_retry_error)
}

/// Rewrites the faults that come after this row id.
pub(super) fn upgrade_faults(connection: &Connection, after: i64) -> rusqlite::Result<()> {
    let mut select = connection.prepare("SELECT rowid, fault FROM main.faults WHERE rowid > ?")?;
    let mut update = connection.prepare("UPDATE main.faults SET fault = ? WHERE rowid = ?")?;
    let mut faults = select.query([after])?;
    // SQLite lets a query's current row be changed, so only one is in memory at a time.
    while let Some(row) = faults.next()? {
        let id: i64 = row.get(0)?;
        let fault = StoredFault::from(read_fault(row, 1)?);
        update.execute((to_json(&fault)?, id))?;
    }
    Ok(())
}

/// Rewrites the notes of retries that come after this row id.
pub(super) fn upgrade_logs(connection: &Connection, after: i64) -> rusqlite::Result<()> {
    let mut select = connection.prepare("SELECT rowid, entry FROM main.logs WHERE rowid > ? AND instr(entry, ?)")?;
    let mut update = connection.prepare("UPDATE main.logs SET entry = ? WHERE rowid = ?")?;
    let mut entries = select.query((after, RETRY_LEAD))?;
    while let Some(row) = entries.next()? {
        let id: i64 = row.get(0)?;
        let entry = StoredLogEntry::from(read_log_entry(row, 1)?);
        update.execute((to_json(&entry)?, id))?;
    }
    Ok(())
}
