//! A whole run: plays what the schedule calls for, and stores it.

use super::bout::{Event, Venue, play_match};
use super::pool::{Report, Workers};
use crate::config::Settings;
use crate::error::Result;
use crate::process::{Cancel, Launch};
use crate::schedule;
use crate::store::Writer;

/// Follows a run from the thread that started it.
pub trait Observer {
    /// Called often, also when the number has not changed.
    fn progress(&mut self, games_stored: u64);

    fn warn(&mut self, warning: &str);
}

/// Plays every match that the store does not hold as finished. What was played is kept, whatever stops the run.
pub fn play_tournament(
    settings: &Settings,
    launches: &[Launch],
    store: &mut Writer,
    workers: Workers,
    observer: &mut dyn Observer,
) -> Result<()> {
    let venue = Venue { settings, launches, cancel: &Cancel::default() };
    loop {
        let finished = store.finished_matches()?;
        let mut pending = schedule::pending(settings, &finished).peekable();
        if pending.peek().is_none() {
            return store.complete();
        }
        let played = workers.run(
            pending,
            venue.cancel,
            |&fixture, report| play_match(venue, fixture, report, &mut |_| Ok(())),
            |report| {
                match report {
                    Report::Event(event) => save(store, event)?,
                    Report::Slowed(warning) => observer.warn(&warning),
                    Report::Idle => {}
                }
                observer.progress(store.games());
                store.commit_if_due()
            },
        );
        let committed = store.commit();
        played.and(committed)?;
    }
}

pub fn save(store: &mut Writer, event: Event) -> Result<()> {
    match event {
        Event::Began(fixture) => store.begin_match(&fixture),
        Event::Played(game) => store.add_game(&game),
        Event::Finished { fixture, last_game, farewells } => store.finish_match(fixture.id, last_game, &farewells),
    }
}
