//! Reading a submission from the disk.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use referee_process::sys;
use walkdir::WalkDir;

use super::files::Files;
use super::git_rules::GitRules;
use super::left_out::Why;
use super::paths::{checked_path, is_bot_file, join, parent};
use super::refusal::{MAX_ARCHIVE_BYTES, MAX_BYTES, Refusal, archive_too_large, not_a_file, too_large};
use super::selection::{ENVIRONMENT_MARK, MAX_BOT_FILE_BYTES};
use super::sources::Sources;
use super::{archive, source};
use crate::error::cause;
use crate::prepare::reach::Reach;
use crate::spec::BOT_FILE;
use crate::system::RealPath;
use crate::text;

/// Whether a copy leaves out what git ignores.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ignored {
    Kept,
    /// `is_own` is false for a folder that may be a stranger's.
    LeftOut {
        is_own: bool,
    },
}

/// Reads from one folder and those below it.
pub(super) struct FolderReader<'a> {
    /// Absolute, with its links resolved.
    top: PathBuf,
    git: Option<GitRules>,
    is_private: fn(&Path) -> bool,
    files: &'a mut Files,
}

impl<'a> FolderReader<'a> {
    pub(super) fn new(folder: &Path, ignored: Ignored, files: &'a mut Files) -> Result<FolderReader<'a>, Refusal> {
        let top = Path::new(".").join(folder).real_path().map_err(|error| unreadable(folder, &error))?;
        let git = match ignored {
            Ignored::Kept => None,
            Ignored::LeftOut { is_own } => Some(GitRules::new(&top, is_own)),
        };
        Ok(FolderReader { top, git, is_private: |_| false, files })
    }

    /// It then leaves out each file or folder for which this holds.
    pub(super) fn without(self, is_private: fn(&Path) -> bool) -> FolderReader<'a> {
        FolderReader { is_private, ..self }
    }

    pub(super) fn read_all(mut self) -> Result<(), Refusal> {
        self.read_folder(&self.top.clone(), "")
    }

    /// Adds whatever lies in the folder that the files so far import, include or open, and whatever that needs in turn.
    pub(super) fn read_neighbours(mut self) -> Result<(), Refusal> {
        let entries = fs::read_dir(&self.top).map_err(|error| unreadable(&self.top, &error))?;
        let mut unread: Vec<(String, PathBuf)> =
            entries.flatten().map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path())).collect();
        unread.retain(|(name, path)| !self.files.has(name) && !archive::is_archive(name) && path.exists());
        let mut sources = Sources::default();
        loop {
            let mut named = BTreeSet::new();
            for path in sources.read_more(self.files) {
                named.extend(source::references(&path, sources.text(&path)).into_iter().map(str::to_owned));
            }
            let needed: Vec<_> =
                unread.extract_if(.., |(name, _)| source::is_named(name, |word| named.contains(word))).collect();
            if needed.is_empty() {
                return Ok(());
            }
            for (name, path) in needed {
                if self.leaves_out(&path, &name, path.is_dir()) {
                    continue;
                }
                if path.is_dir() { self.read_folder(&path, &name)? } else { read_file(&path, &name, self.files)? }
            }
        }
    }

    /// Adds what is in `folder` under the path `to`. Links are read, and never followed.
    fn read_folder(&mut self, folder: &Path, to: &str) -> Result<(), Refusal> {
        let real = folder.real_path().map_err(|error| unreadable(folder, &error))?;
        self.enter(folder, to);
        let mut entries = WalkDir::new(folder).min_depth(1).into_iter();
        while let Some(entry) = entries.next() {
            let entry = entry.map_err(|error| {
                let path = error.path().unwrap_or(folder).to_owned();
                unreadable(&path, &error.into())
            })?;
            let inner = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            let path = checked_path(to, &inner.to_string_lossy())?;
            let kind = entry.file_type();
            if self.leaves_out(entry.path(), &path, kind.is_dir()) {
                if kind.is_dir() {
                    entries.skip_current_dir();
                }
            } else if kind.is_dir() {
                self.files.add_folder(&path)?;
                self.enter(entry.path(), &path);
            } else if kind.is_symlink() {
                let target = fs::read_link(entry.path()).map_err(|error| unreadable(entry.path(), &error))?;
                match target.strip_prefix(&real) {
                    Ok(inner) => self.files.add_link(&path, to, &inner.to_string_lossy())?,
                    Err(_) => self.files.add_link(&path, parent(&path), &target.to_string_lossy())?,
                }
            } else {
                read_file(entry.path(), &path, self.files)?;
            }
        }
        self.files.copy_links()
    }

    /// Reads what a folder says about the files in it. `path` is its path in the submission.
    fn enter(&mut self, folder: &Path, path: &str) {
        if let Some(git) = self.git.as_mut().filter(|_| folder != self.top) {
            git.enter(folder);
        }
        let selection = &mut self.files.selection;
        if folder.join(ENVIRONMENT_MARK).symlink_metadata().is_ok() {
            selection.add_environment(path);
        }
        let bot_file = folder.join(BOT_FILE);
        if selection.has_room_for_bot_file()
            && !bot_file.is_symlink()
            && let Ok((content, _)) = open(&bot_file)
        {
            let mut bytes = Vec::new();
            // If it cannot be read, that is reported when it is copied.
            let _ = content.take(MAX_BOT_FILE_BYTES).read_to_end(&mut bytes);
            selection.add_bot_file(&join(path, BOT_FILE), &bytes);
        }
    }

    fn leaves_out(&mut self, on_disk: &Path, path: &str, is_folder: bool) -> bool {
        if (self.is_private)(on_disk) {
            return true;
        }
        let is_ignored = self.git.as_mut().is_some_and(|git| git.ignores(on_disk, is_folder));
        let selection = &self.files.selection;
        let is_included = selection.is_included(path);
        if is_folder && !is_included && selection.leads_to_included(path) {
            return false;
        }
        if self.files.leaves_out(path) {
            return true;
        }
        if is_ignored && !is_included && !is_bot_file(path) {
            let is_environment = is_folder && on_disk.join(ENVIRONMENT_MARK).exists();
            self.files.left_out.add(if is_environment { Why::Environment } else { Why::IgnoredByGit }, path);
            return true;
        }
        false
    }
}

pub(super) fn read_file(file: &Path, to: &str, files: &mut Files) -> Result<(), Refusal> {
    let (content, about) = open(file)?;
    if about.len() > MAX_BYTES {
        return Err(too_large());
    }
    files.add(&checked_path("", to)?, content, about.len(), sys::is_executable(&about))
}

pub(super) fn read_archive(file: &Path, files: &mut Files) -> Result<(), Refusal> {
    let (content, about) = open(file)?;
    if about.len() > MAX_ARCHIVE_BYTES {
        return Err(archive_too_large());
    }
    let mut bytes = Vec::with_capacity(about.len() as usize);
    content.take(MAX_ARCHIVE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| unreadable(file, &error))?;
    archive::unpack(&bytes, "", files)
}

fn open(file: &Path) -> Result<(File, fs::Metadata), Refusal> {
    let about = file.metadata().map_err(|error| unreadable(file, &error))?;
    if !about.is_file() {
        return Err(not_a_file(&file.file_name().unwrap_or_default().to_string_lossy()));
    }
    let content = Reach::ANYWHERE.open(file).map_err(|error| unreadable(file, &error))?;
    Ok((content, about))
}

fn unreadable(path: &Path, error: &io::Error) -> Refusal {
    format!("cannot read {}: {}\nMake it readable.", text::path(path), cause(error))
}
