//! The keeper: a small process between the referee and each bot, so that no descendant survives.
//!
//! It is the referee's executable, run with a hidden argument. Its stdin is a
//! socket, the lifeline, whose other end only the referee holds. It adopts the
//! bot's orphans, and when the bot exits or the lifeline closes, it kills and
//! reaps until it has no child left. That covers a referee killed by SIGKILL.
//! After a bot that exits promptly and leaves nothing, it may be given another.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process_group, wait};

use super::clock::SLICE;
use super::lifeline::{Notice, Orders, take_over, tell};
use super::pipes::wait_for;
use super::sandbox::{Warden, remove_tree};
use super::spawn::{Spawned, spawn};
use super::{os, signals};

const ARGUMENT: &str = "--keep-bot";

pub(super) fn command() -> io::Result<Command> {
    let mut command = Command::new(os::own_executable()?);
    // In a group of its own, the terminal's Ctrl-C reaches only the referee.
    command.arg0("bot-keeper").arg(ARGUMENT).process_group(0);
    Ok(command)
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
    if os::is_pinned() {
        // A bot then answers before the referee has to sleep, which spares waking the referee again.
        os::ask_for_short_slices();
    }
    for signal in signals::INTERRUPTS {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    let (child_ended, alarm) = UnixStream::pair()?;
    child_ended.set_nonblocking(true)?;
    signal_hook::low_level::pipe::register(libc::SIGCHLD, alarm)?;

    let lifeline = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    while let (stdio, Some(orders)) = take_over::<Option<Orders>>(&lifeline)? {
        let bot = match spawn(stdio.try_into().map_err(|_| Errno::MFILE)?, &orders) {
            Ok(bot) => bot,
            Err(notice) => return tell(&lifeline, &notice),
        };
        let watched = tell(&lifeline, &Notice::Started { pid: bot.pid.as_raw_pid() })
            .and_then(|()| watch(&bot, &orders, &lifeline, &child_ended))
            .and_then(|notice| notice.map(|notice| tell(&lifeline, &notice).map(|()| notice)).transpose());
        if !matches!(watched, Ok(Some(Notice::Ended { is_free: true, .. }))) {
            kill_everything(bot.pid, &child_ended);
            if let Some(scratch) = orders.scratch.filter(|_| is_referee_gone(&lifeline)) {
                remove_tree(&scratch)?;
            }
            return watched.map(drop);
        }
    }
    Ok(())
}

/// Reaps orphans and watches the sandbox's bounds, until there is an end to tell of or the lifeline closes.
fn watch(
    bot: &Spawned,
    orders: &Orders,
    lifeline: &UnixStream,
    child_ended: &UnixStream,
) -> io::Result<Option<Notice>> {
    let writable = orders.writable();
    let mut warden = orders.launch.confinement.as_ref().map(|confinement| Warden::new(confinement, &writable));
    let mut is_retiring = false;
    loop {
        drain(child_ended);
        while let Some((pid, status)) = wait(WaitOptions::NOHANG)? {
            if pid == bot.pid {
                let is_free = !is_retiring && matches!(wait(WaitOptions::NOHANG), Err(Errno::CHILD));
                return Ok(Some(Notice::Ended { wait_status: status.as_raw(), is_free }));
            }
        }
        if let Some(excess) = warden.as_mut().map(Warden::patrol).transpose()?.flatten() {
            return Ok(Some(Notice::Stopped(excess)));
        }
        let mut sources = vec![PollFd::new(lifeline, PollFlags::IN), PollFd::new(child_ended, PollFlags::IN)];
        sources.extend(bot.listener.iter().map(|listener| PollFd::new(listener, PollFlags::IN)));
        wait_for(&mut sources, warden.as_ref().map_or(Duration::from_secs(3600), Warden::time_to_next_round))?;
        if !sources[0].revents().is_empty() {
            is_retiring = take_over::<Option<Orders>>(lifeline).is_ok();
            if !is_retiring {
                return Ok(None);
            }
        }
        if let Some(listener) = bot.listener.as_ref().filter(|_| sources[2].revents().contains(PollFlags::IN)) {
            os::answer_chmod(listener, &writable);
        }
    }
}

/// A living referee shuts only its sending half of the lifeline, and removes the scratch folder itself.
fn is_referee_gone(lifeline: &UnixStream) -> bool {
    let mut source = [PollFd::new(lifeline, PollFlags::IN)];
    wait_for(&mut source, Duration::ZERO).is_ok() && source[0].revents().contains(PollFlags::HUP)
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
                let _ = wait_for(&mut [PollFd::new(child_ended, PollFlags::IN)], SLICE);
            }
            Err(_) => return,
        }
    }
}

fn drain(mut socket: &UnixStream) {
    let _ = socket.read(&mut [0; 256]);
}
