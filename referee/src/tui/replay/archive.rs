//! Games to pick from: a results file, or exported games.

use std::ops::Range;
use std::path::Path;

use super::showing::{Showing, home, wins_after};
use crate::error::Result;
use crate::record::{GameRecord, MatchScore};
use crate::store::{Games, Reader};
use crate::text;
use crate::views::import::Imported;
use crate::views::words;

/// Where a game is in an archive, by indices, as ids may have gaps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slot {
    pub bout: usize,
    pub game: usize,
}

pub trait Archive {
    fn path(&self) -> &Path;

    /// Only those that have a game.
    fn matches(&self) -> &[MatchScore];

    /// Inert.
    fn name(&self, bot: usize) -> String;

    /// Some games of one match, perhaps without their logs.
    fn list(&self, bout: usize, games: Range<usize>) -> Result<Vec<GameRecord>>;

    fn showing(&self, slot: Slot) -> Result<Showing>;

    /// With the match's running score, even where that has to be counted.
    fn scored_showing(&self, slot: Slot) -> Result<Showing> {
        self.showing(slot)
    }

    fn find_game(&self, id: u64) -> Result<Option<Slot>>;

    fn find_match(&self, id: u64) -> Option<Slot> {
        self.matches().iter().position(|score| score.id == id).map(|bout| Slot { bout, game: 0 })
    }

    fn games_in(&self, bout: usize) -> usize {
        self.matches()[bout].games as usize
    }

    fn after(&self, Slot { bout, game }: Slot) -> Option<Slot> {
        match game + 1 < self.games_in(bout) {
            true => Some(Slot { bout, game: game + 1 }),
            false => (bout + 1 < self.matches().len()).then_some(Slot { bout: bout + 1, game: 0 }),
        }
    }

    fn before(&self, Slot { bout, game }: Slot) -> Option<Slot> {
        match game.checked_sub(1) {
            Some(game) => Some(Slot { bout, game }),
            None => bout.checked_sub(1).map(|bout| Slot { bout, game: self.games_in(bout) - 1 }),
        }
    }
}

/// A results file, as it stood when it was opened. Games are read as they are needed.
pub struct Stored {
    results: Reader,
    matches: Vec<MatchScore>,
}

impl Stored {
    pub fn new(results: Reader) -> Result<Stored> {
        let matches = results.summary()?.scores.into_iter().filter(|score| score.games > 0).collect();
        Ok(Stored { results, matches })
    }

    fn first_id(&self, bout: usize) -> Result<u64> {
        Ok(*self.results.match_games(self.matches[bout].id)?.start())
    }
}

impl Archive for Stored {
    fn path(&self) -> &Path {
        self.results.path()
    }

    fn matches(&self) -> &[MatchScore] {
        &self.matches
    }

    fn name(&self, bot: usize) -> String {
        words::bot_name(self.results.settings(), bot)
    }

    fn list(&self, bout: usize, games: Range<usize>) -> Result<Vec<GameRecord>> {
        let first = self.first_id(bout)?;
        let ids = first + games.start as u64..=(first + games.end as u64).saturating_sub(1);
        self.results.games(Games { ids, ..Games::default() }).collect()
    }

    fn showing(&self, slot: Slot) -> Result<Showing> {
        let game = self.results.game(self.first_id(slot.bout)? + slot.game as u64)?;
        Ok(Showing {
            games: Some(self.matches[slot.bout].games),
            has_sequel: slot.game + 1 < self.games_in(slot.bout),
            ..Showing::new(self.results.settings(), game)
        })
    }

    fn scored_showing(&self, slot: Slot) -> Result<Showing> {
        let showing = self.showing(slot)?;
        let wins = self.results.wins_among(self.first_id(slot.bout)?..showing.game.id)?;
        Ok(Showing { wins_before: Some(wins), ..showing })
    }

    fn find_game(&self, id: u64) -> Result<Option<Slot>> {
        let game = self.results.game(id)?;
        let slot = self.find_match(game.match_id).map(|slot| Slot { game: game.game as usize - 1, ..slot });
        Ok(slot.filter(|slot| slot.game < self.games_in(slot.bout)))
    }
}

/// Exported games, in the order of their file. They need not be all of a run, or all from one.
pub struct Exported<'a> {
    path: &'a Path,
    names: Vec<String>,
    matches: Vec<MatchScore>,
    games: Vec<Vec<Showing>>,
}

impl Exported<'_> {
    pub fn new(path: &Path, games: Vec<Imported>) -> Exported<'_> {
        let mut archive = Exported { path, names: Vec::new(), matches: Vec::new(), games: Vec::new() };
        games.into_iter().for_each(|game| archive.add(game));
        archive
    }

    fn add(&mut self, Imported { rules, names, mut game }: Imported) {
        let names = names.map(|name| text::inert(&name));
        game.bots = names.clone().map(|name| self.number(name));
        let bots = [game.bots[home(&game)], game.bots[!home(&game)]];
        let follows = self.matches.last().zip(self.games.last().and_then(|games| games.last()));
        if !follows
            .is_some_and(|(score, last)| (score.id, score.bots) == (game.match_id, bots) && last.game.game < game.game)
        {
            let (id, round) = (game.match_id, game.round);
            self.matches.push(MatchScore { id, round, bots, wins: [0, 0], games: 0, is_finished: true });
            self.games.push(Vec::new());
        }
        let Some((score, games)) = self.matches.last_mut().zip(self.games.last_mut()) else { return };
        let wins_before = (score.games + 1 == game.game).then_some(score.wins);
        (score.wins, score.games) = (wins_after(score.wins, &game), score.games + 1);
        games.last_mut().into_iter().for_each(|last| last.has_sequel = true);
        games.push(Showing { rules, names, game, is_over: true, wins_before, games: None, has_sequel: false });
    }

    fn number(&mut self, name: String) -> usize {
        self.names.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.names.push(name);
            self.names.len() - 1
        })
    }
}

impl Archive for Exported<'_> {
    fn path(&self) -> &Path {
        self.path
    }

    fn matches(&self) -> &[MatchScore] {
        &self.matches
    }

    fn name(&self, bot: usize) -> String {
        self.names[bot].clone()
    }

    fn list(&self, bout: usize, games: Range<usize>) -> Result<Vec<GameRecord>> {
        Ok(self.games[bout][games].iter().map(|showing| showing.game.clone()).collect())
    }

    fn showing(&self, slot: Slot) -> Result<Showing> {
        Ok(self.games[slot.bout][slot.game].clone())
    }

    fn find_game(&self, id: u64) -> Result<Option<Slot>> {
        let slot = |(bout, games): (usize, &Vec<Showing>)| {
            games.iter().position(|showing| showing.game.id == id).map(|game| Slot { bout, game })
        };
        Ok(self.games.iter().enumerate().find_map(slot))
    }
}
