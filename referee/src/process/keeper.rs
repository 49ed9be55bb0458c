//! The keeper: a small process between the referee and each bot, so that no descendant survives.
//!
//! It is the referee's executable, run with a hidden argument. Its stdin is a
//! socket, the lifeline, whose other end only the referee holds. It adopts the
//! bot's orphans, and when the bot exits or the lifeline closes, it kills and
//! reaps until it has no child left. That covers a referee killed by SIGKILL.

use std::io::{self, BufRead, BufReader, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::sync::Arc;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, FdFlags, fcntl_setfd};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process_group, wait};
use serde::{Deserialize, Serialize};

use super::{Launch, Program, os, signals};

const ARGUMENT: &str = "--keep-bot";

/// What a keeper tells the referee, one JSON line each.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Notice {
    Started { pid: i32 },
    NotStarted { errno: i32 },
    Ended { wait_status: i32 },
}

pub(super) fn command() -> io::Result<Command> {
    let mut command = Command::new(os::own_executable()?);
    // In a group of its own, the terminal's Ctrl-C reaches only the referee.
    command.arg0("bot-keeper").arg(ARGUMENT).process_group(0);
    Ok(command)
}

/// Gives a new keeper the bot's stdin, stdout and stderr, and what to run.
pub(super) fn send_orders(mut lifeline: &UnixStream, stdio: [BorrowedFd<'_>; 3], launch: &Launch) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut rights = SendAncillaryBuffer::new(&mut space);
    rights.push(SendAncillaryMessage::ScmRights(&stdio));
    sendmsg(lifeline, &[IoSlice::new(b" ")], &mut rights, SendFlags::empty())?;
    lifeline.write_all(&json_line(launch)?)
}

/// Does a keeper's whole job if this process was started as one.
pub fn run_keeper_if_asked() -> Option<ExitCode> {
    (std::env::args_os().nth(1)? == ARGUMENT)
        .then(|| if keep().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn keep() -> io::Result<()> {
    os::adopt_orphans()?;
    // Not "referee", so that killing the referee by name leaves the keepers to clean up.
    os::set_name(c"bot-keeper");
    for signal in signals::INTERRUPTS {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    let (child_ended, alarm) = UnixStream::pair()?;
    child_ended.set_nonblocking(true)?;
    signal_hook::low_level::pipe::register(libc::SIGCHLD, alarm)?;

    let lifeline = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let tell = |notice: Notice| (&lifeline).write_all(&json_line(&notice)?);
    let (stdio, launch) = receive_orders(&lifeline)?;
    let bot = match start(stdio, &launch) {
        Ok(bot) => bot,
        Err(error) => return tell(Notice::NotStarted { errno: error.raw_os_error().unwrap_or(libc::EINVAL) }),
    };
    let watched =
        tell(Notice::Started { pid: bot.as_raw_pid() }).and_then(|()| match watch(bot, &lifeline, &child_ended)? {
            Some(wait_status) => tell(Notice::Ended { wait_status }),
            None => Ok(()),
        });
    kill_everything(bot, &child_ended);
    watched
}

fn receive_orders(lifeline: &UnixStream) -> io::Result<([OwnedFd; 3], Launch)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut rights = RecvAncillaryBuffer::new(&mut space);
    recvmsg(lifeline, &mut [IoSliceMut::new(&mut [0])], &mut rights, RecvFlags::empty())?;
    let stdio: Vec<OwnedFd> = match rights.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(descriptors)) => descriptors.collect(),
        _ => Vec::new(),
    };
    stdio.iter().try_for_each(|descriptor| fcntl_setfd(descriptor, FdFlags::CLOEXEC))?;
    let mut line = String::new();
    BufReader::new(lifeline).read_line(&mut line)?;
    Ok((stdio.try_into().map_err(|_| Errno::MFILE)?, serde_json::from_str(&line)?))
}

/// Dropping the command closes the keeper's copies of the pipes, so that the bot's exit shows as end of file.
fn start([stdin, stdout, stderr]: [OwnedFd; 3], launch: &Launch) -> io::Result<Pid> {
    let mut command = match &launch.program {
        Program::At(path) => Command::new(path),
        Program::Referee => {
            let mut command = Command::new(os::own_executable()?);
            command.arg0("referee");
            command
        }
    };
    command.args(&launch.arguments).current_dir(&launch.dir).envs(&launch.env);
    command.stdin(stdin).stdout(stdout).stderr(stderr).process_group(0);
    Ok(Pid::from_child(&command.spawn()?))
}

/// Reaps orphans until the bot ends, which gives its wait status, or the lifeline closes.
fn watch(bot: Pid, lifeline: &UnixStream, child_ended: &UnixStream) -> io::Result<Option<i32>> {
    loop {
        drain(child_ended);
        while let Some((pid, status)) = wait(WaitOptions::NOHANG)? {
            if pid == bot {
                return Ok(Some(status.as_raw()));
            }
        }
        let mut sources = [PollFd::new(lifeline, PollFlags::IN), PollFd::new(child_ended, PollFlags::IN)];
        match poll(&mut sources, None) {
            Ok(_) if !sources[0].revents().is_empty() => return Ok(None),
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}

/// A process may fork between being listed and being killed. Its child is then adopted, and listed next time.
fn kill_everything(bot: Pid, child_ended: &UnixStream) {
    let _ = kill_process_group(bot, Signal::KILL);
    loop {
        drain(child_ended);
        match wait(WaitOptions::NOHANG) {
            Ok(Some(_)) | Err(Errno::INTR) => {}
            Ok(None) => {
                os::descendants(getpid()).unwrap_or_default().into_iter().for_each(os::kill);
                let briefly = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };
                let _ = poll(&mut [PollFd::new(child_ended, PollFlags::IN)], Some(&briefly));
            }
            Err(_) => return,
        }
    }
}

fn drain(mut socket: &UnixStream) {
    let _ = socket.read(&mut [0; 256]);
}

fn json_line(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}
