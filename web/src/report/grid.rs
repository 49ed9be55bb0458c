//! The head-to-head grid, ready for its template.

use referee_engine::describe::Leaderboard;
use referee_engine::results::Contest;
use referee_engine::spec::BotId;
use referee_engine::stats::percent_won;

use super::layout::Layout;
use super::names::Label;
use super::shared::Shared;

/// The most bots in the grid, whose size grows with the square of their number.
const LARGEST_GRID: usize = 100;
/// The site sends its grid again and again.
const LARGEST_LIVE_GRID: usize = 20;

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
    pub fn new(board: &Leaderboard<'_>, shared: &Shared, layout: Layout) -> Grid {
        let largest = if layout == Layout::Site { LARGEST_LIVE_GRID } else { LARGEST_GRID };
        let standings = &board.standings.rows;
        let mut rows = Vec::new();
        for (row, records) in standings.iter().zip(&shared.head_to_head).take(largest) {
            let columns = standings.iter().zip(records).take(largest);
            let meetings =
                columns.map(|(other, &record)| Meeting::new(board.contest, [row.bot, other.bot], record, layout));
            rows.push(GridRow {
                rank: row.rank,
                label: Label::new(board.contest, &shared.names.in_grid, row.bot, layout),
                meetings: meetings.collect(),
            });
        }
        Grid { rows, is_cut: standings.len() > largest }
    }
}

impl Meeting {
    /// `None` if the two have not met.
    fn new(contest: &Contest, bots: [BotId; 2], [wins, games]: [u64; 2], layout: Layout) -> Option<Meeting> {
        let percent = percent_won(wins, games)?;
        let result = if wins > 0 { "won" } else { "lost" };
        Some(Meeting { wins, games, percent, link: layout.link_to_games(contest, bots, result) })
    }
}
