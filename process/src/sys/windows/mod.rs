//! Windows: a job object holds each program's tree, so there is no supervisor.
#![expect(unsafe_code)]

mod absent;
mod console;
mod files;
mod job;
mod pipes;
mod process;
mod threads;
mod transfer;
mod tree;

use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::time::Duration;

pub use absent::*;
pub use console::*;
pub use files::*;
pub(crate) use pipes::*;
pub(crate) use tree::Tree;
use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::core::BOOL;

/// For the calls that return 0 when they fail.
fn check(result: BOOL) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
/// `handle` must come straight from a call that opens one.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it is open, and nothing else owns it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// Rounded up, so that a short wait is still a wait. The largest number would mean no limit.
fn milliseconds(time: Duration) -> u32 {
    time.as_micros().div_ceil(1000).min(u128::from(u32::MAX - 1)) as u32
}

/// Windows counts CPU time in units of 100 ns.
fn cpu_time(units: u64) -> Duration {
    Duration::from_nanos(units.saturating_mul(100))
}
