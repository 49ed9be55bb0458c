//! Which workers there are, how busy each is, and whether more are wanted.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::launcher::Launcher;
use super::link::Link;
use crate::error::{Error, Result};
use crate::system::lock;
use crate::text::Untrusted;

/// How often a thread that waits looks whether it should stop.
pub(super) const TICK: Duration = Duration::from_millis(50);
/// If every launcher has failed this many times in a row, and no task has ever been done, waiting is of no use.
const FAILURES_TO_GIVE_UP: u32 = 3;

/// The workers of one command. They are started when there is work for them.
pub struct Remote {
    pub(super) launchers: Vec<Launcher>,
    state: Mutex<State>,
    /// A slot has become free, or a worker has come or gone.
    pub(super) changed: Condvar,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) workers: Vec<Worker>,
    /// One for each of the workers, once the first task has come.
    pub(super) keepers: Vec<JoinHandle<()>>,
    /// The sums over the workers that are running.
    pub(super) slots: usize,
    pub(super) busy: usize,
    /// The tasks that wait for a slot.
    pub(super) waiting: usize,
    /// When there were last too few slots.
    pub(super) last_wanted: Option<Instant>,
    /// Each is a launcher's index, and a program that has had its warning.
    pub(super) known_to_lack: BTreeSet<(usize, Untrusted)>,
    pub(super) needs_sandbox: bool,
    pub(super) has_done_a_task: bool,
    pub(super) is_closed: bool,
}

/// One copy of a launcher, and the worker that it has started.
#[derive(Default)]
pub(super) struct Worker {
    /// Its index among the launchers.
    pub(super) launcher: usize,
    pub(super) link: Option<Arc<Link>>,
    /// While the launcher runs and no worker has answered: the last line of its stderr.
    pub(super) starting: Option<String>,
    /// Its tasks, and those of them that are using a core.
    pub(super) tasks: usize,
    pub(super) busy: usize,
    /// How often it has failed since it last did a task, and why it did so last.
    pub(super) failures: u32,
    pub(super) last_failure: String,
}

impl Remote {
    pub fn new(launchers: Vec<Launcher>) -> Remote {
        let mut state = State::default();
        for (index, launcher) in launchers.iter().enumerate() {
            state.workers.extend((0..launcher.copies).map(|_| Worker { launcher: index, ..Worker::default() }));
        }
        Remote { launchers, state: state.into(), changed: Condvar::new() }
    }

    /// How many tasks its workers take at a time just now.
    pub fn slots(&self) -> usize {
        self.lock().slots
    }

    /// From now on, a worker that cannot enforce the sandbox is refused.
    pub(crate) fn require_sandbox(&self) {
        self.lock().needs_sandbox = true;
    }

    /// Fails if none of the launchers has ever worked.
    pub(crate) fn check_launchers(&self) -> Result<()> {
        self.lock().check_launchers()
    }

    /// Ends every worker, and waits for that.
    pub fn close(&self) {
        let keepers = {
            let mut state = self.lock();
            state.is_closed = true;
            std::mem::take(&mut state.keepers)
        };
        for keeper in keepers {
            let _ = keeper.join();
        }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Waits for a change, or for a tick at most.
    pub(super) fn wait<'a>(&self, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        self.changed.wait_timeout(state, TICK).unwrap_or_else(PoisonError::into_inner).0
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.launchers.fmt(formatter)
    }
}

impl State {
    /// Takes note if there are too few slots. Returns when that was last so.
    pub(super) fn note_demand(&mut self) -> Option<Instant> {
        if self.waiting > 0 || (self.slots > 0 && self.busy >= self.slots) {
            self.last_wanted = Some(Instant::now());
        }
        self.last_wanted
    }

    pub(super) fn set_link(&mut self, worker: usize, link: Option<Arc<Link>>) {
        let worker = &mut self.workers[worker];
        self.slots -= worker.slots();
        worker.link = link;
        worker.starting = None;
        self.slots += worker.slots();
    }

    pub(super) fn set_busy(&mut self, worker: usize, is_busy: bool) {
        for count in [&mut self.busy, &mut self.workers[worker].busy] {
            *count = if is_busy { *count + 1 } else { *count - 1 };
        }
    }

    pub(super) fn check_launchers(&self) -> Result<()> {
        let keeps_failing = |worker: &Worker| worker.link.is_none() && worker.failures >= FAILURES_TO_GIVE_UP;
        if self.has_done_a_task || !self.workers.iter().all(keeps_failing) {
            return Ok(());
        }
        let by_launcher = self.workers.chunk_by(|a, b| a.launcher == b.launcher);
        let causes: Vec<&str> = by_launcher.map(|copies| copies[0].last_failure.as_str()).collect();
        let advice = "Try the launcher by hand. If the referee has another path there, give --remote-path.";
        Err(Error::Failed(format!("there is no worker to play on\n{}\n{advice}", causes.join("\n"))))
    }
}

impl Worker {
    pub(super) fn slots(&self) -> usize {
        self.link.as_ref().map_or(0, |link| link.hello.slots.into())
    }
}
