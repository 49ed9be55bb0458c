//! Telling from its path whether a file is a part of the bot.

use std::collections::BTreeSet;

use super::left_out::Why;
use super::paths::{checked_path, parent};
use crate::text;

/// This file marks a virtual environment, whatever its folder is called.
pub(super) const ENVIRONMENT_MARK: &str = "pyvenv.cfg";
/// What Python puts beside that file. The rest stays, as some people make the environment in the project's own folder.
#[rustfmt::skip]
const ENVIRONMENT_PARTS: &[&str] = &[
    ENVIRONMENT_MARK, "bin", "lib", "lib64", "include", "share", "etc", "man", "Scripts", "Lib", "Include",
];
/// What archivers, editors and tools leave behind.
#[rustfmt::skip]
const LEFTOVERS: &[&str] = &[
    ".git", ".hg", ".svn", ".idea", ".vscode", ".vs", ".gradle", ".referee", ".ipynb_checkpoints", ".mypy_cache",
    ".pytest_cache", ".ruff_cache", "__pycache__", "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini",
];
/// The most that one `bot.toml` may list under `include`.
pub const MAX_INCLUDES: usize = 100;
/// How much of a submission's `bot.toml` files is read, in all.
pub(super) const MAX_BOT_FILE_BYTES: u64 = 512 << 10;

#[derive(Default)]
pub(super) struct Selection {
    /// The folders that are virtual environments.
    environments: BTreeSet<String>,
    includes: Vec<Include>,
    bot_file_bytes: u64,
}

/// One entry of a `bot.toml`'s `include`.
struct Include {
    /// The folder of the `bot.toml`.
    folder: String,
    written: String,
    /// From the top of the submission. Each may have one `*`.
    parts: Vec<String>,
}

impl Selection {
    pub(super) fn add_environment(&mut self, folder: &str) {
        self.environments.insert(folder.to_owned());
    }

    pub(super) fn has_room_for_bot_file(&self) -> bool {
        self.bot_file_bytes < MAX_BOT_FILE_BYTES && self.includes.len() < 2 * MAX_INCLUDES
    }

    /// Takes its `include`. A mistake in the file is reported later, when the chosen one is read in full.
    pub(super) fn add_bot_file(&mut self, path: &str, bytes: &[u8]) {
        // Even an empty one counts, so that their number is bounded too.
        self.bot_file_bytes += bytes.len() as u64 + 1024;
        let Ok(text) = text::decode(bytes, MAX_BOT_FILE_BYTES) else { return };
        let Ok(table) = text.parse::<toml::Table>() else { return };
        let listed = match table.get("include") {
            Some(toml::Value::Array(list)) => &list[..],
            Some(single) => std::slice::from_ref(single),
            None => &[],
        };
        for written in listed.iter().filter_map(toml::Value::as_str).take(MAX_INCLUDES) {
            let folder = parent(path);
            let Some(pattern) = checked_pattern(written) else { continue };
            let parts = folder.split('/').chain(pattern.split('/')).filter(|part| !part.is_empty());
            let parts = parts.map(str::to_owned).collect();
            self.includes.push(Include { folder: folder.to_owned(), written: written.to_owned(), parts });
        }
    }

    /// Whether `include` names this path, or a folder above it.
    pub(super) fn is_included(&self, path: &str) -> bool {
        self.includes.iter().any(|include| include.covers(path))
    }

    /// Whether `include` may name something inside this folder.
    pub(super) fn leads_to_included(&self, folder: &str) -> bool {
        self.includes.iter().any(|include| include.begins_like(folder))
    }

    /// An entry of the `include` in this folder's `bot.toml` that names none of these files.
    pub(super) fn unmet_include<'a>(&self, folder: &str, files: impl Iterator<Item = &'a str>) -> Option<&str> {
        let mut unmet: Vec<&Include> = self.includes.iter().filter(|include| include.folder == folder).collect();
        for path in files {
            unmet.retain(|include| !include.covers(path));
        }
        unmet.first().map(|include| include.written.as_str())
    }

    /// Why a path is left out, and the outermost folder or file that is left out for that reason.
    pub(super) fn reason_to_leave_out<'a>(&self, path: &'a str) -> Option<(Why, &'a str)> {
        let mut start = 0_usize;
        let mut part_before = "";
        for (index, part) in path.split('/').enumerate() {
            let above = &path[..start.saturating_sub(1)];
            let so_far = &path[..start + part.len()];
            let found = if ENVIRONMENT_PARTS.contains(&part) && self.environments.contains(above) {
                Some((Why::Environment, if above.is_empty() { so_far } else { above }))
            } else {
                reason_by_name(part_before, part).map(|why| (why, so_far))
            };
            // A folder that is included still loses the caches inside it.
            let names_this_part = |include: &Include| include.parts.len() > index && include.covers(path);
            if found.is_some() && !self.includes.iter().any(names_this_part) {
                return found;
            }
            start += part.len() + 1;
            part_before = part;
        }
        None
    }
}

fn reason_by_name(folder: &str, name: &str) -> Option<Why> {
    match (folder, name) {
        (_, ".venv" | "venv") => Some(Why::Environment),
        ("target", "debug" | "release" | ".rustc_info.json" | "CACHEDIR.TAG") => Some(Why::Built),
        ("results", _) if name.ends_with(".db") || name.ends_with(".db-journal") => Some(Why::Leftover),
        _ => (LEFTOVERS.contains(&name) || name.starts_with("._")).then_some(Why::Leftover),
    }
}

impl Include {
    fn covers(&self, path: &str) -> bool {
        self.begins_like(path) && path.split('/').take(self.parts.len()).count() == self.parts.len()
    }

    /// Whether the two agree for as far as the shorter one goes.
    fn begins_like(&self, path: &str) -> bool {
        self.parts.iter().zip(path.split('/')).all(|(pattern, name)| match pattern.split_once('*') {
            Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => pattern == name,
        })
    }
}

/// Whether a `bot.toml` has a good `include` and nothing else. The bot is then recognised as if it had no such file.
pub fn only_includes(bot_file: &[u8]) -> bool {
    let table = text::decode(bot_file, MAX_BOT_FILE_BYTES).ok().and_then(|text| text.parse::<toml::Table>().ok());
    let is_good = |entry: &toml::Value| entry.as_str().is_some_and(|written| check_include(written).is_ok());
    match table.as_ref().filter(|table| table.len() == 1).and_then(|table| table.get("include")) {
        Some(toml::Value::Array(list)) => list.len() <= MAX_INCLUDES && list.iter().all(is_good),
        Some(single) => is_good(single),
        None => false,
    }
}

/// Windows allows no `*` in a name, so a private character stands for it during the check.
fn checked_pattern(written: &str) -> Option<String> {
    const STAR: &str = "\u{e000}";
    Some(checked_path("", &written.trim().replace('*', STAR)).ok()?.replace(STAR, "*"))
}

/// Checks an entry of `include`. The error is the problem, and advice.
pub fn check_include(written: &str) -> Result<(), (&'static str, &'static str)> {
    if checked_pattern(written).is_none_or(|path| path.is_empty()) {
        Err(("this is no path inside the bot's folder", "name a file or folder there, such as \"data/weights.npz\""))
    } else if written.split(['/', '\\']).any(|part| part.matches('*').count() > 1) {
        Err(("a name here can have only one *", "write it like \"models/*.npz\", or name the whole folder"))
    } else {
        Ok(())
    }
}
