//! The tables that show a whole run.

use referee_engine::describe::Leaderboard;
use referee_engine::text;

use super::bracket::{self, Round, Rounds};
use super::grid::Grid;
use super::layout::Layout;
use super::names::WIDEST_NAME;
use super::shared::Shared;
use super::tables::Table;

/// Its texts have no control characters, and the templates escape them for HTML.
pub struct Overview {
    pub table: Table,
    pub remarks: Vec<String>,
    pub excluded: Vec<String>,
    pub bracket: Option<Rounds>,
    pub stages: Vec<Round>,
    pub grid: Grid,
}

impl Overview {
    pub fn new(board: &Leaderboard<'_>, shared: &Shared, layout: Layout) -> Overview {
        let contest = board.contest;
        let excluded = &contest.lineup().excluded;
        let bracket = board.standings.bracket.as_ref();
        Overview {
            table: Table::new(board, &shared.names, layout),
            remarks: board.remarks(),
            excluded: excluded.iter().map(|entry| text::shorten(&entry.name.to_string(), WIDEST_NAME)).collect(),
            bracket: bracket.map(|bracket| Rounds::new(contest, &shared.names, bracket, layout)),
            stages: bracket::stages(contest, &shared.names, &shared.stages, layout),
            grid: Grid::new(board, shared, layout),
        }
    }
}

/// The line under a page's title, such as `3 bots, 600 games in matches of 200, classic rules`.
pub fn description(board: &Leaderboard<'_>) -> String {
    format!("{}, {}", text::count(board.standings.rows.len() as u64, "bot"), board.description())
}
