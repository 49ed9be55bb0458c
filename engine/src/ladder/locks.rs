//! Locks between the referees that use one ladder. Each is free again when its file is closed, also after a kill.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use crate::error::{Error, Result, cause};
use crate::system::Cancel;
use crate::text;

/// It is not inside `.work`, as deleting a lock that is held would let a second referee take it.
pub(super) const LOCKS_FOLDER: &str = "locks";
const POLL: Duration = Duration::from_millis(30);

#[derive(Clone)]
pub(super) struct Lock {
    pub(super) path: PathBuf,
}

impl Lock {
    /// `None` if another has it.
    pub(super) fn try_take(&self) -> Result<Option<File>> {
        let file = self.open()?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(self.failure(&error)),
        }
    }

    /// Tries for a moment, as a referee that was just killed may still have it.
    pub(super) fn take_soon(&self) -> Result<Option<File>> {
        for _ in 0..10 {
            match self.try_take()? {
                Some(file) => return Ok(Some(file)),
                None => Cancel::default().wait(POLL)?,
            }
        }
        Ok(None)
    }

    /// Waits until nobody else has it.
    pub(super) fn take(&self, cancel: &Cancel) -> Result<File> {
        loop {
            match self.try_take()? {
                Some(file) => return Ok(file),
                None => cancel.wait(POLL)?,
            }
        }
    }

    /// Any number may share it at once.
    pub(super) fn share(&self) -> Result<File> {
        let file = self.open()?;
        file.lock_shared().map_err(|error| self.failure(&error))?;
        Ok(file)
    }

    fn open(&self) -> Result<File> {
        let folder_made = self.path.parent().map_or(Ok(()), fs::create_dir_all);
        let opened = folder_made.and_then(|()| File::options().read(true).append(true).create(true).open(&self.path));
        opened.map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &io::Error) -> Error {
        Error::Input(format!(
            "cannot lock {}: {}\nA ladder needs a writable folder on a local disk.",
            text::path(&self.path),
            cause(error)
        ))
    }
}
