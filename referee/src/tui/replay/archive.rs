//! Games to pick from: a results file, or exported games.

use std::ops::Range;
use std::path::Path;

use referee_engine::error::Result;
use referee_engine::record::{GameRecord, MatchScore};
use referee_engine::spec::{BotId, MatchId};

use super::shown_game::ShownGame;

/// Where a game is in an archive. Both numbers count from 0, and are not ids, as ids may have gaps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GameIndex {
    pub match_index: usize,
    pub game: usize,
}

/// What to show first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    List,
    /// Play from this game to the end of its match.
    Match(GameIndex),
    Game(GameIndex),
    /// Wait at this shot of the game, counted from 1, with its chances.
    Shot(GameIndex, usize),
}

pub trait Archive {
    fn path(&self) -> &Path;

    /// The matches that have at least one game.
    fn matches(&self) -> &[MatchScore];

    /// A bot's name, escaped so that it is safe to print.
    fn name(&self, bot: BotId) -> String;

    /// Some games of one match, perhaps without their logs.
    fn list(&self, match_index: usize, games: Range<usize>) -> Result<Vec<GameRecord>>;

    fn shown_game(&self, index: GameIndex) -> Result<ShownGame>;

    /// Like `shown_game`, but always with the match's score so far, which may be slow to count.
    fn shown_game_with_score(&self, index: GameIndex) -> Result<ShownGame> {
        self.shown_game(index)
    }

    fn find_game(&self, id: u64) -> Result<Option<GameIndex>>;

    /// The first game of this match.
    fn find_match(&self, id: MatchId) -> Option<GameIndex> {
        let match_index = self.matches().iter().position(|score| score.id == id)?;
        Some(GameIndex { match_index, game: 0 })
    }

    fn games_in(&self, match_index: usize) -> usize {
        self.matches()[match_index].games as usize
    }

    fn after(&self, GameIndex { match_index, game }: GameIndex) -> Option<GameIndex> {
        if game + 1 < self.games_in(match_index) {
            return Some(GameIndex { match_index, game: game + 1 });
        }
        (match_index + 1 < self.matches().len()).then_some(GameIndex { match_index: match_index + 1, game: 0 })
    }

    fn before(&self, GameIndex { match_index, game }: GameIndex) -> Option<GameIndex> {
        if game > 0 {
            return Some(GameIndex { match_index, game: game - 1 });
        }
        let match_index = match_index.checked_sub(1)?;
        Some(GameIndex { match_index, game: self.games_in(match_index) - 1 })
    }
}
