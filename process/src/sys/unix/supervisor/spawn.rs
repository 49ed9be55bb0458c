//! A keeper starting its program, in the sandbox if there is one.

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::Pid;

use super::lifeline::{self, Notice, Orders};
use super::{Confinement, OwnFolder, Program, os};
use crate::error::cause;

pub(super) struct Spawned {
    pub(super) pid: Pid,
    /// Where a confined program asks to change a file's mode.
    pub(super) listener: Option<OwnedFd>,
}

impl Orders {
    /// The folders that a confined program may write to.
    pub(super) fn writable(&self) -> Vec<PathBuf> {
        let own = self.launch.confinement.iter().filter(|confinement| confinement.own_folder == OwnFolder::Write);
        own.map(|_| self.launch.dir.clone()).chain(self.scratch.clone()).collect()
    }
}

/// Dropping the command closes the keeper's copies of the pipes, so that the program's exit shows as end of file.
pub(super) fn spawn([stdin, stdout, stderr]: [OwnedFd; 3], orders: &Orders) -> Result<Spawned, Notice> {
    let launch = &orders.launch;
    let mut command = match &launch.program {
        Program::At(path) => Command::new(path),
        Program::Referee => {
            let mut command = Command::new(os::own_executable().map_err(not_started)?);
            command.arg0("referee");
            command
        }
    };
    command.current_dir(&launch.dir).stdin(stdin).stdout(stdout).stderr(stderr).process_group(0);
    let Some(confinement) = &launch.confinement else {
        let child = command.args(&launch.arguments).envs(&launch.env).spawn().map_err(not_started)?;
        return Ok(Spawned { pid: Pid::from_child(&child), listener: None });
    };
    let scratch = orders.scratch.as_deref().unwrap_or(Path::new(""));
    if Path::new(command.get_program()).ends_with("java") {
        // Java ignores TMPDIR.
        command.arg(OsString::from_iter(["-Djava.io.tmpdir=".as_ref(), scratch.as_os_str()]));
    }
    command.env_clear().envs(&confinement.sandbox.env).envs([("HOME", scratch), ("TMPDIR", scratch)]);
    command.args(&launch.arguments).envs(&launch.env);
    spawn_within(walls(confinement, orders)?, command)
}

fn walls(confinement: &Confinement, orders: &Orders) -> Result<os::Walls, Notice> {
    let mut readable = confinement.sandbox.readable.clone();
    readable.extend((confinement.own_folder == OwnFolder::Read).then(|| orders.launch.dir.clone()));
    if let Program::Referee = orders.launch.program {
        readable.push(os::own_executable().map_err(not_started)?);
    }
    let landlock_abi = os::sandbox_support().map_err(|why| Notice::NotConfined { why })?;
    Ok(os::Walls { landlock_abi, readable, writable: orders.writable(), largest_file: confinement.disk_bytes })
}

/// The walls go up between fork and exec, so the bot's own environment, such as LD_PRELOAD, acts only inside them.
#[expect(unsafe_code)]
fn spawn_within(walls: os::Walls, mut command: Command) -> Result<Spawned, Notice> {
    let (ours, theirs) = UnixStream::pair().map_err(not_started)?;
    let enter = move || match walls.enter() {
        Ok(listener) => lifeline::hand_over(&theirs, listener.as_ref().map(AsFd::as_fd).as_slice(), &None::<String>),
        Err(error) => lifeline::hand_over(&theirs, &[], &Some(cause(&error))).and(Err(error)),
    };
    // SAFETY: a keeper has one thread, so no lock is held at the fork.
    let child = unsafe { command.pre_exec(enter) }.spawn();
    drop(command);
    match (child, lifeline::take_over::<Option<String>>(&ours)) {
        (_, Ok((_, Some(why)))) => Err(Notice::NotConfined { why }),
        (Ok(child), report) => {
            Ok(Spawned { pid: Pid::from_child(&child), listener: report.ok().and_then(|(mut sent, _)| sent.pop()) })
        }
        (Err(error), _) => Err(not_started(error)),
    }
}

fn not_started(error: io::Error) -> Notice {
    Notice::NotStarted { errno: error.raw_os_error().unwrap_or(libc::EINVAL) }
}
