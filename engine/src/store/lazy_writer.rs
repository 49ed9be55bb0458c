//! Storing the games that people play.

use std::path::Path;

use super::location::Destination;
use super::writer::Writer;
use crate::error::Result;
use crate::record::{ExitLogs, Fingerprint, Fixture, GameRecord};
use crate::spec::Settings;

/// A writer that leaves no file until a game is finished, as an empty file would count as the newest results.
pub struct LazyWriter<'a> {
    settings: &'a Settings,
    fixture: Fixture,
    fingerprints: Vec<Fingerprint>,
    destination: Option<Destination>,
    store: Option<Writer>,
}

impl<'a> LazyWriter<'a> {
    pub fn new(
        destination: Destination,
        settings: &'a Settings,
        fixture: Fixture,
        fingerprints: Vec<Fingerprint>,
    ) -> Self {
        LazyWriter { settings, fixture, fingerprints, destination: Some(destination), store: None }
    }

    pub fn add(&mut self, game: &GameRecord) -> Result<()> {
        if let Some(destination) = self.destination.take() {
            let store = self.store.insert(Writer::create(destination, self.settings, &self.fingerprints)?);
            store.begin_match(&self.fixture)?;
        }
        // The run is marked complete after every game, as people stop when they like and there is nothing to resume.
        self.store.iter_mut().try_for_each(|store| store.add_game(game).and_then(|()| store.complete()))
    }

    /// Returns the file and the number of games in it, if there are any.
    pub fn close(&mut self, exit_logs: &ExitLogs) -> Result<Option<(&Path, u64)>> {
        let Some(store) = &mut self.store else { return Ok(None) };
        store.finish_match(self.fixture.id, exit_logs)?;
        store.commit()?;
        Ok(Some((store.path(), store.games())))
    }
}
