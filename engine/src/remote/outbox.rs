//! Writing messages from a thread of its own, so that nobody hangs on a pipe that the other side does not read.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::thread;
use std::time::Duration;

use serde::Serialize;

use crate::error::{Error, Result};

/// Senders wait when this many lines are unwritten, which bounds memory.
const BACKLOG: usize = 64;
const RETRY_PAUSE: Duration = Duration::from_millis(2);

pub(crate) struct Outbox {
    lines: SyncSender<String>,
    is_closed: Arc<AtomicBool>,
}

impl Outbox {
    pub(crate) fn open(output: impl Write + Send + 'static) -> Result<Outbox> {
        let (lines, unwritten) = mpsc::sync_channel(BACKLOG);
        let is_closed = Arc::new(AtomicBool::new(false));
        let flag = is_closed.clone();
        let write = move || {
            // Whoever reads from the other side learns why.
            let _ = write_all(&unwritten, output, &flag);
            flag.store(true, Ordering::Relaxed);
        };
        thread::Builder::new().spawn(write).map_err(Error::no_thread)?;
        Ok(Outbox { lines, is_closed })
    }

    /// Waits for room. Returns false if it is closed.
    pub(crate) fn send(&self, message: &impl Serialize) -> bool {
        serde_json::to_string(message).is_ok_and(|line| self.send_line(line))
    }

    pub(crate) fn send_line(&self, mut line: String) -> bool {
        while !self.is_closed() {
            match self.lines.try_send(line) {
                Ok(()) => return true,
                Err(TrySendError::Full(unsent)) => line = unsent,
                Err(TrySendError::Disconnected(_)) => break,
            }
            thread::sleep(RETRY_PAUSE);
        }
        false
    }

    /// Returns false if there is no room just now.
    pub(crate) fn try_send(&self, message: &impl Serialize) -> bool {
        serde_json::to_string(message).is_ok_and(|line| self.lines.try_send(line).is_ok())
    }

    /// Closes the output, and drops what has not been written.
    pub(crate) fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        // This only wakes the thread.
        let _ = self.lines.try_send(String::new());
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }
}

fn write_all(lines: &Receiver<String>, output: impl Write, is_closed: &AtomicBool) -> io::Result<()> {
    let mut output = BufWriter::new(output);
    while let Ok(first) = lines.recv() {
        for line in [first].into_iter().chain(lines.try_iter()) {
            if is_closed.load(Ordering::Relaxed) {
                return Ok(());
            }
            writeln!(output, "{line}")?;
        }
        output.flush()?;
    }
    Ok(())
}
