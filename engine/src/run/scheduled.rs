//! Playing the matches of a tournament or of a `compare`.

use std::ops::ControlFlow;

use crate::error::Result;
use crate::play::{Broadcast, MatchEvent, MatchJob, Observer, RunContext};
use crate::pool::{GO_ON, JobSource, Update, Workers};
use crate::record::MatchScore;
use crate::schedule::{Comparison, MatchQueue};
use crate::spec::{MatchId, Mode, Run};
use crate::store::Writer;

/// Plays every match that the store does not hold as finished, or until a `compare` has its verdict.
pub(super) fn play_scheduled(
    context: RunContext<'_>,
    store: &mut Writer,
    workers: Workers,
    observer: &mut dyn Observer,
    broadcast: Option<&Broadcast>,
) -> Result<()> {
    let run = context.run;
    let finished = store.finished_matches()?;
    let mut comparison = match run.mode {
        Mode::Compare(plan) => Some(Comparison::new(run, plan, store.finished_totals(MatchId::ALL)?)),
        _ => None,
    };
    workers.run(
        Source { run, matches: MatchQueue::new(run, finished), broadcast },
        context.cancel,
        |job, send| context.play(job, broadcast, send),
        |update| {
            context.record(&update, Some(store))?;
            if let Some(comparison) = &mut comparison {
                if let Update::Event(MatchEvent::Finished(score, _)) = &update {
                    for totals in store.finished_totals(score.id..=score.id)? {
                        comparison.add(totals);
                    }
                }
                let evidence = comparison.deciding();
                if evidence.is_final() {
                    return Ok(ControlFlow::Break(()));
                }
                observer.evidence(evidence, store.games());
            } else if !broadcast.is_some_and(Broadcast::is_watched) {
                observer.progress(store.games());
            }
            GO_ON
        },
    )?;
    if let Some(evidence) = comparison.as_ref().map(Comparison::deciding).filter(|evidence| evidence.is_final()) {
        store.commit()?;
        store.drop_matches_after(MatchId(evidence.matches))?;
    }
    Ok(())
}

/// The schedule's matches, one at a time for as long as someone watches.
struct Source<'a> {
    run: &'a Run,
    matches: MatchQueue<'a>,
    broadcast: Option<&'a Broadcast>,
}

impl JobSource for Source<'_> {
    type Job = MatchJob;
    type Outcome = MatchScore;

    fn next_job(&mut self, running: usize) -> Option<MatchJob> {
        if running > 0 && self.broadcast.is_some_and(Broadcast::is_watched) {
            return None;
        }
        let fixture = self.matches.next_job(running)?;
        Some(MatchJob::of_run(self.run, fixture))
    }

    fn job_done(&mut self, score: MatchScore) {
        self.matches.job_done(score);
    }
}
