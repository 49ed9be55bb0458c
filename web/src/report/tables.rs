//! The leaderboard and the head-to-head grid, ready for their templates.

use referee_engine::describe::{self, Leaderboard, ranking};
use referee_engine::spec::Settings;
use referee_engine::stats::{Standing, Standings, percent_won};
use referee_engine::text::{self, rounded};

use super::audience::Audience;
use super::axis::Axis;

/// Every ordinary name fits in this width; only escapes and wide scripts can exceed it.
pub(super) const WIDEST_NAME: usize = 100;
/// The most bots in the grid, whose size grows with the square of their number.
const LARGEST_GRID: usize = 100;
/// The site sends its grid again and again.
const LARGEST_LIVE_GRID: usize = 20;
const GRID_NAME_WIDTH: usize = 22;

/// A bot's name as a table shows it.
#[derive(Clone)]
pub struct Label {
    pub bot: usize,
    pub name: String,
    pub link: Option<String>,
    pub is_entrant: bool,
}

/// Every bot's label, with its name cut to `width` columns.
pub(super) fn labels(settings: &Settings, width: usize, audience: Audience) -> Vec<Label> {
    let label = |(bot, name)| Label {
        bot,
        name,
        link: audience.link_to_bot(settings, bot),
        is_entrant: audience.bot() == Some(bot),
    };
    short_names(settings, width).into_iter().enumerate().map(label).collect()
}

pub struct Table {
    /// The titles of the columns that decide the rank. Empty if Elo decides it.
    pub titles: &'static [&'static str],
    /// Each tick's label and its position on the Elo axis.
    pub ticks: Vec<(String, f64)>,
    pub zero: f64,
    pub has_anchor: bool,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub rank: usize,
    pub label: Label,
    pub figures: Vec<String>,
    pub interval: Option<Interval>,
    /// Empty if the bot can be told apart from the next.
    pub mark: &'static str,
    pub wins: String,
    pub losses: String,
    pub shots_per_win: String,
    pub faults: String,
}

pub struct Interval {
    pub elo: String,
    pub range: String,
    /// Where the Elo and the low and high ends are along the axis.
    pub places: [f64; 3],
}

impl Interval {
    pub(super) fn new(elos @ [elo, low, high]: [f64; 3], axis: &Axis) -> Interval {
        // Only the anchor's Elo is known exactly.
        let range = if low == high { "anchor".into() } else { format!("{} to {}", signed(low), signed(high)) };
        Interval { elo: signed(elo), range, places: elos.map(|elo| axis.place(elo)) }
    }
}

impl Table {
    pub fn new(board: &Leaderboard<'_>, audience: Audience) -> Table {
        let Leaderboard { settings, standings, .. } = board;
        let axis = Axis::around(standings.rows.iter().filter(|row| row.rating.is_some()).flat_map(Standing::elo));
        let labels = labels(settings, WIDEST_NAME, audience);
        let row = |row: &Standing| Row {
            rank: row.rank,
            label: labels[row.bot].clone(),
            figures: ranking::figures(standings, row),
            interval: row.rating.map(|_| Interval::new(row.elo(), &axis)),
            mark: board.mark(row),
            wins: text::thousands(row.wins),
            losses: text::thousands(row.losses()),
            shots_per_win: row.shots_per_win().map_or("–".into(), |shots| format!("{shots:.1}")),
            faults: text::thousands(row.faults()),
        };
        Table {
            titles: ranking::titles(settings),
            ticks: axis.ticks().map(|elo| (signed(elo), axis.place(elo))).collect(),
            zero: axis.place(0.0),
            has_anchor: standings.anchor.is_some(),
            rows: standings.rows.iter().map(row).collect(),
        }
    }
}

/// Formats Elo as `+212`, `0`, `−35`.
pub fn signed(elo: f64) -> String {
    match rounded(elo, 0) {
        0.0 => "0".into(),
        elo => format!("{elo:+}").replace('-', "−"),
    }
}

pub struct Grid {
    /// Best first; the columns are in the same order.
    pub rows: Vec<GridRow>,
    /// Whether some bots did not fit in the grid.
    pub is_cut: bool,
}

pub struct GridRow {
    pub rank: usize,
    pub label: Label,
    pub meetings: Vec<Option<Meeting>>,
}

/// All of a row's games against one column.
pub struct Meeting {
    pub wins: u64,
    pub games: u64,
    pub percent: u64,
    /// To the games that the row won, or to those that it lost if it won none.
    pub link: Option<String>,
}

impl Grid {
    pub fn new(settings: &Settings, standings: &Standings, head_to_head: &[Vec<[u64; 2]>], audience: Audience) -> Grid {
        let labels = labels(settings, GRID_NAME_WIDTH, audience);
        let largest = if audience == Audience::Site { LARGEST_LIVE_GRID } else { LARGEST_GRID };
        let shown = || standings.rows.iter().take(largest);
        let row = |(row, records): (&Standing, &Vec<[u64; 2]>)| {
            let meeting = |(other, &[wins, games]): (&Standing, &[u64; 2])| {
                let percent = percent_won(wins, games)?;
                let link =
                    audience.link_to_games(settings, [row.bot, other.bot], if wins > 0 { "won" } else { "lost" });
                Some(Meeting { wins, games, percent, link })
            };
            GridRow {
                rank: row.rank,
                label: labels[row.bot].clone(),
                meetings: shown().zip(records).map(meeting).collect(),
            }
        };
        Grid { rows: shown().zip(head_to_head).map(row).collect(), is_cut: standings.rows.len() > largest }
    }
}

pub fn short_names(settings: &Settings, width: usize) -> Vec<String> {
    let names: Vec<String> = (0..settings.bots.len()).map(|bot| describe::bot_name(settings, bot)).collect();
    let short = text::shorten_apart(names.iter().map(String::as_str), width);
    names.iter().map(|name| short[name.as_str()].clone()).collect()
}
