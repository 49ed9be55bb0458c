//! What Linux has and Windows lacks or does not need: supervisors, pinning, job control, and the sandbox.

use std::io;
use std::path::Path;
use std::process::ExitCode;

pub fn run_supervisor_if_asked() -> Option<ExitCode> {
    None
}

pub fn cores() -> Vec<usize> {
    Vec::new()
}

pub fn pin_to(_core: usize) {}

pub fn suspend_self() -> io::Result<()> {
    Ok(())
}

/// A process may have millions of handles.
pub fn reserve_descriptors(wanted: u64) -> u64 {
    wanted
}

pub fn has_handler_for(_binary: &[u8]) -> bool {
    false
}

pub fn sandbox_support() -> Result<u32, String> {
    Err("it needs Linux, and this is Windows".into())
}

pub fn needs_root_to_reach(_folder: &Path) -> bool {
    false
}
