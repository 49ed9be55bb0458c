//! Opening a results file, and refusing one that is not whole, not ours, or too new.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::error::{Error, Result, cause};
use crate::text;

/// "RFRE", in the header of every results file.
pub(super) const APPLICATION_ID: u32 = 0x5246_5245;
pub(super) const FORMAT_VERSION: u32 = 1;
const PATIENCE: Duration = Duration::from_secs(30);

/// Checks the header by hand, as SQLite may write to a file that it is asked to open.
pub(super) fn check(path: &Path) -> Result<()> {
    let refuse = |why: &str| Error::Input(format!("{} {why}", text::path(path)));
    let unreadable = |error| refuse(&format!("cannot be read: {}\nName a results file (.db).", cause(&error)));
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err(refuse("is not a file\nName a results file (.db)."));
    }
    let mut header = Vec::new();
    let file = File::open(path).map_err(unreadable)?;
    (&file).take(100).read_to_end(&mut header).map_err(unreadable)?;
    let number =
        |at: usize, size: usize| header.iter().skip(at).take(size).fold(0, |sum, &byte| sum << 8 | u64::from(byte));
    if header.is_empty() {
        return Err(refuse("is empty: its run ended before play began\nRemove it, and start the run again."));
    }
    if !header.starts_with(b"SQLite format 3\0") || (header.len() == 100 && number(68, 4) != u64::from(APPLICATION_ID))
    {
        return Err(refuse("is not a referee results file\nName a .db file that a tournament or a match wrote."));
    }
    if number(60, 4) > FORMAT_VERSION.into() {
        let versions = format!("it has format {}, and this one reads up to {FORMAT_VERSION}", number(60, 4));
        return Err(refuse(&format!("is from a later referee: {versions}\nUpgrade referee to open it.")));
    }
    // In the middle of a commit the header may run ahead of the file; the journal then puts that right.
    let is_mid_commit = Path::new(&format!("{}-journal", path.display())).exists();
    if header.len() < 100
        || (!is_mid_commit && file.metadata().map_err(unreadable)?.len() < number(16, 2) * number(28, 4))
    {
        return Err(refuse("is cut short\nCopy it again from where it was written."));
    }
    Ok(())
}

/// A reader too opens for writing where it may, to roll back a commit that a kill cut off.
pub(super) fn connect(path: &Path) -> rusqlite::Result<Connection> {
    // With "./" in front, SQLite takes no name for a URI or for ":memory:".
    let connection = Connection::open_with_flags(
        Path::new(".").join(path),
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    connection.busy_timeout(PATIENCE)?;
    Ok(connection)
}

pub(super) fn damaged(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::Input(format!("{} is damaged: {}\nUse another copy of it.", text::path(path), text::inert(&why.to_string())))
}

pub(super) fn read_error(path: &Path, error: rusqlite::Error) -> Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy) => {
            Error::Failed(format!("{} stays locked\nIf its run is suspended, continue it.", text::path(path)))
        }
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::SystemIoFailure | ErrorCode::DiskFull) => {
            Error::Failed(format!(
                "cannot read {}: {error}\nCopy it, and any -journal beside it, to a writable folder.",
                text::path(path)
            ))
        }
        _ => damaged(path, error),
    }
}

pub(super) fn write_error(path: &Path, error: rusqlite::Error) -> Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy) => Error::Failed(format!(
            "cannot write {}: another program keeps it locked\nClose that program.",
            text::path(path)
        )),
        Some(ErrorCode::DatabaseCorrupt) => damaged(path, error),
        _ => Error::Failed(format!(
            "cannot write {}: {error}\nCheck that the disk has room and the folder is writable.",
            text::path(path)
        )),
    }
}
