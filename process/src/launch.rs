//! What to run, and what it may do in the sandbox.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Everything needed to start a bot or a build.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Launch {
    pub program: Program,
    pub arguments: Vec<String>,
    pub dir: PathBuf,
    /// Set on top of the referee's own environment, or the sandbox's.
    pub env: BTreeMap<String, String>,
    /// The referee's own variables that the program does not get, outside the sandbox.
    pub unset: Vec<String>,
    /// The limit that the referee checks. In the sandbox, the supervisor checks the one in `policy` instead.
    pub memory_bytes: Option<u64>,
    /// `None` runs the program outside the sandbox.
    pub policy: Option<Policy>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Program {
    /// The running referee's own executable.
    #[default]
    Referee,
    At(PathBuf),
}

/// What a confined program may do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Policy {
    /// Files and folders, with their links resolved.
    pub readable: Vec<PathBuf>,
    /// Folders. Every program also gets a scratch folder of its own.
    pub writable: Vec<PathBuf>,
    /// The program gets these variables instead of the organiser's.
    pub env: BTreeMap<String, String>,
    /// For a program that ignores TMPDIR: its first argument is this, with the scratch folder appended.
    pub scratch_flag: Option<String>,
    /// Whether it is charged for its CPU time, as a bot is and a build is not.
    pub is_timed: bool,
    /// The Landlock version that the run began with. A newer one is not used, so that every match has the same rules.
    pub landlock_abi: u32,
    pub memory_bytes: u64,
    /// Processes and threads.
    pub tasks: u64,
    /// The total for all the folders that it may write to.
    pub disk_bytes: u64,
}
