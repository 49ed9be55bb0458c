//! Making and opening a ladder's database.
//!
//! Only SQLite may open the file: closing any other descriptor of it would drop the locks of every connection.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

use crate::error::{Error, Result};
use crate::spec::Conditions;
use crate::store::columns::json;
use crate::store::shapes::StoredConditions;
use crate::store::{earlier, file, rows, waiting};
use crate::text::{self, Untrusted};

pub const LADDER_DATABASE: &str = "ladder.db";
/// "RFLA".
const APPLICATION_ID: u32 = 0x5246_4c41;
const FORMAT_VERSION: u32 = 2;

pub struct LadderStore {
    pub(super) path: PathBuf,
    /// The member of staff who is acting, if it is not the organiser.
    pub(crate) staff: Option<Untrusted>,
    pub(in crate::store) connection: Connection,
}

impl LadderStore {
    pub fn create(folder: &Path, seed: &Untrusted) -> Result<LadderStore> {
        let path = folder.join(LADDER_DATABASE);
        create_database(&path, seed).map_err(|error| file::write_error(&path, error))?;
        LadderStore::open(folder)
    }

    /// A ladder of an earlier format is migrated.
    pub fn open(folder: &Path) -> Result<LadderStore> {
        let path = folder.join(LADDER_DATABASE);
        let connection = connect(&path).map_err(|error| file::read_error(&path, error))?;
        let store = LadderStore { path, staff: None, connection };
        let (application_id, mut format) = store.read(read_header)?;
        if application_id != APPLICATION_ID {
            let advice = "Restore it from a backup, or start a new ladder.";
            return Err(Error::Input(format!("{} is not a ladder's database\n{advice}", text::path(&store.path))));
        }
        if format < FORMAT_VERSION {
            format = store.write(migrate)?;
        }
        if format > FORMAT_VERSION {
            return Err(file::from_later_referee(&store.path, format.into(), FORMAT_VERSION));
        }
        Ok(store)
    }

    pub fn seed(&self) -> Result<Untrusted> {
        self.read(|connection| connection.query_one("SELECT seed FROM ladder", [], |row| row.get(0)))
    }

    /// What the stored games were played under, if there are any.
    pub fn conditions(&self) -> Result<Option<Conditions>> {
        let sql = "SELECT coalesce(conditions, 'null') FROM ladder";
        let stored: Option<StoredConditions> =
            self.read(|connection| connection.query_one(sql, [], |row| json(row, 0)))?;
        Ok(stored.map(Conditions::from))
    }

    /// A number that changes whenever another connection has written.
    pub fn change_count(&self) -> Result<i64> {
        self.read(|connection| connection.prepare_cached("PRAGMA data_version")?.query_one([], |row| row.get(0)))
    }

    /// Writes the database as it is at one moment into another folder. Play goes on meanwhile.
    pub fn copy_into(&self, folder: &Path) -> Result<()> {
        let copy = folder.join(LADDER_DATABASE);
        let name = file::name_for_sqlite(&copy);
        let write = || {
            self.connection.execute("VACUUM INTO ?", [name.to_string_lossy()])?;
            Connection::open(&name)?.execute_batch("PRAGMA journal_mode = WAL")
        };
        write().map_err(|error| file::write_error(&copy, error))
    }

    /// Runs queries on one snapshot.
    pub(super) fn read<T>(&self, queries: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        rows::in_snapshot(&self.connection, queries).map_err(|error| file::read_error(&self.path, error))
    }

    /// Makes all the changes or none.
    pub(super) fn write<T>(&self, changes: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let write = || {
            let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
            let result = changes(&transaction)?;
            transaction.commit()?;
            Ok(result)
        };
        write().map_err(|error| file::write_error(&self.path, error))
    }
}

fn create_database(path: &Path, seed: &Untrusted) -> rusqlite::Result<()> {
    let connection = Connection::open(file::name_for_sqlite(path))?;
    // With `auto_vacuum`, the file shrinks when games are pruned.
    connection.execute_batch(&format!(
        "PRAGMA page_size = 8192;
         PRAGMA auto_vacuum = FULL;
         PRAGMA journal_mode = WAL;
         BEGIN;
         PRAGMA application_id = {APPLICATION_ID};
         PRAGMA user_version = {FORMAT_VERSION}"
    ))?;
    connection.execute_batch(include_str!("schema.sql"))?;
    connection.execute_batch(include_str!("events.sql"))?;
    connection.execute_batch(include_str!("course.sql"))?;
    connection.execute_batch(include_str!("../games.sql"))?;
    let sql = "INSERT INTO ladder (referee_version, created, seed) VALUES (?, ?, ?)";
    connection.execute(sql, (env!("CARGO_PKG_VERSION"), text::time_now(), seed))?;
    connection.execute_batch("COMMIT")
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(file::name_for_sqlite(path), flags)?;
    connection.busy_handler(Some(waiting::as_reader))?;
    connection.set_prepared_statement_cache_capacity(32);
    // A commit survives the referee being killed. Only a power cut can lose the last ones.
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16777216")?;
    Ok(connection)
}

/// The application's id, and the format.
fn read_header(connection: &Connection) -> rusqlite::Result<(u32, u32)> {
    connection.query_one("SELECT * FROM pragma_application_id, pragma_user_version", [], |row| row.try_into())
}

/// Returns the format that the ladder has afterwards.
fn migrate(connection: &Connection) -> rusqlite::Result<u32> {
    // Another process may have migrated it while this one waited for its turn to write.
    let (_, format) = read_header(connection)?;
    if format >= FORMAT_VERSION {
        return Ok(format);
    }
    earlier::migrate_ladder(connection, format)?;
    connection.execute_batch(&format!("PRAGMA user_version = {FORMAT_VERSION}"))?;
    Ok(FORMAT_VERSION)
}
