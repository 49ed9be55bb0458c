//! A running program and all that it starts, in a job object. Dropping it kills them all.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, io};

use wait_timeout::ChildExt;
use windows_sys::Win32::Foundation::{
    ERROR_COMMITMENT_LIMIT, ERROR_NO_SYSTEM_RESOURCES, ERROR_NOT_ENOUGH_MEMORY, ERROR_OUTOFMEMORY,
};
use windows_sys::Win32::System::Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode};
use windows_sys::Win32::System::Threading::{CREATE_NO_WINDOW, CREATE_SUSPENDED, GetCurrentProcess};

use super::job::Job;
use super::process::{Process, let_run};
use super::{ChildEnds, console, threads};
use crate::cancel::Cancel;
use crate::ending::{Ending, ExceededLimit};
use crate::error::{Error, StartError, cause, shortage};
use crate::launch::{Launch, Program};
use crate::reading::{Reading, Usage};

const SHORTAGES: [u32; 4] =
    [ERROR_NOT_ENOUGH_MEMORY, ERROR_OUTOFMEMORY, ERROR_NO_SYSTEM_RESOURCES, ERROR_COMMITMENT_LIMIT];
/// How long killed processes are waited for. Until they have ended, their files cannot be removed.
const TIME_TO_END: Duration = Duration::from_secs(5);

/// The referee is in a job of its own, and so is each new process until it is given one. So even a referee that is
/// killed between those two steps leaves nothing behind.
static OWN_JOB: LazyLock<io::Result<Job>> = LazyLock::new(|| {
    // SAFETY: neither call touches memory.
    let referee = unsafe {
        // Programs inherit this, so one that lacks a DLL fails instead of opening a dialog box.
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
        GetCurrentProcess()
    };
    Job::new().and_then(|job| job.add(referee).map(|()| job))
});

pub(crate) struct Tree {
    job: Job,
    program: Child,
    /// The living processes at the last look, by id.
    members: HashMap<u32, Process>,
    /// The tree's CPU time at the last reading.
    cpu: Duration,
    ending: Option<Ending>,
}

impl Tree {
    /// Also returns a reading from before the program started.
    pub(crate) fn start(
        launch: &Launch,
        _scratch: Option<&Path>,
        stdio: ChildEnds,
        _cancel: &Cancel,
    ) -> Result<(Tree, Reading), StartError> {
        if launch.policy.is_some() {
            return Err(Error::Failed("cannot enter the sandbox: it needs Linux".into()).into());
        }
        // It can fail inside another program's job. The job of each tree still holds then.
        LazyLock::force(&OWN_JOB);
        let fail = |error| shortage("start a process", error);
        let job = Job::new().map_err(fail)?;
        let program = spawn_suspended(launch, stdio).map_err(|error| match error.raw_os_error() {
            Some(code) if SHORTAGES.contains(&(code as u32)) => fail(error).into(),
            _ => StartError::Program(cause(&error)),
        })?;
        let tree = Tree { job, program, members: HashMap::new(), cpu: Duration::ZERO, ending: None };
        let handle = tree.program.as_raw_handle();
        tree.job.add(handle).and_then(|()| let_run(handle)).map_err(fail)?;
        Ok((tree, Reading::default()))
    }

    /// An orphan stays in its job, so there is nothing to remember.
    pub(crate) fn note_descendants(&self) {}

    pub(crate) fn release(self) {}

    /// Whether the whole tree has ended, after waiting up to twice `timeout` for it.
    pub(crate) fn await_end(&mut self, timeout: Duration) -> io::Result<bool> {
        Ok(self.program.wait_timeout(timeout)?.is_some() && self.ending().is_some() && self.await_members(timeout))
    }

    /// How the program ended, if it has. What it left running is killed then.
    pub(crate) fn ending(&mut self) -> Option<Ending> {
        if self.ending.is_none()
            && let Ok(Some(exit)) = self.program.try_wait()
        {
            let status = exit.code().unwrap_or_default();
            self.ending =
                Some(if console::is_exception(status) { Ending::Signalled(status) } else { Ending::Exited(status) });
            self.kill();
        }
        self.ending
    }

    /// The job counts the CPU time of all its processes, ended ones too, so the tree is read as if it were one.
    pub(crate) fn read_usage(&mut self) -> io::Result<Reading> {
        let before = self.cpu;
        let mut is_runnable = false;
        self.cpu = self.job.cpu()?.max(before);
        // The list of threads is slow to get, and a tree that has just used CPU time is not asleep.
        if self.cpu == before {
            let threads = threads::of_processes(&self.job.process_ids()?)?;
            // Under Wine the job counts nothing, so there the threads' time is all that there is.
            self.cpu = threads.cpu.max(before);
            is_runnable = threads.is_any_runnable;
        }
        is_runnable |= self.cpu > before;
        Ok(self.reading(is_runnable))
    }

    /// What a move's later readings are measured from. It is taken before many moves, and needs only the CPU time,
    /// so it does without the list of threads wherever the job counts that.
    pub(crate) fn read_baseline(&mut self) -> io::Result<Reading> {
        let counted = self.job.cpu()?;
        if counted.is_zero() {
            return self.read_usage();
        }
        self.cpu = self.cpu.max(counted);
        Ok(self.reading(false))
    }

    fn reading(&self, is_runnable: bool) -> Reading {
        let processes = [(0, Usage { cpu: self.cpu, page_faults: 0 })].into();
        Reading { processes, is_runnable, is_active: is_runnable, lacks_details: true, ..Reading::default() }
    }

    /// Whether the processes hold more than `limit` bytes, or one of them ever did.
    pub(crate) fn exceeds_memory(&mut self, limit: u64) -> io::Result<bool> {
        self.update_members()?;
        let (now, peaks): (Vec<u64>, Vec<u64>) = self.members.values().filter_map(Process::memory).unzip();
        Ok(now.iter().sum::<u64>() > limit || peaks.iter().any(|&peak| peak > limit))
    }

    pub(crate) fn pause(&mut self) {
        let _ = self.update_members();
        for process in self.members.values_mut() {
            process.pause();
        }
    }

    pub(crate) fn resume(&mut self) {
        for process in self.members.values_mut() {
            process.resume();
        }
    }

    /// Kills the program, with this as the reason.
    pub(crate) fn stop(&mut self, limit: ExceededLimit) {
        self.ending.get_or_insert(Ending::Stopped(limit));
        self.kill();
    }

    fn kill(&mut self) {
        // A process leaves the job's list before it has closed its files, so it is opened first, to be waited for.
        let _ = self.update_members();
        self.job.kill();
    }

    /// Returns whether all have ended.
    fn await_members(&self, timeout: Duration) -> bool {
        let deadline = Instant::now() + timeout;
        self.members.values().all(|process| process.await_end(deadline.saturating_duration_since(Instant::now())))
    }

    fn update_members(&mut self) -> io::Result<()> {
        for id in self.job.process_ids()? {
            // A process that cannot be opened has just ended.
            if let Entry::Vacant(entry) = self.members.entry(id)
                && let Ok(process) = Process::open(id)
            {
                entry.insert(process);
            }
        }
        self.members.retain(|_, process| !process.await_end(Duration::ZERO));
        Ok(())
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.kill();
        // In case it never joined the job.
        let _ = self.program.kill();
        self.await_members(TIME_TO_END);
    }
}

/// It runs no instruction until it is in its job. The standard library quotes the arguments, for `.cmd` files too.
fn spawn_suspended(launch: &Launch, [stdin, stdout, stderr]: ChildEnds) -> io::Result<Child> {
    let mut command = Command::new(match &launch.program {
        Program::At(path) => path.clone(),
        Program::Referee => env::current_exe()?,
    });
    for name in &launch.unset {
        command.env_remove(name);
    }
    // Python would read and write in the system's code page, and the protocol is UTF-8.
    command.env("PYTHONUTF8", "1").envs(&launch.env).args(&launch.arguments).current_dir(&launch.dir);
    // With a hidden console of its own, it opens no window, and the terminal's Ctrl-C reaches only the referee.
    command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW).stdin(stdin).stdout(stdout).stderr(stderr).spawn()
}
