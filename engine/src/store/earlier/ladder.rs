//! Ladders of format 1, which are migrated when they are opened.

use rusqlite::{Connection, Row};

use super::{game_rows, ladder_log, texts};
use crate::record::Finding;
use crate::spec::VersionId;
use crate::store::columns::{bad_text, json, to_json};
use crate::store::shapes::StoredFinding;

/// Brings a ladder's tables from this format up to the current one. Call it inside a transaction that writes.
pub(in crate::store) fn migrate_ladder(connection: &Connection, format: u32) -> rusqlite::Result<()> {
    if format < 2 {
        format_1_to_2(connection)?;
    }
    Ok(())
}

fn format_1_to_2(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch(include_str!("../ladder/events.sql"))?;
    connection.execute_batch(include_str!("../ladder/course.sql"))?;
    ladder_log::write_events(connection)?;
    // An earlier referee may still have the ladder open. Without these it stops before it stores anything more.
    connection.execute_batch(
        "DROP TABLE bots;
         INSERT INTO tokens SELECT token_hash, bot, 0, '', created, NULL, NULL FROM invitations;
         DROP TABLE invitations;
         ALTER TABLE versions DROP COLUMN passed;
         ALTER TABLE versions DROP COLUMN reason;
         ALTER TABLE versions ADD COLUMN languages TEXT;
         ALTER TABLE matches ADD COLUMN tallies TEXT;
         ALTER TABLE matches ADD COLUMN is_void INTEGER NOT NULL DEFAULT 0",
    )?;
    upgrade_findings(connection)?;
    game_rows::upgrade_faults(connection, 0)?;
    game_rows::upgrade_logs(connection, 0)
}

fn upgrade_findings(connection: &Connection) -> rusqlite::Result<()> {
    let mut select = connection.prepare("SELECT id, findings FROM versions")?;
    let mut update = connection.prepare("UPDATE versions SET findings = ? WHERE id = ?")?;
    let mut versions = select.query([])?;
    while let Some(row) = versions.next()? {
        let id: VersionId = row.get(0)?;
        update.execute((to_json(&read_findings(row, 1)?)?, id))?;
    }
    Ok(())
}

fn read_findings(row: &Row<'_>, column: usize) -> rusqlite::Result<Vec<StoredFinding>> {
    let mut findings = json(row, column)?;
    texts::split_explanations(&mut findings, "detail");
    let findings: Vec<StoredFinding> = serde_json::from_value(findings).map_err(|error| bad_text(column, error))?;
    Ok(findings.into_iter().map(upgrade_finding).collect())
}

fn upgrade_finding(stored: StoredFinding) -> StoredFinding {
    let mut finding = Finding::from(stored);
    finding.log = finding.log.into_iter().map(texts::with_retry_error).collect();
    finding.into()
}
