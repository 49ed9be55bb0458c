//! One process of a tree. While it is held, its id is not reused.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle, RawHandle};
use std::time::Duration;

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS, RtlNtStatusToDosError, WAIT_TIMEOUT};
use windows_sys::Win32::System::ProcessStatus::{GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SUSPEND_RESUME, PROCESS_SYNCHRONIZE, WaitForSingleObject,
};

use super::{check, milliseconds, own};

// No documented call acts on all the threads of a process at once.
#[link(name = "ntdll")]
unsafe extern "system" {
    safe fn NtSuspendProcess(process: HANDLE) -> NTSTATUS;
    safe fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

pub(super) struct Process {
    handle: OwnedHandle,
    /// Windows counts suspensions, so each must be undone exactly once.
    is_paused: bool,
}

/// Lets a process that was created suspended begin.
pub(super) fn let_run(process: RawHandle) -> io::Result<()> {
    match NtResumeProcess(process) {
        0.. => Ok(()),
        // SAFETY: the call takes only a number.
        status => Err(io::Error::from_raw_os_error(unsafe { RtlNtStatusToDosError(status) } as i32)),
    }
}

impl Process {
    pub(super) fn open(id: u32) -> io::Result<Process> {
        let access = PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SUSPEND_RESUME | PROCESS_SYNCHRONIZE;
        // SAFETY: the call takes only numbers.
        Ok(Process { handle: unsafe { own(OpenProcess(access, 0, id)) }?, is_paused: false })
    }

    /// Returns whether it has ended.
    pub(super) fn await_end(&self, timeout: Duration) -> bool {
        // SAFETY: the handle outlives the call.
        unsafe { WaitForSingleObject(self.handle.as_raw_handle(), milliseconds(timeout)) != WAIT_TIMEOUT }
    }

    /// Its bytes of memory now, and at their most. `None` if it has ended.
    ///
    /// The working set includes shared DLLs, and the commit includes memory that was never used, so the smaller counts.
    pub(super) fn memory(&self) -> Option<(u64, u64)> {
        let mut sizes = PROCESS_MEMORY_COUNTERS::default();
        let size = size_of_val(&sizes) as u32;
        // SAFETY: the call is told the struct's size.
        check(unsafe { GetProcessMemoryInfo(self.handle.as_raw_handle(), &mut sizes, size) }).ok()?;
        let now = sizes.WorkingSetSize.min(sizes.PagefileUsage);
        Some((now as u64, sizes.PeakWorkingSetSize.min(sizes.PeakPagefileUsage) as u64))
    }

    pub(super) fn pause(&mut self) {
        if !self.is_paused {
            self.is_paused = NtSuspendProcess(self.handle.as_raw_handle()) >= 0;
        }
    }

    pub(super) fn resume(&mut self) {
        if std::mem::take(&mut self.is_paused) {
            // It fails only if the process has ended.
            let _ = let_run(self.handle.as_raw_handle());
        }
    }
}
