//! Making and opening a ladder's database.
//!
//! Only SQLite may open the file: closing any other descriptor of it would drop the locks of every connection.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

use crate::error::{Error, Result};
use crate::spec::Conditions;
use crate::store::rows::json;
use crate::store::{file, waiting};
use crate::text::{self, Untrusted};

pub const LADDER_DATABASE: &str = "ladder.db";
/// "RFLA".
const APPLICATION_ID: u32 = 0x5246_4c41;
const FORMAT_VERSION: u32 = 1;

pub struct LadderStore {
    path: PathBuf,
    pub(in crate::store) connection: Connection,
}

impl LadderStore {
    pub fn create(folder: &Path, seed: &Untrusted) -> Result<LadderStore> {
        let path = folder.join(LADDER_DATABASE);
        let create = || {
            let connection = Connection::open(Path::new(".").join(&path))?;
            // With `auto_vacuum`, the file shrinks when games are pruned.
            connection.execute_batch(&format!(
                "PRAGMA page_size = 8192; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; BEGIN;
                 PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; {} {}",
                include_str!("schema.sql"),
                include_str!("../games.sql")
            ))?;
            connection.execute(
                "INSERT INTO ladder VALUES (?, ?, ?, NULL)",
                (env!("CARGO_PKG_VERSION"), text::time_now(), seed.raw()),
            )?;
            connection.execute_batch("COMMIT")
        };
        create().map_err(|error| file::write_error(&path, error))?;
        LadderStore::open(folder)
    }

    pub fn open(folder: &Path) -> Result<LadderStore> {
        let path = folder.join(LADDER_DATABASE);
        let open = || {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let mut connection = Connection::open_with_flags(Path::new(".").join(&path), flags)?;
            connection.busy_handler(Some(waiting::as_reader))?;
            connection.set_prepared_statement_cache_capacity(32);
            let sql = "SELECT * FROM pragma_application_id, pragma_user_version";
            let header: (u32, u32) = connection.query_one(sql, [], |row| row.try_into())?;
            // A commit survives the referee being killed. Only a power cut can lose the last ones.
            connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16777216")?;
            Ok((connection, header))
        };
        let refuse = |why: &str| Err(Error::Input(format!("{} {why}", text::path(&path))));
        match open().map_err(|error| file::read_error(&path, error))? {
            (connection, (APPLICATION_ID, FORMAT_VERSION)) => Ok(LadderStore { path, connection }),
            (_, (APPLICATION_ID, format)) => refuse(&format!(
                "is from a later referee: it has format {format}, and this one reads up to {FORMAT_VERSION}\n\
                 Upgrade referee to open it."
            )),
            _ => refuse("is not a ladder's database\nRestore it from a backup, or start a new ladder."),
        }
    }

    pub fn seed(&self) -> Result<Untrusted> {
        self.read(|connection| connection.query_one("SELECT seed FROM ladder", [], |row| row.get::<_, String>(0)))
            .map(Untrusted::from)
    }

    /// What the stored games were played under, if there are any.
    pub fn conditions(&self) -> Result<Option<Conditions>> {
        self.read(|connection| {
            connection.query_one("SELECT coalesce(conditions, 'null') FROM ladder", [], |row| json(row, 0))
        })
    }

    /// A number that changes whenever another connection has written.
    pub fn change_count(&self) -> Result<i64> {
        self.read(|connection| connection.prepare_cached("PRAGMA data_version")?.query_one([], |row| row.get(0)))
    }

    /// Runs queries on one snapshot.
    pub(super) fn read<T>(&self, queries: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let result = self.connection.unchecked_transaction().and_then(|snapshot| queries(&snapshot));
        result.map_err(|error| file::read_error(&self.path, error))
    }

    /// Makes all the changes or none.
    pub(super) fn write<T>(&self, changes: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let write = || {
            let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
            let result = changes(&transaction)?;
            transaction.commit().map(|()| result)
        };
        write().map_err(|error| file::write_error(&self.path, error))
    }
}
