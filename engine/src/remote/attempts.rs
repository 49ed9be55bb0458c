//! Getting a task done: choosing a worker, and going to another if that one is lost or cannot run a bot.

use std::sync::Arc;

use super::keeper::start_keepers;
use super::link::Link;
use super::messages::Unable;
use super::seat::{Seat, Stop};
use super::sent_bot::{Failure, SentBot};
use super::state::{Remote, State, Worker};
use crate::error::{Error, Result};
use crate::record::Finding;
use crate::system::{Cancel, lock};

/// A task that loses this many workers may be what ends them.
const MAX_LOSSES: usize = 10;
/// A launcher that has failed this many times in a row is not waited for. Once may be a preemption.
const FAILURES_TO_PASS_OVER: u32 = 2;

/// On how many workers a bot is tried, before it counts as one that does not work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// For a build or a check: one of each launcher's with each set of languages. A cluster's nodes are mostly alike.
    EachKindOfWorker,
    /// For a match. A bot that crashes on all of them then plays anyway, as it would here.
    EveryWorker,
}

/// What is to be done next about a task.
enum Choice {
    Worker(usize, Arc<Link>),
    Wait,
    GiveUp(Vec<Finding>),
}

impl Remote {
    /// Runs `attempt` on one worker after another, until it succeeds. It must start afresh each time.
    /// The inner error has the findings on a bot that no worker can run.
    pub(crate) fn run<T>(
        &'static self,
        bots: &[&SentBot],
        effort: Effort,
        cancel: &Cancel,
        mut attempt: impl FnMut(&mut Seat<'_>) -> Result<T, Stop>,
    ) -> Result<Result<T, Vec<Finding>>> {
        if effort == Effort::EachKindOfWorker {
            for bot in bots {
                lock(&bot.history).failures.clear();
            }
        }
        let mut losses = 0;
        while losses < MAX_LOSSES {
            let mut seat = match self.await_seat(bots, effort, cancel)? {
                Ok(seat) => seat,
                Err(findings) => return check_nothing_lacks(bots).map(|()| Err(findings)),
            };
            match attempt(&mut seat) {
                Ok(done) => {
                    self.note_success(&seat, bots, effort);
                    return Ok(Ok(done));
                }
                Err(Stop::Unable(unable)) => self.note_failure(&seat, bots[unable.bot], effort, unable),
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Lost) => {
                    seat.link.end("");
                    losses += 1;
                }
                Err(Stop::Untrustworthy(why)) => {
                    seat.link.end(&why);
                    losses += 1;
                }
            }
        }
        Err(Error::Failed(format!(
            "one task has lost its worker {MAX_LOSSES} times\n\
             If the workers run out of time or memory, give them more. The warnings have the causes."
        )))
    }

    fn await_seat<'a>(
        &'static self,
        bots: &'a [&'a SentBot],
        effort: Effort,
        cancel: &'a Cancel,
    ) -> Result<Result<Seat<'a>, Vec<Finding>>> {
        let mut state = self.lock();
        start_keepers(self, &mut state)?;
        loop {
            cancel.check()?;
            match if cancel.is_held() { Choice::Wait } else { state.choose(bots, effort) } {
                Choice::Worker(index, link) => {
                    state.workers[index].tasks += 1;
                    state.set_busy(index, true);
                    state.note_demand();
                    return Ok(Ok(Seat::new(self, index, link, bots, cancel)));
                }
                Choice::GiveUp(findings) => return Ok(Err(findings)),
                Choice::Wait => {
                    state.waiting += 1;
                    state.note_demand();
                    state = self.wait(state);
                    state.waiting -= 1;
                    state.check_launchers()?;
                }
            }
        }
    }

    fn note_success(&self, seat: &Seat<'_>, bots: &[&SentBot], effort: Effort) {
        let mut state = self.lock();
        state.has_done_a_task = true;
        state.workers[seat.worker].failures = 0;
        for bot in bots.iter().filter(|_| effort == Effort::EveryWorker) {
            let mut history = lock(&bot.history);
            history.is_proven = !history.always_crashes;
        }
    }

    fn note_failure(&self, seat: &Seat<'_>, bot: &SentBot, effort: Effort, unable: Unable) {
        let hello = &seat.link.hello;
        let lacking = unable.missing_program.filter(|program| which::which(program.raw()).is_ok());
        let mut state = self.lock();
        let launcher = state.workers[seat.worker].launcher;
        if let Some(program) = lacking.as_ref().filter(|&it| state.known_to_lack.insert((launcher, it.clone()))) {
            let title = &self.launchers[launcher].title;
            log::warn!(
                "the worker on {}, from {title}, has no `{program}`, so it gets no bot that needs it",
                hello.host
            );
        }
        drop(state);
        let languages = hello.languages.clone();
        let failure = Failure { link: seat.link.id, launcher, languages, findings: unable.findings, lacking };
        let mut history = lock(&bot.history);
        // This match began before another found that the bot always crashes.
        let is_outdated = effort == Effort::EveryWorker && history.always_crashes && failure.is_crash();
        if !is_outdated {
            history.failures.push(failure);
        }
    }
}

/// A bot is not to be rejected because every worker lacks its language.
fn check_nothing_lacks(bots: &[&SentBot]) -> Result<()> {
    for bot in bots {
        let history = lock(&bot.history);
        let lacking: Option<Vec<_>> = history.failures.iter().map(|failure| failure.lacking.as_ref()).collect();
        if let Some(program) = lacking.unwrap_or_default().first().filter(|_| history.given_up.is_some()) {
            return Err(Error::Failed(format!(
                "no worker has `{program}`\nInstall it there, or put it on their PATH."
            )));
        }
    }
    Ok(())
}

impl State {
    fn choose(&self, bots: &[&SentBot], effort: Effort) -> Choice {
        for bot in bots {
            if self.has_tried_all(&[bot], effort) {
                let mut history = lock(&bot.history);
                let has_crashed = history.failures.iter().any(Failure::is_crash);
                if effort == Effort::EveryWorker && has_crashed && !history.is_proven {
                    history.always_crashes = true;
                    history.failures.retain(|failure| !failure.is_crash());
                    continue;
                }
                // A worker that could at least build it says more of the bot than one that lacks its language.
                let furthest = history.failures.iter().max_by_key(|it| it.findings.last().map(|finding| finding.step));
                let findings = furthest.map(|failure| failure.findings.clone()).unwrap_or_default();
                history.given_up = Some(findings.clone());
                return Choice::GiveUp(findings);
            }
        }
        if self.has_tried_all(bots, effort) {
            let findings = bots.iter().find_map(|bot| Some(lock(&bot.history).failures.first()?.findings.clone()));
            return Choice::GiveUp(findings.unwrap_or_default());
        }
        let is_fit = |worker: &Worker| {
            let is_running = worker.link.as_ref().is_some_and(|link| link.ending().is_none());
            is_running && worker.busy < worker.slots() && !bots.iter().any(|bot| has_failed_on(bot, worker, effort))
        };
        let fit = self.workers.iter().enumerate().filter(|(_, worker)| is_fit(worker));
        // Of equally free ones the first is taken, so that the others can be given back when there is little work.
        let freest = fit.min_by_key(|(_, worker)| worker.busy * 1000 / worker.slots());
        freest.and_then(|(index, worker)| Some(Choice::Worker(index, worker.link.clone()?))).unwrap_or(Choice::Wait)
    }

    /// Whether no worker is left to try or to wait for, that could run all of these.
    fn has_tried_all(&self, bots: &[&SentBot], effort: Effort) -> bool {
        let has_any_failed = bots.iter().any(|bot| !lock(&bot.history).failures.is_empty());
        let is_ruled_out = |worker: &Worker| {
            let keeps_failing = worker.link.is_none() && worker.failures >= FAILURES_TO_PASS_OVER;
            keeps_failing || bots.iter().any(|bot| has_failed_on(bot, worker, effort))
        };
        has_any_failed && self.workers.iter().all(is_ruled_out)
    }
}

fn has_failed_on(bot: &SentBot, worker: &Worker, effort: Effort) -> bool {
    let history = lock(&bot.history);
    let mut of_launcher = history.failures.iter().filter(|failure| failure.launcher == worker.launcher);
    match (&worker.link, effort) {
        (Some(link), Effort::EveryWorker) => of_launcher.any(|failure| failure.link == link.id),
        (Some(link), Effort::EachKindOfWorker) => of_launcher.any(|failure| failure.languages == link.hello.languages),
        // One that has yet to start may be the very one on which the bot has played.
        (None, _) => !history.is_proven && of_launcher.next().is_some(),
    }
}
