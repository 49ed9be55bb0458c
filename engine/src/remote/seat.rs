//! One task on one worker. The slot is given back, and the task stopped, when this is dropped.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::link::{Link, SizedReport};
use super::messages::{Report, TaskKind, ToWorker, Unable};
use super::sent_bot::SentBot;
use super::state::{Remote, TICK};
use crate::error::Error;
use crate::record::{Finding, Grade};
use crate::system::Cancel;
use crate::text::Untrusted;

/// The most that a report may have, unless its task allows more. It has room for a build's output.
const MAX_REPORT_BYTES: usize = 2 << 20;
const PIECE_BYTES: usize = 48 * 1024;

/// Why a task has not been done.
pub(crate) enum Stop {
    /// The worker is gone.
    Lost,
    /// The worker is in trouble, or has said something that cannot be. It is given up, with this as the cause.
    Untrustworthy(String),
    Unable(Unable),
    /// Another worker would not help.
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Failed(error)
    }
}

pub(crate) struct Seat<'a> {
    remote: &'a Remote,
    /// Its index among the workers.
    pub(super) worker: usize,
    pub(super) link: Arc<Link>,
    bots: &'a [&'a SentBot],
    cancel: &'a Cancel,
    task: u64,
    /// It is dropped first, so that the link's reader never waits for a task that has ended.
    reports: Option<Receiver<SizedReport>>,
    /// As the worker was last told.
    is_held: bool,
    /// As the slot is counted.
    is_busy: bool,
}

impl<'a> Seat<'a> {
    /// The slot must have been counted as busy.
    pub(super) fn new(
        remote: &'a Remote,
        worker: usize,
        link: Arc<Link>,
        bots: &'a [&'a SentBot],
        cancel: &'a Cancel,
    ) -> Seat<'a> {
        let (task, reports) = link.add_task();
        Seat { remote, worker, link, bots, cancel, task, reports: Some(reports), is_held: false, is_busy: true }
    }

    pub(crate) fn host(&self) -> &Untrusted {
        &self.link.hello.host
    }

    pub(crate) fn start(&self, kind: TaskKind, details: &impl Serialize) -> Result<(), Stop> {
        let details = serde_json::value::to_raw_value(details)
            .map_err(|error| Error::Failed(format!("cannot send a task to a worker: {error}")))?;
        self.send(&ToWorker::Start { task: self.task, kind, details })
    }

    pub(crate) fn answer<T: DeserializeOwned>(&mut self) -> Result<T, Stop> {
        self.answer_within(MAX_REPORT_BYTES)
    }

    /// Waits for the task's next answer. Meanwhile it sends the files that the worker lacks, and passes on holds.
    pub(crate) fn answer_within<T: DeserializeOwned>(&mut self, max_bytes: usize) -> Result<T, Stop> {
        let untrustworthy = |why: &str| Stop::Untrustworthy(why.to_owned());
        loop {
            let Some((report, length)) = self.next_report()? else { continue };
            if length > if matches!(report, Report::Answer(_)) { max_bytes } else { MAX_REPORT_BYTES } {
                return Err(untrustworthy("it sent an answer that is too long"));
            }
            match report {
                Report::Answer(answer) => {
                    let nonsense = |error| untrustworthy(&format!("its answer makes no sense ({error})"));
                    return serde_json::from_str(answer.get()).map_err(nonsense);
                }
                Report::Wants(hash) => self.send_files(&hash)?,
                Report::Idle(is_idle) => self.cancel.set_idle(is_idle),
                Report::Unable(unable) => {
                    let has_reason = unable.bot < self.bots.len() && Finding::worst(&unable.findings) == Grade::Failed;
                    return Err(if has_reason {
                        Stop::Unable(unable)
                    } else {
                        untrustworthy("it gave up a task with no reason")
                    });
                }
                Report::Trouble(why) => return Err(untrustworthy(why.raw())),
            }
        }
    }

    /// `None` if nothing has come for a moment.
    fn next_report(&mut self) -> Result<Option<SizedReport>, Stop> {
        self.cancel.check().map_err(Error::from)?;
        if self.is_held != self.cancel.is_held() {
            self.is_held = !self.is_held;
            self.send(&ToWorker::Hold { task: self.task, is_held: self.is_held })?;
        }
        self.set_busy(!self.is_held && !self.cancel.is_idle());
        match self.reports.as_ref().ok_or(Stop::Lost)?.recv_timeout(TICK) {
            Ok(report) => Ok(Some(report)),
            Err(RecvTimeoutError::Timeout) if self.link.ending().is_none() => Ok(None),
            Err(_) => Err(Stop::Lost),
        }
    }

    fn set_busy(&mut self, is_busy: bool) {
        if self.is_busy != is_busy {
            self.is_busy = is_busy;
            self.remote.lock().set_busy(self.worker, is_busy);
            self.remote.changed.notify_all();
        }
    }

    /// A worker gets no files but those of its task's own bots.
    fn send_files(&self, hash: &str) -> Result<(), Stop> {
        let mut folders = self.bots.iter().filter_map(|bot| bot.files.as_ref());
        let Some(folder) = folders.find(|folder| folder.hash().is_ok_and(|own| own == hash)) else {
            return Err(Stop::Untrustworthy("it asked for files that are no part of its task".into()));
        };
        let mut pieces = BufWriter::with_capacity(PIECE_BYTES, Pieces(self));
        let packed = folder.pack(&mut pieces);
        let is_sent = pieces.flush().is_ok();
        self.cancel.check().map_err(Error::from)?;
        if !is_sent || self.link.outbox.is_closed() {
            return Err(Stop::Lost);
        }
        packed?;
        self.send(&ToWorker::Files { task: self.task, base64: String::new() })
    }

    fn send(&self, message: &ToWorker) -> Result<(), Stop> {
        if self.link.outbox.send(message) { Ok(()) } else { Err(Stop::Lost) }
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        self.reports = None;
        self.link.remove_task(self.task);
        self.cancel.set_idle(false);
        self.remote.lock().workers[self.worker].tasks -= 1;
        self.set_busy(false);
    }
}

/// Sends what is written to it as pieces of an archive.
struct Pieces<'a>(&'a Seat<'a>);

impl Write for Pieces<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Pieces(seat) = self;
        let piece = &bytes[..bytes.len().min(PIECE_BYTES)];
        let message = ToWorker::Files { task: seat.task, base64: BASE64_STANDARD.encode(piece) };
        if seat.cancel.is_set() || seat.send(&message).is_err() {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
