//! Keeping one worker running for as long as it is needed: starting it, watching it, and starting it again.

use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::thread;
use std::time::{Duration, Instant};

use super::launcher::Launcher;
use super::link::Link;
use super::messages::BEAT_INTERVAL;
use super::process::LauncherProcess;
use super::state::{Remote, State, TICK};
use crate::error::{Error, Result};
use crate::system::{self, Cancel};

/// A worker that is not needed for this long is ended, which gives its job back to Slurm.
const IDLE_TIME: Duration = Duration::from_secs(10);
/// The pause after a failure doubles from the first to the longest.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Its three pipes.
const DESCRIPTORS_PER_WORKER: u64 = 3;
const SPARE_DESCRIPTORS: u64 = 64;

/// Starts a thread for each worker that has none yet.
pub(super) fn start_keepers(remote: &'static Remote, state: &mut State) -> Result<()> {
    if state.keepers.is_empty() {
        system::reserve_descriptors(state.workers.len() as u64 * DESCRIPTORS_PER_WORKER + SPARE_DESCRIPTORS);
    }
    for index in state.keepers.len()..state.workers.len() {
        let keeper = Keeper { remote, index, launcher: &remote.launchers[state.workers[index].launcher] };
        state.keepers.push(thread::Builder::new().spawn(move || keeper.run()).map_err(Error::no_thread)?);
    }
    Ok(())
}

struct Keeper {
    remote: &'static Remote,
    /// Among the workers.
    index: usize,
    launcher: &'static Launcher,
}

/// Why a worker is gone, or never came. The cause is empty if the launcher has merely ended.
enum Ending {
    NotNeeded,
    NeverCame(String),
    Lost(Arc<Link>),
}

impl Keeper {
    fn run(self) {
        let mut last_ended = None;
        let mut pause = Duration::ZERO;
        while self.await_demand(last_ended, pause) {
            let failure = self.run_launcher().err();
            last_ended = Some(Instant::now());
            pause = self.note_ending(failure);
        }
    }

    /// Waits out the pause, and then until slots have been wanted since the last worker ended. False if all is over.
    fn await_demand(&self, last_ended: Option<Instant>, pause: Duration) -> bool {
        loop {
            let mut state = self.remote.lock();
            if state.is_closed || Cancel::default().is_set() {
                return false;
            }
            if state.note_demand() > last_ended && last_ended.is_none_or(|time| time.elapsed() >= pause) {
                state.workers[self.index].starting = Some(String::new());
                return true;
            }
            drop(state);
            thread::sleep(TICK);
        }
    }

    /// The error says what went wrong, with the launcher's own stderr, and whether a worker had come.
    fn run_launcher(&self) -> Result<(), (String, bool)> {
        let title = &self.launcher.title;
        let never_came = |why: &str| format!("{title} gives no worker: {why}");
        let mut process = LauncherProcess::start(&self.launcher.argv).map_err(|why| (never_came(&why), false))?;
        let link = self.await_hello(&process);
        let is_listening = !matches!(link, Err(Ending::NotNeeded));
        let ending = link.map_or_else(|ending| ending, |link| self.watch(&link, &mut process));
        let mut state = self.remote.lock();
        state.set_link(self.index, None);
        state.workers[self.index].starting = (!matches!(ending, Ending::NotNeeded)).then(String::new);
        drop(state);
        self.remote.changed.notify_all();

        let status = process.end(is_listening);
        let or_status = |why: &str| match status {
            _ if !why.is_empty() => why.to_owned(),
            Some(status) => format!("it has ended ({status})"),
            None => "it has closed its output".into(),
        };
        let (mut message, has_come) = match ending {
            Ending::NotNeeded => return Ok(()),
            Ending::NeverCame(why) => (never_came(&or_status(&why)), false),
            Ending::Lost(link) => {
                let why = or_status(link.ending().unwrap_or_default());
                (format!("the worker on {}, from {title}, is lost: {why}", link.hello.host), true)
            }
        };
        for line in process.last_words() {
            message += &format!("\n  | {line}");
        }
        Err((message, has_come))
    }

    /// It may take any time, as a job may wait in Slurm's queue.
    fn await_hello(&self, process: &LauncherProcess) -> Result<Arc<Link>, Ending> {
        let began = Instant::now();
        loop {
            match process.link.recv_timeout(TICK) {
                Ok(link) => return link.map_err(Ending::NeverCame).and_then(|link| self.accept(link)),
                Err(RecvTimeoutError::Disconnected) => return Err(Ending::NeverCame(String::new())),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let last_words = process.last_words().pop().unwrap_or_default();
            let mut state = self.remote.lock();
            let last_wanted = state.note_demand().map_or(began, |time| time.max(began));
            if state.is_closed || last_wanted.elapsed() >= IDLE_TIME {
                return Err(Ending::NotNeeded);
            }
            state.workers[self.index].starting = Some(last_words);
        }
    }

    fn accept(&self, link: Arc<Link>) -> Result<Arc<Link>, Ending> {
        let mut state = self.remote.lock();
        if let Some(why) = link.hello.why_no_sandbox.as_ref().filter(|_| state.needs_sandbox) {
            link.end(&format!("{} cannot enforce the sandbox: {why}", link.hello.host));
            return Err(Ending::NeverCame(link.ending().unwrap_or_default().to_owned()));
        }
        state.set_link(self.index, Some(link.clone()));
        self.remote.changed.notify_all();
        Ok(link)
    }

    fn watch(&self, link: &Arc<Link>, process: &mut LauncherProcess) -> Ending {
        let mut last_beat = Instant::now();
        let mut last_needed = Instant::now();
        while link.ending().is_none() {
            thread::sleep(TICK);
            if last_beat.elapsed() >= BEAT_INTERVAL {
                last_beat = Instant::now();
                link.beat();
                // Its output stays open if some child of its own has it too.
                if process.has_exited() {
                    link.end("");
                }
            }
            let mut state = self.remote.lock();
            if self.is_needed(&state) {
                last_needed = Instant::now();
            }
            if state.is_closed || last_needed.elapsed() >= IDLE_TIME {
                // This is done under the same lock, so that no task comes in between.
                state.set_link(self.index, None);
                link.end("");
                return Ending::NotNeeded;
            }
        }
        Ending::Lost(link.clone())
    }

    /// It also stays if all the others are full, or it would be started again at once.
    fn is_needed(&self, state: &State) -> bool {
        let own = &state.workers[self.index];
        own.tasks > 0 || state.waiting > 0 || (state.busy > 0 && state.busy + own.slots() >= state.slots)
    }

    /// Returns how long to wait before the next start.
    fn note_ending(&self, failure: Option<(String, bool)>) -> Duration {
        // Ctrl-C reaches a launcher too, and may end it before the referee has heard.
        let failure = failure.filter(|_| Cancel::default().wait(TICK).is_ok());
        let mut state = self.remote.lock();
        state.workers[self.index].starting = None;
        let Some((message, has_come)) = failure else {
            state.workers[self.index].failures = 0;
            return Duration::ZERO;
        };
        let launcher = state.workers[self.index].launcher;
        let is_known = state.workers.iter().any(|worker| worker.launcher == launcher && worker.failures > 0);
        let worker = &mut state.workers[self.index];
        let pause = FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(worker.failures)).min(LONGEST_PAUSE);
        worker.failures += 1;
        worker.last_failure = message.clone();
        drop(state);
        if has_come || !is_known {
            log::warn!("{message}");
        }
        pause
    }
}
