//! What Linux has and macOS lacks: adopting orphans, pinning, and the sandbox.

use std::ffi::CStr;
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::process::Command;

use rustix::process::Pid;

use crate::launch::Policy;
use crate::reading::Reaping;

pub fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub const ADOPTS_ORPHANS: bool = false;

pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

pub fn set_name(_name: &CStr) {}

pub fn cores() -> Vec<usize> {
    Vec::new()
}

pub fn claim_cores(_count: usize) -> Vec<usize> {
    Vec::new()
}

pub fn pin_to(_core: usize) {}

pub fn end_with_this_thread(_command: &mut Command) {}

pub fn is_pinned() -> bool {
    false
}

pub fn ask_for_short_slices() {}

pub fn signal_on_input(_pipe: BorrowedFd<'_>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// It is asked only for orphans that were adopted.
pub fn children(_parent: Pid) -> io::Result<Vec<Pid>> {
    Ok(Vec::new())
}

pub fn sandbox_support() -> Result<u32, String> {
    Err("it needs Linux, and this is macOS".into())
}

pub fn confine(_policy: &Policy, _landlock_abi: u32) -> io::Result<Option<OwnedFd>> {
    Err(io::ErrorKind::Unsupported.into())
}

pub struct Listener {
    pub descriptor: OwnedFd,
    pub shared_requests: Vec<u64>,
    pub reaping: Reaping,
}

impl Listener {
    pub fn answer(&mut self, _group: Pid, _writable: &[PathBuf]) {}
}

pub fn descendants_within(root: Pid, _max_threads: u64) -> io::Result<Option<Vec<Pid>>> {
    super::descendants(root).map(Some)
}

pub fn deleted_file_bytes(_tree: &[Pid]) -> io::Result<Option<u64>> {
    Ok(Some(0))
}
