//! One task's line to the referee.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use crate::error::{Error, Result, cause};
use crate::remote::messages::{FromWorker, Report};
use crate::remote::{Outbox, unpack_folder};
use crate::system::Cancel;

const POLL: Duration = Duration::from_millis(50);

pub(super) struct Channel {
    task: u64,
    outbox: Arc<Outbox>,
    /// The pieces of an archive, in base64.
    pieces: Receiver<String>,
    pub(super) cancel: Cancel,
    /// Each is the start of some paths here, and the folder to show in their place. Both are escaped as in JSON.
    renamed_folders: Vec<(String, String)>,
}

impl Channel {
    pub(super) fn new(task: u64, outbox: Arc<Outbox>, pieces: Receiver<String>, cancel: Cancel) -> Channel {
        Channel { task, outbox, pieces, cancel, renamed_folders: Vec::new() }
    }

    pub(super) fn answer(&self, answer: &impl Serialize) -> Result<()> {
        self.report(Report::Answer(serde_json::value::to_raw_value(answer).map_err(unwritable)?))
    }

    pub(super) fn report(&self, report: Report) -> Result<()> {
        let mut line = serde_json::to_string(&FromWorker::Report { task: self.task, report }).map_err(unwritable)?;
        for (start, shown) in &self.renamed_folders {
            line = rename_folders(line, start, shown);
        }
        if self.outbox.send_line(line) { Ok(()) } else { Err(Error::Interrupted) }
    }

    /// From now on, every folder directly in `parent` is called `shown` in what is reported.
    pub(super) fn rename_folders_in(&mut self, parent: &Path, shown: &str) {
        let escaped = |text: &str| {
            let quoted = serde_json::Value::from(text).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        self.renamed_folders.push((escaped(&parent.join("").to_string_lossy()), escaped(shown)));
    }

    /// Asks the referee for the files with this hash, and writes them into the new folder `to`.
    pub(super) fn fetch(&self, hash: &str, to: &Path) -> Result<()> {
        self.report(Report::Wants(hash.to_owned()))?;
        let mut archive = Archive { channel: self, piece: io::Cursor::default(), has_ended: false };
        let unpacked = unpack_folder(&mut archive, hash, to);
        self.cancel.check()?;
        unpacked.map_err(|error| Error::Failed(format!("cannot keep a bot's files: {}", cause(&error))))
    }
}

fn unwritable(error: serde_json::Error) -> Error {
    Error::Failed(format!("cannot write an answer: {error}"))
}

fn rename_folders(line: String, start: &str, shown: &str) -> String {
    if !line.contains(start) {
        return line;
    }
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '.';
    let mut parts = line.split(start);
    let mut renamed = parts.next().unwrap_or_default().to_owned();
    for rest in parts {
        renamed += shown;
        renamed += rest.trim_start_matches(is_in_name);
    }
    renamed
}

/// Reads the pieces as they come.
struct Archive<'a> {
    channel: &'a Channel,
    piece: io::Cursor<Vec<u8>>,
    has_ended: bool,
}

impl Read for Archive<'_> {
    fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.piece.read(space)?;
            if length > 0 || self.has_ended {
                return Ok(length);
            }
            match self.channel.pieces.recv_timeout(POLL) {
                Ok(piece) => {
                    self.has_ended = piece.is_empty();
                    self.piece = io::Cursor::new(BASE64_STANDARD.decode(piece).map_err(io::Error::other)?);
                }
                Err(RecvTimeoutError::Timeout) if !self.channel.cancel.is_set() => {}
                Err(_) => return Err(io::ErrorKind::UnexpectedEof.into()),
            }
        }
    }
}
