//! The referee's ends of a child's stdin, stdout and stderr. Nothing here blocks past its timeout.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio, ioctl_fionread, read, write};

use super::bell::Bell;
use super::lines::Lines;

/// Receives a child's stderr as it arrives.
pub type Log<'a> = &'a mut dyn FnMut(&[u8]);

const LOG_CHUNK: usize = 64 * 1024;

pub(super) struct Pipes {
    stdin: Option<PipeWriter>,
    stdout: PipeReader,
    stderr: PipeReader,
    pub(super) lines: Lines,
    pub(super) stdout_ended: bool,
    stderr_ended: bool,
    /// Tells of output on stderr, so that an answer can be read with no poll.
    bell: Option<Bell>,
    log_chunk: Box<[u8]>,
}

impl Pipes {
    /// Also returns the child's ends.
    pub(super) fn open(line_limit: usize) -> io::Result<(Pipes, [OwnedFd; 3])> {
        let (their_stdin, stdin) = io::pipe()?;
        let (stdout, their_stdout) = io::pipe()?;
        let (stderr, their_stderr) = io::pipe()?;
        [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()].into_iter().try_for_each(|end| ioctl_fionbio(end, true))?;
        let pipes = Pipes {
            bell: Bell::on(stderr.as_fd()),
            stdin: Some(stdin),
            stdout,
            stderr,
            lines: Lines::new(line_limit),
            stdout_ended: false,
            stderr_ended: false,
            log_chunk: vec![0; LOG_CHUNK].into(),
        };
        Ok((pipes, [their_stdin.into(), their_stdout.into(), their_stderr.into()]))
    }

    /// Writes what fits, and leaves the rest in `unsent`. If the child has closed its end, the rest is dropped.
    pub(super) fn send(&mut self, unsent: &mut &[u8]) -> io::Result<()> {
        match self.stdin.as_ref().map(|stdin| write(stdin, unsent)) {
            Some(Ok(count)) => *unsent = &unsent[count..],
            Some(Err(Errno::AGAIN | Errno::INTR)) => {}
            Some(Err(Errno::PIPE)) | None => (self.stdin, *unsent) = (None, &[]),
            Some(Err(error)) => return Err(error.into()),
        }
        Ok(())
    }

    /// Waits for stdin to have room if `sending`, else for output, and takes in what has come.
    pub(super) fn wait(&mut self, timeout: Duration, sending: bool, log: Log<'_>) -> io::Result<()> {
        // Either way stderr is looked at last, so whatever was logged before an answer is seen with it.
        if !sending && self.bell.is_some() && self.read_stdout()? {
            if self.bell.as_mut().is_some_and(Bell::has_rung) {
                self.drain_stderr(log);
            }
            return Ok(());
        }
        let main = match &self.stdin {
            Some(stdin) if sending => PollFd::new(stdin, PollFlags::OUT),
            _ => PollFd::new(&self.stdout, PollFlags::IN),
        };
        let mut sources = [main, PollFd::new(&self.stderr, PollFlags::IN)];
        wait_for(&mut sources[..if self.stderr_ended { 1 } else { 2 }], timeout)?;
        let [main_ready, log_ready] = sources.map(|source| !source.revents().is_empty());
        if log_ready {
            self.drain_stderr(log);
        }
        if main_ready && !sending {
            self.read_stdout()?;
        }
        Ok(())
    }

    /// Returns whether there was any output, or the end of it.
    fn read_stdout(&mut self) -> io::Result<bool> {
        match self.lines.fill(|space| read(&self.stdout, space)) {
            Ok(count) => self.stdout_ended = count == 0,
            Err(Errno::AGAIN | Errno::INTR) => return Ok(false),
            Err(error) => return Err(error.into()),
        }
        Ok(true)
    }

    /// Takes what is waiting on stderr. A flood is taken a megabyte at a time, so that the clock is still watched.
    pub(super) fn drain_stderr(&mut self, log: Log<'_>) -> bool {
        let (read_any, ended) = drain(&self.stderr, &mut self.log_chunk, log);
        self.stderr_ended |= ended;
        read_any
    }

    /// Takes what is waiting on stdout, for when it holds no answers.
    pub(super) fn drain_stdout(&mut self, log: Log<'_>) -> bool {
        drain(&self.stdout, &mut self.log_chunk, log).0
    }

    pub(super) fn close_stdin(&mut self) {
        self.stdin = None;
    }

    /// Whether part of a message is still in the pipe.
    pub(super) fn has_unread_input(&self) -> bool {
        self.stdin.as_ref().is_none_or(|stdin| ioctl_fionread(stdin).is_ok_and(|bytes| bytes > 0))
    }

    /// Whether the child closed its stdin before reading the message, and so can never answer it.
    pub(super) fn is_deaf(&self) -> bool {
        let Some(stdin) = &self.stdin else { return true };
        let mut source = [PollFd::new(stdin, PollFlags::empty())];
        wait_for(&mut source, Duration::ZERO).is_ok() && !source[0].revents().is_empty() && self.has_unread_input()
    }
}

/// Waits until a source is ready or the time is up, whatever signals come meanwhile.
pub(super) fn wait_for(sources: &mut [PollFd<'_>], timeout: Duration) -> io::Result<()> {
    let (began, mut left) = (Instant::now(), timeout);
    loop {
        match poll(sources, Some(&Timespec { tv_sec: left.as_secs() as _, tv_nsec: left.subsec_nanos() as _ })) {
            Err(Errno::INTR) if !left.is_zero() => left = timeout.saturating_sub(began.elapsed()),
            Ok(_) | Err(Errno::INTR) => return Ok(()),
            Err(error) => return Err(error.into()),
        }
    }
}

/// Returns whether anything was read, and whether the pipe has ended.
fn drain(pipe: &PipeReader, chunk: &mut [u8], log: Log<'_>) -> (bool, bool) {
    for round in 0..16 {
        match read(pipe, &mut *chunk) {
            Ok(0) => return (round > 0, true),
            Ok(count) => {
                log(&chunk[..count]);
                if count < chunk.len() {
                    break;
                }
            }
            Err(_) => return (round > 0, false),
        }
    }
    (true, false)
}
