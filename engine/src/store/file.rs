//! Opening a results file, and refusing one that is truncated, from another program, or too new.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};

use super::waiting;
use crate::error::{Error, Result, cause};
use crate::spec::LADDER_FILE;
use crate::system::has_locks;
use crate::text;

/// "RFRE", in the header of every results file.
pub(super) const APPLICATION_ID: u32 = 0x5246_5245;
pub(super) const FORMAT_VERSION: u32 = 3;
const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";
const HEADER_BYTES: usize = 100;

/// Whether this is an SQLite file. A pipe is not looked into, as that would drain it.
pub fn is_database(path: &Path) -> bool {
    path.is_file() && read_header(path).is_ok_and(|header| header.starts_with(SQLITE_MAGIC))
}

/// Whether these are the first bytes of a results file, or of one that is still empty.
pub fn could_begin_results(bytes: &[u8]) -> bool {
    bytes.is_empty() || Header::parse(bytes).application_id == u64::from(APPLICATION_ID)
}

fn read_header(path: &Path) -> io::Result<Vec<u8>> {
    let mut header = Vec::new();
    File::open(path)?.take(HEADER_BYTES as u64).read_to_end(&mut header)?;
    Ok(header)
}

/// What an SQLite header says. The bytes that a short one lacks are left out of its numbers.
struct Header {
    file_size: u64,
    format: u64,
    application_id: u64,
}

impl Header {
    fn parse(bytes: &[u8]) -> Header {
        let number_at = |offset: usize, size: usize| {
            let digits = bytes.iter().skip(offset).take(size);
            digits.fold(0, |sum, &byte| sum << 8 | u64::from(byte))
        };
        let page_size = match number_at(16, 2) {
            1 => 65_536,
            size => size,
        };
        Header { file_size: page_size * number_at(28, 4), format: number_at(60, 4), application_id: number_at(68, 4) }
    }
}

/// Checks the header by hand, as SQLite may write to a file that it is asked to open.
pub(super) fn check(path: &Path) -> Result<()> {
    let refuse = |why: &str| Error::Input(format!("{} {why}", text::path(path)));
    let unreadable = |error| refuse(&format!("cannot be read: {}\nName a results file (.db).", cause(&error)));
    if !path.metadata().map_err(unreadable)?.is_file() {
        let is_ladder = path.join(LADDER_FILE).exists();
        let why = if is_ladder {
            "is a ladder, and not a run\n`referee ladder run` plays it."
        } else {
            "is no results file and no ladder\nName a .db file, or a ladder's folder."
        };
        return Err(refuse(why));
    }
    let bytes = read_header(path).map_err(unreadable)?;
    if bytes.is_empty() {
        return Err(refuse("is empty: its run ended before play began\nRemove it, and start the run again."));
    }
    let header = Header::parse(&bytes);
    let is_header_whole = bytes.len() == HEADER_BYTES;
    if !bytes.starts_with(SQLITE_MAGIC) || (is_header_whole && header.application_id != u64::from(APPLICATION_ID)) {
        return Err(refuse("is not a referee results file\nName a .db file that a tournament or a match wrote."));
    }
    if header.format > FORMAT_VERSION.into() {
        return Err(from_later_referee(path, header.format, FORMAT_VERSION));
    }
    // In the middle of a commit the header may run ahead of the file; the journal then puts that right.
    let is_mid_commit = Path::new(&format!("{}-journal", path.display())).exists();
    if !is_header_whole || (!is_mid_commit && path.metadata().map_err(unreadable)?.len() < header.file_size) {
        return Err(refuse("is cut short\nCopy it again from where it was written."));
    }
    Ok(())
}

/// Even a reader opens the file for writing if it can, so that SQLite can roll back an interrupted commit.
pub(super) fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    // No referee writes to a filesystem without locks, so a reader there needs none.
    let lacks_locks = File::open(path).is_ok_and(|file| !has_locks(&file));
    let mut connection = if lacks_locks {
        Connection::open_with_flags_and_vfs(name_for_sqlite(path), flags, "unix-none")?
    } else {
        Connection::open_with_flags(name_for_sqlite(path), flags)?
    };
    connection.set_prepared_statement_cache_capacity(32);
    connection.busy_handler(Some(waiting::as_reader))?;
    Ok(connection)
}

/// With "./" in front, SQLite cannot mistake the name for a URI or for ":memory:".
pub(super) fn name_for_sqlite(path: &Path) -> PathBuf {
    Path::new(".").join(path)
}

pub(super) fn from_later_referee(path: &Path, format: u64, newest_known: u32) -> Error {
    let formats = format!("it has format {format}, and this one reads up to {newest_known}");
    Error::Input(format!("{} is from a later referee: {formats}\nUpgrade referee to open it.", text::path(path)))
}

/// Whether an error comes from what a file holds, and not from the disk or from another program.
pub(super) fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error, rusqlite::Error::FromSqlConversionFailure(..))
        || error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt)
}

pub(super) fn damaged(path: &Path, why: impl std::fmt::Display) -> Error {
    let why = text::escape(&why.to_string());
    Error::Input(format!("{} is damaged: {why}\nUse another copy of it.", text::path(path)))
}

pub(super) fn read_error(path: &Path, error: rusqlite::Error) -> Error {
    let name = text::path(path);
    Error::Failed(match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy) => format!(
            "{name} stays locked\nIf its run is suspended, continue it. If a program such as sqlite3 has it open, close that."
        ),
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::SystemIoFailure | ErrorCode::DiskFull) => {
            format!("cannot read {name}: {error}\nCopy it, and any -journal beside it, to a writable folder.")
        }
        _ => return damaged(path, error),
    })
}

pub(super) fn write_error(path: &Path, error: rusqlite::Error) -> Error {
    if is_damage(&error) {
        return damaged(path, error);
    }
    let is_reported =
        error.sqlite_error().is_some_and(|error| error.extended_code.get() == ffi::SQLITE_READONLY_DBMOVED);
    let has_moved = is_reported || !path.exists();
    let why = match error.sqlite_error_code() {
        _ if has_moved => "it was moved, renamed or deleted during the run".into(),
        Some(ErrorCode::DatabaseBusy) => "another program keeps it locked\nClose that program.".into(),
        _ => format!("{error}\nCheck that the disk has room and the folder is writable."),
    };
    Error::Failed(format!("cannot write {}: {why}", text::path(path)))
}
