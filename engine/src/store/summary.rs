//! The scores and totals of a run.

use std::collections::BTreeMap;

use crate::record::{Change, Dependence, DependenceCount, Fault, GameRecord, MatchScore, Tally};
use crate::spec::{MatchId, PerBot};

/// What a leaderboard is made from, as of one moment.
pub struct Summary {
    pub is_complete: bool,
    pub first_game: Option<u64>,
    /// Of earlier matches, a ladder has kept only the scores.
    pub(super) first_kept_match: MatchId,
    /// The score of each match, in schedule order.
    pub scores: Vec<MatchScore>,
    pub tallies: PerBot<Tally>,
    /// Each bot's first fault, with the id of its game.
    pub first_faults: PerBot<Option<(u64, Fault)>>,
    pub changes: Vec<Change>,
    /// The matches of a run whose games show signs of depending on each other.
    pub dependence: BTreeMap<MatchId, Dependence>,
    /// For games that are added one by one: the count of the latest match.
    count: DependenceCount,
}

impl Summary {
    /// A run of this many bots, before its first game.
    pub fn empty(bots: usize) -> Summary {
        Summary {
            is_complete: false,
            first_game: None,
            first_kept_match: MatchId(0),
            scores: Vec::new(),
            tallies: vec![Tally::default(); bots].into(),
            first_faults: vec![None; bots].into(),
            changes: Vec::new(),
            dependence: BTreeMap::new(),
            count: DependenceCount::default(),
        }
    }

    /// Counts a game of a run that plays one match at a time, and returns that match's score.
    pub fn add_game(&mut self, game: &GameRecord) -> &mut MatchScore {
        self.count_dependence(game);
        let sides = [game.home(), !game.home()];
        for side in sides {
            self.tallies[game.bots[side]] += Tally::of(game, side);
        }
        let index = match self.scores.binary_search_by_key(&game.match_id, |score| score.id) {
            Ok(index) => index,
            Err(index) => {
                let bots = sides.map(|side| game.bots[side]);
                self.scores.insert(index, MatchScore::unplayed(game.match_id, game.round, bots));
                index
            }
        };
        let score = &mut self.scores[index];
        score.add_game(game);
        score
    }

    /// The games must come in order.
    pub(super) fn count_dependence(&mut self, game: &GameRecord) {
        if game.game == 1 {
            self.count = DependenceCount::default();
        }
        self.count.add_game(game);
        match self.count.dependence() {
            Some(dependence) => self.dependence.insert(game.match_id, dependence),
            None => self.dependence.remove(&game.match_id),
        };
    }

    /// The matches whose games can be read.
    pub fn with_games(&self) -> impl Iterator<Item = &MatchScore> {
        self.scores.iter().filter(|score| self.has_games(score))
    }

    pub fn has_games(&self, score: &MatchScore) -> bool {
        score.games > 0 && score.id >= self.first_kept_match
    }
}
