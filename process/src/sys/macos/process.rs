//! What the kernel tells of one process.

use std::time::Duration;

use rustix::process::Pid;

/// A living process.
pub(super) struct Process {
    pub(super) pid: Pid,
    pub(super) parent: i32,
    pub(super) group: i32,
    /// When it started, in any unit.
    pub(super) started: u64,
}

pub(super) struct Figures {
    pub(super) cpu: Duration,
    /// The CPU time of the children that it has waited for.
    pub(super) reaped_cpu: Duration,
    pub(super) memory_bytes: u64,
    pub(super) peak_memory_bytes: u64,
    /// Whether any thread is running or ready to run.
    pub(super) is_runnable: bool,
}
