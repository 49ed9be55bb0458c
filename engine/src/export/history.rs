//! A bot's versions on a ladder. Scripts depend on these fields: add, but never rename or remove.

use std::fmt;

use serde::Serialize;

use crate::describe;
use crate::results::Contest;
use crate::spec::{Status, Version, VersionId};
use crate::stats::{Comparison, LadderRatings};
use crate::text::{Explanation, Untrusted, rounded};

#[derive(Serialize)]
pub struct History<'a> {
    pub bot: &'a Untrusted,
    /// Oldest first.
    pub versions: Vec<VersionHistory<'a>>,
}

#[derive(Serialize)]
pub struct VersionHistory<'a> {
    #[serde(skip)]
    pub id: VersionId,
    pub version: u32,
    pub status: Status,
    pub active: bool,
    pub placed: bool,
    pub added: &'a str,
    pub note: &'a Untrusted,
    pub elo: Option<f64>,
    pub elo_low: Option<f64>,
    pub elo_high: Option<f64>,
    pub games: u64,
    pub wins: u64,
    pub reason: Option<&'a Explanation>,
    /// From the last earlier version that has a rating.
    pub change: Option<Change<'a>>,
}

#[derive(Serialize)]
pub struct Change<'a> {
    pub from_version: u32,
    pub verdict: ChangeVerdict,
    pub elo: f64,
    pub elo_low: f64,
    pub elo_high: f64,
    /// The same in words. It is escaped.
    pub summary: String,
    pub opponents: Vec<OpponentChange<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeVerdict {
    Better,
    Worse,
    /// The change could be chance.
    Undecided,
}

#[derive(Serialize)]
pub struct OpponentChange<'a> {
    pub bot: &'a Untrusted,
    /// The shares of their games that the old version and the new one won.
    pub before: f64,
    pub after: f64,
    pub clear: bool,
}

impl<'a> History<'a> {
    pub fn new(contest: &'a Contest, ratings: &LadderRatings, bot: &'a Untrusted) -> History<'a> {
        History::of_newest(contest, ratings, bot, usize::MAX)
    }

    /// Each version takes some work, so a page asks only for as many as it shows.
    pub fn of_newest(contest: &'a Contest, ratings: &LadderRatings, bot: &'a Untrusted, count: usize) -> History<'a> {
        let versions = contest.ladder().into_iter().flat_map(|ladder| ladder.versions.of_bot(bot).rev().take(count));
        History::of_versions(contest, ratings, bot, versions.collect())
    }

    pub fn of_versions(
        contest: &'a Contest,
        ratings: &LadderRatings,
        bot: &'a Untrusted,
        mut versions: Vec<&'a Version>,
    ) -> History<'a> {
        versions.sort_by_key(|version| version.number);
        versions.dedup_by_key(|version| version.number);
        let versions = versions.into_iter().map(|version| VersionHistory::new(contest, ratings, version));
        History { bot, versions: versions.collect() }
    }
}

impl<'a> VersionHistory<'a> {
    fn new(contest: &'a Contest, ratings: &LadderRatings, version: &'a Version) -> VersionHistory<'a> {
        let rating = ratings.rating(version.id);
        let record = &ratings.records[version.id];
        let comparison = ratings.compare_with_previous(version.id);
        VersionHistory {
            id: version.id,
            version: version.number,
            status: version.status,
            active: version.is_active(),
            placed: ratings.is_settled(version.id),
            added: &version.added,
            note: &version.note,
            elo: rating.map(|rating| rounded(rating.elo, 2)),
            elo_low: rating.map(|rating| rounded(rating.elo - rating.margin, 2)),
            elo_high: rating.map(|rating| rounded(rating.elo + rating.margin, 2)),
            games: record.games,
            wins: record.wins,
            reason: version.reason.as_ref(),
            change: comparison.map(|comparison| Change::new(contest, &comparison)),
        }
    }
}

impl<'a> Change<'a> {
    pub fn new(contest: &'a Contest, comparison: &Comparison) -> Change<'a> {
        let lead = comparison.lead;
        let verdict = match comparison.is_better() {
            Some(true) => ChangeVerdict::Better,
            Some(false) => ChangeVerdict::Worse,
            None => ChangeVerdict::Undecided,
        };
        let opponents = comparison.matchups.iter().map(|matchup| {
            let bot = &contest.bots()[matchup.opponent.as_bot()].name;
            let [before, after] = matchup.shares;
            OpponentChange { bot, before: rounded(before, 4), after: rounded(after, 4), clear: matchup.is_clear }
        });
        Change {
            from_version: contest.version(comparison.old.as_bot()).map_or(0, |old| old.number),
            verdict,
            elo: rounded(lead.elo, 2),
            elo_low: rounded(lead.elo - lead.margin, 2),
            elo_high: rounded(lead.elo + lead.margin, 2),
            summary: describe::comparison(contest, comparison),
            opponents: opponents.collect(),
        }
    }
}

impl fmt::Display for ChangeVerdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
