//! A supervisor starting its program, in the sandbox if there is one.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::process::Pid;

use super::protocol::{self, Request, Status};
use crate::error::cause;
use crate::launch::{Policy, Program};
use crate::reading::Reaping;
use crate::sys::{self, Listener};

/// The C library finds the main thread's stack in this file, and Mono cannot start without that.
/// A rule can name only a file that exists, so the program's children cannot read theirs.
const MEMORY_MAP: &str = "/proc/self/maps";

/// Whether the last descriptor sent is a listener, or why the sandbox could not be entered.
type Report = Result<bool, String>;

pub(crate) struct Spawned {
    pub(crate) pid: Pid,
    pub(crate) listener: Option<Listener>,
    /// This stays open while the program runs. Otherwise the kernel may evict the file, and the rule for it is lost.
    _memory_map: Option<OwnedFd>,
}

/// Dropping the command closes the supervisor's copies of the pipes, so that the program's exit shows as end of file.
pub(crate) fn spawn([stdin, stdout, stderr]: [OwnedFd; 3], request: &Request) -> Result<Spawned, Status> {
    let launch = &request.launch;
    let mut command = match &launch.program {
        Program::At(path) => Command::new(path),
        Program::Referee => {
            let mut command = Command::new(sys::own_executable().map_err(not_started)?);
            command.arg0("referee");
            command
        }
    };
    command.current_dir(&launch.dir).stdin(stdin).stdout(stdout).stderr(stderr).process_group(0);
    let Some(mut policy) = launch.policy.clone() else {
        for name in &launch.unset {
            command.env_remove(name);
        }
        command.args(&launch.arguments).envs(&launch.env).envs(sys::mark_of_descendants());
        let child = command.spawn().map_err(not_started)?;
        return Ok(Spawned { pid: Pid::from_child(&child), listener: None, _memory_map: None });
    };
    let scratch = request.scratch.as_deref().unwrap_or(Path::new(""));
    if let Some(flag) = &policy.scratch_flag {
        let mut argument = OsString::from(flag);
        argument.push(scratch);
        command.arg(argument);
    }
    command.env_clear().envs(&policy.env).envs([("HOME", scratch), ("TMPDIR", scratch)]);
    command.args(&launch.arguments).envs(&launch.env);
    if let Program::Referee = launch.program {
        policy.readable.push(command.get_program().into());
    }
    policy.readable.push(MEMORY_MAP.into());
    spawn_confined(policy, command)
}

/// The sandbox is entered between fork and exec, so that the bot's own variables, such as LD_PRELOAD, act only in it.
#[expect(unsafe_code)]
fn spawn_confined(policy: Policy, mut command: Command) -> Result<Spawned, Status> {
    let landlock_abi = sys::sandbox_support().map_err(Status::NotConfined)?.min(policy.landlock_abi);
    let (ours, theirs) = UnixStream::pair().map_err(not_started)?;
    let enter = move || {
        let memory_map = File::open(MEMORY_MAP).ok().map(OwnedFd::from);
        match sys::confine(&policy, landlock_abi) {
            Ok(listener) => {
                let descriptors: Vec<_> = memory_map.iter().chain(&listener).map(AsFd::as_fd).collect();
                protocol::send_with_fds(&theirs, &descriptors, &Report::Ok(listener.is_some()))
            }
            Err(error) => {
                protocol::send_with_fds(&theirs, &[], &Report::Err(cause(&error)))?;
                Err(error)
            }
        }
    };
    // SAFETY: a supervisor has one thread, so no lock is held at the fork.
    let child = unsafe { command.pre_exec(enter) }.spawn();
    drop(command);
    let (mut descriptors, has_listener) = match protocol::receive_with_fds::<Report>(&ours) {
        Ok((descriptors, Ok(has_listener))) => (descriptors, has_listener),
        Ok((_, Err(why))) => return Err(Status::NotConfined(why)),
        Err(_) => (Vec::new(), false),
    };
    let child = child.map_err(not_started)?;
    let descriptor = if has_listener { descriptors.pop() } else { None };
    let listener =
        descriptor.map(|descriptor| Listener { descriptor, shared_requests: Vec::new(), reaping: Reaping::Usual });
    Ok(Spawned { pid: Pid::from_child(&child), listener, _memory_map: descriptors.pop() })
}

fn not_started(error: io::Error) -> Status {
    Status::NotStarted(error.raw_os_error().unwrap_or(libc::EINVAL))
}
