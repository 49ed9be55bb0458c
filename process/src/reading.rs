//! What the kernel says of a process tree at one moment.

use std::collections::HashMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The living processes, by id.
    pub processes: HashMap<i32, Usage>,
    /// The total of the processes that have ended and been waited for. Its CPU time is in whole ticks.
    pub reaped: Usage,
    /// For each thread, the time that it has been ready to run with no core free.
    pub queued: HashMap<i32, Duration>,
    /// The same for the referee's own thread, which can be late to notice an answer.
    pub referee_queued: Duration,
    /// Whether any thread is running or ready to run.
    pub is_runnable: bool,
    /// Whether any thread is runnable or waiting for the disk.
    pub is_active: bool,
    /// A process ended while the reading was taken, so it may be in neither `processes` nor `reaped`.
    pub is_incomplete: bool,
    /// The system tells neither `queued` nor page faults. Only Linux does.
    pub lacks_details: bool,
    pub reaping: Reaping,
}

/// What the sandbox has seen a program ask for on SIGCHLD. That decides whether its children leave a record of their time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reaping {
    /// It has asked for nothing that would hide them, or is not watched.
    #[default]
    Usual,
    /// What it asked for looked harmless, but could have been changed before the kernel read it.
    Doubtful,
    /// It has asked for children to vanish as they end.
    Automatic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub cpu: Duration,
    /// These are counted exactly, unlike CPU time, so they show whether a process was waited for.
    pub page_faults: u64,
}

impl Reading {
    pub(crate) fn cpu(&self) -> Duration {
        self.reaped.cpu + self.processes.values().map(|usage| usage.cpu).sum::<Duration>()
    }

    /// Whether a process has ended since `earlier` without its usage being added to its parent's.
    /// That happens when the parent ignores SIGCHLD, and the kernel then keeps no record of the child's CPU time.
    pub(crate) fn has_lost_usage_since(&self, earlier: &Reading) -> bool {
        let ended = earlier.processes.iter().filter(|(pid, _)| !self.processes.contains_key(pid));
        let expected: u64 = ended.map(|(_, usage)| usage.page_faults.max(1)).sum();
        !self.lacks_details && expected > self.reaped.page_faults.saturating_sub(earlier.reaped.page_faults)
    }
}
