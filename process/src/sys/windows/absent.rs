//! What Linux has and Windows lacks or does not need: supervisors, pinning, job control, and the sandbox.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode};

pub fn run_supervisor_if_asked() -> Option<ExitCode> {
    None
}

pub fn cores() -> Vec<usize> {
    Vec::new()
}

pub fn claim_cores(_count: usize) -> Vec<usize> {
    Vec::new()
}

pub fn pin_to(_core: usize) {}

pub fn end_with_this_thread(_command: &mut Command) {}

/// Windows has no gentler way for a program without a window.
pub fn ask_to_end(child: &mut Child) {
    let _ = child.kill();
}

pub fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub fn host_name() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_default()
}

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
