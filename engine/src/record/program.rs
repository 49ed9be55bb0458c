//! What is written down about a bot's program, so that a change to it can be found.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::spec::BotId;
use crate::text::Untrusted;

/// It stands in place of a summary.
const ONLY_SOURCES: &str = "only its sources";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint {
    /// A builtin's version, or a hash of the program and its main source files as format 1 defined it.
    pub summary: String,
    /// `None` for a builtin, and in a run that began in format 1.
    pub files: Option<Files>,
}

/// The bot's files, by their paths from its folder. Each file that makes it that bot has its hash. A bot with a build
/// also lists what else was in its folder, as any of that may be a product of the build.
pub type Files = BTreeMap<PathBuf, Option<String>>;

/// The hashes of the files that a bot had in a shard and did not write to, besides those of its fingerprint. By path.
pub type DataFiles = BTreeMap<String, String>;

impl Fingerprint {
    pub fn of_builtin(version: u32) -> Fingerprint {
        Fingerprint { summary: format!("builtin version {version}"), files: None }
    }

    /// For a bot that workers run, each with an interpreter and a build of its own.
    pub fn of_sources(files: Files) -> Fingerprint {
        Fingerprint { summary: ONLY_SOURCES.into(), files: Some(files) }
    }

    pub fn has_only_sources(&self) -> bool {
        self.summary == ONLY_SOURCES
    }

    /// A file that both have hashed, and that differs. One that only the later has may be the bot's own work.
    pub fn differing_source(&self, other: &Fingerprint) -> Option<&Path> {
        let theirs = other.files.as_ref()?;
        let differs = |(path, hash): &(&PathBuf, &Option<String>)| {
            hash.is_some() && theirs.get(*path).is_some_and(|other| other.is_some() && other != *hash)
        };
        Some(self.files.as_ref()?.iter().find(differs)?.0)
    }

    /// Paths are not compared, as they may differ between machines.
    pub fn is_same_program(&self, other: &Fingerprint) -> bool {
        if self.has_only_sources() || other.has_only_sources() {
            return self.differing_source(other).is_none();
        }
        if self.summary != other.summary {
            return false;
        }
        match (&self.files, &other.files) {
            (Some(ours), Some(theirs)) => sorted_hashes(ours) == sorted_hashes(theirs),
            _ => true,
        }
    }

    /// The path of a file that only one of the two has, or that differs.
    pub fn differing_file(&self, other: &Fingerprint) -> Option<Untrusted> {
        if self.has_only_sources() || other.has_only_sources() {
            return Some(self.differing_source(other)?.to_str()?.into());
        }
        let ours = self.files.as_ref()?;
        let theirs = other.files.as_ref()?;
        file_missing_from(ours, theirs).or_else(|| file_missing_from(theirs, ours))
    }
}

fn sorted_hashes(files: &Files) -> Vec<&String> {
    let mut hashes: Vec<&String> = files.values().flatten().collect();
    hashes.sort_unstable();
    hashes
}

/// The path of the first of `files` whose contents are not among `others`.
fn file_missing_from(files: &Files, others: &Files) -> Option<Untrusted> {
    let known: BTreeSet<&String> = others.values().flatten().collect();
    let (path, _) = files.iter().find(|(_, hash)| hash.as_ref().is_some_and(|hash| !known.contains(hash)))?;
    Some(path.to_str()?.into())
}

/// A bot whose program changed during a run, so that its games are those of more than one version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub bot: BotId,
    /// The name of a file that changed, where that is known.
    pub file: Option<Untrusted>,
}
