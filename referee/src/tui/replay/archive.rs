//! Games to pick from: a results file, or exported games.

use std::ops::Range;
use std::path::Path;

use referee_engine::describe;
use referee_engine::error::Result;
use referee_engine::export::import::Imported;
use referee_engine::record::{GameRecord, MatchScore};
use referee_engine::store::{Games, Reader};

use super::shown_game::ShownGame;

/// Where a game is in an archive, by indices, as ids may have gaps.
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
}

pub trait Archive {
    fn path(&self) -> &Path;

    /// The matches that have at least one game.
    fn matches(&self) -> &[MatchScore];

    /// A bot's name, escaped so that it is safe to print.
    fn name(&self, bot: usize) -> String;

    /// Some games of one match, perhaps without their logs.
    fn list(&self, match_index: usize, games: Range<usize>) -> Result<Vec<GameRecord>>;

    fn shown_game(&self, index: GameIndex) -> Result<ShownGame>;

    /// Like `shown_game`, but always with the match's score so far, which may be slow to count.
    fn shown_game_with_score(&self, index: GameIndex) -> Result<ShownGame> {
        self.shown_game(index)
    }

    fn find_game(&self, id: u64) -> Result<Option<GameIndex>>;

    fn find_match(&self, id: u64) -> Option<GameIndex> {
        self.matches().iter().position(|score| score.id == id).map(|match_index| GameIndex { match_index, game: 0 })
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

/// A results file, as it stood when it was opened. Games are read as they are needed.
pub struct StoredArchive {
    results: Reader,
    matches: Vec<MatchScore>,
}

impl StoredArchive {
    pub fn new(results: Reader) -> Result<StoredArchive> {
        let matches = results.summary()?.with_games().copied().collect();
        Ok(StoredArchive { results, matches })
    }

    fn first_id(&self, match_index: usize) -> Result<u64> {
        Ok(*self.results.match_games(self.matches[match_index].id)?.start())
    }
}

impl Archive for StoredArchive {
    fn path(&self) -> &Path {
        self.results.path()
    }

    fn matches(&self) -> &[MatchScore] {
        &self.matches
    }

    fn name(&self, bot: usize) -> String {
        describe::bot_name(self.results.settings(), bot)
    }

    fn list(&self, match_index: usize, games: Range<usize>) -> Result<Vec<GameRecord>> {
        let first = self.first_id(match_index)?;
        let ids = first + games.start as u64..=(first + games.end as u64).saturating_sub(1);
        self.results.games(Games { ids, ..Games::default() }).collect()
    }

    fn shown_game(&self, index: GameIndex) -> Result<ShownGame> {
        let game = self.results.game(self.first_id(index.match_index)? + index.game as u64)?;
        Ok(ShownGame {
            games: Some(self.matches[index.match_index].games),
            has_next_game: index.game + 1 < self.games_in(index.match_index),
            ..ShownGame::new(self.results.settings(), game)
        })
    }

    fn shown_game_with_score(&self, index: GameIndex) -> Result<ShownGame> {
        let game = self.shown_game(index)?;
        let wins = self.results.wins_among(self.first_id(index.match_index)?..game.record.id, game.record.is_solo)?;
        Ok(ShownGame { wins_before: Some(wins), ..game })
    }

    fn find_game(&self, id: u64) -> Result<Option<GameIndex>> {
        let game = self.results.game(id)?;
        let index = self.find_match(game.match_id).map(|index| GameIndex { game: game.game as usize - 1, ..index });
        Ok(index.filter(|index| index.game < self.games_in(index.match_index)))
    }
}

/// Exported games, in the order of their file. They need not be all of a run, or all from one.
pub struct ExportedArchive<'a> {
    path: &'a Path,
    names: Vec<String>,
    matches: Vec<MatchScore>,
    games: Vec<Vec<ShownGame>>,
}

impl ExportedArchive<'_> {
    pub fn new(path: &Path, games: Vec<Imported>) -> ExportedArchive<'_> {
        let mut archive = ExportedArchive { path, names: Vec::new(), matches: Vec::new(), games: Vec::new() };
        games.into_iter().for_each(|game| archive.add(game));
        archive
    }

    fn add(&mut self, Imported { rules, names, game: mut record }: Imported) {
        let names = names.map(|name| name.to_string());
        record.bots = names.clone().map(|name| self.bot_index(name));
        let (id, round, home) = (record.match_id, record.round, record.home());
        let bots = [record.bots[home], record.bots[!home]];
        let is_same_match = self.matches.last().is_some_and(|score| (score.id, score.bots) == (id, bots));
        match self.games.last_mut().and_then(|games| games.last_mut()) {
            Some(previous) if is_same_match && previous.record.game < record.game => previous.has_next_game = true,
            _ => {
                self.matches.push(MatchScore { id, round, bots, wins: [0, 0], games: 0, is_finished: true });
                self.games.push(Vec::new());
            }
        }
        let Some((score, games)) = self.matches.last_mut().zip(self.games.last_mut()) else { return };
        let wins_before = (score.games + 1 == record.game).then_some(score.wins);
        (score.wins, score.games) = (record.add_to_score(score.wins), score.games + 1);
        games.push(ShownGame { rules, names, record, is_over: true, wins_before, games: None, has_next_game: false });
    }

    fn bot_index(&mut self, name: String) -> usize {
        self.names.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.names.push(name);
            self.names.len() - 1
        })
    }
}

impl Archive for ExportedArchive<'_> {
    fn path(&self) -> &Path {
        self.path
    }

    fn matches(&self) -> &[MatchScore] {
        &self.matches
    }

    fn name(&self, bot: usize) -> String {
        self.names[bot].clone()
    }

    fn list(&self, match_index: usize, games: Range<usize>) -> Result<Vec<GameRecord>> {
        Ok(self.games[match_index][games].iter().map(|game| game.record.clone()).collect())
    }

    fn shown_game(&self, index: GameIndex) -> Result<ShownGame> {
        Ok(self.games[index.match_index][index.game].clone())
    }

    fn find_game(&self, id: u64) -> Result<Option<GameIndex>> {
        let index = |(match_index, games): (usize, &Vec<ShownGame>)| {
            games.iter().position(|game| game.record.id == id).map(|game| GameIndex { match_index, game })
        };
        Ok(self.games.iter().enumerate().find_map(index))
    }
}
