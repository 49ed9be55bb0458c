//! A submission's files in memory. Every path is checked and every byte is counted as it comes in.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use referee_process::sys;

use crate::error::cause;
use crate::prepare::binary;
use crate::text;

pub(super) const MAX_BYTES: u64 = 200 << 20;
pub(super) const MAX_FILES: usize = 10_000;
const MAX_PATH_BYTES: usize = 1000;
const MAX_NAME_BYTES: usize = 255;
/// How many links in a row are followed.
const MAX_LINK_STEPS: usize = 4;

/// What archivers, editors and tools leave behind. None of it is part of a bot.
#[rustfmt::skip]
const LEFTOVERS: &[&str] = &[
    ".git", ".hg", ".svn", ".idea", ".vscode", ".vs", ".gradle", ".referee", ".venv", "venv", ".ipynb_checkpoints",
    ".mypy_cache", ".pytest_cache", ".ruff_cache", "__pycache__", "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini",
];

/// Why a submission cannot be used: the cause, and on later lines the fix. It is escaped.
pub(super) type Refusal = String;

#[derive(Clone)]
pub(super) struct File {
    pub(super) bytes: Vec<u8>,
    pub(super) is_executable: bool,
}

/// Paths are relative, have `/` between their parts, and hold no `.` or `..`. The top folder is `""`.
#[derive(Default)]
pub(super) struct Files {
    pub(super) by_path: BTreeMap<String, File>,
    pub(super) folders: BTreeSet<String>,
    /// Each link and the path that it leads to, until `copy_links` replaces them.
    links: Vec<(String, String)>,
    /// Each path, found by its lower-case form. It is filled only on systems that ignore letter case.
    by_lower_case: BTreeMap<String, String>,
    bytes_read: u64,
    files_read: usize,
}

impl Files {
    pub(super) fn add(&mut self, path: &str, content: impl Read, is_executable: bool) -> Result<(), Refusal> {
        self.count_file()?;
        let mut bytes = Vec::new();
        let read = content.take(MAX_BYTES - self.bytes_read + 1).read_to_end(&mut bytes);
        read.map_err(|error| damaged(format_args!("{path} cannot be read ({})", cause(&error))))?;
        self.bytes_read += bytes.len() as u64;
        if self.bytes_read > MAX_BYTES {
            return Err(too_large());
        }
        self.add_folder(parent(path))?;
        if path.is_empty() || self.folders.contains(path) {
            return Err(file_and_folder(path));
        }
        self.check_case(path)?;
        // Archives made on Windows have no execute bits.
        let is_executable = is_executable || binary::needs_execute_bit(&bytes);
        self.by_path.insert(path.to_owned(), File { bytes, is_executable });
        Ok(())
    }

    pub(super) fn add_folder(&mut self, mut path: &str) -> Result<(), Refusal> {
        while !path.is_empty() && self.folders.insert(path.to_owned()) {
            if self.by_path.contains_key(path) {
                return Err(file_and_folder(path));
            }
            self.check_case(path)?;
            path = parent(path);
        }
        if self.folders.len() > MAX_FILES { Err(too_many("folders")) } else { Ok(()) }
    }

    /// `target` is as the link gives it, and is followed from the folder `from`.
    pub(super) fn add_link(&mut self, path: &str, from: &str, target: &str) -> Result<(), Refusal> {
        self.count_file()?;
        let outside =
            || format!("{} is a link that leads outside the submission\nPut a copy of the file there.", shown(path));
        if is_absolute(target) {
            return Err(outside());
        }
        let target = checked_path("", &join(from, target)).map_err(|_| outside())?;
        self.links.push((path.to_owned(), target));
        Ok(())
    }

    /// Replaces each link with a copy of what it leads to, so that no link is ever written to the disk.
    /// A link that leads to nothing, such as an editor's lock, is left out.
    pub(super) fn copy_links(&mut self) -> Result<(), Refusal> {
        for _ in 0..MAX_LINK_STEPS {
            for (path, target) in std::mem::take(&mut self.links) {
                let is_loop = relative(&path, &target).is_some();
                let mut sources: Vec<String> = Vec::new();
                if !is_loop {
                    sources.extend(self.inside(&target).map(str::to_owned));
                }
                if self.has(&target) {
                    sources.push(target.clone());
                }
                for source in &sources {
                    let File { bytes, is_executable } = self.by_path[source].clone();
                    let copy = checked_path("", &format!("{path}{}", &source[target.len()..]))?;
                    self.add(&copy, &bytes[..], is_executable)?;
                }
                // It may lead to another link, which the next step will find replaced.
                if sources.is_empty() && !is_loop {
                    self.links.push((path, target));
                }
            }
        }
        self.links.clear();
        Ok(())
    }

    /// The paths of the files in a folder, at any depth.
    pub(super) fn inside(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_> {
        let prefix = join(folder, "");
        let later = self.by_path.range(prefix.clone()..).map(|(path, _)| path.as_str());
        later.take_while(move |path| path.starts_with(&prefix))
    }

    /// The paths of the files that the author wrote, and did not install.
    pub(super) fn own(&self) -> impl Iterator<Item = &str> {
        let is_installed = |part: &str| matches!(part, "node_modules" | "site-packages") || part.starts_with('.');
        self.inside("").filter(move |path| !path.split('/').any(is_installed))
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.by_path.contains_key(path)
    }

    /// A file as text, to search in. It is empty if there is no such file.
    pub(super) fn text(&self, path: &str) -> std::borrow::Cow<'_, str> {
        let bytes: &[u8] = self.by_path.get(path).map_or(&[], |file| &file.bytes);
        let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
        text
    }

    pub(super) fn set_text(&mut self, path: &str, text: String) {
        self.by_path.insert(path.to_owned(), File { bytes: text.into_bytes(), is_executable: false });
    }

    /// Does nothing if the new name is taken.
    pub(super) fn rename(&mut self, path: &str, name: &str) {
        let new = join(parent(path), name);
        let is_free = !self.has(&new) && !self.folders.contains(&new);
        let is_valid = checked_path("", &new).is_ok_and(|checked| checked == new);
        if is_free
            && is_valid
            && let Some(file) = self.by_path.remove(path)
        {
            self.by_path.insert(new, file);
        }
    }

    fn check_case(&mut self, path: &str) -> Result<(), Refusal> {
        if !sys::IGNORES_CASE {
            return Ok(());
        }
        match self.by_lower_case.insert(path.to_lowercase(), path.to_owned()) {
            Some(other) if other != path => Err(format!(
                "{} and {} differ only in letter case, so this system cannot keep both\nRename one of them.",
                shown(&other),
                shown(path)
            )),
            _ => Ok(()),
        }
    }

    fn count_file(&mut self) -> Result<(), Refusal> {
        self.files_read += 1;
        if self.files_read > MAX_FILES { Err(too_many("files")) } else { Ok(()) }
    }
}

/// The path that `written` stands for inside `folder`. It is refused if it leads out of that folder.
pub(super) fn checked_path(folder: &str, written: &str) -> Result<String, Refusal> {
    let refuse = |why: &str| format!("the path {} {why}\nPack the bot's own folder again.", shown(written));
    if is_absolute(written) {
        return Err(refuse("leads outside the submission"));
    }
    let mut parts = Vec::new();
    // Some Windows programs put backslashes in archives.
    for part in written.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop().ok_or_else(|| refuse("leads outside the submission"))?;
            }
            _ if part.contains('\0') => return Err(refuse("is no file name")),
            _ if !sys::allows_name(part) => {
                return Err(format!("this system allows no file named `{}`\nRename it, or leave it out.", shown(part)));
            }
            _ => parts.push(part),
        }
    }
    let path = if parts.is_empty() { folder.to_owned() } else { join(folder, &parts.join("/")) };
    let is_too_long = path.len() > MAX_PATH_BYTES || parts.iter().any(|part| part.len() > MAX_NAME_BYTES);
    if is_too_long { Err(refuse("is too long")) } else { Ok(path) }
}

fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}

pub(super) fn is_leftover(path: &str) -> bool {
    let parts: Vec<&str> = path.split('/').collect();
    let is_generated = |pair: &[&str]| match pair {
        ["target", "debug" | "release" | ".rustc_info.json" | "CACHEDIR.TAG"] => true,
        ["results", file] => file.ends_with(".db") || file.ends_with(".db-journal"),
        _ => false,
    };
    parts.iter().any(|part| LEFTOVERS.contains(part) || part.starts_with("._")) || parts.windows(2).any(is_generated)
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A folder, and then each folder above it.
pub(super) fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// A file's name up to its first dot.
pub(super) fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

pub(super) fn has_suffix(path: &str, suffixes: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| suffixes.iter().any(|suffix| own.eq_ignore_ascii_case(suffix)))
}

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// The path from `folder`, if it is inside it.
pub(super) fn relative<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

pub(super) fn shown(path: &str) -> String {
    text::shorten(&text::escape(path), 100)
}

/// The first few paths, for a message.
pub(super) fn listed(paths: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut paths = paths.into_iter();
    let first: Vec<String> = paths.by_ref().take(6).map(|path| shown(path.as_ref())).collect();
    let first = first.join(", ");
    match paths.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

pub(super) fn damaged(why: impl std::fmt::Display) -> Refusal {
    format!("it is damaged: {}\nPack it again, and hand that in.", text::shorten(&text::escape(&why.to_string()), 200))
}

pub(super) fn too_large() -> Refusal {
    format!("it is over the limit of {} MB unpacked\nLeave out what the bot does not need.", MAX_BYTES >> 20)
}

pub(super) fn not_a_file(path: &str) -> Refusal {
    format!("{} is a device, pipe or socket, and no ordinary file\nRemove it.", shown(path))
}

fn too_many(things: &str) -> Refusal {
    let limit = text::thousands(MAX_FILES as u64);
    format!("it is over the limit of {limit} {things}\nLeave out what the bot does not need.")
}

fn file_and_folder(path: &str) -> Refusal {
    damaged(format_args!("`{path}` is both a file and a folder"))
}

/// What a file takes on a disk, where even an empty one takes a block.
pub fn disk_bytes(length: u64) -> u64 {
    length.max(1).next_multiple_of(4096)
}
