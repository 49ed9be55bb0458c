//! The referee's side of a supervisor: giving it a program, learning how that ends, and stopping it.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::{self, BufRead, BufReader};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, kill_process_group, waitpid};
use wait_timeout::ChildExt;

use super::protocol::{self, ARGUMENT, Request, Status};
use crate::cancel::Cancel;
use crate::clock::SLICE;
use crate::ending::{Ending, ExceededLimit};
use crate::error::{Error, StartError, cause, shortage};
use crate::launch::Launch;
use crate::reading::{Reading, Reaping};
use crate::sys::{self, ChildEnds, wait_for};

thread_local! {
    /// Supervisors kept for reuse, as starting one costs as much as starting a bot. They share this thread's core.
    static FREE: RefCell<Vec<Supervisor>> = const { RefCell::new(Vec::new()) };
}

/// Dropping it ends the supervisor and the whole tree under it.
pub(crate) struct Supervisor {
    process: std::process::Child,
    socket: BufReader<UnixStream>,
    /// The program's process group, once it has started.
    group: Option<Pid>,
    ending: Option<Ending>,
    reaping: Reaping,
    /// Its program has exited and left nothing behind, and it waits for another.
    is_free: bool,
    /// It has been told to exit when its program does.
    is_last_program: bool,
}

impl Supervisor {
    /// Also returns a reading from before the program started. A confined program gets the folder `scratch`.
    pub(crate) fn start(
        launch: &Launch,
        scratch: Option<&Path>,
        stdio: ChildEnds,
        cancel: &Cancel,
    ) -> Result<(Supervisor, Reading), StartError> {
        let mut request = Request { launch: launch.clone(), scratch: scratch.map(Path::to_owned) };
        if let Some(policy) = &mut request.launch.policy
            && let Some(scratch) = scratch
        {
            policy.writable.push(scratch.to_owned());
        }
        let fail = |error| shortage("start a process", error);
        let mut supervisor = Supervisor::acquire().map_err(fail)?;
        // A reused supervisor's usage includes its earlier programs, which must not be charged to this one.
        let baseline = supervisor.read_usage().map_err(fail)?;
        let descriptors = stdio.each_ref().map(AsFd::as_fd);
        protocol::send_with_fds(supervisor.socket.get_ref(), &descriptors, &Some(request)).map_err(fail)?;
        // The child's ends are closed only now, as macOS may lose one that is closed while it is on its way.
        supervisor.await_start(cancel)?;
        Ok((supervisor, baseline))
    }

    /// Reuses a free supervisor, or else starts a new one.
    fn acquire() -> io::Result<Supervisor> {
        while let Some(mut supervisor) = FREE.with_borrow_mut(Vec::pop) {
            if supervisor.wake() {
                supervisor.group = None;
                supervisor.ending = None;
                supervisor.reaping = Reaping::Usual;
                supervisor.is_free = false;
                return Ok(supervisor);
            }
        }
        let (socket, their_end) = while_none_starts(UnixStream::pair)?;
        let process = start_supervisor(their_end.into())?;
        let socket = BufReader::new(socket);
        Ok(Supervisor {
            process,
            socket,
            group: None,
            ending: None,
            reaping: Reaping::Usual,
            is_free: false,
            is_last_program: false,
        })
    }

    /// For a program that is about to exit. On macOS, its children may not be recognised after that.
    pub(crate) fn note_descendants(&self) {
        sys::note_descendants(self.pid());
    }

    /// Keeps a free supervisor for reuse. Any other is dropped, which kills its program.
    pub(crate) fn release(self) {
        if self.is_free {
            sys::kill_unadopted(self.pid());
            FREE.with_borrow_mut(|free| free.push(self));
        }
    }

    fn await_start(&mut self, cancel: &Cancel) -> Result<(), StartError> {
        while !self.has_status(SLICE) {
            cancel.check()?;
            // The program may have sent its supervisor a SIGSTOP before that could report.
            self.wake();
        }
        match self.read_status() {
            Some(Status::Started(pid)) => self.group = Pid::from_raw(pid),
            Some(Status::NotStarted(errno @ (libc::EAGAIN | libc::ENOMEM | libc::EMFILE | libc::ENFILE))) => {
                return Err(shortage("start a process", io::Error::from_raw_os_error(errno)).into());
            }
            Some(Status::NotStarted(errno)) => {
                return Err(StartError::Program(cause(&io::Error::from_raw_os_error(errno))));
            }
            Some(Status::NotConfined(why)) => {
                return Err(Error::Failed(format!("cannot enter the sandbox: {why}")).into());
            }
            _ if self.process.wait().is_ok_and(|status| status.signal() == Some(libc::SIGKILL)) => {
                self.ending = Some(Ending::SupervisorKilled);
            }
            _ => return Err(Error::Shortage("a bot's supervisor process could not start".into()).into()),
        }
        Ok(())
    }

    /// Whether the whole tree has ended, after waiting up to twice `timeout` for it.
    pub(crate) fn await_end(&mut self, timeout: Duration) -> io::Result<bool> {
        if !self.is_last_program {
            // Most programs exit at once and leave nothing behind. Otherwise, wait for the supervisor to exit.
            let has_reported = self.ending.is_some() || self.has_status(timeout);
            if has_reported && self.ending().is_some() && self.is_free {
                return Ok(true);
            }
            self.is_last_program = true;
            // It fails only if the supervisor has gone already.
            let _ = protocol::send_with_fds(self.socket.get_ref(), &[], &None::<Request>);
        }
        Ok(self.process.wait_timeout(timeout)?.is_some())
    }

    /// How the program ended, if it has.
    pub(crate) fn ending(&mut self) -> Option<Ending> {
        while self.ending.is_none() && self.has_status(Duration::ZERO) {
            self.ending = Some(match self.read_status() {
                Some(Status::Reaping(reaping)) => {
                    self.reaping = reaping;
                    continue;
                }
                Some(Status::Ended { wait_status, is_free }) => {
                    self.is_free = is_free && !self.is_last_program;
                    let exit = ExitStatus::from_raw(wait_status);
                    match exit.signal() {
                        Some(signal) => Ending::Signalled(signal),
                        None => Ending::Exited(exit.code().unwrap_or_default()),
                    }
                }
                Some(Status::Stopped(limit)) => Ending::Stopped(limit),
                _ => Ending::SupervisorKilled,
            });
        }
        self.ending
    }

    pub(crate) fn read_usage(&mut self) -> io::Result<Reading> {
        let reading = sys::read_usage(self.pid())?;
        if self.group.is_some() {
            // This takes in whatever the supervisor has said.
            self.ending();
        }
        Ok(Reading { reaping: self.reaping, ..reading })
    }

    /// What a move's later readings are measured from.
    pub(crate) fn read_baseline(&mut self) -> io::Result<Reading> {
        self.read_usage()
    }

    pub(crate) fn exceeds_memory(&mut self, limit: u64) -> io::Result<bool> {
        sys::exceeds_memory(&sys::descendants(self.pid())?, limit, &[])
    }

    pub(crate) fn pause(&mut self) {
        self.signal_group(Signal::STOP);
    }

    pub(crate) fn resume(&mut self) {
        self.signal_group(Signal::CONT);
    }

    /// The root of the tree. The supervisor's own time and memory are not the program's.
    fn pid(&self) -> Pid {
        Pid::from_child(&self.process)
    }

    fn has_status(&self, timeout: Duration) -> bool {
        if !self.socket.buffer().is_empty() {
            return true;
        }
        let mut source = [PollFd::new(self.socket.get_ref(), PollFlags::IN)];
        wait_for(&mut source, timeout).is_ok() && !source[0].revents().is_empty()
    }

    fn read_status(&mut self) -> Option<Status> {
        let mut line = String::new();
        self.socket.read_line(&mut line).ok()?;
        serde_json::from_str(&line).ok()
    }

    /// Undoes a SIGSTOP from the program, and returns whether the supervisor is alive.
    fn wake(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None)) && kill_process(self.pid(), Signal::CONT).is_ok()
    }

    /// Kills the program, with this as the reason.
    pub(crate) fn stop(&mut self, limit: ExceededLimit) {
        self.signal_group(Signal::KILL);
        self.ending.get_or_insert(Ending::Stopped(limit));
    }

    /// Does nothing once the program has ended, as its group's id may have been reused.
    fn signal_group(&mut self, signal: Signal) {
        let has_ended = self.ending().is_some();
        if !has_ended && let Some(group) = self.group {
            let _ = kill_process_group(group, signal);
        }
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        sys::kill_unadopted(self.pid());
        self.signal_group(Signal::KILL);
        let _ = self.socket.get_ref().shutdown(Shutdown::Write);
        let deadline = Instant::now() + Duration::from_secs(5);
        while self.wake() {
            if self.process.wait_timeout(SLICE).is_err() {
                thread::sleep(SLICE);
            }
            if Instant::now() > deadline {
                let _ = self.process.kill();
            }
        }
        let was_known = known_children().remove(&self.pid());
        if was_known && self.process.wait().is_ok_and(|status| status.signal().is_some()) {
            kill_orphans();
        }
    }
}

/// The supervisors, and any children that the referee inherited through `exec`.
fn known_children() -> MutexGuard<'static, HashSet<Pid>> {
    static KNOWN: LazyLock<Mutex<HashSet<Pid>>> = LazyLock::new(|| {
        // If a supervisor is killed, its descendants become the referee's children rather than init's.
        let _ = sys::adopt_orphans();
        Mutex::new(sys::children(getpid()).unwrap_or_default().into_iter().collect())
    });
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Opens descriptors that no supervisor may inherit. On macOS, marking them close-on-exec takes a second call,
/// so this keeps supervisors from starting in between.
pub(in crate::sys) fn while_none_starts<T>(open: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let _lock = if cfg!(target_os = "macos") { Some(known_children()) } else { None };
    open()
}

fn start_supervisor(socket: OwnedFd) -> io::Result<std::process::Child> {
    let mut command = Command::new(sys::own_executable()?);
    // It gets a process group of its own, so that the terminal's Ctrl-C reaches only the referee.
    command.arg0("bot-supervisor").arg(ARGUMENT).process_group(0);
    // The lock is held across the spawn, or the new supervisor could be mistaken for an orphan.
    let mut known = known_children();
    let supervisor = command.stdin(socket).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    known.insert(Pid::from_child(&supervisor));
    Ok(supervisor)
}

fn kill_orphans() {
    let known = known_children();
    loop {
        let mut orphans = sys::children(getpid()).unwrap_or_default();
        orphans.retain(|pid| !known.contains(pid));
        if orphans.is_empty() {
            return;
        }
        for orphan in orphans {
            sys::kill(orphan);
            let _ = waitpid(Some(orphan), WaitOptions::empty());
        }
    }
}
