//! The referee's side of a child's stdin, stdout and stderr. Nothing here blocks past its timeout.

use std::io;
use std::time::Duration;

use crate::lines::Lines;
use crate::sys::{ChildEnds, PipeEnds, Reader, Writer};

/// Receives a child's stderr as it arrives.
pub type Log<'a> = &'a mut dyn FnMut(&[u8]);

const LOG_CHUNK: usize = 64 * 1024;

pub(super) struct Pipes {
    ends: PipeEnds,
    pub(super) lines: Lines,
    pub(super) stdout_ended: bool,
    stderr_ended: bool,
    log_chunk: Box<[u8]>,
}

impl Pipes {
    pub(super) fn open(line_limit: usize) -> io::Result<(Pipes, ChildEnds)> {
        let (ends, child_ends) = PipeEnds::open()?;
        let lines = Lines::new(line_limit);
        let log_chunk = vec![0; LOG_CHUNK].into();
        Ok((Pipes { ends, lines, stdout_ended: false, stderr_ended: false, log_chunk }, child_ends))
    }

    /// Writes what fits, and leaves the rest in `unsent`. If the child has closed its end, the rest is dropped.
    pub(super) fn send(&mut self, unsent: &mut &[u8]) -> io::Result<()> {
        let written = match &mut self.ends.stdin {
            Some(stdin) => stdin.write(unsent)?,
            None => None,
        };
        match written {
            Some(count) => *unsent = &unsent[count..],
            None => {
                self.close_stdin();
                *unsent = &[];
            }
        }
        Ok(())
    }

    /// Waits for stdin to have room if `sending`, else for output, and takes in what has come.
    pub(super) fn wait(&mut self, timeout: Duration, sending: bool, log: Log<'_>) -> io::Result<()> {
        // Either way stderr is looked at last, so whatever was logged before an answer is seen with it.
        if !sending && self.ends.answers_at_once() && self.read_stdout()? {
            if self.ends.may_have_logged() {
                self.drain_stderr(log);
            }
            return Ok(());
        }
        let [main_ready, log_ready] = self.ends.wait(sending, !self.stderr_ended, timeout)?;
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
        let count = self.lines.fill(|space| self.ends.stdout.read(space))?;
        self.stdout_ended = count == Some(0);
        Ok(count.is_some())
    }

    /// Takes what is waiting on stderr. A flood is taken a megabyte at a time, so that the clock is still watched.
    pub(super) fn drain_stderr(&mut self, log: Log<'_>) -> bool {
        let (read_any, ended) = drain(&mut self.ends.stderr, &mut self.log_chunk, log);
        self.stderr_ended |= ended;
        read_any
    }

    /// Takes what is waiting on stdout, when that is not answers: during a build, or as a bot exits.
    pub(super) fn drain_stdout(&mut self, log: Log<'_>) -> bool {
        let (read_any, _) = drain(&mut self.ends.stdout, &mut self.log_chunk, log);
        read_any
    }

    pub(super) fn close_stdin(&mut self) {
        self.ends.stdin = None;
    }

    /// Whether part of a message is still in the pipe.
    pub(super) fn has_unread_input(&mut self) -> bool {
        self.ends.stdin.as_mut().is_none_or(Writer::has_unread)
    }

    /// Whether the child has closed its stdin, before or after reading the message.
    pub(super) fn is_stdin_closed(&mut self) -> bool {
        self.ends.stdin.as_mut().is_none_or(Writer::is_closed)
    }

    /// Whether the child closed its stdin before reading the message, and so can never answer it.
    pub(super) fn has_closed_stdin(&mut self) -> bool {
        self.ends.stdin.as_mut().is_none_or(|stdin| stdin.is_closed() && stdin.has_unread())
    }
}

/// Returns whether anything was read, and whether the pipe has ended.
fn drain(pipe: &mut Reader, chunk: &mut [u8], log: Log<'_>) -> (bool, bool) {
    for round in 0..16 {
        match pipe.read(chunk) {
            Ok(Some(0)) => return (round > 0, true),
            Ok(Some(count)) => {
                log(&chunk[..count]);
                if count < chunk.len() {
                    break;
                }
            }
            Ok(None) | Err(_) => return (round > 0, false),
        }
    }
    (true, false)
}
