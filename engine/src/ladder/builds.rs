//! A version's build. It can always be made again from the version's source.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::folder::{Ladder, has_build};
use super::locks::Lock;
use super::preparing::spec_of;
use super::trial_uploads::TrialFiles;
use crate::error::{Error, Result, cause};
use crate::pool::Workers;
use crate::prepare::{Builder, copy_folder, remove_folder};
use crate::spec::Command;
use crate::store::ladder::StoredVersion;
use crate::system::RealPath;
use crate::text::{self, Explanation};

/// What Cargo keeps only to build again more quickly. It is most of a Rust bot's size.
const CARGO_CACHES: [&str; 4] = ["deps", "build", "incremental", ".fingerprint"];

pub(super) struct Build {
    command: Command,
    source: PathBuf,
    pub(super) folder: PathBuf,
    /// Held while the folder is changed or copied.
    pub(super) lock: Lock,
}

impl Ladder {
    /// `None` if the version plays from its source.
    pub(super) fn build_of(&self, stored: &StoredVersion) -> Option<Build> {
        let folder = self.files_of(stored);
        let command = spec_of(stored).inside(&folder).command().filter(|_| has_build(stored))?.clone();
        let lock = self.lock(&format!("build-{}", stored.version.id));
        Some(Build { command, source: self.source_of(stored), folder, lock })
    }

    /// The build that these workers need the ladder to keep. Remote ones build for themselves.
    pub(super) fn build_for(&self, stored: &StoredVersion, workers: Workers) -> Option<Build> {
        self.build_of(stored).filter(|_| workers.remote.is_none())
    }

    /// The files that these workers play a version from.
    pub(super) fn files_for(&self, stored: &StoredVersion, workers: Workers) -> PathBuf {
        self.build_for(stored, workers).map_or_else(|| self.source_of(stored), |build| build.folder)
    }

    pub(super) fn lacks_build(&self, stored: &StoredVersion, workers: Workers) -> bool {
        self.build_for(stored, workers).is_some_and(|build| !build.is_whole())
    }
}

impl Build {
    /// `None` if the trial plays from its source.
    pub(super) fn of_trial(files: &TrialFiles) -> Option<Build> {
        let folder = files.folder.join("build");
        let command = files.spec.command().filter(|command| command.build.is_some())?.inside(&folder);
        Some(Build { command, source: files.source.clone(), folder, lock: Lock { path: files.folder.join("lock") } })
    }

    pub(super) fn is_whole(&self) -> bool {
        self.folder.is_dir() && !self.unfinished_mark().exists()
    }

    /// It is there from before the folder is changed until the build is whole, so a kill cannot pass for a build.
    fn unfinished_mark(&self) -> PathBuf {
        self.folder.with_extension("unfinished")
    }

    /// Builds it afresh. The inner error is the build's own failure.
    pub(super) fn make(&self, builder: Builder<'_>) -> Result<Result<(), Explanation>> {
        let _lock = self.lock.take(builder.cancel)?;
        self.make_locked(builder)
    }

    /// For a version that has passed its check, so any failure is the machine's.
    pub(super) fn make_if_missing(&self, builder: Builder<'_>) -> Result<()> {
        let _lock = self.lock.take(builder.cancel)?;
        if self.is_whole() {
            return Ok(());
        }
        let built = self.make_locked(builder)?;
        built.map_err(|why| Error::Failed(format!("its build is gone, and cannot be made again: {why}")))
    }

    fn make_locked(&self, builder: Builder<'_>) -> Result<Result<(), Explanation>> {
        self.mark_unfinished().map_err(|error| self.failure(&error))?;
        let built = copy_folder(&self.source, &self.folder).and_then(|()| builder.build(&self.command));
        if matches!(built, Ok(Ok(_))) {
            if self.command.argv[0] != "cargo" {
                remove_cargo_caches(&self.command.dir);
            }
            fs::remove_file(self.unfinished_mark()).map_err(|error| self.failure(&error))?;
        } else {
            self.remove_locked();
        }
        Ok(built?.map(drop))
    }

    /// Gives its room back, unless someone is working on it.
    pub(super) fn remove(&self) {
        if let Ok(Some(_lock)) = self.lock.try_take() {
            self.remove_locked();
        }
    }

    /// What cannot be removed only takes room.
    fn remove_locked(&self) {
        let _ = self.mark_unfinished();
        if remove_folder(&self.folder).is_ok() {
            let _ = fs::remove_file(self.unfinished_mark());
        }
    }

    fn mark_unfinished(&self) -> io::Result<()> {
        self.folder.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(self.unfinished_mark(), "")
    }

    fn failure(&self, error: &io::Error) -> Error {
        Error::Failed(format!(
            "cannot build in {}: {}\nCheck that the disk has room and the folder is writable.",
            text::path(&self.folder),
            cause(error)
        ))
    }
}

fn remove_cargo_caches(dir: &Path) {
    let release = dir.join("target/release");
    // A build could have left a link to another folder there.
    if release.real_path().is_ok_and(|real| real == release) {
        for cache in CARGO_CACHES {
            let _ = remove_folder(&release.join(cache));
        }
    }
}
