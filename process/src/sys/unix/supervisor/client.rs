//! The referee's hold on a keeper: giving it a program, hearing how that ends, and ending it.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::{self, BufRead, BufReader};
use std::net::Shutdown;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, kill_process_group, waitpid};
use wait_timeout::ChildExt;

use super::clock::SLICE;
use super::lifeline::{self, Notice, Orders};
use super::pipes::wait_for;
use super::{Cancel, Ending, StartError, keeper, os, shortage};
use crate::error::{Error, cause};

thread_local! {
    /// Starting a keeper costs as much as starting a bot. These share this thread's core, and end with the thread.
    static FREE: RefCell<Vec<Keeper>> = const { RefCell::new(Vec::new()) };
}

/// Dropping it ends the keeper and the whole tree under it.
pub(super) struct Keeper {
    process: std::process::Child,
    lifeline: BufReader<UnixStream>,
    /// The program's process group, once it has started.
    group: Option<Pid>,
    ending: Option<Ending>,
    /// Its program has exited and left nothing behind, and it waits for another.
    is_free: bool,
    /// It has been told to exit when its program does.
    is_retiring: bool,
}

impl Keeper {
    /// One that is free, or else a new one.
    pub(super) fn hire() -> io::Result<Keeper> {
        while let Some(mut keeper) = FREE.with_borrow_mut(Vec::pop) {
            if keeper.wake() {
                (keeper.group, keeper.ending, keeper.is_free) = (None, None, false);
                return Ok(keeper);
            }
        }
        let (lifeline, keepers_end) = UnixStream::pair()?;
        let (process, lifeline) = (start_keeper(keepers_end.into())?, BufReader::new(lifeline));
        Ok(Keeper { process, lifeline, group: None, ending: None, is_free: false, is_retiring: false })
    }

    /// Nothing of its program is left afterwards.
    pub(super) fn release(self) {
        if self.is_free {
            FREE.with_borrow_mut(|free| free.push(self));
        }
    }

    pub(super) fn order(&self, stdio: &[BorrowedFd<'_>], orders: &Orders) -> io::Result<()> {
        lifeline::hand_over(self.lifeline.get_ref(), stdio, &Some(orders))
    }

    pub(super) fn await_start(&mut self, cancel: &Cancel) -> Result<(), StartError> {
        while !self.has_notice(SLICE) {
            cancel.check().map_err(StartError::Referee)?;
            // The program may have stopped its parent before that could speak.
            self.wake();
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
            _ if self.process.wait().is_ok_and(|status| status.signal() == Some(libc::SIGKILL)) => {
                self.ending = Some(Ending::KeeperKilled);
            }
            _ => return Err(StartError::Referee(Error::Shortage("a bot's keeper process could not start".into()))),
        }
        Ok(())
    }

    /// Whether the whole tree has ended, after waiting up to twice `patience` for it.
    pub(super) fn await_end(&mut self, patience: Duration) -> io::Result<bool> {
        if !self.is_retiring {
            // Most programs exit at once. For any other, the keeper's own exit is the sign.
            if (self.ending.is_some() || self.has_notice(patience)) && self.ending().is_some() && self.is_free {
                return Ok(true);
            }
            self.is_retiring = true;
            // It fails only if the keeper has gone already.
            let _ = lifeline::hand_over(self.lifeline.get_ref(), &[], &None::<Orders>);
        }
        Ok(self.process.wait_timeout(patience)?.is_some())
    }

    /// How the program ended, if it has.
    pub(super) fn ending(&mut self) -> Option<Ending> {
        if self.ending.is_none() && self.has_notice(Duration::ZERO) {
            self.ending = Some(match self.read_notice() {
                Some(Notice::Ended { wait_status, is_free }) => {
                    self.is_free = is_free && !self.is_retiring;
                    Ending::Exited(ExitStatus::from_raw(wait_status))
                }
                Some(Notice::Stopped(excess)) => Ending::Stopped(excess),
                _ => Ending::KeeperKilled,
            });
        }
        self.ending
    }

    /// The root of the tree. The keeper's own time and memory are not the program's.
    pub(super) fn pid(&self) -> Pid {
        Pid::from_child(&self.process)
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
    fn wake(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None)) && kill_process(self.pid(), Signal::CONT).is_ok()
    }

    /// Once the program is gone, its group's number may be another's.
    pub(super) fn signal_group(&mut self, signal: Signal) {
        if let (Some(group), None) = (self.group, self.ending()) {
            let _ = kill_process_group(group, signal);
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.signal_group(Signal::KILL);
        let _ = self.lifeline.get_ref().shutdown(Shutdown::Write);
        let deadline = Instant::now() + Duration::from_secs(5);
        while self.wake() {
            if self.process.wait_timeout(SLICE).is_err() {
                thread::sleep(SLICE);
            }
            if Instant::now() > deadline {
                let _ = self.process.kill();
            }
        }
        if known_children().remove(&self.pid()) && self.process.wait().is_ok_and(|status| status.signal().is_some()) {
            kill_strays();
        }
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
