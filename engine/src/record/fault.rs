//! A fault, with what its author needs to mend it.

use std::fmt;

use referee_game::Side;
use referee_game::protocol::Reason;
use serde::{Deserialize, Serialize};

/// The reasons that are faults, in the order in which they are counted.
pub const FAULT_REASONS: [Reason; 6] =
    [Reason::IllegalPlacement, Reason::IllegalShot, Reason::BadReply, Reason::Timeout, Reason::Crash, Reason::Memory];

/// The `type` of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Message {
    Hello,
    Place,
    Shoot,
    End,
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// Every text here may hold a bot's own output, unescaped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    #[serde(with = "super::game::side_as_index")]
    pub by: Side,
    pub message: Message,
    pub reason: Reason,
    /// What went wrong. It holds no measurement, so that equal runs store equal faults.
    pub detail: String,
    /// The line that the referee sent.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub asked: String,
    /// The start of what came back.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reply: String,
    /// The likely mend.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hint: String,
    /// The last lines of a crashed bot's stderr.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stderr: String,
}

impl Fault {
    /// Whether it counts towards `strikes`: a timeout or a failed start that lost the game.
    pub fn is_strike(&self) -> bool {
        self.message == Message::Hello || (self.reason == Reason::Timeout && self.message != Message::End)
    }
}
