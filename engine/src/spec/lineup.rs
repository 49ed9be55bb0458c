//! Who plays, and who was left out.

use jiff::Timestamp;
use serde::Serialize;

use super::bot::{BotSpec, Kind};
use super::ids::{BotId, PerBot};
use super::roster::Roster;
use crate::text::{self, Explanation, Untrusted};

pub const MAX_BOTS: usize = 2_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Lineup {
    pub bots: PerBot<BotSpec>,
    /// The entries that do not play.
    pub excluded: Vec<Exclusion>,
    /// What matched `entries` and is no submission.
    pub skipped: Vec<Skipped>,
    pub roster: Option<Roster>,
    /// Only a ladder's final has these.
    pub handed_in: Vec<HandedIn>,
}

/// What a ladder's record said of an entrant when its final began.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HandedIn {
    pub bot: Untrusted,
    pub version: Option<u32>,
    pub time: Option<Timestamp>,
    pub is_late: bool,
    pub same_as: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exclusion {
    pub name: Untrusted,
    pub reason: Explanation,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Skipped {
    /// From the tournament file's folder.
    pub path: Untrusted,
    pub reason: Explanation,
}

impl Lineup {
    /// These bots, and nobody left out.
    pub fn of(bots: Vec<BotSpec>) -> Lineup {
        Lineup { bots: bots.into(), excluded: Vec::new(), skipped: Vec::new(), roster: None, handed_in: Vec::new() }
    }

    pub fn find(&self, name: &Untrusted) -> Option<BotId> {
        self.bots.position(|bot| bot.name == *name).or_else(|| self.versions_on_site(name).pop())
    }

    /// In pulled results, the versions of the bot with this name, oldest first.
    pub fn versions_on_site(&self, name: &Untrusted) -> Vec<BotId> {
        self.bots.keys().filter(|&bot| matches!(&self.bots[bot].kind, Kind::OnSite(own) if own == name)).collect()
    }

    pub fn exclusion_of(&self, name: &Untrusted) -> Option<&Exclusion> {
        self.excluded.iter().find(|entry| entry.name == *name)
    }

    /// Checks that a name can be the anchor. It may be an excluded entry, which then anchors nothing.
    /// The error is advice.
    pub fn anchor_named(&self, name: &str) -> Result<Untrusted, String> {
        let name = Untrusted::name(name);
        if self.find(&name).is_some() || self.exclusion_of(&name).is_some() {
            return Ok(name);
        }
        let bots = self.bots.iter().map(|bot| bot.name.raw());
        let excluded = self.excluded.iter().map(|entry| entry.name.raw());
        Err(anchor_advice(text::closest(name.raw(), bots.chain(excluded))))
    }
}

/// What to tell someone who named an unknown anchor, given the known name that is closest to it.
pub fn anchor_advice(closest: Option<&str>) -> String {
    match closest {
        Some(meant) => format!("did you mean {}?", text::escape(meant)),
        None => "the anchor must be one of the bots that play".into(),
    }
}
