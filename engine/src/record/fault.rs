//! A fault, with what its author needs to fix it.

use std::fmt;

use referee_game::Side;
use referee_game::protocol::Reason;
use serde::{Deserialize, Serialize};

use crate::text::{self, Untrusted};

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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    #[serde(with = "super::side_as_index")]
    pub by: Side,
    pub message: Message,
    pub reason: Reason,
    /// What went wrong. It holds no measurement, so that equal runs store equal faults.
    pub detail: Untrusted,
    /// The line that the referee sent.
    #[serde(default, skip_serializing_if = "Untrusted::is_empty")]
    pub asked: Untrusted,
    /// The start of what came back.
    #[serde(default, skip_serializing_if = "Untrusted::is_empty")]
    pub reply: Untrusted,
    /// The likely fix.
    #[serde(default, skip_serializing_if = "Untrusted::is_empty")]
    pub hint: Untrusted,
    /// The first and last lines of a crashed bot's stderr.
    #[serde(default, skip_serializing_if = "Untrusted::is_empty")]
    pub stderr: Untrusted,
    /// True only for a fault that was stored before hints had a rerun command. It is still shown without one.
    #[serde(skip)]
    pub predates_rerun: bool,
}

impl Fault {
    /// The fault with the command that repeats it added to its hint, for a reader who has the results file.
    /// The command has no path, so that equal runs export equal faults.
    pub fn with_rerun_hint(&self, game: u64, bot: &Untrusted) -> Fault {
        if self.predates_rerun {
            return self.clone();
        }
        let advice = self.hint.raw();
        let bot = text::shell_word(bot.raw());
        let hint = format!("{advice} To see it again: referee rerun --game {game} --bot={bot}");
        Fault { hint: hint.into(), ..self.clone() }
    }

    /// Whether it counts towards `strikes`: a timeout or a failed start that lost the game.
    pub fn is_strike(&self) -> bool {
        self.message == Message::Hello || (self.reason == Reason::Timeout && self.message != Message::End)
    }
}
