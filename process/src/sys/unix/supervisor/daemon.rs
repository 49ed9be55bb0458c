//! The supervisor's own process: it starts programs, watches them, and cleans up after them.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process_group, wait};

use super::monitor::LimitMonitor;
use super::protocol::{ARGUMENT, Request, Status, receive_with_fds, send};
use super::spawn::{Spawned, spawn};
use crate::clock::SLICE;
use crate::launch::Policy;
use crate::sys::{self, wait_for};

/// Does a supervisor's whole job if this process was started as one.
pub fn run_supervisor_if_asked() -> Option<ExitCode> {
    if std::env::args_os().nth(1)? != ARGUMENT {
        return None;
    }
    match supervise() {
        Ok(()) => Some(ExitCode::SUCCESS),
        Err(_) => Some(ExitCode::FAILURE),
    }
}

fn supervise() -> io::Result<()> {
    sys::adopt_orphans()?;
    // Not "referee", so that killing the referee by name leaves the supervisors to clean up.
    sys::set_name(c"bot-supervisor");
    if sys::is_pinned() {
        // A bot then answers before the referee has to sleep, which spares waking the referee again.
        sys::ask_for_short_slices();
    }
    for signal in sys::INTERRUPTS {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    let (child_ended, signal_pipe) = UnixStream::pair()?;
    child_ended.set_nonblocking(true)?;
    signal_hook::low_level::pipe::register(libc::SIGCHLD, signal_pipe)?;

    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    while let (stdio, Some(request)) = receive_with_fds::<Option<Request>>(&socket)? {
        let stdio = stdio.try_into().map_err(|_| Errno::MFILE)?;
        let mut bot = match spawn(stdio, &request) {
            Ok(bot) => bot,
            Err(status) => return send(&socket, &status),
        };
        let watched = watch_and_report(&mut bot, request.launch.policy.as_ref(), &socket, &child_ended);
        if !matches!(watched, Ok(Some(Status::Ended { is_free: true, .. }))) {
            kill_everything(bot.pid, &child_ended);
            if let Some(scratch) = request.scratch
                && is_referee_gone(&socket)
            {
                sys::remove_tree(&scratch)?;
            }
            watched?;
            return Ok(());
        }
    }
    Ok(())
}

/// Tells the referee that the program has started, and then how it ended, unless the socket closes first.
fn watch_and_report(
    bot: &mut Spawned,
    policy: Option<&Policy>,
    socket: &UnixStream,
    child_ended: &UnixStream,
) -> io::Result<Option<Status>> {
    send(socket, &Status::Started(bot.pid.as_raw_pid()))?;
    let status = watch(bot, policy, socket, child_ended)?;
    if let Some(status) = &status {
        send(socket, status)?;
    }
    Ok(status)
}

/// Reaps orphans and checks the sandbox's limits, until there is an ending to report or the socket closes.
fn watch(
    bot: &mut Spawned,
    policy: Option<&Policy>,
    socket: &UnixStream,
    child_ended: &UnixStream,
) -> io::Result<Option<Status>> {
    let mut monitor = policy.map(LimitMonitor::new);
    let mut is_last_program = false;
    loop {
        drain(child_ended);
        while let Some((pid, exit)) = wait(WaitOptions::NOHANG)? {
            if pid == bot.pid {
                // Having no child proves that nothing is left only where orphans become our children.
                let is_alone = sys::ADOPTS_ORPHANS && matches!(wait(WaitOptions::NOHANG), Err(Errno::CHILD));
                let is_free = is_alone && !is_last_program;
                return Ok(Some(Status::Ended { wait_status: exit.as_raw(), is_free }));
            }
        }
        let shared_requests: &[u64] = match &bot.listener {
            Some(listener) => &listener.shared_requests,
            None => &[],
        };
        if let Some(monitor) = &mut monitor
            && let Some(limit) = monitor.check(shared_requests)?
        {
            return Ok(Some(Status::Stopped(limit)));
        }
        let mut sources = vec![PollFd::new(socket, PollFlags::IN), PollFd::new(child_ended, PollFlags::IN)];
        if let Some(listener) = &bot.listener {
            sources.push(PollFd::new(&listener.descriptor, PollFlags::IN));
        }
        let timeout = monitor.as_ref().map_or(Duration::from_secs(3600), LimitMonitor::time_to_next_check);
        wait_for(&mut sources, timeout)?;
        if !sources[0].revents().is_empty() {
            is_last_program = receive_with_fds::<Option<Request>>(socket).is_ok();
            if !is_last_program {
                return Ok(None);
            }
        }
        if sources.get(2).is_some_and(|source| source.revents().contains(PollFlags::IN))
            && let (Some(listener), Some(policy)) = (&mut bot.listener, policy)
        {
            let reaping = listener.reaping;
            listener.answer(bot.pid, &policy.writable);
            if listener.reaping != reaping {
                send(socket, &Status::Reaping(listener.reaping))?;
            }
        }
    }
}

/// A living referee shuts only its sending half of the socket, and removes the scratch folder itself.
fn is_referee_gone(socket: &UnixStream) -> bool {
    let mut source = [PollFd::new(socket, PollFlags::IN)];
    wait_for(&mut source, Duration::ZERO).is_ok() && source[0].revents().contains(PollFlags::HUP)
}

/// A process may fork between being listed and being killed. Its child is then adopted, and listed next time.
fn kill_everything(bot: Pid, child_ended: &UnixStream) {
    sys::kill_unadopted(getpid());
    let _ = kill_process_group(bot, Signal::KILL);
    loop {
        drain(child_ended);
        match wait(WaitOptions::NOHANG) {
            Ok(Some(_)) | Err(Errno::INTR) => {}
            Ok(None) => {
                for pid in sys::descendants(getpid()).unwrap_or_default() {
                    sys::kill(pid);
                }
                let _ = wait_for(&mut [PollFd::new(child_ended, PollFlags::IN)], SLICE);
            }
            Err(_) => return,
        }
    }
}

fn drain(mut socket: &UnixStream) {
    let _ = socket.read(&mut [0; 256]);
}
