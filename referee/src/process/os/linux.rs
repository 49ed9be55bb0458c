//! Linux system calls.

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::PathBuf;

use rustix::process::{getpid, set_child_subreaper};
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// This path still runs the same program after a rebuild has replaced the file.
pub fn own_executable() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// Descendants whose parent dies become this process's children.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(set_child_subreaper(Some(getpid()))?)
}

/// The name that `ps` and `top` show.
pub fn set_name(name: &CStr) {
    let _ = rustix::thread::set_name(name);
}

/// The cores that this process may use, beginning with the one it is on.
/// The scheduler chose that one as the least busy, so two referees seldom begin on the same.
pub fn cores() -> Vec<usize> {
    let Ok(allowed) = sched_getaffinity(None) else { return Vec::new() };
    let mut cores: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect();
    let current = cores.iter().position(|&core| core == sched_getcpu());
    cores.rotate_left(current.unwrap_or(0));
    cores
}

/// Keeps this thread, and every process that it starts, on one core.
pub fn pin_to(core: usize) {
    let mut only = CpuSet::new();
    only.set(core);
    let _ = sched_setaffinity(None, &only);
}

/// Claims a file for as long as it stays open. Returns false if someone else has.
///
/// The lock is on the first byte, which SQLite never locks, and belongs to the open file, so SQLite's unlocking
/// leaves it alone. An `flock` would cover SQLite's bytes too on NFS, and shut readers out.
#[expect(unsafe_code)]
pub fn claim(file: &File) -> io::Result<bool> {
    // SAFETY: zeroes are a valid `flock`, which outlives the call, as does the descriptor.
    let result = unsafe {
        let mut lock: libc::flock = std::mem::zeroed();
        (lock.l_type, lock.l_len) = (libc::F_WRLCK as _, 1);
        libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLK, &lock)
    };
    match io::Error::last_os_error() {
        _ if result == 0 => Ok(true),
        error if matches!(error.raw_os_error(), Some(libc::EAGAIN | libc::EACCES)) => Ok(false),
        error => Err(error),
    }
}
