//! A bot's versions on a ladder. Scripts depend on these fields: add, but never rename or remove.

use serde::Serialize;

use crate::describe;
use crate::spec::{Settings, Status};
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
    /// Its index among the settings' bots.
    #[serde(skip)]
    pub id: usize,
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
    /// `better`, `worse` or `undecided`.
    pub verdict: &'static str,
    pub elo: f64,
    pub elo_low: f64,
    pub elo_high: f64,
    /// The same in words. It is escaped.
    pub summary: String,
    pub opponents: Vec<OpponentChange<'a>>,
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
    pub fn new(settings: &'a Settings, ratings: &LadderRatings, bot: &'a Untrusted) -> History<'a> {
        History::of_newest(settings, ratings, bot, usize::MAX)
    }

    /// Each version takes some work, so a page asks only for as many as it shows.
    pub fn of_newest(settings: &'a Settings, ratings: &LadderRatings, bot: &'a Untrusted, count: usize) -> History<'a> {
        let entry = |id: usize| {
            let (version, rating, record) = (settings.version(id)?, ratings.rating(id), ratings.records[id]);
            let [elo, elo_low, elo_high] =
                [0.0, -1.0, 1.0].map(|sign| rating.map(|it| rounded(it.elo + sign * it.margin, 2)));
            Some(VersionHistory {
                id,
                version: version.number,
                status: version.status,
                active: version.is_active(),
                placed: ratings.is_placed(id),
                added: &version.added,
                note: &version.note,
                elo,
                elo_low,
                elo_high,
                games: record.games,
                wins: record.wins,
                reason: version.reason.as_ref(),
                change: ratings.compare_with_previous(id).map(|comparison| Change::new(settings, &comparison)),
            })
        };
        let ids = Vec::from_iter(settings.ladder.iter().flat_map(|ladder| ladder.versions_of(bot)));
        History { bot, versions: ids[ids.len().saturating_sub(count)..].iter().copied().filter_map(entry).collect() }
    }
}

impl<'a> Change<'a> {
    pub fn new(settings: &'a Settings, comparison: &Comparison) -> Change<'a> {
        let lead = comparison.lead;
        let [elo, elo_low, elo_high] = [0.0, -1.0, 1.0].map(|sign| rounded(lead.elo + sign * lead.margin, 2));
        let opponents = comparison.matchups.iter().map(|matchup| {
            let [before, after] = matchup.shares.map(|share| rounded(share, 4));
            OpponentChange { bot: &settings.bots[matchup.opponent].name, before, after, clear: matchup.is_clear }
        });
        Change {
            from_version: settings.version(comparison.old).map_or(0, |old| old.number),
            verdict: comparison.is_better().map_or("undecided", |is_better| if is_better { "better" } else { "worse" }),
            elo,
            elo_low,
            elo_high,
            summary: describe::comparison(settings, comparison),
            opponents: opponents.collect(),
        }
    }
}
