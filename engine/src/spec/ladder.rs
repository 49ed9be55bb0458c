//! The versions of a ladder's bots, and the conditions that all its games share.

use referee_game::Rules;
use serde::{Deserialize, Serialize};

use super::limits::Limits;
use crate::text::{Explanation, Untrusted};

pub const LADDER_FILE: &str = "ladder.toml";

/// What must stay the same for games to be rated together. It is stored, so fields may only be added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conditions {
    /// The number of games in each match.
    pub games: u32,
    pub sandbox: bool,
    pub rules: Rules,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It is stored, but has not been built and checked yet.
    Queued,
    /// It is the version of its bot that plays.
    Active,
    /// It passed its check, and another version of its bot is active.
    Replaced,
    /// It passed its check, and its bot has been taken out.
    Retired,
    Rejected,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub bot: Untrusted,
    /// Counted from 1 for each bot.
    pub number: u32,
    pub status: Status,
    /// When it was added, in UTC, as in RFC 3339.
    pub added: String,
    pub note: Untrusted,
    /// Why it was rejected.
    pub reason: Option<Explanation>,
}

impl Version {
    /// Such as `ada@3`.
    pub fn name(&self) -> Untrusted {
        format!("{}@{}", self.bot.raw(), self.number).into()
    }

    pub fn is_active(&self) -> bool {
        self.status == Status::Active
    }

    pub fn has_passed(&self) -> bool {
        !matches!(self.status, Status::Queued | Status::Rejected)
    }
}

/// What a ladder adds to the settings that it is read with.
#[derive(Clone, Debug, PartialEq)]
pub struct LadderView {
    /// One for each of the settings' bots, in the order in which they were added.
    pub versions: Vec<Version>,
    /// A version is placed when its 95% interval reaches no further than this many Elo from its rating.
    pub placed_within: f64,
    /// Whether the standings also list the versions that no longer play.
    pub shows_all: bool,
}

impl LadderView {
    /// The indexes of a bot's versions, oldest first.
    pub fn versions_of<'a>(&'a self, bot: &'a Untrusted) -> impl DoubleEndedIterator<Item = usize> + Clone + 'a {
        (0..self.versions.len()).filter(move |&index| self.versions[index].bot == *bot)
    }

    /// The version of this name. A bot's name stands for its active one, or else its last that passed, or its last.
    pub fn find(&self, name: &Untrusted) -> Option<usize> {
        let rank = |&index: &usize| (self.versions[index].is_active(), self.versions[index].has_passed());
        self.versions_of(name)
            .max_by_key(rank)
            .or_else(|| self.versions.iter().position(|version| version.name() == *name))
    }
}
