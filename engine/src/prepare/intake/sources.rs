//! The text that intake looks at: the start of the files that could say what the bot is, up to a bound in all.

use std::collections::{BTreeMap, BTreeSet};

use super::files::Files;
use super::paths::{ancestors, depth, file_name, has_suffix, join, parent};
use super::source;

pub(super) const MAX_START_BYTES: usize = 256 << 10;
const MAX_TOTAL_BYTES: usize = 1 << 20;
/// What each file adds to the total besides its length, which bounds their number.
const BYTES_PER_FILE: usize = 1 << 10;
pub(super) const PROJECT_FILES: &[&str] = &["Makefile", "makefile", "GNUmakefile", "Cargo.toml", "package.json"];

#[derive(Default)]
pub(super) struct Sources {
    starts: BTreeMap<String, String>,
    bytes: usize,
    is_partial: bool,
}

impl Sources {
    pub(super) fn of(files: &Files) -> Sources {
        let mut sources = Sources::default();
        sources.read_more(files);
        sources
    }

    /// Reads the files that it has not read yet, those nearest the top first. Returns their paths.
    pub(super) fn read_more(&mut self, files: &Files) -> Vec<String> {
        let libraries = library_folders(files);
        let is_plausible = |path: &&str| source::is_code(path) || PROJECT_FILES.contains(&file_name(path));
        let mut unread: Vec<&str> = files.own().filter(is_plausible).filter(|path| !self.has(path)).collect();
        unread.sort_by_cached_key(|path| (depth(path), files.bytes(path).len()));

        let mut read = Vec::new();
        for path in unread {
            let bytes = files.bytes(path);
            let start = &bytes[..bytes.len().min(MAX_START_BYTES)];
            if self.bytes + start.len() > MAX_TOTAL_BYTES {
                self.is_partial = true;
            } else if !ancestors(parent(path)).any(|folder| libraries.contains(folder)) {
                let (text, _, _) = encoding_rs::UTF_8.decode(start);
                self.is_partial |= start.len() < bytes.len();
                self.bytes += text.len() + BYTES_PER_FILE;
                self.starts.insert(path.to_owned(), text.into_owned());
                read.push(path.to_owned());
            }
        }
        read
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.starts.keys().map(String::as_str)
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.starts.contains_key(path)
    }

    /// It is empty for a file that was not read.
    pub(super) fn text(&self, path: &str) -> &str {
        self.starts.get(path).map_or("", String::as_str)
    }

    /// Whether the bounds have left something unread.
    pub(super) fn is_partial(&self) -> bool {
        self.is_partial
    }
}

/// The folders that hold other people's code, which was copied in for the bot to use.
fn library_folders(files: &Files) -> BTreeSet<String> {
    let mut libraries = BTreeSet::new();
    for folder in &files.folders {
        if matches!(file_name(folder), "vendor" | "third_party") {
            libraries.insert(folder.clone());
        }
        // `pip install --target` puts a record, such as `numpy-2.4.6.dist-info`, beside each package and their scripts.
        if has_suffix(folder, &["dist-info"])
            && let Some((package, _)) = file_name(folder).split_once('-')
        {
            libraries.extend([package, "bin"].map(|name| join(parent(folder), name)));
        }
    }
    libraries
}
