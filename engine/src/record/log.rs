//! What a bot wrote to stderr, and when.

use referee_game::Side;
use serde::{Deserialize, Serialize};

use super::Message;

/// The request that a bot was answering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    /// `None` after the match, while the bot exits.
    pub message: Option<Message>,
    /// For `shoot`: which of the bot's own shots in this game, from 1. Else 0.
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
    /// What stands before each of its lines.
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
    #[serde(with = "super::game::side_as_index")]
    pub by: Side,
    #[serde(flatten)]
    pub moment: Moment,
    pub stream: Stream,
    /// A bot's own text, unescaped.
    pub text: String,
}
