//! A ladder's versions, and the ladder as it stands at one moment.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::conditions::Conditions;
use super::ids::{PerVersion, VersionId};
use super::lineup::Lineup;
use crate::text::{Explanation, Untrusted};

pub const LADDER_FILE: &str = "ladder.toml";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It is stored, but has not been built and checked yet.
    Queued,
    /// It is the version of its bot that plays.
    Active,
    /// It passed its check, and another version of its bot is active.
    Replaced,
    /// Its bot has been taken out.
    Retired,
    Rejected,
}

/// What `ladder add`, `submit` and the site's API say of a version: its [`Status`], or what is happening to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReportedStatus {
    Queued,
    /// It is being built or checked right now.
    Checking,
    Active,
    /// It was handed in again, which changed nothing.
    Unchanged,
    Replaced,
    Retired,
    Rejected,
}

/// How far the check of a version has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckStage {
    Building,
    Playing,
    /// It has a verdict, or was stopped.
    Ended,
}

impl From<Status> for ReportedStatus {
    fn from(status: Status) -> ReportedStatus {
        match status {
            Status::Queued => ReportedStatus::Queued,
            Status::Active => ReportedStatus::Active,
            Status::Replaced => ReportedStatus::Replaced,
            Status::Retired => ReportedStatus::Retired,
            Status::Rejected => ReportedStatus::Rejected,
        }
    }
}

impl ReportedStatus {
    /// Whether its check has yet to end.
    pub fn is_waiting(self) -> bool {
        matches!(self, ReportedStatus::Queued | ReportedStatus::Checking)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for ReportedStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub id: VersionId,
    pub bot: Untrusted,
    /// Counted from 1 for each bot.
    pub number: u32,
    pub status: Status,
    /// Whether it passed the last check that it had.
    pub has_passed: bool,
    /// The version that it took the place of.
    pub played_before: Option<VersionId>,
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
}

/// All the versions of a ladder, in the order in which they were added.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Versions {
    pub all: PerVersion<Version>,
}

impl Versions {
    /// A bot's versions, oldest first.
    pub fn of_bot<'a>(&'a self, bot: &'a Untrusted) -> impl DoubleEndedIterator<Item = &'a Version> + Clone {
        self.all.iter().filter(move |version| version.bot == *bot)
    }

    pub fn active(&self) -> impl Iterator<Item = &Version> {
        self.all.iter().filter(|version| version.is_active())
    }

    /// The version of this name. A bot's name stands for its active one, or else its last that passed, or its last.
    pub fn find(&self, name: &Untrusted) -> Option<VersionId> {
        let by_bot_name = self.of_bot(name).max_by_key(|version| (version.is_active(), version.has_passed));
        let found = by_bot_name.or_else(|| self.all.iter().find(|version| version.name() == *name));
        found.map(|version| version.id)
    }
}

/// A ladder as it stands at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct LadderState {
    pub name: Untrusted,
    pub seed: Untrusted,
    pub conditions: Conditions,
    /// Each of its bots is one of the `versions`, and is named like `ada@3`.
    pub lineup: Lineup,
    pub versions: Versions,
    /// A rating is settled when its 95% interval reaches no further than this many Elo from it.
    pub settled_within: f64,
    /// The path of its `ladder.toml`.
    pub file: PathBuf,
    /// The anchor for readers who choose no other.
    pub default_anchor: Option<Untrusted>,
}
