//! A job source, shared among the workers.

use std::sync::mpsc::SyncSender;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::{JobSource, Sender, TICK};
use crate::error::{Error, Result};
use crate::system::{self, Cancel};

pub struct Queue<S: JobSource> {
    state: Mutex<QueueState<S>>,
    job_ended: Condvar,
}

struct QueueState<S: JobSource> {
    source: S,
    /// Jobs that met a shortage, to be run again.
    retries: Vec<S::Job>,
    running: usize,
    is_done: bool,
}

impl<S: JobSource> Queue<S> {
    pub fn new(source: S) -> Queue<S> {
        let state = QueueState { source, retries: Vec::new(), running: 0, is_done: false };
        Queue { state: Mutex::new(state), job_ended: Condvar::new() }
    }

    pub fn is_done(&self) -> bool {
        self.lock().is_done
    }

    fn lock(&self) -> MutexGuard<'_, QueueState<S>> {
        system::lock(&self.state)
    }

    pub fn goes_on_after_a_moment(&self, cancel: &Cancel) -> bool {
        let (state, _) = self.job_ended.wait_timeout(self.lock(), TICK).unwrap_or_else(PoisonError::into_inner);
        !state.is_done && state.retries.is_empty() && !cancel.is_set()
    }

    /// Waits while the source has nothing to start yet. `None` once all is done.
    fn take(&self, cancel: &Cancel) -> Result<Option<(S::Job, Running<'_, S>)>> {
        let mut state = self.lock();
        while !state.is_done {
            cancel.check()?;
            let running = state.running;
            match state.retries.pop().or_else(|| state.source.next_job(running)) {
                Some(job) => {
                    state.running += 1;
                    return Ok(Some((job, Running(self))));
                }
                None if running == 0 => state.is_done = true,
                None => state = self.job_ended.wait(state).unwrap_or_else(PoisonError::into_inner),
            }
        }
        Ok(None)
    }
}

/// Counts as a running job until it is dropped, so that not even a panic leaves the other workers waiting.
struct Running<'a, S: JobSource>(&'a Queue<S>);

impl<S: JobSource> Drop for Running<'_, S> {
    fn drop(&mut self) {
        self.0.lock().running -= 1;
        self.0.job_ended.notify_all();
    }
}

pub fn run_jobs<S: JobSource, E>(
    queue: &Queue<S>,
    cancel: &Cancel,
    work: &impl Fn(&S::Job, Sender<'_, E>) -> Result<S::Outcome>,
    sender: &SyncSender<E>,
    is_one_of_several: bool,
) -> Result<()> {
    let send = |event| sender.send(event).map_err(|_| Error::Interrupted);
    while let Some((job, _running)) = queue.take(cancel)? {
        match work(&job, &send) {
            Ok(outcome) => queue.lock().source.job_done(outcome),
            Err(Error::Shortage(cause)) => {
                queue.lock().retries.push(job);
                if is_one_of_several {
                    log::warn!("{cause}; going on with fewer workers");
                }
                return Err(Error::Shortage(cause));
            }
            Err(error) => {
                cancel.set();
                return Err(error);
            }
        }
    }
    Ok(())
}
