//! Stopping work early, on an interrupt or because the referee asks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use crate::clock::SLICE;
use crate::error::{Error, Result, shortage};
use crate::sys;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static EXIT_MESSAGE: OnceLock<String> = OnceLock::new();

/// From here on, an interrupt sets every [`Cancel`] instead of ending the referee.
/// If SIGTERM or SIGHUP has not ended it within a second, whatever it is doing, it exits at once.
pub fn catch_interrupts() -> Result<()> {
    sys::flag_interrupts(&INTERRUPTED, &EXIT_MESSAGE).map_err(|error| shortage("set a signal handler", error))
}

/// What to print if the referee has to exit at once.
pub fn set_exit_message(message: String) {
    let _ = EXIT_MESSAGE.set(message);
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

    /// Waits this long, unless an interrupt comes first.
    pub fn wait(&self, time: Duration) -> Result<()> {
        let deadline = Instant::now() + time;
        while !self.is_set() && Instant::now() < deadline {
            thread::sleep(SLICE);
        }
        self.check()
    }
}
