//! What a referee and a worker say to each other. Each message is a line of JSON, as `srun` passes on whole lines.

use std::io::{self, BufRead, Read};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::record::Finding;
use crate::text::Untrusted;

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
/// It has room for a game whose wire traffic is recorded.
pub(crate) const MAX_LINE_BYTES: usize = 64 << 20;
/// Each side says something at least this often.
pub(crate) const BEAT_INTERVAL: Duration = Duration::from_secs(1);
/// Each gives the other up after this many of its own beats with no word. So time in which it was suspended is not counted.
pub(crate) const MAX_SILENT_BEATS: u32 = 15;

/// A worker's first line.
#[derive(Serialize, Deserialize)]
pub(crate) struct Hello {
    /// Its version. Every release must keep this field, so that a mismatch can be named.
    pub(crate) referee_worker: Untrusted,
    pub(crate) host: Untrusted,
    /// How many tasks it takes at a time.
    pub(crate) slots: u16,
    /// It is the same on machines that have the same languages.
    pub(crate) languages: String,
    pub(crate) why_no_sandbox: Option<Untrusted>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ToWorker {
    Beat,
    Start {
        task: u64,
        kind: TaskKind,
        details: Box<RawValue>,
    },
    /// A piece of the tar archive that the task has asked for. An empty piece ends it.
    Files {
        task: u64,
        base64: String,
    },
    Hold {
        task: u64,
        is_held: bool,
    },
    Stop {
        task: u64,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TaskKind {
    Build,
    Check,
    Match,
    ListLanguages,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FromWorker {
    Beat,
    Report { task: u64, report: Report },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Report {
    /// What it holds, and which is the last, depends on the kind of task.
    Answer(Box<RawValue>),
    /// It does not have the files with this hash yet.
    Wants(String),
    /// Whether the task is leaving its core unused.
    Idle(bool),
    Unable(Unable),
    /// The worker's own trouble.
    Trouble(Untrusted),
}

/// A bot does not work on a worker. That may be the bot's fault or the machine's.
#[derive(Serialize, Deserialize)]
pub(crate) struct Unable {
    /// Its index among the task's bots.
    pub(crate) bot: usize,
    pub(crate) findings: Vec<Finding>,
    /// A program that its command or its build names, and that is not on the worker's PATH.
    pub(crate) missing_program: Option<Untrusted>,
}

/// `None` at the end of the input. A last line that is cut short counts as the end.
pub(crate) fn read_line(input: &mut impl BufRead, max_bytes: usize) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    input.take(max_bytes as u64 + 1).read_until(b'\n', &mut line)?;
    if line.len() > max_bytes {
        return Err(io::Error::other("a line is too long"));
    }
    Ok(line.ends_with(b"\n").then_some(line))
}

/// Also returns the length of its line.
pub(crate) fn read_message<T: DeserializeOwned>(input: &mut impl BufRead) -> io::Result<Option<(T, usize)>> {
    let Some(line) = read_line(input, MAX_LINE_BYTES)? else { return Ok(None) };
    Ok(Some((serde_json::from_slice(&line)?, line.len())))
}
