//! Storing the games that people play.

use std::path::Path;

use crate::config::Settings;
use crate::error::Result;
use crate::record::{Fixture, GameRecord, LogEntry};
use crate::store::{Destination, Writer};

/// It leaves no file until a game is finished, as an empty one would pass for the newest results.
pub struct Scorebook<'a> {
    settings: &'a Settings,
    fixture: Fixture,
    fingerprints: Vec<String>,
    destination: Option<Destination>,
    store: Option<Writer>,
}

impl<'a> Scorebook<'a> {
    pub fn new(destination: Destination, settings: &'a Settings, fixture: Fixture, fingerprints: Vec<String>) -> Self {
        Scorebook { settings, fixture, fingerprints, destination: Some(destination), store: None }
    }

    pub fn add(&mut self, game: &GameRecord) -> Result<()> {
        if let Some(destination) = self.destination.take() {
            let store = self.store.insert(Writer::create(destination, self.settings, &self.fingerprints)?);
            store.begin_match(&self.fixture)?;
        }
        // Complete after every game: people stop when they like, and there is nothing to resume.
        self.store.iter_mut().try_for_each(|store| store.add_game(game).and_then(|()| store.complete()))
    }

    /// Returns the file and the number of games in it, if there are any.
    pub fn close(&mut self, farewells: &[(usize, LogEntry)]) -> Result<Option<(&Path, u64)>> {
        let Some(store) = &mut self.store else { return Ok(None) };
        store.finish_match(self.fixture.id, store.games(), farewells)?;
        store.commit()?;
        Ok(Some((store.path(), store.games())))
    }
}
