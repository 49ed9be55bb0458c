//! The leaderboard, ready for its template.

use referee_engine::describe::{Leaderboard, ranking};
use referee_engine::stats::Standing;
use referee_engine::text::{self, rounded};

use super::axis::Axis;
use super::layout::Layout;
use super::names::{Label, Names};

pub struct Table {
    /// The titles of the columns that decide the rank. Empty if Elo decides it.
    pub titles: &'static [&'static str],
    /// Each tick's label and its position on the Elo axis.
    pub ticks: Vec<(String, f64)>,
    pub zero: f64,
    pub has_anchor: bool,
    /// Whether there is a column for how each rating has changed lately. Only the site has it.
    pub has_changes: bool,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub rank: usize,
    pub label: Label,
    pub figures: Vec<String>,
    pub interval: Option<Interval>,
    /// Empty if the bot can be told apart from the next.
    pub mark: &'static str,
    pub change: Option<RatingChange>,
    pub wins: String,
    pub losses: String,
    pub shots_per_win: String,
    pub faults: String,
}

pub struct RatingChange {
    pub elo: String,
    /// The class that gives it its colour.
    pub class: &'static str,
    /// The name of the version that it is measured from.
    pub since: String,
}

pub struct Interval {
    pub elo: String,
    pub range: String,
    /// Where the Elo and the low and high ends are along the axis.
    pub positions: [f64; 3],
}

impl Interval {
    pub(super) fn new(elos: [f64; 3], axis: &Axis) -> Interval {
        let [elo, low, high] = elos;
        // Only the anchor's Elo is known exactly.
        let range = if low == high { "anchor".into() } else { format!("{} to {}", signed(low), signed(high)) };
        Interval { elo: signed(elo), range, positions: elos.map(|elo| axis.position(elo)) }
    }
}

impl Table {
    pub fn new(board: &Leaderboard<'_>, names: &Names, layout: Layout) -> Table {
        let standings = &board.standings;
        let rated = standings.rows.iter().filter(|row| row.rating.is_some());
        let axis = Axis::around(rated.flat_map(Standing::elo));
        let table_row = |row: &Standing| Row {
            rank: row.rank,
            label: Label::new(board.contest, &names.full, row.bot, layout),
            figures: ranking::figures(standings, row),
            interval: row.rating.map(|_| Interval::new(row.elo(), &axis)),
            mark: board.mark(row),
            change: None,
            wins: text::thousands(row.wins),
            losses: text::thousands(row.losses()),
            shots_per_win: row.shots_per_win().map_or("–".into(), |shots| format!("{shots:.1}")),
            faults: text::thousands(row.faults()),
        };
        Table {
            titles: ranking::titles(board.contest),
            ticks: axis.ticks().map(|elo| (signed(elo), axis.position(elo))).collect(),
            zero: axis.position(0.0),
            has_changes: false,
            has_anchor: standings.anchor.is_some(),
            rows: standings.rows.iter().map(table_row).collect(),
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
