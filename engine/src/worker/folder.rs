//! The temporary folder in which a worker keeps its bots.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result, cause};
use crate::prepare::remove_folder;
use crate::system::{self, RealPath};
use crate::text;

const PREFIX: &str = "referee-worker-";
const LOCK: &str = "lock";

/// It is removed when this is dropped. If the worker is killed, the next one on this machine removes it.
pub(super) struct WorkerFolder {
    path: PathBuf,
    lock: Option<File>,
}

impl WorkerFolder {
    pub(super) fn create() -> Result<WorkerFolder> {
        let parent = std::env::temp_dir();
        remove_abandoned(&parent);
        WorkerFolder::create_in(&parent).map_err(|error| {
            let advice = "Make room there, or set TMPDIR.";
            Error::Failed(format!("cannot make a folder in {}: {}\n{advice}", text::path(&parent), cause(&error)))
        })
    }

    fn create_in(parent: &Path) -> io::Result<WorkerFolder> {
        let path = system::make_private_folder_in(&parent.real_path()?, PREFIX)?;
        // The lock gets its name only once it is held, so that no other worker can take it first.
        let unnamed = path.join("new-lock");
        let lock = File::create(&unnamed)?;
        if lock.try_lock().is_ok() {
            fs::rename(unnamed, path.join(LOCK))?;
        }
        Ok(WorkerFolder { path, lock: Some(lock) })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for WorkerFolder {
    fn drop(&mut self) {
        self.lock = None;
        let _ = remove_folder(&self.path);
    }
}

fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let lock = entry.path().join(LOCK);
        let is_abandoned = || lock.is_file() && File::open(&lock).is_ok_and(|file| file.try_lock().is_ok());
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_abandoned() {
            let _ = remove_folder(&entry.path());
        }
    }
}
