//! Interrupts, and calling work off.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

use super::shortage;
use crate::error::{Error, Result};

pub(super) const INTERRUPTS: [i32; 3] = [SIGINT, SIGTERM, SIGHUP];

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From here on an interrupt sets every [`Cancel`] instead of ending the referee.
pub fn catch_interrupts() -> Result<()> {
    let fail = |error| shortage("set a signal handler", error);
    for signal in INTERRUPTS {
        // Under `nohup`, a hang-up is meant to be survived.
        if signal != SIGHUP || !is_ignored(signal) {
            signal_hook::flag::register(signal, INTERRUPTED.clone()).map_err(fail)?;
        }
    }
    // A file that reaches its size limit then fails to write, as on a full disk.
    signal_hook::flag::register(SIGXFSZ, Arc::default()).map_err(fail)?;
    reset_inherited();
    Ok(())
}

/// What Ctrl-Z does outside raw mode. Returns once the referee is continued.
pub fn suspend_self() -> std::io::Result<()> {
    signal_hook::low_level::raise(signal_hook::consts::SIGTSTP)
}

/// Undoes what a parent may leave behind: with SIGCHLD ignored or blocked, children cannot be waited for.
#[expect(unsafe_code)]
fn reset_inherited() {
    // SAFETY: the set is initialised before it is read, and no handler is installed.
    unsafe {
        if is_ignored(SIGCHLD) {
            libc::signal(SIGCHLD, libc::SIG_DFL);
        }
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::pthread_sigmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
    }
}

#[expect(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: with no new action, sigaction only fills in the struct, for which zeroes are valid.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Tells workers to stop: set by an interrupt, or by [`Cancel::set`] on any clone.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed) || INTERRUPTED.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_set() { Err(Error::Interrupted) } else { Ok(()) }
    }
}
