//! What a confined program may do. `os::confine` enforces it, and the keeper watches the bounds.

mod readable;
mod scratch;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fmt, io};

use rustix::process::getpid;
use serde::{Deserialize, Serialize};

pub use scratch::Scratch;
pub(super) use scratch::remove_tree;

use super::os;

/// How often a keeper looks at a confined tree, on its turn or off it.
const ROUND: Duration = Duration::from_millis(20);

/// What is the same for every program of a run. It is stored with the results.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sandbox {
    /// Of the kernel that the run began on.
    pub landlock_abi: u32,
    /// Files and folders with their links resolved. No bot has a say in them.
    pub readable: Vec<PathBuf>,
    /// In place of the organiser's environment.
    pub env: BTreeMap<String, String>,
}

impl Sandbox {
    /// The system, the languages on PATH, and `also_readable`; or what the kernel lacks.
    pub fn for_this_machine(also_readable: Vec<PathBuf>) -> Result<Sandbox, String> {
        let (readable, env) = readable::survey(also_readable);
        Ok(Sandbox { landlock_abi: os::sandbox_support()?, readable, env })
    }

    /// The readable path that holds this one.
    pub fn exposure(&self, path: &Path) -> Option<&Path> {
        self.readable.iter().map(PathBuf::as_path).find(|readable| path.starts_with(readable))
    }
}

/// One program's place in the sandbox.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Confinement {
    pub sandbox: Sandbox,
    pub own_folder: OwnFolder,
    pub memory_bytes: u64,
    /// Processes and threads.
    pub tasks: u64,
    /// In all the folders that it may write to.
    pub disk_bytes: u64,
}

/// What a program may do in the folder that it runs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OwnFolder {
    Nothing,
    Read,
    Write,
}

/// The bound that a confined program passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Excess {
    Memory { megabytes: u64 },
    Tasks { most: u64 },
    Disk { megabytes: u64 },
}

impl fmt::Display for Excess {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Excess::Memory { megabytes } => write!(formatter, "took more than {megabytes} MB"),
            Excess::Tasks { most } => write!(formatter, "ran more than {most} processes and threads"),
            Excess::Disk { megabytes } => write!(formatter, "filled more than {megabytes} MB of disk"),
        }
    }
}

/// Watches a confined tree's bounds from its keeper.
pub(super) struct Warden<'a> {
    confinement: &'a Confinement,
    writable: &'a [PathBuf],
    next_round: Instant,
    next_disk_round: Instant,
}

impl<'a> Warden<'a> {
    pub(super) fn new(confinement: &'a Confinement, writable: &'a [PathBuf]) -> Warden<'a> {
        let next_round = Instant::now() + ROUND;
        Warden { confinement, writable, next_round, next_disk_round: next_round }
    }

    pub(super) fn time_to_next_round(&self) -> Duration {
        self.next_round.saturating_duration_since(Instant::now())
    }

    pub(super) fn patrol(&mut self) -> io::Result<Option<Excess>> {
        let (now, &Confinement { memory_bytes, tasks, disk_bytes, .. }) = (Instant::now(), self.confinement);
        if now < self.next_round {
            return Ok(None);
        }
        self.next_round = now + ROUND;
        let Some(tree) = os::descendants_within(getpid(), tasks)? else {
            return Ok(Some(Excess::Tasks { most: tasks }));
        };
        if os::exceed_memory(&tree, memory_bytes)? {
            return Ok(Some(Excess::Memory { megabytes: memory_bytes >> 20 }));
        }
        if now >= self.next_disk_round {
            let (began, room) = (Instant::now(), disk_bytes.checked_sub(os::deleted_file_bytes(&tree)));
            if !room.is_some_and(|room| scratch::fits(self.writable, room)) {
                return Ok(Some(Excess::Disk { megabytes: disk_bytes >> 20 }));
            }
            // Counting many files must not become a way to burn a rival's core.
            self.next_disk_round = Instant::now() + (began.elapsed() * 20).min(Duration::from_secs(1));
        }
        Ok(None)
    }
}
