//! What differs between systems. Linux is tested; `posix` does what plain POSIX can.

#[cfg(target_os = "linux")]
mod chmod;
#[cfg(target_os = "linux")]
mod confine;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod posix;
#[cfg(target_os = "linux")]
mod procfs;
#[cfg(target_os = "linux")]
mod syscalls;

#[cfg(not(target_os = "linux"))]
pub use posix::*;
#[cfg(target_os = "linux")]
pub(super) use procfs::*;
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process, setrlimit};
#[cfg(target_os = "linux")]
pub use {chmod::answer_chmod, confine::*, linux::*};

/// The process may be gone already, which is as good.
pub(super) fn kill(pid: Pid) {
    let _ = kill_process(pid, Signal::KILL);
}

/// Makes room for `wanted` more open files if the limit allows, and returns how many there is room for.
pub fn reserve_descriptors(wanted: u64) -> u64 {
    let open = std::fs::read_dir("/dev/fd").map_or(3, |entries| entries.count() as u64);
    let limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < open + wanted) {
        let raised = (open + wanted).min(limit.maximum.unwrap_or(u64::MAX));
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(raised), ..limit });
    }
    getrlimit(Resource::Nofile).current.map_or(wanted, |current| current.saturating_sub(open).min(wanted))
}
