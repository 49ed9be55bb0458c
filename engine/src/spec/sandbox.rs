//! What the sandbox of one machine allows.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// It holds for every program of a run, and no bot has a say in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sandbox {
    /// The Landlock version of the kernel that the run began on.
    pub landlock_abi: u32,
    /// Files and folders, with their links resolved.
    pub readable: Vec<PathBuf>,
    /// The environment that bots get instead of the organiser's.
    pub env: BTreeMap<String, String>,
}

impl Sandbox {
    /// The readable path that contains `path`, if there is one.
    pub fn readable_ancestor(&self, path: &Path) -> Option<&Path> {
        self.readable.iter().map(PathBuf::as_path).find(|readable| path.starts_with(readable))
    }
}
