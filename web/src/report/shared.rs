//! What is worked out once, for all the pages of one leaderboard.

use referee_engine::describe::Leaderboard;
use referee_engine::schedule::knockout::BracketMatch;
use referee_engine::stats::PerRow;

use super::bracket::stage_results;
use super::names::Names;

pub struct Shared {
    /// Each row's wins and games against each other row.
    pub head_to_head: PerRow<PerRow<[u64; 2]>>,
    /// The matches of each stage of a Swiss.
    pub stages: Vec<Vec<BracketMatch>>,
    pub names: Names,
}

impl Shared {
    pub fn new(board: &Leaderboard<'_>) -> Shared {
        let scores = &board.summary.scores;
        Shared {
            head_to_head: board.standings.head_to_head(scores),
            stages: stage_results(board.contest, scores),
            names: Names::new(board.contest),
        }
    }
}
