//! The one owner of a child process tree and its pipes. The tree dies with it.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use rustix::event::{PollFd, PollFlags};
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, kill_process_group, waitpid};
use wait_timeout::ChildExt;

use super::clock::{Baseline, SLICE};
use super::lifeline::{self, Notice, Orders};
use super::pipes::{Log, Pipes, wait_for};
use super::signals::INTERRUPTS;
use super::{Cancel, Excess, Launch, Scratch, keeper, os, shortage};
use crate::error::{Error, Result, cause};

/// Holds a program still while another is on the clock.
pub trait Pause {
    fn pause(&mut self) {}
    fn resume(&mut self) {}
}

/// For a program with no rival.
impl Pause for () {}

#[derive(Debug)]
pub enum StartError {
    /// The program itself cannot be run, for this cause.
    Program(String),
    Referee(Error),
}

/// How a child stopped taking part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    ClosedStdin,
    ClosedStdout,
    KeeperKilled,
    /// Its keeper stopped it at a bound of the sandbox.
    Stopped(Excess),
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Exited(status) => match status.signal() {
                None => write!(formatter, "exited with status {}", status.code().unwrap_or_default()),
                Some(signal) => match signal_hook::low_level::signal_name(signal) {
                    Some(name) => write!(formatter, "was killed by {name}"),
                    None => write!(formatter, "was killed by signal {signal}"),
                },
            },
            Ending::ClosedStdin => formatter.write_str("closed its stdin"),
            Ending::ClosedStdout => formatter.write_str("closed its stdout"),
            Ending::KeeperKilled => formatter.write_str("lost its parent process, which was killed"),
            Ending::Stopped(excess) => excess.fmt(formatter),
        }
    }
}

pub struct Child {
    keeper: std::process::Child,
    lifeline: BufReader<UnixStream>,
    /// The program's process group, once it has started.
    group: Option<Pid>,
    ending: Option<Ending>,
    pub(super) pipes: Pipes,
    pub(super) cancel: Cancel,
    pub(super) baseline: Baseline,
    pub(super) memory_bytes: Option<u64>,
    pub(super) memory_checked: Instant,
}

impl Child {
    /// `scratch` serves a confined program, and must outlive the child.
    pub fn start(
        launch: &Launch,
        scratch: &mut Scratch,
        line_limit: usize,
        cancel: &Cancel,
    ) -> Result<Child, StartError> {
        let scratch = launch.confinement.as_ref().map(|_| scratch.path().map(Path::to_owned)).transpose();
        let scratch =
            scratch.map_err(|error| StartError::Referee(shortage("make a scratch folder in TMPDIR", error)))?;
        let fail = |error: io::Error| StartError::Referee(shortage("start a process", error));
        let (pipes, stdio) = Pipes::open(line_limit).map_err(fail)?;
        let (lifeline, keepers_end) = UnixStream::pair().map_err(fail)?;
        let mut child = Child {
            keeper: start_keeper(keepers_end.into()).map_err(fail)?,
            lifeline: BufReader::new(lifeline),
            group: None,
            ending: None,
            pipes,
            cancel: cancel.clone(),
            baseline: Baseline::at_birth(),
            memory_bytes: launch.memory_bytes,
            memory_checked: Instant::now(),
        };
        let orders = Orders { launch: launch.clone(), scratch };
        lifeline::hand_over(child.lifeline.get_ref(), &stdio.each_ref().map(AsFd::as_fd), &orders).map_err(fail)?;
        drop(stdio);
        child.await_start()?;
        child.baseline = Baseline::at_birth();
        Ok(child)
    }

    fn await_start(&mut self) -> Result<(), StartError> {
        while !self.has_notice(SLICE) {
            self.cancel.check().map_err(StartError::Referee)?;
            // The program may have stopped its parent before that could speak.
            self.wake_keeper();
        }
        match self.read_notice() {
            Some(Notice::Started { pid }) => self.group = Pid::from_raw(pid),
            Some(Notice::NotStarted { errno }) => {
                let error = io::Error::from_raw_os_error(errno);
                return Err(match errno {
                    libc::EAGAIN | libc::ENOMEM | libc::EMFILE | libc::ENFILE => {
                        StartError::Referee(shortage("start a process", error))
                    }
                    _ => StartError::Program(cause(&error)),
                });
            }
            Some(Notice::NotConfined { why }) => {
                return Err(StartError::Referee(Error::Failed(format!("cannot enter the sandbox: {why}"))));
            }
            _ if self.keeper.wait().is_ok_and(|status| status.signal() == Some(libc::SIGKILL)) => {
                self.ending = Some(Ending::KeeperKilled);
            }
            _ => return Err(StartError::Referee(Error::Shortage("a bot's keeper process could not start".into()))),
        }
        Ok(())
    }

    /// Closes stdin, which asks the program to exit.
    pub fn dismiss(&mut self) {
        self.pipes.close_stdin();
    }

    /// Waits for the program to exit, passing on what it writes to stdout and stderr meanwhile.
    /// `None` if it is still running at the deadline.
    pub fn await_exit(&mut self, deadline: Instant, stdout: Log<'_>, stderr: Log<'_>) -> Result<Option<Ending>> {
        let mut patience = SLICE;
        loop {
            self.cancel.check()?;
            let exited = self.keeper.wait_timeout(patience).map_err(|error| shortage("wait for a process", error))?;
            let is_writing = self.pipes.drain_stdout(stdout) | self.pipes.drain_stderr(stderr);
            if exited.is_some() || Instant::now() >= deadline {
                return Ok(self.ending());
            }
            patience = if is_writing { Duration::from_millis(1) } else { SLICE };
        }
    }

    /// Kills the whole tree, and passes on the last of its stderr.
    pub fn kill(mut self, log: Log<'_>) {
        self.end_tree();
        self.pipes.drain_stderr(log);
    }

    /// How the program ended, if it has.
    pub(super) fn ending(&mut self) -> Option<Ending> {
        if self.ending.is_none() && self.has_notice(Duration::ZERO) {
            self.ending = Some(match self.read_notice() {
                Some(Notice::Ended { wait_status }) => Ending::Exited(ExitStatus::from_raw(wait_status)),
                Some(Notice::Stopped(excess)) => Ending::Stopped(excess),
                _ => Ending::KeeperKilled,
            });
        }
        self.ending
    }

    /// A closed pipe usually means an exit, whose status is a moment behind.
    pub(super) fn explain(&mut self, symptom: Ending, log: Log<'_>) -> Result<Ending> {
        let exit = match self.ending() {
            Some(ending) => Some(ending),
            None => self.await_exit(Instant::now() + Duration::from_millis(500), &mut |_| {}, log)?,
        };
        if let Some(Ending::Exited(status)) = exit
            && status.signal().is_some_and(|signal| INTERRUPTS.contains(&signal))
        {
            // A shutdown or a job scheduler signals every process in turn. If ours is coming, this is no crash.
            thread::sleep(Duration::from_millis(100));
        }
        self.cancel.check()?;
        Ok(exit.unwrap_or(symptom))
    }

    /// The root of the tree. The keeper's own time and memory are not the program's.
    pub(super) fn keeper_pid(&self) -> Pid {
        Pid::from_child(&self.keeper)
    }

    fn has_notice(&self, timeout: Duration) -> bool {
        let mut source = [PollFd::new(self.lifeline.get_ref(), PollFlags::IN)];
        !self.lifeline.buffer().is_empty()
            || (wait_for(&mut source, timeout).is_ok() && !source[0].revents().is_empty())
    }

    fn read_notice(&mut self) -> Option<Notice> {
        let mut line = String::new();
        self.lifeline.read_line(&mut line).ok()?;
        serde_json::from_str(&line).ok()
    }

    /// Undoes a SIGSTOP from the program, and returns whether the keeper is alive.
    pub(super) fn wake_keeper(&mut self) -> bool {
        matches!(self.keeper.try_wait(), Ok(None)) && kill_process(self.keeper_pid(), Signal::CONT).is_ok()
    }

    /// Once the program is gone, its group's number may be another's.
    fn signal_group(&mut self, signal: Signal) {
        if let (Some(group), None) = (self.group, self.ending()) {
            let _ = kill_process_group(group, signal);
        }
    }

    fn end_tree(&mut self) {
        self.signal_group(Signal::KILL);
        let _ = self.lifeline.get_ref().shutdown(Shutdown::Write);
        let deadline = Instant::now() + Duration::from_secs(5);
        while self.wake_keeper() {
            if self.keeper.wait_timeout(SLICE).is_err() {
                thread::sleep(SLICE);
            }
            if Instant::now() > deadline {
                let _ = self.keeper.kill();
            }
        }
        if known_children().remove(&self.keeper_pid())
            && self.keeper.wait().is_ok_and(|status| status.signal().is_some())
        {
            kill_strays();
        }
    }
}

impl Pause for Child {
    fn pause(&mut self) {
        self.signal_group(Signal::STOP);
    }

    fn resume(&mut self) {
        self.signal_group(Signal::CONT);
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end_tree();
    }
}

/// The keepers, and any children that the referee inherited through `exec`.
fn known_children() -> MutexGuard<'static, HashSet<Pid>> {
    static KNOWN: LazyLock<Mutex<HashSet<Pid>>> = LazyLock::new(|| {
        // Should a keeper be killed, its tree falls to the referee rather than to init.
        let _ = os::adopt_orphans();
        Mutex::new(os::children(getpid()).unwrap_or_default().into_iter().collect())
    });
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn start_keeper(lifeline: OwnedFd) -> io::Result<std::process::Child> {
    // Held across the spawn, or a new keeper could be taken for a stray.
    let mut known = known_children();
    let keeper = keeper::command()?.stdin(lifeline).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    known.insert(Pid::from_child(&keeper));
    Ok(keeper)
}

fn kill_strays() {
    let known = known_children();
    loop {
        let mut strays = os::children(getpid()).unwrap_or_default();
        strays.retain(|pid| !known.contains(pid));
        if strays.is_empty() {
            return;
        }
        for stray in strays {
            os::kill(stray);
            let _ = waitpid(Some(stray), WaitOptions::empty());
        }
    }
}
