//! Running jobs on worker threads, while the calling thread handles what they report.

mod queue;
mod threads;

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, ScopedJoinHandle};
use std::time::Duration;

use referee_process::sys;

use self::queue::{Queue, run_jobs};
pub(crate) use self::threads::{Thread, Threads};
use crate::error::{Error, Result};
use crate::remote::Remote;
use crate::system::Cancel;

/// Two bots' pipes and sockets, and what starting one and reading `/proc` need for a moment.
const DESCRIPTORS_PER_WORKER: u64 = 16;
/// Descriptors kept for the results file, its journal and its folder.
const SPARE_DESCRIPTORS: u64 = 8;
/// Workers wait when this many events are unhandled, which bounds memory.
const BACKLOG: usize = 256;
const TICK: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, Default)]
pub struct Workers {
    /// The number of workers. `None` means one for each core.
    pub concurrency: Option<u16>,
    /// Lets each worker and its bots use any core.
    pub no_pin: bool,
    /// With this, every bot runs in a worker process, and a thread here only waits for one.
    pub remote: Option<&'static Remote>,
}

/// Where jobs come from. It is asked each time that a worker is free.
pub trait JobSource: Send {
    type Job: Send;
    type Outcome;

    /// `None` if nothing can start beside the jobs that are `running`. With none running, that ends the work.
    fn next_job(&mut self, running: usize) -> Option<Self::Job>;

    fn job_done(&mut self, _outcome: Self::Outcome) {}
}

impl<I: Iterator<Item: Send> + Send> JobSource for I {
    type Job = I::Item;
    type Outcome = ();

    fn next_job(&mut self, _running: usize) -> Option<I::Item> {
        self.next()
    }
}

/// What the calling thread hears from the workers.
pub enum Update<E> {
    Event(E),
    /// No worker has sent anything for a moment.
    Idle,
}

/// How a job sends an event to the calling thread.
pub type Sender<'a, E> = &'a dyn Fn(E) -> Result<()>;

/// What the calling thread answers to go on with the work.
pub const GO_ON: Result<ControlFlow<()>> = Ok(ControlFlow::Continue(()));

impl Workers {
    pub fn count(self) -> usize {
        match self.concurrency {
            Some(concurrency) => concurrency.into(),
            None => thread::available_parallelism().map_or(1, usize::from),
        }
    }

    /// Whether any bot or build may run on this machine.
    pub fn includes_this_machine(self) -> bool {
        self.concurrency != Some(0)
    }

    /// The cores that this many matches at a time are kept on. It is empty if they may use any.
    pub(crate) fn cores(self, count: usize) -> Vec<usize> {
        if self.no_pin || self.remote.is_some() { Vec::new() } else { sys::claim_cores(count) }
    }

    /// Runs every job, unless one fails, `on_update` fails or breaks, or `cancel` is set. Each of those stops the others.
    /// A job that meets a shortage is run again from its start, with fewer beside it.
    pub fn run<S: JobSource, E: Send>(
        self,
        source: S,
        cancel: &Cancel,
        work: impl Fn(&S::Job, Sender<'_, E>) -> Result<S::Outcome> + Sync,
        mut on_update: impl FnMut(Update<E>) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut count = self.count_within_file_limit()?;
        let queue = Queue::new(source);
        loop {
            let errors = self.run_workers(count, &queue, cancel, &work, &mut on_update)?;
            // A failure interrupts the other workers, so it is the one to report. A shortage comes last.
            let rank = |error: &Error| (matches!(error, Error::Shortage(_)), matches!(error, Error::Interrupted));
            match errors.into_iter().min_by_key(rank) {
                None => return Ok(()),
                Some(Error::Shortage(_)) if queue.is_done() => return Ok(()),
                Some(Error::Shortage(_)) if count > 1 => count /= 2,
                Some(error) => return Err(error),
            }
        }
    }

    /// How many of this many matches can be under way at once.
    pub(crate) fn jobs_within_file_limit(wanted: usize) -> usize {
        let available = sys::reserve_descriptors(wanted as u64 * DESCRIPTORS_PER_WORKER + SPARE_DESCRIPTORS);
        (available.saturating_sub(SPARE_DESCRIPTORS) / DESCRIPTORS_PER_WORKER) as usize
    }

    pub(crate) fn count_within_file_limit(self) -> Result<usize> {
        if self.remote.is_some() {
            // The first job starts the worker processes, and more follow as those come.
            return Ok(1);
        }
        let wanted = self.count();
        let count = Workers::jobs_within_file_limit(wanted);
        if count == 0 {
            return Err(Error::Shortage("the limit on open files is too low for even one match".into()));
        }
        if count < wanted {
            log::warn!("the limit on open files allows {count} of {wanted} workers");
        }
        Ok(count)
    }

    /// Returns the errors that workers stopped on. There are none if `on_update` ended the work.
    fn run_workers<S: JobSource, E: Send>(
        self,
        count: usize,
        queue: &Queue<S>,
        cancel: &Cancel,
        work: &(impl Fn(&S::Job, Sender<'_, E>) -> Result<S::Outcome> + Sync),
        on_update: &mut impl FnMut(Update<E>) -> Result<ControlFlow<()>>,
    ) -> Result<Vec<Error>> {
        let cores = self.cores(count);
        thread::scope(|scope| {
            let (sender, events) = mpsc::sync_channel(BACKLOG);
            let start_worker = move |index: usize| {
                let sender = sender.clone();
                let core = cores.get(index).copied();
                let started = thread::Builder::new().spawn_scoped(scope, move || {
                    // A turn is several times quicker when the worker and both bots share a core.
                    if let Some(core) = core {
                        sys::pin_to(core);
                    }
                    run_jobs(queue, cancel, work, &sender, count > 1)
                });
                started.map_err(Error::no_thread)
            };
            let start_workers = move || {
                let mut workers: Vec<_> = (0..count).map(&start_worker).collect();
                while let Some(remote) = self.remote.filter(|_| workers.iter().all(Result::is_ok))
                    && queue.goes_on_after_a_moment(cancel)
                {
                    workers.extend((workers.len()..remote.slots()).map(&start_worker));
                }
                workers
            };
            let starter = thread::Builder::new().spawn_scoped(scope, start_workers).map_err(Error::no_thread)?;
            let handled = handle_events(events, on_update);
            if !matches!(handled, Ok(ControlFlow::Continue(()))) {
                cancel.set();
            }
            let errors: Vec<Error> = join(starter).into_iter().filter_map(|it| it.and_then(join).err()).collect();
            Ok(if handled?.is_break() { Vec::new() } else { errors })
        })
    }
}

fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Returns `Continue` once every worker has ended. It drops the receiver, so no worker is left waiting to send.
fn handle_events<E>(
    events: Receiver<E>,
    on_update: &mut impl FnMut(Update<E>) -> Result<ControlFlow<()>>,
) -> Result<ControlFlow<()>> {
    loop {
        let update = match events.recv_timeout(TICK) {
            Ok(event) => Update::Event(event),
            Err(RecvTimeoutError::Timeout) => Update::Idle,
            Err(RecvTimeoutError::Disconnected) => return GO_ON,
        };
        if on_update(update)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    /// Runs ten jobs on four workers, with the first `shortages` attempts running short.
    fn run_short(shortages: u32) -> Result<Vec<u32>> {
        let attempts = AtomicU32::new(0);
        let mut done = Vec::new();
        Workers { concurrency: Some(4), no_pin: true, remote: None }.run(
            0..10,
            &Cancel::default(),
            |&job, send| {
                let is_short = attempts.fetch_add(1, Ordering::Relaxed) < shortages;
                if is_short { Err(Error::Shortage("no room".into())) } else { send(job) }
            },
            |update| {
                if let Update::Event(job) = update {
                    done.push(job);
                }
                GO_ON
            },
        )?;
        done.sort_unstable();
        Ok(done)
    }

    #[test]
    fn a_shortage_costs_workers_and_no_job() {
        for shortages in [0, 1, 4, 6] {
            assert_eq!(run_short(shortages).unwrap(), Vec::from_iter(0..10));
        }
    }

    #[test]
    fn a_shortage_that_one_worker_alone_meets_is_the_referees_error() {
        assert!(matches!(run_short(7), Err(Error::Shortage(_))));
    }
}
