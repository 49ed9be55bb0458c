//! A quick look at what is in a bot's folder, for a hint.

use std::path::{MAIN_SEPARATOR, Path};

use walkdir::WalkDir;

/// A command may run in a home folder, which must not be searched whole.
const MAX_FILES_SEARCHED: usize = 2_000;

/// The files in and below a folder, by their paths from it.
pub(super) fn files_in(dir: &Path) -> impl Iterator<Item = String> {
    let is_hidden = |entry: &walkdir::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let walk = WalkDir::new(dir).min_depth(1).max_depth(8).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(move |entry| !is_hidden(entry)).take(MAX_FILES_SEARCHED).flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    files.filter_map(move |entry| Some(entry.path().strip_prefix(dir).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/")))
}
