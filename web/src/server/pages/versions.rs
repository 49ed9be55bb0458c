//! Which of a bot's versions a page shows.

use referee_engine::export::History;
use referee_engine::spec::{BotId, Version};
use referee_engine::text::Untrusted;
use serde::Deserialize;

use crate::server::snapshot::Snapshot;

const PAGE_LENGTH: usize = 20;

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
pub struct VersionsWanted {
    /// Only the versions with a lower number.
    pub before: Option<u32>,
}

pub struct SomeVersions<'a> {
    pub history: History<'a>,
    pub total: usize,
    /// The `before` of the next page, if there is one.
    pub older: Option<u32>,
}

impl<'a> SomeVersions<'a> {
    /// A page of them, and always the one that plays and the one that is `viewed`. `None` if the site shows a run.
    pub fn new(
        snapshot: &'a Snapshot,
        bot: &'a Untrusted,
        wanted: VersionsWanted,
        viewed: Option<BotId>,
    ) -> Option<SomeVersions<'a>> {
        let all: Vec<&Version> = snapshot.contest.ladder()?.versions.of_bot(bot).collect();
        let end = all.partition_point(|version| wanted.before.is_none_or(|before| version.number < before));
        let start = end.saturating_sub(PAGE_LENGTH);
        let mut shown = all[start..end].to_vec();
        shown.extend(all.iter().filter(|version| version.is_active() || Some(version.id.as_bot()) == viewed));
        Some(SomeVersions {
            history: History::of_versions(&snapshot.contest, snapshot.standings.ladder()?, bot, shown),
            total: all.len(),
            older: (start > 0).then(|| all[start].number),
        })
    }
}
