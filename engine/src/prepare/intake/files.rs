//! A submission's files in memory. Every path is checked and every byte is counted as it comes in.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::sync::Arc;

use referee_process::sys;

use super::left_out::LeftOut;
use super::paths::{checked_path, is_absolute, join, parent, relative};
use super::refusal::{MAX_BYTES, MAX_FILES, Refusal, damaged, file_and_folder, shown, too_large, too_many};
use super::selection::Selection;
use crate::error::cause;
use crate::prepare::binary;

/// How many links in a row are followed.
const MAX_LINK_STEPS: usize = 4;

#[derive(Clone)]
pub(super) struct File {
    /// A link shares the bytes of what it leads to.
    pub(super) bytes: Arc<Vec<u8>>,
    pub(super) is_executable: bool,
}

#[derive(Default)]
pub(super) struct Files {
    pub(super) by_path: BTreeMap<String, File>,
    pub(super) folders: BTreeSet<String>,
    pub(super) selection: Selection,
    pub(super) left_out: LeftOut,
    /// Each link and the path that it leads to, until `copy_links` replaces them.
    links: Vec<(String, String)>,
    /// Each path, found by its lower-case form. It is filled only on systems that ignore letter case.
    by_lower_case: BTreeMap<String, String>,
    bytes_read: u64,
    files_read: usize,
}

impl Files {
    /// Whether this path is no part of the bot. If so, it is noted as left out.
    pub(super) fn leaves_out(&mut self, path: &str) -> bool {
        let Some((why, outermost)) = self.selection.reason_to_leave_out(path) else { return false };
        self.left_out.add(why, outermost);
        true
    }

    /// It is the same only for the same files, with their paths taken from `folder`.
    pub(super) fn hash_from(&self, folder: &str) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        for (path, file) in &self.by_path {
            let path = relative(path, folder).unwrap_or(path);
            hasher.update(format!("{path}\0{}\0{}\0", file.is_executable, file.bytes.len()).as_bytes());
            hasher.update(&file.bytes);
        }
        hasher.finalize()
    }

    /// `stated_bytes` only says how much memory to ask for. It may be wrong.
    pub(super) fn add(
        &mut self,
        path: &str,
        content: impl Read,
        stated_bytes: u64,
        is_executable: bool,
    ) -> Result<(), Refusal> {
        let room = MAX_BYTES - self.bytes_read;
        let mut bytes = Vec::with_capacity(stated_bytes.min(room + 1) as usize);
        let read = content.take(room + 1).read_to_end(&mut bytes);
        read.map_err(|error| damaged(format_args!("{path} cannot be read ({})", cause(&error))))?;
        bytes.shrink_to_fit();
        // Archives made on Windows have no execute bits.
        let is_executable = is_executable || binary::needs_execute_bit(&bytes);
        self.insert(path, File { bytes: bytes.into(), is_executable })
    }

    fn insert(&mut self, path: &str, file: File) -> Result<(), Refusal> {
        self.count_file()?;
        if file.bytes.len() as u64 > MAX_BYTES - self.bytes_read {
            return Err(too_large());
        }
        self.bytes_read += file.bytes.len() as u64;
        self.add_folder(parent(path))?;
        if path.is_empty() || self.folders.contains(path) {
            return Err(file_and_folder(path));
        }
        self.check_case(path)?;
        self.by_path.insert(path.to_owned(), file);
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
                    let copy = checked_path("", &format!("{path}{}", &source[target.len()..]))?;
                    self.insert(&copy, self.by_path[source].clone())?;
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

    /// It is empty if there is no such file.
    pub(super) fn bytes(&self, path: &str) -> &[u8] {
        self.by_path.get(path).map_or(&[], |file| &file.bytes)
    }

    pub(super) fn set(&mut self, path: &str, bytes: Vec<u8>) {
        self.by_path.insert(path.to_owned(), File { bytes: bytes.into(), is_executable: false });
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

/// What a file takes on a disk, where even an empty one takes a block.
pub fn disk_bytes(length: u64) -> u64 {
    length.max(1).next_multiple_of(4096)
}
