//! Stopping work early or holding it for a while, on an interrupt or because the referee asks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::{Duration, Instant};

use crate::clock::SLICE;
use crate::error::{Error, Result};

pub(crate) static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Tells workers to stop: set by an interrupt, or by [`Cancel::set`] on any clone.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Flags>);

#[derive(Debug, Default)]
struct Flags {
    is_set: AtomicBool,
    is_held: AtomicBool,
    is_idle: AtomicBool,
}

impl Cancel {
    pub fn set(&self) {
        self.0.is_set.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.is_set.load(Ordering::Relaxed) || INTERRUPTED.load(Ordering::Relaxed)
    }

    /// Asks the work to stand still until [`Cancel::release`]: a bot before its next message, and a build at once.
    pub fn hold(&self) {
        self.0.is_held.store(true, Ordering::Relaxed);
    }

    pub fn release(&self) {
        self.0.is_held.store(false, Ordering::Relaxed);
    }

    #[inline]
    pub fn is_held(&self) -> bool {
        self.0.is_held.load(Ordering::Relaxed)
    }

    /// The work says whether it is leaving its core unused, as a build that sleeps does.
    pub fn set_idle(&self, is_idle: bool) {
        self.0.is_idle.store(is_idle, Ordering::Relaxed);
    }

    pub fn is_idle(&self) -> bool {
        self.0.is_idle.load(Ordering::Relaxed)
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
