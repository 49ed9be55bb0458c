//! The one owner of a child process tree and its pipes. The tree dies with it.

use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

use rustix::process::Signal;

use super::clock::{Baseline, SLICE};
use super::custody::Keeper;
use super::lifeline::Orders;
use super::pipes::{Log, Pipes};
use super::signals::INTERRUPTS;
use super::{Cancel, Excess, Launch, Scratch, os, shortage};
use crate::error::{Error, Result};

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
    /// First, so that the tree has ended before its pipes close.
    pub(super) keeper: Keeper,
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
        let mut keeper = Keeper::hire().map_err(fail)?;
        // A keeper's usage includes the programs that it has kept before.
        let reading = os::read_usage(keeper.pid()).map_err(fail)?;
        keeper.order(&stdio.each_ref().map(AsFd::as_fd), &Orders { launch: launch.clone(), scratch }).map_err(fail)?;
        drop(stdio);
        keeper.await_start(cancel)?;
        let now = Instant::now();
        Ok(Child {
            keeper,
            pipes,
            cancel: cancel.clone(),
            baseline: Baseline { reading, taken: now },
            memory_bytes: launch.memory_bytes,
            memory_checked: now,
        })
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
            let has_ended = self.keeper.await_end(patience).map_err(|error| shortage("wait for a process", error))?;
            let is_writing = self.pipes.drain_stdout(stdout) | self.pipes.drain_stderr(stderr);
            if has_ended || Instant::now() >= deadline {
                return Ok(self.keeper.ending());
            }
            patience = if is_writing { Duration::from_millis(1) } else { SLICE };
        }
    }

    /// Kills the whole tree, and passes on the last of its stderr.
    pub fn kill(mut self, log: Log<'_>) {
        self.keeper.release();
        self.pipes.drain_stderr(log);
    }

    /// A closed pipe usually means an exit, whose status is a moment behind.
    pub(super) fn explain(&mut self, symptom: Ending, log: Log<'_>) -> Result<Ending> {
        let exit = match self.keeper.ending() {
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
}

impl Pause for Child {
    fn pause(&mut self) {
        self.keeper.signal_group(Signal::STOP);
    }

    fn resume(&mut self) {
        self.keeper.signal_group(Signal::CONT);
    }
}
