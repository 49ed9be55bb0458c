//! Linux system calls.

use std::ffi::CStr;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};
use rustix::process::{Pid, Signal, getpid, set_child_subreaper, set_parent_process_death_signal};
use rustix::thread::gettid;

/// The `libc` crate lacks these.
pub(super) const F_SETOWN_EX: libc::c_int = 15;
const F_OWNER_TID: libc::c_int = 0;

/// This path still runs the same program after a rebuild has replaced the file.
pub fn own_executable() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

pub const ADOPTS_ORPHANS: bool = true;

/// Descendants whose parent dies become this process's children.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(set_child_subreaper(Some(getpid()))?)
}

/// No variable is needed to tell a supervisor's descendants, as it adopts them.
pub fn mark_of_descendants() -> Option<(&'static str, String)> {
    None
}

pub fn kill_unadopted(_supervisor: Pid) {}

/// An orphan stays under its supervisor, so there is nothing to remember.
pub fn note_descendants(_supervisor: Pid) {}

/// The name that `ps` and `top` show.
pub fn set_name(name: &CStr) {
    let _ = rustix::thread::set_name(name);
}

/// Has the program sent SIGTERM when the thread that starts it ends, also if the whole process is killed.
#[expect(unsafe_code)]
pub fn end_with_this_thread(command: &mut Command) {
    // SAFETY: the closure makes one system call, with no lock and no allocation.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?)) };
}

/// Lets this process, and all that it starts, run as soon as they are woken. Their share of the core stays the same.
///
/// Since Linux 6.12 the task with the shorter time slice goes first. Older kernels ignore the request.
#[expect(unsafe_code)]
pub fn ask_for_short_slices() {
    const SHORTEST_NANOSECONDS: u64 = 100_000;
    // SAFETY: zeroes are a valid `sched_attr`, which outlives both calls and has the size that they are told.
    unsafe {
        let mut settings: libc::sched_attr = std::mem::zeroed();
        let is_read = libc::syscall(libc::SYS_sched_getattr, 0, &raw mut settings, size_of_val(&settings), 0) == 0;
        if is_read && settings.sched_policy == libc::SCHED_OTHER as u32 {
            settings.sched_runtime = SHORTEST_NANOSECONDS;
            libc::syscall(libc::SYS_sched_setattr, 0, &raw const settings, 0);
        }
    }
}

/// Has SIGIO sent to this thread whenever the pipe is written to or closed.
#[expect(unsafe_code)]
pub fn signal_on_input(pipe: BorrowedFd<'_>) -> io::Result<()> {
    let owner: [libc::c_int; 2] = [F_OWNER_TID, gettid().as_raw_pid()];
    // SAFETY: the array is laid out as a `struct f_owner_ex`, and outlives the call, as does the descriptor.
    if unsafe { libc::fcntl(pipe.as_raw_fd(), F_SETOWN_EX, &raw const owner) } != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(fcntl_setfl(pipe, fcntl_getfl(pipe)? | OFlags::ASYNC)?)
}

/// How many bytes that were written to this end of a pipe have not been read.
pub fn unread_bytes(pipe: BorrowedFd<'_>) -> io::Result<u64> {
    Ok(rustix::io::ioctl_fionread(pipe)?)
}
