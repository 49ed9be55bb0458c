//! The few platform services that code needs even if it starts no program.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use referee_process::make_private_folder_in;
pub(crate) use referee_process::sys::{ask_to_end, end_with_this_thread, host_name, own_executable, sandbox_support};
pub use referee_process::sys::{cores, has_locks, pin_to, reserve_descriptors, suspend_self, try_lock};
pub use referee_process::{Cancel, Pause, catch_interrupts, run_supervisor_if_asked, set_exit_message};

pub trait RealPath {
    /// Use this for `canonicalize`, whose result on Windows begins with `\\?\`. Many programs cannot work in such a folder.
    fn real_path(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real_path(&self) -> io::Result<PathBuf> {
        dunce::canonicalize(self)
    }
}

/// Locks a mutex, even if a thread has panicked while holding it. That panic is reported where the thread is joined.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
