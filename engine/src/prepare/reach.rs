//! The one way in which the referee opens a path that an entrant chose, by a word of a command or by a link.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use referee_process::sys;

use super::host::Host;
use crate::system::RealPath;

/// Enough for a binary's header or a `#!` line.
const FIRST_BYTES: u64 = 256;

/// What the referee may open or list on behalf of one bot.
///
/// With the sandbox, that is what the bot itself may read. No path changes between being judged and being opened, as
/// only the bot's build can write there, and nothing is looked at while that runs.
pub(crate) struct Reach {
    /// Files and folders, with their links resolved. `None` for a bot that has all the organiser's rights.
    allowed: Option<Vec<PathBuf>>,
}

impl Reach {
    pub(crate) const ANYWHERE: Reach = Reach { allowed: None };

    /// For a bot whose own folder is `dir`.
    pub(super) fn of(dir: &Path, host: &Host) -> Reach {
        let allowed = host.sandbox().map(|sandbox| sandbox.readable.iter().cloned().chain(dir.real_path()).collect());
        Reach { allowed }
    }

    pub(super) fn is_confined(&self) -> bool {
        self.allowed.is_some()
    }

    /// Whether the path leads to something within reach.
    pub(super) fn has(&self, path: &Path) -> bool {
        let Some(allowed) = &self.allowed else { return true };
        path.real_path().is_ok_and(|real| allowed.iter().any(|top| real.starts_with(top)))
    }

    /// Whether the path leads to a file that may be opened.
    /// A named pipe would hang, and closing a database that the referee has open would drop its lock.
    pub(crate) fn has_file(&self, path: &Path) -> bool {
        path.is_file() && self.has(path) && !sys::is_locked_here(path)
    }

    pub(super) fn open(&self, path: &Path) -> io::Result<File> {
        // A link on the way could lie in a scratch folder, where a running bot can change it.
        let path = if self.is_confined() { &path.real_path()? } else { path };
        if self.has_file(path) { File::open(path) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    }

    /// A file's first bytes, or none if it cannot be read.
    pub(super) fn first_bytes(&self, path: &Path) -> Vec<u8> {
        let mut bytes = Vec::new();
        let _ = self.open(path).and_then(|file| file.take(FIRST_BYTES).read_to_end(&mut bytes));
        bytes
    }
}
