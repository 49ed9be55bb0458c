//! What is written down about a bot's program, so that a change to it can be found.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::text::Untrusted;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint {
    /// A builtin's version, or a hash of the program and its main source files as format 1 defined it.
    pub summary: String,
    /// Format 1 did not store these.
    pub files: Option<Files>,
}

/// The bot's files, by their paths from its folder. Each file that makes it that bot has its hash. A bot with a build
/// also lists what else was in its folder, as any of that may be a product of the build.
pub type Files = BTreeMap<PathBuf, Option<String>>;

impl Fingerprint {
    pub fn of_builtin(version: u32) -> Fingerprint {
        Fingerprint { summary: format!("builtin version {version}"), files: None }
    }

    /// Paths are not compared, as they may differ between machines.
    pub fn is_same_program(&self, other: &Fingerprint) -> bool {
        let hashes = |files: &Files| {
            let mut hashes: Vec<String> = files.values().flatten().cloned().collect();
            hashes.sort_unstable();
            hashes
        };
        self.summary == other.summary
            && self.files.as_ref().zip(other.files.as_ref()).is_none_or(|(a, b)| hashes(a) == hashes(b))
    }

    /// The path of a file that only one of the two has, or that differs.
    pub fn differing_file(&self, other: &Fingerprint) -> Option<Untrusted> {
        let (ours, theirs) = self.files.as_ref().zip(other.files.as_ref())?;
        [(ours, theirs), (theirs, ours)].into_iter().find_map(|(one, other)| {
            let known: BTreeSet<&String> = other.values().flatten().collect();
            let (path, _) = one.iter().find(|(_, hash)| hash.as_ref().is_some_and(|hash| !known.contains(hash)))?;
            Some(path.to_str()?.into())
        })
    }
}

/// A bot whose program changed during a run, so that its games are those of more than one version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub bot: usize,
    /// The name of a file that changed, where that is known.
    pub file: Option<Untrusted>,
}
