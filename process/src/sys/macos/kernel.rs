//! The calls that only macOS has. Any process may end while it is being asked about.
#![expect(unsafe_code)]

use std::os::fd::BorrowedFd;
use std::sync::LazyLock;
use std::time::Duration;
use std::{io, mem, ptr};

use rustix::process::Pid;

use super::process::{Figures, Process};

/// The living processes that we may look at.
pub(super) fn processes() -> io::Result<Vec<Process>> {
    // SAFETY: with no buffer, the call only counts.
    let expected = unsafe { libc::proc_listallpids(ptr::null_mut(), 0) };
    // More may start between the two calls.
    let mut pids = vec![0; expected.max(0) as usize + 1024];
    // SAFETY: the buffer has the size that the call is told.
    let count = unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as i32) };
    if count <= 0 {
        return Err(io::Error::last_os_error());
    }
    let describe = |pid: Pid| {
        // SAFETY: this is the type of this flavour.
        let info: libc::proc_bsdinfo = unsafe { ask(pid, libc::PROC_PIDTBSDINFO) }?;
        let started = info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec;
        let process = Process { pid, parent: info.pbi_ppid as i32, group: info.pbi_pgid as i32, started };
        (info.pbi_status != libc::SZOMB).then_some(process)
    };
    Ok(pids.into_iter().take(count as usize).filter_map(Pid::from_raw).filter_map(describe).collect())
}

pub(super) fn figures(pid: Pid) -> Option<Figures> {
    // SAFETY: this is the type of this flavour.
    let task: libc::proc_taskinfo = unsafe { ask(pid, libc::PROC_PIDTASKINFO) }?;
    // SAFETY: zeroes are valid for the struct, which is of the version that the call is told.
    let usage = unsafe {
        let mut usage: libc::rusage_info_v4 = mem::zeroed();
        (libc::proc_pid_rusage(pid.as_raw_pid(), libc::RUSAGE_INFO_V4, (&raw mut usage).cast()) == 0).then_some(usage)
    }?;
    Some(Figures {
        cpu: from_ticks(usage.ri_user_time + usage.ri_system_time),
        reaped_cpu: from_ticks(usage.ri_child_user_time + usage.ri_child_system_time),
        memory_bytes: usage.ri_phys_footprint,
        peak_memory_bytes: usage.ri_lifetime_max_phys_footprint,
        is_runnable: task.pti_numrunning > 0,
    })
}

/// A process's arguments and then its variables, with zero bytes between them. Empty if they are closed to us.
/// The variables of the system's own programs, such as `/bin/sleep`, are left out.
pub(super) fn environment(pid: Pid) -> Vec<u8> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.as_raw_pid()];
    // SAFETY: the call takes only a number.
    let mut length = unsafe { libc::sysconf(libc::_SC_ARG_MAX) }.max(0) as usize;
    let mut bytes = vec![0u8; length];
    // SAFETY: the name and the buffer have the lengths that the call is told.
    let result =
        unsafe { libc::sysctl(name.as_mut_ptr(), 3, bytes.as_mut_ptr().cast(), &mut length, ptr::null_mut(), 0) };
    bytes.truncate(if result == 0 { length } else { 0 });
    bytes
}

/// How many bytes that were written to this end of a pipe have not been read. It is 0 once the reader has closed.
pub fn unread_bytes(pipe: BorrowedFd<'_>) -> io::Result<u64> {
    Ok(rustix::fs::fstat(pipe)?.st_size as u64)
}

/// A tick is a nanosecond on Intel processors, but about 42 on Apple's.
/// Under Rosetta `mach_timebase_info` says that it is one all the same, so the frequency is asked for instead.
fn from_ticks(ticks: u64) -> Duration {
    static TICKS_A_SECOND: LazyLock<u64> = LazyLock::new(|| {
        let mut frequency: u64 = 0;
        let mut length = size_of_val(&frequency);
        // SAFETY: the name ends in a zero byte, and the number has the length that the call is told.
        let result = unsafe {
            libc::sysctlbyname(c"hw.tbfrequency".as_ptr(), (&raw mut frequency).cast(), &mut length, ptr::null_mut(), 0)
        };
        if result == 0 && frequency > 0 { frequency } else { 1_000_000_000 }
    });
    Duration::from_secs_f64(ticks as f64 / *TICKS_A_SECOND as f64)
}

/// # Safety
/// `T` must be the struct that belongs to `flavour`.
unsafe fn ask<T>(pid: Pid, flavour: libc::c_int) -> Option<T> {
    let size = size_of::<T>() as i32;
    // SAFETY: zeroes are valid for each of these structs, and the call is told its size.
    unsafe {
        let mut info: T = mem::zeroed();
        (libc::proc_pidinfo(pid.as_raw_pid(), flavour, 0, (&raw mut info).cast(), size) == size).then_some(info)
    }
}
