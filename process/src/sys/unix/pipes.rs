//! The referee's ends of a child's pipes. No read or write blocks.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio, read, write};

use super::stderr_notifier::StderrNotifier;
use super::supervisor::while_none_starts;
use crate::sys;

/// The child's ends of its stdin, stdout and stderr.
pub(crate) type ChildEnds = [OwnedFd; 3];

pub(crate) struct PipeEnds {
    pub(crate) stdin: Option<Writer>,
    pub(crate) stdout: Reader,
    pub(crate) stderr: Reader,
    /// Reports output on stderr, so that an answer can be read without a poll.
    notifier: Option<StderrNotifier>,
}

impl PipeEnds {
    pub(crate) fn open() -> io::Result<(PipeEnds, ChildEnds)> {
        let (their_stdin, stdin) = while_none_starts(io::pipe)?;
        let (stdout, their_stdout) = while_none_starts(io::pipe)?;
        let (stderr, their_stderr) = while_none_starts(io::pipe)?;
        for end in [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()] {
            ioctl_fionbio(end, true)?;
        }
        let notifier = StderrNotifier::on(stderr.as_fd());
        let ends = PipeEnds { stdin: Some(Writer(stdin)), stdout: Reader(stdout), stderr: Reader(stderr), notifier };
        Ok((ends, [their_stdin.into(), their_stdout.into(), their_stderr.into()]))
    }

    /// Whether stdout is worth reading before any wait.
    pub(crate) fn answers_at_once(&self) -> bool {
        self.notifier.is_some()
    }

    /// Whether anything may have come on stderr since the last call.
    pub(crate) fn may_have_logged(&mut self) -> bool {
        self.notifier.as_mut().is_none_or(StderrNotifier::has_fired)
    }

    /// Waits for stdin to have room if `sending`, else for stdout, and for stderr if `logging`.
    /// Returns whether the first is ready, and whether stderr is.
    pub(crate) fn wait(&mut self, sending: bool, logging: bool, timeout: Duration) -> io::Result<[bool; 2]> {
        let main = match &self.stdin {
            Some(stdin) if sending => PollFd::new(&stdin.0, PollFlags::OUT),
            _ => PollFd::new(&self.stdout.0, PollFlags::IN),
        };
        let mut sources = [main, PollFd::new(&self.stderr.0, PollFlags::IN)];
        let count = if logging { 2 } else { 1 };
        wait_for(&mut sources[..count], timeout)?;
        Ok(sources.map(|source| !source.revents().is_empty()))
    }
}

pub(crate) struct Reader(PipeReader);

impl Reader {
    /// Reads all that has come, as far as it fits. `None` if that is nothing, and 0 at the end.
    pub(crate) fn read(&mut self, space: &mut [u8]) -> io::Result<Option<usize>> {
        match read(&self.0, space) {
            Err(Errno::AGAIN | Errno::INTR) => Ok(None),
            count => Ok(Some(count?)),
        }
    }
}

pub(crate) struct Writer(PipeWriter);

impl Writer {
    /// Returns how many bytes there was room for, or `None` if the child has closed its end.
    pub(crate) fn write(&mut self, bytes: &[u8]) -> io::Result<Option<usize>> {
        match write(&self.0, bytes) {
            Err(Errno::AGAIN | Errno::INTR) => Ok(Some(0)),
            Err(Errno::PIPE) => Ok(None),
            count => Ok(Some(count?)),
        }
    }

    pub(crate) fn has_unread(&mut self) -> bool {
        sys::unread_bytes(self.0.as_fd()).is_ok_and(|bytes| bytes > 0)
    }

    /// Whether the child has closed its end.
    pub(crate) fn is_closed(&mut self) -> bool {
        // macOS reports nothing at all unless it is asked for some event.
        let mut source = [PollFd::new(&self.0, PollFlags::OUT)];
        wait_for(&mut source, Duration::ZERO).is_ok() && source[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
    }
}

/// Waits until a source is ready or the time is up, whatever signals come meanwhile.
pub(crate) fn wait_for(sources: &mut [PollFd<'_>], timeout: Duration) -> io::Result<()> {
    let began = Instant::now();
    let mut left = timeout;
    loop {
        let time_left = Timespec { tv_sec: left.as_secs() as _, tv_nsec: left.subsec_nanos() as _ };
        match poll(sources, Some(&time_left)) {
            Err(Errno::INTR) if !left.is_zero() => left = timeout.saturating_sub(began.elapsed()),
            Ok(_) | Err(Errno::INTR) => return Ok(()),
            Err(error) => return Err(error.into()),
        }
    }
}
