//! The referee's ends of a child's pipes. No read or write blocks.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::time::Duration;

use windows_sys::Win32::Foundation::WAIT_FAILED;
use windows_sys::Win32::System::Threading::WaitForMultipleObjects;

use super::milliseconds;
use super::transfer::{CAPACITY, Direction, Transfer};

/// The child's ends of its stdin, stdout and stderr.
pub(crate) type ChildEnds = [File; 3];

pub(crate) struct PipeEnds {
    pub(crate) stdin: Option<Writer>,
    pub(crate) stdout: Reader,
    pub(crate) stderr: Reader,
}

impl PipeEnds {
    pub(crate) fn open() -> io::Result<(PipeEnds, ChildEnds)> {
        let (transfer, their_stdin) = Transfer::open(Direction::ToChild)?;
        let stdin = Some(Writer { transfer, queued: Vec::new(), is_closed: false });
        let (stdout, their_stdout) = Reader::open()?;
        let (stderr, their_stderr) = Reader::open()?;
        Ok((PipeEnds { stdin, stdout, stderr }, [their_stdin, their_stdout, their_stderr]))
    }

    /// Whether stdout is worth reading before any wait.
    pub(crate) fn answers_at_once(&self) -> bool {
        false
    }

    /// Whether anything may have come on stderr since the last call.
    pub(crate) fn may_have_logged(&mut self) -> bool {
        true
    }

    /// Waits for stdin to have room if `sending`, else for stdout, and for stderr if `logging`.
    /// Returns whether the first is ready, and whether stderr is.
    pub(crate) fn wait(&mut self, sending: bool, logging: bool, timeout: Duration) -> io::Result<[bool; 2]> {
        let ready = self.look(sending, logging)?;
        if ready != [false; 2] {
            return Ok(ready);
        }
        let waiting_stdin = self.stdin.as_ref().filter(|stdin| !stdin.queued.is_empty()).map(|stdin| &stdin.transfer);
        let transfers = [waiting_stdin, (!sending).then_some(&self.stdout.transfer), Some(&self.stderr.transfer)];
        let events: Vec<_> = transfers.into_iter().flatten().filter_map(Transfer::event).collect();
        // SAFETY: the events outlive the call, which is told their number.
        match unsafe { WaitForMultipleObjects(events.len() as u32, events.as_ptr(), 0, milliseconds(timeout)) } {
            WAIT_FAILED => Err(io::Error::last_os_error()),
            _ => self.look(sending, logging),
        }
    }

    /// Stderr is looked at last, so whatever was logged before an answer is seen with it.
    fn look(&mut self, sending: bool, logging: bool) -> io::Result<[bool; 2]> {
        let has_room = self.stdin.as_mut().map_or(Ok(true), Writer::advance)?;
        let main_ready = if sending { has_room } else { self.stdout.advance()? };
        let log_ready = logging && self.stderr.advance()?;
        Ok([main_ready, log_ready])
    }
}

pub(crate) struct Reader {
    transfer: Transfer,
    /// The part of the transfer's buffer that has come and has not been handed on.
    unread: Range<usize>,
    has_ended: bool,
}

impl Reader {
    fn open() -> io::Result<(Reader, File)> {
        let (mut transfer, their_end) = Transfer::open(Direction::FromChild)?;
        if let Some(buffer) = transfer.buffer() {
            buffer.resize(CAPACITY, 0);
        }
        Ok((Reader { transfer, unread: 0..0, has_ended: false }, their_end))
    }

    /// Reads all that has come, as far as it fits. `None` if that is nothing, and 0 at the end.
    pub(crate) fn read(&mut self, space: &mut [u8]) -> io::Result<Option<usize>> {
        let mut count = 0;
        while count < space.len() && self.advance()? {
            let Some(buffer) = self.transfer.buffer().filter(|_| !self.has_ended) else { return Ok(Some(count)) };
            let length = self.unread.len().min(space.len() - count);
            space[count..][..length].copy_from_slice(&buffer[self.unread.start..][..length]);
            self.unread.start += length;
            count += length;
        }
        Ok((count > 0).then_some(count))
    }

    /// Returns whether there is output, or the end of it. If not, a read is under way.
    fn advance(&mut self) -> io::Result<bool> {
        // A child can write nothing, which ends a read as well. A flood of that must not hold the referee here.
        if self.unread.is_empty() && !self.has_ended {
            match self.transfer.start().and_then(|()| self.transfer.finish()) {
                Ok(Some(0)) => self.has_ended = is_broken(self.transfer.start())?,
                Ok(count) => self.unread = 0..count.unwrap_or(0),
                Err(error) => self.has_ended = is_broken(Err(error))?,
            }
        }
        Ok(!self.unread.is_empty() || self.has_ended)
    }
}

pub(crate) struct Writer {
    transfer: Transfer,
    /// What waits for the write that is under way. A bot may answer before it has read all of a message.
    queued: Vec<u8>,
    is_closed: bool,
}

impl Writer {
    /// Returns how many bytes there was room for, or `None` if the child has closed its end.
    pub(crate) fn write(&mut self, bytes: &[u8]) -> io::Result<Option<usize>> {
        let count = bytes.len().min(CAPACITY - self.queued.len());
        self.queued.extend(&bytes[..count]);
        self.advance()?;
        Ok((!self.is_closed).then_some(count))
    }

    pub(crate) fn has_unread(&mut self) -> bool {
        self.is_closed() || self.transfer.event().is_some()
    }

    /// Whether the child has closed its end with something unread.
    pub(crate) fn is_closed(&mut self) -> bool {
        self.advance().is_ok() && self.is_closed
    }

    /// Starts the next write if the last is done. Returns whether `write` would now get further.
    fn advance(&mut self) -> io::Result<bool> {
        self.is_closed |= is_broken(self.transfer.finish().map(|_| ()))?;
        if let Some(buffer) = self.transfer.buffer().filter(|_| !self.queued.is_empty() && !self.is_closed) {
            buffer.clear();
            buffer.append(&mut self.queued);
            self.is_closed = is_broken(self.transfer.start())?;
        }
        Ok(self.is_closed || self.queued.len() < CAPACITY)
    }
}

/// Whether the call failed because the other end is closed. Any other error is passed on.
fn is_broken(result: io::Result<()>) -> io::Result<bool> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(true),
        result => result.map(|()| false),
    }
}
