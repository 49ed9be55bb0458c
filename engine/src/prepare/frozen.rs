//! Playing a bot whose files must never change.
//!
//! In the sandbox it cannot write to them. Outside, it plays in a copy, which is thrown away once it has been changed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;
use std::{fs, io};

use referee_process::{Launch, sys};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::launch;
use crate::error::{Error, Result, cause};
use crate::spec::{BotSpec, Kind, Settings};
use crate::text;

pub struct FrozenBot {
    /// Its command's `dir` is from `files`.
    spec: BotSpec,
    files: PathBuf,
    /// How to start it from its own files.
    launch: Arc<Launch>,
    /// Copies that are as they were made, and that no match is using.
    spare: Mutex<Vec<Instance>>,
}

/// A frozen bot that is ready for one match.
pub struct Instance {
    pub(crate) launch: Arc<Launch>,
    copy: Option<(TempDir, Vec<Stamp>)>,
}

type Stamp = (PathBuf, u64, Option<SystemTime>);

impl FrozenBot {
    /// The error says why it cannot run on this machine.
    pub fn new(spec: BotSpec, files: PathBuf, settings: &Settings) -> Result<FrozenBot, String> {
        let launch = Arc::new(launch::of_bot(&placed(&spec, &files), settings)?);
        Ok(FrozenBot { spec, files, launch, spare: Mutex::default() })
    }

    /// Any copy is made in `work`.
    pub fn lend(&self, work: &Path, settings: &Settings) -> Result<Instance> {
        if settings.sandbox.is_some() || self.spec.command().is_none() {
            return Ok(Instance { launch: self.launch.clone(), copy: None });
        }
        if let Some(spare) = self.spare.lock().unwrap_or_else(PoisonError::into_inner).pop() {
            return Ok(spare);
        }
        let copy = working_copy(&self.files, work)?;
        let launch = launch::of_bot(&placed(&self.spec, copy.path()), settings);
        let launch = launch.map_err(|why| Error::Failed(format!("{} cannot run: {why}", self.spec.name)))?;
        let stamps = stamps(copy.path());
        Ok(Instance { launch: Arc::new(launch), copy: Some((copy, stamps)) })
    }

    /// Call this once the instance's processes have ended.
    pub fn take_back(&self, instance: Instance) {
        if instance.copy.as_ref().is_some_and(|(copy, before)| stamps(copy.path()) == *before) {
            self.spare.lock().unwrap_or_else(PoisonError::into_inner).push(instance);
        }
    }
}

/// A bot whose command's `dir` is relative, as it is run from its files at `top`.
pub fn placed(spec: &BotSpec, top: &Path) -> BotSpec {
    BotSpec::new(
        spec.name.clone(),
        spec.command().map_or_else(|| spec.kind.clone(), |it| Kind::Command(it.inside(top))),
    )
}

/// A copy of a folder, inside `work`, that is removed when it is dropped.
pub fn working_copy(files: &Path, work: &Path) -> Result<TempDir> {
    let copy = fs::create_dir_all(work).and_then(|()| tempfile::tempdir_in(work));
    let copy = copy.map_err(|error| cannot_copy(files, work, &error))?;
    copy_folder(files, copy.path()).map(|()| copy)
}

/// Makes `to` a copy of `from`, in place of whatever it held. Links stay links, and are never followed.
pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    let copy = || -> io::Result<()> {
        if to.exists() {
            fs::remove_dir_all(to)?;
        }
        for entry in WalkDir::new(from) {
            let entry = entry?;
            let (source, kind) = (entry.path(), entry.file_type());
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

fn cannot_copy(from: &Path, to: &Path, error: &io::Error) -> Error {
    let (from, to, cause) = (text::path(from), text::path(to), cause(error));
    Error::Failed(format!(
        "cannot copy {from} to {to}: {cause}\nCheck that the disk has room and the folder is writable."
    ))
}

/// Python's caches come back after every match, and change nothing.
fn stamps(folder: &Path) -> Vec<Stamp> {
    let entries =
        WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| entry.file_name() != "__pycache__");
    let stamp = |entry: walkdir::DirEntry| {
        let file = entry.metadata().ok().filter(|about| !about.is_dir());
        (entry.into_path(), file.as_ref().map_or(0, fs::Metadata::len), file.and_then(|file| file.modified().ok()))
    };
    entries.flatten().map(stamp).collect()
}
