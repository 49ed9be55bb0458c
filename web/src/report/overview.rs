//! The tables that show a whole run.

use referee_engine::describe::Leaderboard;
use referee_engine::text;

use super::audience::Audience;
use super::bracket::{self, Round, Rounds};
use super::cards::Tables;
use super::tables::{Grid, Table, WIDEST_NAME};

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
    pub fn new(board: &Leaderboard<'_>, tables: &Tables, audience: Audience) -> Overview {
        let Leaderboard { settings, standings, .. } = board;
        Overview {
            table: Table::new(board, audience),
            remarks: board.remarks(),
            excluded: settings
                .excluded
                .iter()
                .map(|entry| text::shorten(&entry.name.to_string(), WIDEST_NAME))
                .collect(),
            bracket: standings.bracket.as_ref().map(|bracket| Rounds::new(settings, bracket, audience)),
            stages: bracket::stages(settings, &tables.stages, audience),
            grid: Grid::new(settings, standings, &tables.head_to_head, audience),
        }
    }
}
