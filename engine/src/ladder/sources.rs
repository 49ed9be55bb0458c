//! Handing the entrants' sources to staff, or to a tool that compares them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::folder::{Ladder, short_name};
use super::refusal::LadderResult;
use crate::error::{Error, Result};
use crate::prepare::copy_folder;
use crate::text;

impl Ladder {
    /// Copies the source of each version that counts to `out/NAME`. Returns how many there were.
    pub fn copy_sources(&self, out: &Path) -> Result<usize> {
        if out.exists() && !fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(Error::Input(format!(
                "cannot copy the sources to {}: it is not empty\nName a new folder.",
                text::path(out)
            )));
        }
        let mut taken = BTreeSet::new();
        for stored in
            self.store.versions()?.iter().filter(|stored| stored.version.is_active() && stored.source.is_some())
        {
            let bot = &stored.version.bot;
            // Some systems refuse these characters, or do not tell letter case apart.
            let is_fit =
                !bot.raw().contains(['<', '>', ':', '"', '|', '?', '*']) && !taken.contains(&bot.raw().to_lowercase());
            let name = if is_fit { bot.raw().to_owned() } else { short_name(bot) };
            copy_folder(&self.source_of(stored), &out.join(&name))?;
            taken.insert(name.to_lowercase());
        }
        Ok(taken.len())
    }

    /// Each file of a version's source: its name there, and its whole path.
    pub fn source_files(&self, version: &str) -> LadderResult<Vec<(String, PathBuf)>> {
        let stored = self.find(version)?;
        if stored.source.is_none() {
            return Ok(Vec::new());
        }
        let top = self.source_of(&stored);
        let files =
            WalkDir::new(&top).sort_by_file_name().into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let name = |path: &Path| path.strip_prefix(&top).unwrap_or(path).to_string_lossy().replace('\\', "/");
        Ok(files.map(|entry| (name(entry.path()), entry.into_path())).collect())
    }
}
