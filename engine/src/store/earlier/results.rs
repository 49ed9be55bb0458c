//! Results files of formats 1 and 2. They are converted as they are read, and migrated only to be written to.

use rusqlite::{Connection, Row};
use serde_json::{Value, json};

use super::{game_rows, texts};
use crate::record::{Change, Fault, Fingerprint, LogEntry};
use crate::spec::PerBot;
use crate::store::columns::{self, bad_text, to_json};
use crate::store::file::FORMAT_VERSION;
use crate::store::rows;
use crate::store::shapes::StoredSettings;

/// In format 1, a builtin's fingerprint was the referee's version.
const BUILTIN_IN_FORMAT_1: &str = "referee 0.1.0";
/// Format 1 did not have this setting, and its migration to format 2 did not add it.
const BEGAN_IN_FORMAT_1: &str = "settings -> 'no_pin' IS NULL";

/// Reads the things whose stored form depends on the format.
///
/// Another process may migrate the file at any time, so a `Format` holds only in the transaction that it was found in.
#[derive(Clone, Copy)]
pub(in crate::store) enum Format {
    One,
    Two,
    /// An open ladder is always in this one.
    Current,
}

impl Format {
    pub fn of(connection: &Connection) -> rusqlite::Result<Format> {
        connection.prepare_cached("PRAGMA user_version")?.query_one([], |row| row.get(0)).map(Format::numbered)
    }

    fn numbered(number: u32) -> Format {
        match number {
            ..=1 => Format::One,
            2 => Format::Two,
            _ => Format::Current,
        }
    }

    pub fn settings(self, connection: &Connection) -> rusqlite::Result<StoredSettings> {
        connection.query_one("SELECT settings FROM run", [], |row| match self {
            Format::One | Format::Two => {
                let settings = upgrade_settings(columns::json(row, 0)?);
                serde_json::from_value(settings).map_err(|error| bad_text(0, error))
            }
            Format::Current => columns::json(row, 0),
        })
    }

    pub fn has_rounded_times(self, connection: &Connection) -> rusqlite::Result<bool> {
        let column = match self {
            Format::One | Format::Two => BEGAN_IN_FORMAT_1,
            Format::Current => "rounded_times",
        };
        connection.query_one(&format!("SELECT {column} FROM run"), [], |row| row.get(0))
    }

    pub fn fingerprints(self, connection: &Connection) -> rusqlite::Result<PerBot<Fingerprint>> {
        let mut fingerprints = match self {
            Format::One => {
                let mut bots = connection.prepare("SELECT fingerprint FROM bots ORDER BY id")?;
                let read = |row: &Row<'_>| Ok(Fingerprint { summary: row.get(0)?, files: None });
                bots.query_map([], read)?.collect::<rusqlite::Result<_>>()?
            }
            Format::Two => rows::read_fingerprints(connection)?,
            Format::Current => return rows::read_fingerprints(connection),
        };
        for fingerprint in &mut fingerprints {
            if fingerprint.summary == BUILTIN_IN_FORMAT_1 {
                *fingerprint = Fingerprint::of_builtin(1);
            }
        }
        Ok(fingerprints)
    }

    pub fn changes(self, connection: &Connection, bots: usize) -> rusqlite::Result<Vec<Change>> {
        match self {
            Format::One => Ok(Vec::new()),
            Format::Two | Format::Current => rows::read_changes(connection, bots),
        }
    }

    pub fn fault(self, row: &Row<'_>, column: usize) -> rusqlite::Result<Fault> {
        match self {
            Format::One | Format::Two => game_rows::read_fault(row, column),
            Format::Current => rows::read_fault(row, column),
        }
    }

    pub fn log_entry(self, row: &Row<'_>, column: usize) -> rusqlite::Result<LogEntry> {
        match self {
            Format::One | Format::Two => game_rows::read_log_entry(row, column),
            Format::Current => rows::read_log_entry(row, column),
        }
    }
}

/// Adds the keys that came later, and splits the explanations.
fn upgrade_settings(mut settings: Value) -> Value {
    add_missing(&mut settings, "no_pin", json!(false));
    add_missing(&mut settings, "heat", json!(false));
    add_missing(&mut settings, "skipped", json!([]));
    if let Some(test) = settings.get_mut("test") {
        add_missing(test, "mirrored", json!(false));
    }
    for (list, key) in [("/excluded", "reason"), ("/skipped", "reason"), ("/roster/members", "problem")] {
        if let Some(list) = settings.pointer_mut(list) {
            texts::split_explanations(list, key);
        }
    }
    settings
}

fn add_missing(object: &mut Value, key: &str, value: Value) {
    if let Some(object) = object.as_object_mut() {
        object.entry(key).or_insert(value);
    }
}

/// Brings a results file up to the current format. Call it inside a transaction that writes.
pub(in crate::store) fn migrate_results(connection: &Connection) -> rusqlite::Result<()> {
    match Format::of(connection)? {
        Format::One => {
            connection.execute_batch(include_str!("format_1_to_2.sql"))?;
            format_2_to_3(connection)?;
        }
        Format::Two => format_2_to_3(connection)?,
        Format::Current => return Ok(()),
    }
    connection.execute_batch(&format!("PRAGMA user_version = {FORMAT_VERSION}"))
}

fn format_2_to_3(connection: &Connection) -> rusqlite::Result<()> {
    let has_rounded_times = Format::Two.has_rounded_times(connection)?;
    let settings = to_json(&Format::Two.settings(connection)?)?;
    connection.execute_batch("ALTER TABLE run ADD COLUMN rounded_times INTEGER NOT NULL DEFAULT 0")?;
    connection.execute("UPDATE run SET settings = ?, rounded_times = ?", (settings, has_rounded_times))?;

    let builtin = Fingerprint::of_builtin(1).summary;
    connection.execute("UPDATE bots SET fingerprint = ? WHERE fingerprint = ?", (builtin, BUILTIN_IN_FORMAT_1))?;
    game_rows::upgrade_faults(connection, 0)?;
    game_rows::upgrade_logs(connection, 0)
}

/// Copies the faults and logs of the file that is attached as `shard`, whatever its format.
pub(in crate::store) fn copy_faults_and_logs(connection: &Connection) -> rusqlite::Result<()> {
    let last_row = |sql: &str| connection.query_one(sql, [], |row| row.get::<_, i64>(0));
    let last_fault = last_row("SELECT coalesce(max(rowid), 0) FROM main.faults")?;
    let last_entry = last_row("SELECT coalesce(max(rowid), 0) FROM main.logs")?;
    connection.execute_batch(
        "INSERT INTO main.faults SELECT * FROM shard.faults;
         INSERT INTO main.logs SELECT * FROM shard.logs",
    )?;
    match Format::numbered(connection.query_one("PRAGMA shard.user_version", [], |row| row.get(0))?) {
        Format::One | Format::Two => {
            game_rows::upgrade_faults(connection, last_fault)?;
            game_rows::upgrade_logs(connection, last_entry)
        }
        Format::Current => Ok(()),
    }
}
