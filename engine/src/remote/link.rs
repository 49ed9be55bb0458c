//! The referee's line to one running worker. It hands each report to the task that it is for.

use std::collections::HashMap;
use std::io::BufRead;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::Value;

use super::messages::{self, FromWorker, Hello, MAX_SILENT_BEATS, Report, ToWorker, VERSION};
use super::outbox::Outbox;
use crate::error::cause;
use crate::system::lock;
use crate::text;

/// A login shell may print something before the worker does, but not this much.
const MAX_GREETING_BYTES: usize = 256 * 1024;
const MAX_HOST_BYTES: usize = 255;
const MAX_SLOTS: u16 = 4096;
/// The worker has to wait when a task has this many unhandled reports, which bounds memory.
const BACKLOG: usize = 8;

/// With the length of its line.
pub(super) type SizedReport = (Report, usize);

pub(super) struct Link {
    /// No other link has it, not even a later one to the same machine.
    pub(super) id: u64,
    pub(super) hello: Hello,
    pub(super) outbox: Arc<Outbox>,
    tasks: Mutex<HashMap<u64, SyncSender<SizedReport>>>,
    /// Why it is given up. It is empty if the worker's output has merely ended.
    ending: OnceLock<String>,
    silent_beats: AtomicU32,
    /// The referee is not reading, so silence means nothing.
    is_behind: AtomicBool,
}

fn next_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Link {
    /// Waits for the worker's first line. The error is empty if its output ends before that.
    pub(super) fn open(input: &mut impl BufRead, outbox: Arc<Outbox>) -> Result<Link, String> {
        Ok(Link {
            id: next_id(),
            hello: read_hello(input)?,
            outbox,
            tasks: Mutex::default(),
            ending: OnceLock::new(),
            silent_beats: AtomicU32::new(0),
            is_behind: AtomicBool::new(false),
        })
    }

    /// Returns when the worker has been given up.
    pub(super) fn read_reports(&self, input: &mut impl BufRead) {
        while self.ending().is_none() {
            match messages::read_message(input) {
                Ok(Some((FromWorker::Beat, _))) => {}
                Ok(Some((FromWorker::Report { task, report }, length))) => self.hand_over(task, (report, length)),
                Ok(None) => self.end(""),
                Err(error) => self.end(&format!("it sent something that is no message ({})", cause(&error))),
            }
            self.silent_beats.store(0, Ordering::Relaxed);
        }
    }

    /// A report may still come for a task that has been stopped, and is dropped.
    fn hand_over(&self, task: u64, report: SizedReport) {
        let Some(reports) = lock(&self.tasks).get(&task).cloned() else { return };
        self.is_behind.store(true, Ordering::Relaxed);
        let _ = reports.send(report);
        self.is_behind.store(false, Ordering::Relaxed);
    }

    /// Returns the new task's id, and where its reports come.
    pub(super) fn add_task(&self) -> (u64, Receiver<SizedReport>) {
        let task = next_id();
        let (sender, reports) = mpsc::sync_channel(BACKLOG);
        lock(&self.tasks).insert(task, sender);
        (task, reports)
    }

    pub(super) fn remove_task(&self, task: u64) {
        lock(&self.tasks).remove(&task);
        self.outbox.send(&ToWorker::Stop { task });
    }

    pub(super) fn beat(&self) {
        self.outbox.try_send(&ToWorker::Beat);
        if !self.is_behind.load(Ordering::Relaxed)
            && self.silent_beats.fetch_add(1, Ordering::Relaxed) >= MAX_SILENT_BEATS
        {
            self.end(&format!("it was silent for {MAX_SILENT_BEATS} seconds"));
        }
    }

    /// Only the first cause is kept.
    pub(super) fn end(&self, why: &str) {
        self.ending.get_or_init(|| text::shorten(&text::escape(&why.replace('\n', " ")), 1000));
        self.outbox.close();
    }

    pub(super) fn ending(&self) -> Option<&str> {
        self.ending.get().map(String::as_str)
    }
}

fn read_hello(input: &mut impl BufRead) -> Result<Hello, String> {
    let mut room = MAX_GREETING_BYTES;
    loop {
        let line = messages::read_line(input, room).map_err(|_| "what it prints is not from a worker")?;
        let line = line.ok_or("")?;
        room -= line.len();
        let fields: Value = serde_json::from_slice(&line).unwrap_or_default();
        let Some(version) = fields["referee_worker"].as_str() else { continue };
        if version != VERSION {
            let version = text::shorten(&text::escape(version), 40);
            return Err(format!(
                "the referee there is version {version}, and this is {VERSION}\n\
                 Install this version there, or name it with --remote-path."
            ));
        }
        let is_usable =
            |hello: &Hello| (1..=MAX_SLOTS).contains(&hello.slots) && hello.host.raw().len() <= MAX_HOST_BYTES;
        let hello = serde_json::from_value(fields).ok().filter(is_usable);
        return Ok(hello.ok_or("its first message makes no sense")?);
    }
}
