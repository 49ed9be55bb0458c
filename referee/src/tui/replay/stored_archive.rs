//! The games of a results file or a ladder.

use std::ops::Range;
use std::path::Path;

use referee_engine::describe;
use referee_engine::error::Result;
use referee_engine::record::{GameRecord, MatchScore};
use referee_engine::results::{Games, Results};
use referee_engine::spec::BotId;

use super::archive::{Archive, GameIndex};
use super::shown_game::ShownGame;

/// The results as they stood when they were opened. Games are read as they are needed.
pub struct StoredArchive {
    results: Results,
    matches: Vec<MatchScore>,
}

impl StoredArchive {
    pub fn new(results: Results) -> Result<StoredArchive> {
        let matches = results.summary()?.with_games().copied().collect();
        Ok(StoredArchive { results, matches })
    }

    fn first_game_id(&self, match_index: usize) -> Result<u64> {
        let ids = self.results.match_games(self.matches[match_index].id)?;
        Ok(*ids.start())
    }
}

impl Archive for StoredArchive {
    fn path(&self) -> &Path {
        self.results.path()
    }

    fn matches(&self) -> &[MatchScore] {
        &self.matches
    }

    fn name(&self, bot: BotId) -> String {
        describe::bot_name(self.results.contest(), bot)
    }

    fn list(&self, match_index: usize, games: Range<usize>) -> Result<Vec<GameRecord>> {
        let first_of_match = self.first_game_id(match_index)?;
        let first = first_of_match + games.start as u64;
        let last = (first_of_match + games.end as u64).saturating_sub(1);
        self.results.games(Games { ids: first..=last, ..Games::default() }).collect()
    }

    fn shown_game(&self, index: GameIndex) -> Result<ShownGame> {
        let contest = self.results.contest();
        let id = self.first_game_id(index.match_index)? + index.game as u64;
        let record = self.results.game(id)?;
        Ok(ShownGame {
            games: Some(self.matches[index.match_index].games),
            has_next_game: index.game + 1 < self.games_in(index.match_index),
            rerun_names: Some(record.bots.map(|bot| contest.bots()[bot].name.clone())),
            ..ShownGame::new(contest, record)
        })
    }

    fn shown_game_with_score(&self, index: GameIndex) -> Result<ShownGame> {
        let game = self.shown_game(index)?;
        let earlier_games = self.first_game_id(index.match_index)?..game.record.id;
        let wins = self.results.wins_among(earlier_games, game.record.is_solo)?;
        Ok(ShownGame { wins_before: Some(wins), ..game })
    }

    fn find_game(&self, id: u64) -> Result<Option<GameIndex>> {
        let record = self.results.game(id)?;
        let Some(GameIndex { match_index, .. }) = self.find_match(record.match_id) else { return Ok(None) };
        let game = record.game as usize - 1;
        // The game may have been played since the archive was opened.
        Ok((game < self.games_in(match_index)).then_some(GameIndex { match_index, game }))
    }
}
