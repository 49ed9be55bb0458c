//! Stopping work early, on an interrupt or because the referee asks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::{Duration, Instant};

use crate::clock::SLICE;
use crate::error::{Error, Result};

pub(crate) static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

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
