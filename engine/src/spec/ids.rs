//! The ids of bots, versions and matches. Each has its own type, so that one cannot be used for another.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

/// One of the bots of a contest, counted from 0. In a ladder's results, every version counts as a bot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BotId(pub usize);

/// A version on a ladder, counted from 0 over the versions of all its bots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VersionId(pub usize);

/// A match, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MatchId(pub u64);

/// A list with one item for each bot.
pub type PerBot<T> = TiVec<BotId, T>;

/// A list with one item for each version.
pub type PerVersion<T> = TiVec<VersionId, T>;

impl MatchId {
    pub const ALL: RangeInclusive<MatchId> = MatchId(1)..=MatchId(u64::MAX);
}

impl VersionId {
    /// The bot that stands for this version in a ladder's results.
    pub fn as_bot(self) -> BotId {
        BotId(self.0)
    }
}

impl BotId {
    /// The version that this bot stands for. Use it only on a ladder's results.
    pub fn as_version(self) -> VersionId {
        VersionId(self.0)
    }
}

impl From<usize> for BotId {
    fn from(index: usize) -> BotId {
        BotId(index)
    }
}

impl From<BotId> for usize {
    fn from(bot: BotId) -> usize {
        bot.0
    }
}

impl From<usize> for VersionId {
    fn from(index: usize) -> VersionId {
        VersionId(index)
    }
}

impl From<VersionId> for usize {
    fn from(version: VersionId) -> usize {
        version.0
    }
}

impl fmt::Display for BotId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Display for VersionId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Display for MatchId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
