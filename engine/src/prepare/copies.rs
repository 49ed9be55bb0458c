//! Copying a bot's folder, and telling whether the bot has changed its copy.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use referee_process::sys;
use walkdir::WalkDir;

use crate::error::{Error, Result, cause};
use crate::text;

/// Where the copies go: beside the tournament file, or else in the current folder.
pub const COPIES_FOLDER: &str = ".referee";

/// A copy of a folder, which is removed when this is dropped.
pub(super) struct WorkingCopy {
    folder: PathBuf,
    as_made: Vec<Stamp>,
}

/// What is quick to tell of a file or folder: its path, and a file's length and time of change.
#[derive(PartialEq)]
struct Stamp {
    path: PathBuf,
    length: u64,
    changed: Option<SystemTime>,
}

impl WorkingCopy {
    /// The copy is made inside `work`.
    pub(super) fn of(files: &Path, work: &Path) -> Result<WorkingCopy> {
        let folder = fs::create_dir_all(work).and_then(|()| tempfile::tempdir_in(work));
        let folder = folder.map_err(|error| cannot_copy(files, work, &error))?;
        let mut copy = WorkingCopy { folder: folder.keep(), as_made: Vec::new() };
        copy_folder(files, copy.path())?;
        copy.as_made = stamps(copy.path());
        Ok(copy)
    }

    pub(super) fn path(&self) -> &Path {
        &self.folder
    }

    pub(super) fn is_as_made(&self) -> bool {
        stamps(self.path()) == self.as_made
    }
}

impl Drop for WorkingCopy {
    fn drop(&mut self) {
        let _ = remove_folder(&self.folder);
    }
}

/// Makes `to` a copy of `from`, replacing whatever it held. Links stay links, and are never followed.
pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    let copy = || -> io::Result<()> {
        remove_folder(to)?;
        for entry in WalkDir::new(from) {
            let entry = entry?;
            let source = entry.path();
            let kind = entry.file_type();
            let target = to.join(source.strip_prefix(from).unwrap_or(source));
            if kind.is_dir() {
                fs::create_dir_all(target)?;
            } else if kind.is_symlink() {
                sys::make_link(&fs::read_link(source)?, &target)?;
            } else if kind.is_file() {
                fs::copy(source, target)?;
            }
        }
        Ok(())
    };
    copy().map_err(|error| cannot_copy(from, to, &error))
}

/// Removes a folder, whatever modes a build gave to what is in it. No link is followed, and a missing folder is fine.
/// Nothing may be running in it.
pub fn remove_folder(folder: &Path) -> io::Result<()> {
    match folder.symlink_metadata() {
        Ok(found) if found.is_dir() => sys::remove_tree(folder),
        // Windows removes a link to a folder as it does a folder.
        Ok(_) => fs::remove_file(folder).or_else(|error| fs::remove_dir(folder).map_err(|_| error)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}

pub(super) fn make_copies_folder(copies: &Path) -> io::Result<()> {
    fs::create_dir_all(copies)?;
    if copies.ends_with(COPIES_FOLDER) {
        fs::write(copies.join(".gitignore"), "*\n")?;
    }
    Ok(())
}

fn cannot_copy(from: &Path, to: &Path, error: &io::Error) -> Error {
    Error::Failed(format!(
        "cannot copy {} to {}: {}\nCheck that the disk has room and the folder is writable.",
        text::path(from),
        text::path(to),
        cause(error)
    ))
}

fn stamps(folder: &Path) -> Vec<Stamp> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    // Python's caches come back after every match, and change nothing.
    let entries = entries.filter_entry(|entry| entry.file_name() != "__pycache__");
    let stamp = |entry: walkdir::DirEntry| {
        let file = entry.metadata().ok().filter(|about| !about.is_dir());
        Stamp {
            path: entry.into_path(),
            length: file.as_ref().map_or(0, fs::Metadata::len),
            changed: file.and_then(|file| file.modified().ok()),
        }
    };
    entries.flatten().map(stamp).collect()
}
