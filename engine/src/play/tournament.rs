//! A whole run: plays what the schedule calls for, and stores it.

use super::bout::{Event, Venue, play_match};
use super::pool::{Report, Workers};
use crate::config::Settings;
use crate::error::{Error, Result};
use crate::process::{Cancel, Launch};
use crate::record::MatchScore;
use crate::schedule::{self, Evidence, Verdict};
use crate::store::Writer;

/// Follows a run from the thread that started it.
pub trait Observer {
    /// Called often, also when the number has not changed.
    fn progress(&mut self, games_stored: u64);

    /// In a sequential test, this is called instead.
    fn weigh(&mut self, _evidence: &Evidence, _games_stored: u64) {}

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
        let mut evidence = schedule::evidence(settings, &finished);
        if let Some(decisive) = evidence.as_ref().filter(|evidence| is_decisive(evidence)) {
            return store.drop_matches_after(decisive.matches).and_then(|()| store.complete());
        }
        let mut pending = schedule::pending(settings, &finished).peekable();
        if pending.peek().is_none() {
            return store.complete();
        }
        let played = workers.run(
            pending,
            venue.cancel,
            |&fixture, report| play_match(venue, fixture, report, &mut |_, _| Ok(())),
            |report| {
                match report {
                    Report::Event(event) => {
                        if let (Some(score), Some(evidence)) = (save(store, event)?, &mut evidence) {
                            evidence.add(&score);
                        }
                    }
                    Report::Slowed(warning) => observer.warn(&warning),
                    Report::Idle => {}
                }
                match &evidence {
                    Some(evidence) if is_decisive(evidence) => return Err(Error::Interrupted),
                    Some(evidence) => observer.weigh(evidence, store.games()),
                    None => observer.progress(store.games()),
                }
                store.commit_if_due()
            },
        );
        let committed = store.commit();
        if evidence.as_ref().is_some_and(is_decisive) { committed } else { played.and(committed) }?;
    }
}

fn is_decisive(evidence: &Evidence) -> bool {
    evidence.verdict() != Verdict::Undecided
}

/// Returns a match's score as it finishes.
pub fn save(store: &mut Writer, event: Event) -> Result<Option<MatchScore>> {
    match event {
        Event::Began(fixture) => store.begin_match(&fixture).map(|()| None),
        Event::Played(game) => store.add_game(&game).map(|()| None),
        Event::Finished { fixture, last_game, farewells } => store.finish_match(fixture.id, last_game, &farewells),
    }
}
