//! Each bot's versions on a ladder, and how its rating has moved from one to the next.

use std::collections::BTreeSet;

use referee_engine::describe::Leaderboard;
use referee_engine::export::{History, VersionHistory};
use referee_engine::text;

use super::audience::Audience;
use super::axis::Axis;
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
}

pub struct VersionRow {
    pub number: u32,
    pub status: String,
    pub added: String,
    /// Only its author's page has a version's note.
    pub note: String,
    pub interval: Option<Interval>,
    pub games: String,
    pub change: Option<String>,
}

/// Empty unless the results are a ladder's. The bots are in the order of the standings, with the retired ones last.
pub fn of_all(board: &Leaderboard<'_>, audience: Audience) -> Vec<BotVersions> {
    let (settings, mut seen) = (board.settings, BTreeSet::new());
    let Some(ratings) = board.standings.ladder() else { return Vec::new() };
    let is_shown = |&id: &usize| {
        let version = settings.version(id).filter(|version| version.has_passed());
        audience.follows(id) && version.is_some_and(|it| it.number > 1 || settings.bots[id].command().is_some())
    };
    let all = board.standings.rows.iter().map(|row| row.bot).chain(0..settings.bots.len());
    let bots = Vec::from_iter(all.filter(is_shown).map(|id| settings.plain_name(id)).filter(|name| seen.insert(*name)));
    let (most, is_open) = (MAX_VERSIONS / bots.len().max(1), bots.len() <= MAX_OPEN);
    let of_bot = |bot| {
        BotVersions::new(
            &History::of_newest(settings, ratings, bot, most),
            most,
            is_open,
            audience != Audience::Everyone,
        )
    };
    bots.iter().copied().map(of_bot).collect()
}

impl BotVersions {
    pub fn new(history: &History<'_>, most: usize, is_open: bool, is_own: bool) -> BotVersions {
        let shown = || history.versions.iter().rev().take(most);
        let figures = |version: &VersionHistory<'_>| Some([version.elo?, version.elo_low?, version.elo_high?]);
        let axis = Axis::around(shown().filter_map(figures).flatten());
        let row = |version: &VersionHistory<'_>| VersionRow {
            number: version.version,
            status: serde_json::json!(version.status).as_str().unwrap_or_default().into(),
            added: text::escape(version.added.split('T').next().unwrap_or_default()),
            note: if is_own { version.note.to_string() } else { String::new() },
            interval: figures(version).map(|elos| Interval::new(elos, &axis)),
            games: text::thousands(version.games),
            change: version.change.as_ref().map(|change| change.summary.clone()),
        };
        let total = history.versions.last().map_or(0, |last| last.version as usize);
        let active = history.versions.iter().find(|version| version.active);
        let state = active.map_or("none of these plays".into(), |active| format!("version {} plays", active.version));
        BotVersions {
            name: history.bot.to_string(),
            summary: format!("{}; {state}", text::count(total as u64, "version")),
            is_open,
            ticks: axis.ticks().map(|elo| (signed(elo), axis.place(elo))).collect(),
            zero: axis.place(0.0),
            rows: shown().map(row).collect(),
            left_out: total.saturating_sub(most),
        }
    }
}
