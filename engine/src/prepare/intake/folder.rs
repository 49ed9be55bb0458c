//! Reading a submission from the disk.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use referee_process::sys;
use walkdir::WalkDir;

use super::archive::{self, MAX_ARCHIVE_BYTES};
use super::files::{self, Files, Refusal, checked_path, is_leftover};
use super::source;
use crate::error::cause;
use crate::prepare::reach::Reach;
use crate::system::RealPath;
use crate::text;

/// Adds what is in `folder` under the path `to`. Links are read, and never followed.
pub(super) fn read_folder(folder: &Path, to: &str, files: &mut Files) -> Result<(), Refusal> {
    let real = folder.real_path().map_err(|error| unreadable(folder, &error))?;
    let mut entries = WalkDir::new(&real).min_depth(1).into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(folder).to_owned();
            unreadable(&path, &error.into())
        })?;
        let inner = entry.path().strip_prefix(&real).unwrap_or(entry.path());
        let path = checked_path(to, &inner.to_string_lossy())?;
        let kind = entry.file_type();
        let is_virtual_environment = kind.is_dir() && entry.path().join("pyvenv.cfg").exists();
        if is_leftover(&path) || is_virtual_environment {
            if kind.is_dir() {
                entries.skip_current_dir();
            }
        } else if kind.is_dir() {
            files.add_folder(&path)?;
        } else if kind.is_symlink() {
            let target = fs::read_link(entry.path()).map_err(|error| unreadable(entry.path(), &error))?;
            match target.strip_prefix(&real) {
                Ok(inner) => files.add_link(&path, to, &inner.to_string_lossy())?,
                Err(_) => files.add_link(&path, files::parent(&path), &target.to_string_lossy())?,
            }
        } else {
            read_file(entry.path(), &path, files)?;
        }
    }
    files.copy_links()
}

pub(super) fn read_file(file: &Path, to: &str, files: &mut Files) -> Result<(), Refusal> {
    let (content, about) = open(file)?;
    if about.len() > files::MAX_BYTES {
        return Err(files::too_large());
    }
    files.add(&checked_path("", to)?, content, sys::is_executable(&about))
}

pub(super) fn read_archive(file: &Path, files: &mut Files) -> Result<(), Refusal> {
    let (content, about) = open(file)?;
    if about.len() > MAX_ARCHIVE_BYTES {
        return Err(archive::too_large());
    }
    let mut bytes = Vec::new();
    content.take(MAX_ARCHIVE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| unreadable(file, &error))?;
    archive::unpack(&bytes, "", files)
}

/// Adds whatever lies in `folder` that the files so far import, include or open, and whatever that needs in turn.
pub(super) fn read_neighbours(folder: &Path, files: &mut Files) -> Result<(), Refusal> {
    let entries = fs::read_dir(Path::new(".").join(folder)).map_err(|error| unreadable(folder, &error))?;
    let mut unread: Vec<(String, PathBuf)> =
        entries.flatten().map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path())).collect();
    unread.retain(|(name, path)| !files.has(name) && !is_leftover(name) && !archive::is_archive(name) && path.exists());
    loop {
        let named: BTreeSet<String> = files.own().flat_map(|path| source::references(files, path)).collect();
        let needed: Vec<_> = unread.extract_if(.., |(name, _)| source::is_named(name, &named)).collect();
        if needed.is_empty() {
            return Ok(());
        }
        for (name, path) in needed {
            if path.is_dir() { read_folder(&path, &name, files)? } else { read_file(&path, &name, files)? }
        }
    }
}

fn open(file: &Path) -> Result<(File, fs::Metadata), Refusal> {
    let about = file.metadata().map_err(|error| unreadable(file, &error))?;
    if !about.is_file() {
        return Err(files::not_a_file(&file.file_name().unwrap_or_default().to_string_lossy()));
    }
    let content = Reach::ANYWHERE.open(file).map_err(|error| unreadable(file, &error))?;
    Ok((content, about))
}

fn unreadable(path: &Path, error: &io::Error) -> Refusal {
    format!("cannot read {}: {}\nMake it readable.", text::path(path), cause(error))
}
