//! What a bot wrote to stderr, and when.

use std::fmt;

use referee_game::Side;
use serde::{Deserialize, Serialize};

use super::fault::Message;
use crate::spec::BotId;
use crate::text::Untrusted;

/// The request that a bot was answering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    /// `None` after the match, while the bot exits.
    pub message: Option<Message>,
    /// For `shoot`, the number of the bot's shot in this game, counted from 1. Otherwise 0.
    pub shot: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    Stderr,
    /// A line from the referee, recorded by `--wire`.
    Sent,
    /// A line from the bot, recorded by `--wire`.
    Received,
    /// The referee's own remark: a retry, or a log cut short.
    Note,
}

impl Stream {
    /// The character that is printed before each of its lines.
    pub fn mark(self) -> char {
        match self {
            Stream::Stderr => '|',
            Stream::Sent => '>',
            Stream::Received => '<',
            Stream::Note => '!',
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogEntry {
    #[serde(with = "super::side_as_index")]
    pub by: Side,
    #[serde(flatten)]
    pub moment: Moment,
    pub stream: Stream,
    pub text: Untrusted,
    /// On the note of a retry: the time that the bot was then told it had left.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_ms: Option<u64>,
    /// On the note of a retry: the `error` that the bot was sent. An exported game has it only in `text`.
    #[serde(skip)]
    pub retry_error: Option<String>,
}

/// What the bots logged as they exited at the end of a match.
#[derive(Default)]
pub struct ExitLogs {
    /// The id of the last game that was played, which the entries are stored with.
    pub game: u64,
    /// Each entry, with the bot that logged it.
    pub entries: Vec<(BotId, LogEntry)>,
}

impl fmt::Display for Moment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Moment { message: None, .. } => formatter.write_str("exit"),
            Moment { message: Some(message), shot: 0 } => message.fmt(formatter),
            Moment { shot, .. } => write!(formatter, "shot {shot}"),
        }
    }
}
