//! A whole run: plays what the schedule calls for, and stores it.

use super::bot::RunContext;
use super::broadcast::Broadcast;
use super::observer::Observer;
use super::recording::{Event, Reporter, record};
use crate::error::{Error, Result};
use crate::pool::{JobSource, Report, Workers};
use crate::record::{Fixture, MatchScore};
use crate::schedule::{self, Evidence, MatchQueue};
use crate::store::Writer;

/// Plays every match that the store does not hold as finished. What was played is kept, whatever stops the run.
pub fn play_tournament(
    context: RunContext<'_>,
    store: &mut Writer,
    workers: Workers,
    observer: &mut dyn Observer,
    broadcast: Option<Broadcast>,
) -> Result<()> {
    let (finished, broadcast) = (store.finished_matches()?, broadcast.as_ref());
    let mut evidence = schedule::evidence(context.settings, &finished);
    let played = workers.run(
        Source { matches: MatchQueue::new(context.settings, finished), broadcast },
        context.cancel,
        |&fixture, report| {
            let [mut home, mut away] = fixture.bots.map(|bot| context.bot(bot, fixture.games));
            Reporter { report, broadcast }.play(context, fixture, [&mut home, &mut away])
        },
        |report| {
            record(&report, context.settings, Some(store), observer)?;
            if let (Report::Event(Event::Finished(score, _)), Some(evidence)) = (&report, &mut evidence) {
                evidence.add(score);
            }
            match &evidence {
                Some(evidence) if evidence.is_final() => return Err(Error::Interrupted),
                Some(evidence) => observer.evidence(evidence, store.games()),
                None if broadcast.is_some_and(Broadcast::is_watched) => {}
                None => observer.progress(store.games()),
            }
            Ok(())
        },
    );
    let committed = store.commit();
    match evidence.filter(Evidence::is_final) {
        Some(evidence) => committed.and_then(|()| store.drop_matches_after(evidence.matches))?,
        None => played.and(committed)?,
    }
    store.complete()
}

/// The schedule's matches, one at a time for as long as someone watches.
struct Source<'a> {
    matches: MatchQueue<'a>,
    broadcast: Option<&'a Broadcast>,
}

impl JobSource for Source<'_> {
    type Job = Fixture;
    type Outcome = MatchScore;

    fn next_job(&mut self, running: usize) -> Option<Fixture> {
        let must_wait = running > 0 && self.broadcast.is_some_and(Broadcast::is_watched);
        if must_wait { None } else { self.matches.next_job(running) }
    }

    fn job_done(&mut self, score: MatchScore) {
        self.matches.job_done(score);
    }
}
