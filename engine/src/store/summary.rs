//! The scores and totals of a run.

use crate::record::{Change, Fault, GameRecord, MatchScore, Tally};

/// What a leaderboard is made from, as of one moment.
pub struct Summary {
    pub is_complete: bool,
    pub first_game: Option<u64>,
    /// Of earlier matches, a ladder has kept only the scores.
    pub(super) first_kept_match: u64,
    /// The score of each match, in schedule order.
    pub scores: Vec<MatchScore>,
    /// The totals of each bot, indexed by bot.
    pub tallies: Vec<Tally>,
    /// Each bot's first fault, with the id of its game.
    pub first_faults: Vec<Option<(u64, Fault)>>,
    pub changes: Vec<Change>,
}

impl Summary {
    /// A run of this many bots, before its first game.
    pub fn empty(bots: usize) -> Summary {
        Summary {
            is_complete: false,
            first_game: None,
            first_kept_match: 0,
            scores: Vec::new(),
            tallies: vec![Tally::default(); bots],
            first_faults: vec![None; bots],
            changes: Vec::new(),
        }
    }

    /// Counts a game of a run that plays one match at a time, and returns that match's score.
    pub fn add_game(&mut self, game: &GameRecord) -> &mut MatchScore {
        let sides = [game.home(), !game.home()];
        sides.into_iter().for_each(|side| self.tallies[game.bots[side]] += Tally::of(game, side));
        let (id, round, bots) = (game.match_id, game.round, sides.map(|side| game.bots[side]));
        let index = self.scores.binary_search_by_key(&id, |score| score.id).unwrap_or_else(|index| {
            self.scores.insert(index, MatchScore { id, round, bots, wins: [0, 0], games: 0, is_finished: false });
            index
        });
        let score = &mut self.scores[index];
        (score.wins, score.games) = (game.add_to_score(score.wins), score.games + 1);
        score
    }

    /// The matches whose games can be read.
    pub fn with_games(&self) -> impl Iterator<Item = &MatchScore> {
        self.scores.iter().filter(|score| score.games > 0 && score.id >= self.first_kept_match)
    }
}
