//! Judging what a confined program asks for on SIGCHLD.
//!
//! If it ignores the signal or sets `SA_NOCLDWAIT`, the kernel keeps no record of its children's time, and `/proc` does
//! not show that flag. So the supervisor reads the request. The kernel reads it again afterwards, so a harmless one is
//! believed only if nothing could change it in between.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use rustix::process::{Pid, getpid};

use super::memory::is_memory_shared;
use super::procfs::{descendants, read, threads};
use crate::reading::Reaping;

/// The kernel's `struct sigaction` begins with two words: the handler and the flags.
const WORD: usize = size_of::<usize>();

/// `address` is that of the new action, in the memory of the thread `caller`, which is waiting.
pub(super) fn judge(caller: Pid, address: u64) -> Reaping {
    // The call only asks what the action is.
    if address == 0 {
        return Reaping::Usual;
    }
    // This comes first, as a thread could change the action after it was read, and then end.
    let is_settled = is_out_of_others_reach(caller, address).unwrap_or(false);
    match hides_children(caller, address) {
        Ok(true) => Reaping::Automatic,
        Ok(false) if is_settled => Reaping::Usual,
        _ => Reaping::Doubtful,
    }
}

fn hides_children(caller: Pid, address: u64) -> io::Result<bool> {
    let mut words = [[0; WORD]; 2];
    File::open(format!("/proc/{caller}/mem"))?.read_exact_at(words.as_flattened_mut(), address)?;
    let [handler, flags] = words.map(usize::from_ne_bytes);
    Ok(handler == libc::SIG_IGN || flags & libc::SA_NOCLDWAIT as usize != 0)
}

/// Whether the action is on the stack of a process that has one thread, and that shares its memory with no other.
fn is_out_of_others_reach(caller: Pid, address: u64) -> io::Result<bool> {
    if threads(caller)? != [caller] || is_memory_shared(caller, &descendants(getpid())?)? {
        return Ok(false);
    }
    let holds_action = |mapping: &str| {
        let fields: Vec<&str> = mapping.split_whitespace().collect();
        // A mapped file has an inode, whatever it is called.
        let [range, _, _, _, "0", "[stack]"] = fields[..] else { return None };
        let (start, end) = range.split_once('-')?;
        let start = u64::from_str_radix(start, 16).ok()?;
        let end = u64::from_str_radix(end, 16).ok()?;
        Some(start <= address && address.checked_add(2 * WORD as u64)? <= end)
    };
    Ok(read(&format!("/proc/{caller}/maps"))?.lines().find_map(holds_action) == Some(true))
}
