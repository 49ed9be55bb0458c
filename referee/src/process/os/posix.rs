//! The fallback without Linux's calls: real time, one process group for each bot, no pinning.

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::path::PathBuf;

use rustix::process::Pid;

use crate::process::clock::Reading;

pub fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

pub fn set_name(_name: &CStr) {}

pub fn cores() -> Vec<usize> {
    Vec::new()
}

pub fn pin_to(_core: usize) {}

/// Elsewhere a lock on the whole file would block SQLite's own, so the file goes unclaimed.
pub fn claim(_file: &File) -> io::Result<bool> {
    Ok(true)
}

pub fn children(_parent: Pid) -> io::Result<Vec<Pid>> {
    Ok(Vec::new())
}

pub fn descendants(root: Pid) -> io::Result<Vec<Pid>> {
    children(root)
}

/// A tree that is never active is charged real time, less suspensions.
pub fn read_usage(_keeper: Pid) -> io::Result<Reading> {
    Ok(Reading::default())
}

pub fn exceeds_memory(_keeper: Pid, _limit: u64) -> io::Result<bool> {
    Err(io::Error::other("memory_mb needs Linux"))
}
