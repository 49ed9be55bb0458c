//! A ladder's log: everything that was done to its bots, in entries that only `rename` and `forget` change.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ids::VersionId;
use crate::text::{Explanation, Untrusted};

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// For an upload, when it began.
    pub time: Timestamp,
    pub bot: Untrusted,
    pub act: Act,
    pub version: Option<VersionId>,
    pub by: Actor,
    /// The name of the member of staff who did it.
    pub who: Option<Untrusted>,
    /// For an extension, the new one. For a late upload, the one that it missed.
    pub deadline: Option<Timestamp>,
    /// The milestone that an extension is for. Without one, it is for the closing of entries.
    pub milestone: Option<Untrusted>,
    pub reason: Option<Explanation>,
    /// Where a refused upload is kept, from the top of the ladder's folder.
    pub file: Option<String>,
}

/// These names are stored, and scripts depend on them: add, but never rename or remove.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    HandedIn,
    /// Something was sent, but was late or could not be read. Only what the organiser added has a version.
    Refused,
    Passed,
    Rejected,
    /// A rejected version is to be checked again, without becoming its bot's last choice.
    Requeued,
    Restored,
    Retired,
    /// The bot's games are void, and its checks so far no longer hold.
    Rejudged,
    Invited,
    Revoked,
    Extended,
    Renamed,
    /// All that its entrant wrote has been erased.
    Forgotten,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Actor {
    Organiser,
    Entrant,
    Referee,
    /// Someone with a staff link, on the site.
    Staff,
}

impl Event {
    /// Something that happens now.
    pub fn new(bot: &Untrusted, act: Act, version: Option<VersionId>, by: Actor) -> Event {
        Event {
            time: Timestamp::now(),
            bot: bot.clone(),
            act,
            version,
            by,
            who: None,
            deadline: None,
            milestone: None,
            reason: None,
            file: None,
        }
    }

    /// An act of the organiser, or else of this member of staff.
    pub fn of_organiser(bot: &Untrusted, act: Act, staff: Option<&Untrusted>) -> Event {
        let by = if staff.is_some() { Actor::Staff } else { Actor::Organiser };
        Event { who: staff.cloned(), ..Event::new(bot, act, None, by) }
    }
}

impl fmt::Display for Act {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
