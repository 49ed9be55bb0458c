//! The games of a file that `referee export` wrote.

use std::ops::Range;
use std::path::Path;

use referee_engine::error::Result;
use referee_engine::export::import::Imported;
use referee_engine::record::{GameRecord, MatchScore};
use referee_engine::spec::{BotId, PerBot};

use super::archive::{Archive, GameIndex};
use super::shown_game::ShownGame;

/// The games are in the order of their file. They need not be all the games of a run, or all be from one run.
pub struct ExportedArchive<'a> {
    path: &'a Path,
    /// Already escaped, so safe to print.
    names: PerBot<String>,
    matches: Vec<MatchScore>,
    /// The games of each of the `matches`.
    games: Vec<Vec<ShownGame>>,
}

impl ExportedArchive<'_> {
    pub fn new(path: &Path, games: Vec<Imported>) -> ExportedArchive<'_> {
        let mut archive = ExportedArchive { path, names: PerBot::new(), matches: Vec::new(), games: Vec::new() };
        for game in games {
            archive.add(shown_game_of(game));
        }
        archive
    }

    fn add(&mut self, mut game: ShownGame) {
        game.record.bots = game.names.clone().map(|name| self.bot_named(name));
        let record = &game.record;
        let home = record.home();
        let bots = [record.bots[home], record.bots[!home]];
        if !self.continues_last_match(record, bots) {
            let GameRecord { match_id: id, round, .. } = *record;
            self.matches.push(MatchScore { id, round, bots, wins: [0, 0], games: 0, is_finished: true });
            self.games.push(Vec::new());
        }

        let match_index = self.matches.len() - 1;
        let score = &mut self.matches[match_index];
        let has_all_earlier_games = score.games + 1 == record.game;
        if has_all_earlier_games {
            game.wins_before = Some(score.wins);
        }
        score.wins = record.add_to_score(score.wins);
        score.games += 1;

        let games = &mut self.games[match_index];
        if let Some(previous) = games.last_mut() {
            previous.has_next_game = true;
        }
        games.push(game);
    }

    fn continues_last_match(&self, record: &GameRecord, bots: [BotId; 2]) -> bool {
        let Some(score) = self.matches.last() else { return false };
        let Some(previous) = self.games.last().and_then(|games| games.last()) else { return false };
        score.id == record.match_id && score.bots == bots && previous.record.game < record.game
    }

    /// A name that is new gets the next id.
    fn bot_named(&mut self, name: String) -> BotId {
        match self.names.position(|known| *known == name) {
            Some(bot) => bot,
            None => self.names.push_and_get_key(name),
        }
    }
}

fn shown_game_of(Imported { rules, names, game: record }: Imported) -> ShownGame {
    ShownGame {
        rules,
        names: names.map(|name| name.to_string()),
        record,
        is_over: true,
        wins_before: None,
        games: None,
        has_next_game: false,
        // An exported hint has its rerun command in it already.
        rerun_names: None,
        judged: Default::default(),
    }
}

impl Archive for ExportedArchive<'_> {
    fn path(&self) -> &Path {
        self.path
    }

    fn matches(&self) -> &[MatchScore] {
        &self.matches
    }

    fn name(&self, bot: BotId) -> String {
        self.names[bot].clone()
    }

    fn list(&self, match_index: usize, games: Range<usize>) -> Result<Vec<GameRecord>> {
        Ok(self.games[match_index][games].iter().map(|game| game.record.clone()).collect())
    }

    fn shown_game(&self, index: GameIndex) -> Result<ShownGame> {
        Ok(self.games[index.match_index][index.game].clone())
    }

    fn find_game(&self, id: u64) -> Result<Option<GameIndex>> {
        for (match_index, games) in self.games.iter().enumerate() {
            if let Some(game) = games.iter().position(|game| game.record.id == id) {
                return Ok(Some(GameIndex { match_index, game }));
            }
        }
        Ok(None)
    }
}
