//! Where each match was played, if that was on a worker.

use rusqlite::{Connection, OptionalExtension};

use crate::spec::MatchId;
use crate::text::Untrusted;

const TABLE: &str = "played_on";

/// With `None`, it forgets where an earlier attempt at the match was played.
pub(super) fn write(connection: &Connection, id: MatchId, host: Option<&Untrusted>) -> rusqlite::Result<()> {
    let has_table = connection.table_exists(Some("main"), TABLE)?;
    if let Some(host) = host {
        if !has_table {
            connection.execute_batch(include_str!("played_on.sql"))?;
        }
        connection.prepare_cached("REPLACE INTO played_on VALUES (?, ?)")?.execute((id, host))?;
    } else if has_table {
        connection.prepare_cached("DELETE FROM played_on WHERE match = ?")?.execute([id])?;
    }
    Ok(())
}

pub(super) fn read(connection: &Connection, id: MatchId) -> rusqlite::Result<Option<Untrusted>> {
    if !connection.table_exists(Some("main"), TABLE)? {
        return Ok(None);
    }
    connection.query_one("SELECT host FROM played_on WHERE match = ?", [id], |row| row.get(0)).optional()
}

/// From the database that is attached as `shard`.
pub(super) fn copy_from_shard(connection: &Connection) -> rusqlite::Result<()> {
    if connection.table_exists(Some("shard"), TABLE)? {
        connection.execute_batch(include_str!("played_on.sql"))?;
        connection.execute_batch("INSERT INTO main.played_on SELECT * FROM shard.played_on")?;
    }
    Ok(())
}
