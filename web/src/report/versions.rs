//! Each bot's versions on a ladder, and how its rating has moved from one to the next.

use std::collections::BTreeSet;

use referee_engine::audience::Audience;
use referee_engine::describe::Leaderboard;
use referee_engine::export::{History, VersionHistory};
use referee_engine::spec::Status;
use referee_engine::text::{self, Untrusted};

use super::axis::Axis;
use super::layout::{Layout, in_address};
use super::tables::{Interval, signed};

/// The limit for all bots together. Past it, each bot shows only its newest versions.
const MAX_VERSIONS: usize = 4_000;
/// With more bots than this, each history is folded until it is asked for.
const MAX_OPEN: usize = 3;

pub struct BotVersions {
    pub name: String,
    pub summary: String,
    pub is_open: bool,
    pub ticks: Vec<(String, f64)>,
    pub zero: f64,
    /// Newest first.
    pub rows: Vec<VersionRow>,
    pub left_out: usize,
    /// On the site, the link to the earlier versions.
    pub older: Option<String>,
}

pub struct VersionRow {
    pub number: u32,
    /// To its page on the site.
    pub link: Option<String>,
    pub status: Status,
    pub added: String,
    /// Empty if the viewer may not read it.
    pub note: String,
    pub interval: Option<Interval>,
    pub games: String,
    pub change: Option<String>,
}

/// Empty unless the results are a ladder's.
pub fn of_all(board: &Leaderboard<'_>, layout: Layout, audience: &Audience<'_>) -> Vec<BotVersions> {
    let Some(ratings) = board.standings.ladder() else { return Vec::new() };
    let bots = bots_with_history(board, layout);
    let max_rows = MAX_VERSIONS / bots.len().max(1);
    let mut all = Vec::new();
    for bot in &bots {
        let history = History::of_newest(board.contest, ratings, bot, max_rows);
        let total = history.versions.last().map_or(0, |last| last.version as usize);
        all.push(BotVersions { is_open: bots.len() <= MAX_OPEN, ..BotVersions::new(&history, total, audience) });
    }
    all
}

/// In the order of the standings, with the retired bots last. A builtin with one version has no history to show.
fn bots_with_history<'a>(board: &Leaderboard<'a>, layout: Layout) -> Vec<&'a Untrusted> {
    let contest = board.contest;
    let ranked = board.standings.rows.iter().map(|row| row.bot);
    let mut seen = BTreeSet::new();
    let mut names = Vec::new();
    for bot in ranked.chain(contest.bots().keys()) {
        let Some(version) = contest.version(bot) else { continue };
        let has_history = version.number > 1 || contest.bots()[bot].command().is_some();
        if layout.includes(bot) && version.has_passed && has_history && seen.insert(&version.bot) {
            names.push(&version.bot);
        }
    }
    names
}

impl BotVersions {
    /// `older` is the number below which the next page of versions begins.
    pub fn on_site(history: &History<'_>, total: usize, older: Option<u32>, audience: &Audience<'_>) -> BotVersions {
        let mut versions = BotVersions::new(history, total, audience);
        for row in &mut versions.rows {
            row.link = Some(format!("{}@{}", in_address(history.bot), row.number));
        }
        BotVersions { left_out: 0, older: older.map(|number| format!("?before={number}#versions")), ..versions }
    }

    fn new(history: &History<'_>, total: usize, audience: &Audience<'_>) -> BotVersions {
        let shown = history.versions.iter().rev();
        let axis = Axis::around(shown.clone().filter_map(elo_and_interval).flatten());
        let state = match history.versions.iter().find(|version| version.active) {
            Some(active) => format!("version {} plays", active.version),
            None => "none of these plays".into(),
        };
        BotVersions {
            name: history.bot.to_string(),
            summary: format!("{}; {state}", text::count(total as u64, "version")),
            is_open: true,
            ticks: axis.ticks().map(|elo| (signed(elo), axis.position(elo))).collect(),
            zero: axis.position(0.0),
            rows: shown.map(|version| VersionRow::new(version, &axis, audience)).collect(),
            left_out: total.saturating_sub(history.versions.len()),
            older: None,
        }
    }
}

impl VersionRow {
    fn new(version: &VersionHistory<'_>, axis: &Axis, audience: &Audience<'_>) -> VersionRow {
        let day = version.added.split('T').next().unwrap_or_default();
        VersionRow {
            number: version.version,
            link: None,
            status: version.status,
            added: text::escape(day),
            note: audience.note(version.id).map(Untrusted::to_string).unwrap_or_default(),
            interval: elo_and_interval(version).map(|elos| Interval::new(elos, axis)),
            games: text::thousands(version.games),
            change: version.change.as_ref().map(|change| change.summary.clone()),
        }
    }
}

fn elo_and_interval(version: &VersionHistory<'_>) -> Option<[f64; 3]> {
    Some([version.elo?, version.elo_low?, version.elo_high?])
}
