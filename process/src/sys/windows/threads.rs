//! What threads are doing. Windows tells whether one waits for a core only in its list of all processes and threads.

use std::io;
use std::time::Duration;

use windows_sys::Wdk::System::SystemInformation::{NtQuerySystemInformation, SystemProcessInformation};
use windows_sys::Win32::Foundation::STATUS_INFO_LENGTH_MISMATCH;
use windows_sys::Win32::System::WindowsProgramming::{SYSTEM_PROCESS_INFORMATION, SYSTEM_THREAD_INFORMATION};

use super::cpu_time;

/// The thread states Ready, Running, Standby, Transition and DeferredReady.
const RUNNABLE: [u32; 5] = [1, 2, 3, 6, 7];

#[derive(Default)]
pub(super) struct Threads {
    /// Whether any is running or ready to run.
    pub(super) is_any_runnable: bool,
    pub(super) cpu: Duration,
}

/// The living threads of the processes with these ids.
pub(super) fn of_processes(ids: &[u32]) -> io::Result<Threads> {
    let mut found = Threads::default();
    let list = list_all()?;
    let mut entry = list.as_ptr().cast::<SYSTEM_PROCESS_INFORMATION>();
    loop {
        // SAFETY: the system wrote the list, and an entry begins here. Wine does not align its entries.
        let process = unsafe { entry.read_unaligned() };
        // SAFETY: each process is followed by as many threads as it says.
        let thread = |index| unsafe { entry.add(1).cast::<SYSTEM_THREAD_INFORMATION>().add(index).read_unaligned() };
        if ids.contains(&(process.UniqueProcessId as u32)) {
            for thread in (0..process.NumberOfThreads as usize).map(thread) {
                let [kernel_time, user_time, _] = thread.Reserved1;
                found.cpu += cpu_time((kernel_time + user_time) as u64);
                found.is_any_runnable |= RUNNABLE.contains(&thread.ThreadState);
            }
        }
        if process.NextEntryOffset == 0 {
            return Ok(found);
        }
        entry = entry.wrapping_byte_add(process.NextEntryOffset as usize);
    }
}

/// It is kept in words, as the call needs an aligned buffer.
fn list_all() -> io::Result<Vec<u64>> {
    let mut bytes: u32 = 1 << 20;
    loop {
        let mut list = vec![0u64; bytes as usize / 8];
        let mut needed = 0;
        let size = size_of_val(&list[..]) as u32;
        // SAFETY: the call is told the size of the list.
        match unsafe { NtQuerySystemInformation(SystemProcessInformation, list.as_mut_ptr().cast(), size, &mut needed) }
        {
            0.. => return Ok(list),
            STATUS_INFO_LENGTH_MISMATCH => bytes = needed.max(bytes).saturating_mul(2),
            status => return Err(io::Error::other(format!("Windows does not list its threads (0x{status:08X})"))),
        }
    }
}
