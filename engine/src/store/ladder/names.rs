//! Giving a bot another name, and erasing an entrant. These alone change what the log already has.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension};

use super::database::LadderStore;
use super::events;
use crate::error::Result;
use crate::spec::{Act, Command, Event, Kind};
use crate::store::columns::to_json;
use crate::store::file;
use crate::store::shapes::StoredKind;
use crate::text::Untrusted;

impl LadderStore {
    /// Each earlier name, with the one that its bot has now.
    pub fn renames(&self) -> Result<BTreeMap<Untrusted, Untrusted>> {
        self.read(|connection| {
            connection.prepare_cached("SELECT old, new FROM renames")?.query_map([], |row| row.try_into())?.collect()
        })
    }

    pub fn rename(&self, old: &Untrusted, new: &Untrusted) -> Result<()> {
        self.write(|connection| {
            change_name(connection, old, new)?;
            connection.execute("DELETE FROM renames WHERE old = ?", [new])?;
            connection.execute("REPLACE INTO renames VALUES (?, ?)", [old, new])?;
            let reason = Some(format!("it was {old}").into());
            events::append_now(connection, Event { reason, ..self.organisers_event(new, Act::Renamed) })
        })
    }

    /// Erases all that the entrant wrote, and takes their bot out. Its scores and moves stay, under the name `new`.
    pub fn forget(&self, bot: &Untrusted, new: &Untrusted) -> Result<()> {
        const OWN: &str = "bot IN (SELECT id FROM versions WHERE bot = ?1)";
        self.write(|connection| {
            for sql in [
                format!("DELETE FROM logs WHERE {OWN}"),
                format!("UPDATE faults SET fault = json_set(json_remove(fault, '$.asked', '$.reply', '$.hint', '$.stderr'), '$.detail', 'erased') WHERE {OWN}"),
                "DELETE FROM assessments WHERE version IN (SELECT id FROM versions WHERE bot = ?1)".into(),
                "DELETE FROM tokens WHERE name = ?1 AND NOT is_staff".into(),
                "DELETE FROM renames WHERE new = ?1".into(),
                "UPDATE events SET reason = NULL, file = NULL WHERE bot = ?1".into(),
            ] {
                connection.execute(&sql, [bot])?;
            }
            let no_program = to_json(&StoredKind::from(Kind::Command(Command { argv: vec!["erased".into()], ..Command::default() })))?;
            let sql = "UPDATE versions SET note = '', hash = 'erased ' || id, program = ?, source = NULL, findings = '[]' WHERE bot = ?";
            connection.execute(sql, (no_program, bot))?;
            change_name(connection, bot, new)?;
            events::append_now(connection, self.organisers_event(new, Act::Retired))?;
            events::append_now(connection, self.organisers_event(new, Act::Forgotten))
        })
    }

    /// SQLite leaves deleted text in its files until they are rewritten. Returns false if a reader kept it from that.
    pub fn wipe_deleted_text(&self) -> Result<bool> {
        let wipe = || {
            self.connection.execute_batch("VACUUM")?;
            self.connection.query_one("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0))
        };
        wipe().map(|is_busy| !is_busy).map_err(|error| file::write_error(&self.path, error))
    }
}

fn change_name(connection: &Connection, old: &Untrusted, new: &Untrusted) -> rusqlite::Result<()> {
    for sql in [
        "UPDATE versions SET bot = ?2 WHERE bot = ?1",
        "UPDATE events SET bot = ?2 WHERE bot = ?1",
        "UPDATE tokens SET name = ?2 WHERE name = ?1 AND NOT is_staff",
        "UPDATE renames SET new = ?2 WHERE new = ?1",
    ] {
        connection.execute(sql, [old, new])?;
    }
    Ok(())
}

pub(super) fn current_name(connection: &Connection, name: &Untrusted) -> rusqlite::Result<Untrusted> {
    let renamed =
        connection.prepare_cached("SELECT new FROM renames WHERE old = ?")?.query_one([name], |row| row.get(0));
    Ok(renamed.optional()?.unwrap_or_else(|| name.clone()))
}
