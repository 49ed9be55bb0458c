//! A game's faults and log entries.

use std::ops::Not;

use referee_game::Side;
use referee_game::protocol::Reason;
use serde::{Deserialize, Serialize};

use crate::record::{Fault, LogEntry, Message, Moment, Stream};
use crate::text::Untrusted;

#[derive(Serialize, Deserialize)]
pub(in crate::store) struct StoredFault {
    #[serde(with = "crate::record::side_as_index")]
    by: Side,
    message: Message,
    reason: Reason,
    detail: Untrusted,
    #[serde(default, skip_serializing_if = "Untrusted::is_empty")]
    asked: Untrusted,
    #[serde(default, skip_serializing_if = "Untrusted::is_empty")]
    reply: Untrusted,
    #[serde(default, skip_serializing_if = "Untrusted::is_empty")]
    hint: Untrusted,
    #[serde(default, skip_serializing_if = "Untrusted::is_empty")]
    stderr: Untrusted,
    #[serde(default, skip_serializing_if = "Not::not")]
    predates_rerun: bool,
}

impl From<Fault> for StoredFault {
    fn from(fault: Fault) -> StoredFault {
        let Fault { by, message, reason, detail, asked, reply, hint, stderr, predates_rerun } = fault;
        StoredFault { by, message, reason, detail, asked, reply, hint, stderr, predates_rerun }
    }
}

impl From<StoredFault> for Fault {
    fn from(stored: StoredFault) -> Fault {
        let StoredFault { by, message, reason, detail, asked, reply, hint, stderr, predates_rerun } = stored;
        Fault { by, message, reason, detail, asked, reply, hint, stderr, predates_rerun }
    }
}

#[derive(Serialize, Deserialize)]
pub(in crate::store) struct StoredLogEntry {
    #[serde(with = "crate::record::side_as_index")]
    by: Side,
    message: Option<Message>,
    shot: u32,
    stream: Stream,
    text: Untrusted,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_error: Option<String>,
}

impl From<LogEntry> for StoredLogEntry {
    fn from(entry: LogEntry) -> StoredLogEntry {
        let LogEntry { by, moment: Moment { message, shot }, stream, text, time_ms, retry_error } = entry;
        StoredLogEntry { by, message, shot, stream, text, time_ms, retry_error }
    }
}

impl From<StoredLogEntry> for LogEntry {
    fn from(stored: StoredLogEntry) -> LogEntry {
        let StoredLogEntry { by, message, shot, stream, text, time_ms, retry_error } = stored;
        LogEntry { by, moment: Moment { message, shot }, stream, text, time_ms, retry_error }
    }
}
