//! Running jobs on worker threads, while the calling thread takes in what they report.

use std::iter::Peekable;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use crate::error::{Error, Result};
use crate::process::{Cancel, os};

/// Two bots' pipes and lifelines, and what starting one and reading `/proc` need for a moment.
const DESCRIPTORS_PER_WORKER: u64 = 16;
/// For the results file, its journal and its folder.
const SPARE_DESCRIPTORS: u64 = 8;
/// Workers wait when this many reports are not yet taken in, which bounds memory.
const BACKLOG: usize = 256;
const TICK: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Workers {
    /// Matches at a time [default: the number of cores]
    #[arg(long, short = 'j', value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    concurrency: Option<u16>,
    /// Do not keep each match on one core; for bots that use several threads
    #[arg(long)]
    no_pin: bool,
}

pub enum Report<E> {
    Event(E),
    /// Nothing has come for a moment.
    Idle,
    /// The referee ran short of something, and goes on with fewer workers.
    Slowed(String),
}

impl Workers {
    pub fn unpinned(self) -> Workers {
        Workers { no_pin: true, ..self }
    }

    pub fn count(self) -> usize {
        self.concurrency.map_or_else(|| thread::available_parallelism().map_or(1, usize::from), usize::from)
    }

    /// Runs every job, unless one fails, `take` fails, or `cancel` is set; each of those stops the others.
    /// A job that meets a shortage is run again from its start, with fewer beside it.
    pub fn run<J: Send, E: Send>(
        self,
        jobs: impl Iterator<Item = J> + Send,
        cancel: &Cancel,
        work: impl Fn(&J, &dyn Fn(E) -> Result<()>) -> Result<()> + Sync,
        mut take: impl FnMut(Report<E>) -> Result<()>,
    ) -> Result<()> {
        let mut count = self.count_within_descriptors(&mut take)?;
        let queue = Mutex::new(Queue { fresh: jobs.peekable(), returned: Vec::new() });
        loop {
            let errors = self.run_shift(count, &queue, cancel, &work, &mut take)?;
            let (shortages, others): (Vec<_>, Vec<_>) =
                errors.into_iter().partition(|error| matches!(error, Error::Shortage(_)));
            // A failure interrupts the other workers, and is the one to tell of.
            if let Some(error) = others.into_iter().min_by_key(|error| matches!(error, Error::Interrupted)) {
                return Err(error);
            }
            match shortages.into_iter().next() {
                Some(_) if lock(&queue).is_empty() => return Ok(()),
                Some(shortage) if count == 1 => return Err(shortage),
                Some(_) => count /= 2,
                None => return Ok(()),
            }
        }
    }

    fn count_within_descriptors<E>(self, take: &mut impl FnMut(Report<E>) -> Result<()>) -> Result<usize> {
        let wanted = self.count();
        let room = os::reserve_descriptors(wanted as u64 * DESCRIPTORS_PER_WORKER + SPARE_DESCRIPTORS);
        let count = (room.saturating_sub(SPARE_DESCRIPTORS) / DESCRIPTORS_PER_WORKER) as usize;
        if count == 0 {
            return Err(Error::Shortage("the limit on open files is too low for even one match".into()));
        }
        if count < wanted {
            take(Report::Slowed(format!("the limit on open files allows {count} of {wanted} workers")))?;
        }
        Ok(count)
    }

    /// Returns the errors that workers stopped on.
    fn run_shift<J: Send, E: Send>(
        self,
        count: usize,
        queue: &Mutex<Queue<impl Iterator<Item = J> + Send>>,
        cancel: &Cancel,
        work: &(impl Fn(&J, &dyn Fn(E) -> Result<()>) -> Result<()> + Sync),
        take: &mut impl FnMut(Report<E>) -> Result<()>,
    ) -> Result<Vec<Error>> {
        let cores = Some(os::cores()).filter(|cores| !self.no_pin && count <= cores.len());
        thread::scope(|scope| {
            let (sender, reports) = mpsc::sync_channel(BACKLOG);
            let (mut errors, mut workers) = (Vec::new(), Vec::new());
            for worker in 0..count {
                let (sender, core) = (sender.clone(), cores.as_ref().map(|cores| cores[worker]));
                let started = thread::Builder::new().spawn_scoped(scope, move || {
                    // A turn is several times quicker when the worker and both bots share a core.
                    core.into_iter().for_each(os::pin_to);
                    work_off(queue, cancel, work, &sender, count > 1)
                });
                match started {
                    Ok(worker) => workers.push(worker),
                    Err(error) => errors.push(Error::no_thread(error)),
                }
            }
            drop(sender);
            let taken = loop {
                let report = match reports.recv_timeout(TICK) {
                    Ok(report) => report,
                    Err(RecvTimeoutError::Timeout) => Report::Idle,
                    Err(RecvTimeoutError::Disconnected) => break Ok(()),
                };
                if let Err(error) = take(report) {
                    cancel.set();
                    break Err(error);
                }
            };
            drop(reports);
            for worker in workers {
                errors.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).err());
            }
            taken.map(|()| errors)
        })
    }
}

struct Queue<I: Iterator> {
    fresh: Peekable<I>,
    returned: Vec<I::Item>,
}

impl<I: Iterator> Queue<I> {
    fn next(&mut self) -> Option<I::Item> {
        self.returned.pop().or_else(|| self.fresh.next())
    }

    fn is_empty(&mut self) -> bool {
        self.returned.is_empty() && self.fresh.peek().is_none()
    }
}

fn work_off<J, E>(
    queue: &Mutex<Queue<impl Iterator<Item = J>>>,
    cancel: &Cancel,
    work: &impl Fn(&J, &dyn Fn(E) -> Result<()>) -> Result<()>,
    sender: &SyncSender<Report<E>>,
    has_colleagues: bool,
) -> Result<()> {
    let report = |event| sender.send(Report::Event(event)).map_err(|_| Error::Interrupted);
    loop {
        let Some(job) = lock(queue).next() else { return Ok(()) };
        let Err(error) = cancel.check().and_then(|()| work(&job, &report)) else { continue };
        match &error {
            Error::Shortage(cause) => {
                lock(queue).returned.push(job);
                if has_colleagues {
                    let _ = sender.send(Report::Slowed(format!("{cause}; going on with fewer workers")));
                }
            }
            _ => cancel.set(),
        }
        return Err(error);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    /// Runs ten jobs on four workers, with the first `shortages` attempts running short.
    fn run_short(shortages: u32) -> Result<Vec<u32>> {
        let (attempts, mut done) = (AtomicU32::new(0), Vec::new());
        Workers { concurrency: Some(4), no_pin: true }.run(
            0..10,
            &Cancel::default(),
            |&job, report| match attempts.fetch_add(1, Ordering::Relaxed) < shortages {
                true => Err(Error::Shortage("no room".into())),
                false => report(job),
            },
            |report| {
                done.extend(if let Report::Event(job) = report { Some(job) } else { None });
                Ok(())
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
