//! One queue for a ladder's checks, trials, milestones and matches.
//!
//! Each job has a thread of its own. The calling thread decides which jobs may go on, by the rules in
//! `schedule/sharing.rs`, and stores what they find. A job that fails holds up only its own version.

mod assessment_job;
mod assessments;
mod check_job;
mod checks;
mod choosing;
mod jobs;
mod match_job;
mod matches;
mod trial_job;
mod troubles;

use std::collections::{BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use self::assessments::Assessments;
pub(super) use self::check_job::CheckRules;
use self::checks::Checks;
pub(super) use self::checks::{Scope, was_uploaded};
use self::jobs::{Done, Job, Jobs, News, Task};
use self::match_job::MatchEnd;
use self::matches::Matches;
use self::troubles::Troubles;
use super::folder::Ladder;
use super::hosts::Hosts;
use super::refusal::{LadderResult, Refusal};
use super::trial_uploads::TrialUploads;
use crate::error::{Error, Result};
use crate::play::{LadderProgress, Observer};
use crate::pool::Workers;
use crate::spec::{CheckStage, Conditions, Status, VersionId};
use crate::store::ladder::{AssessmentId, Entries, LogLength};
use crate::system::Cancel;
use crate::text;

const TICK: Duration = Duration::from_millis(25);

/// When a run stops.
#[derive(Clone, Copy)]
pub enum Goal {
    AllSettled,
    /// This is rounded up to whole matches.
    Games(u64),
    /// Matches that have begun by then are finished.
    Time(Duration),
}

/// What the queue is run for.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    Checks,
    Run(Goal),
    /// Checks what comes in and plays until every rating is settled, for as long as this returns true.
    Serve(&'a dyn Fn() -> bool, &'a TrialUploads),
}

#[derive(Default)]
pub struct RunOutcome {
    pub games: u64,
    /// The versions whose ratings were not settled at some point in the run.
    pub newcomers: BTreeSet<VersionId>,
    /// The versions that this machine could not check or start. Each has had its warning.
    pub left_out: BTreeSet<VersionId>,
}

struct Queue<'a> {
    ladder: &'a Ladder,
    conditions: &'a Conditions,
    purpose: Purpose<'a>,
    began: Instant,
    observer: &'a mut dyn Observer,
    outcome: &'a mut RunOutcome,
    /// It comes before `matches`, so that the jobs end before that gives up its lock.
    jobs: Jobs,
    checks: Checks<'a>,
    assessments: Assessments<'a>,
    /// A server has none while it rests, so that `ladder run` can play.
    matches: Option<Matches<'a>>,
    /// Whether a server that rests should look again for something to play.
    may_have_matches: bool,
    troubles: Troubles,
    hosts: Hosts,
    entries: Entries,
    /// The length of the log when the queue began. A rejudge after that ends it.
    since: LogLength,
    /// The store's count of changes when `entries` was read, or `None` if it has to be read again.
    changes: Option<i64>,
    /// How long the last few matches had a worker.
    match_times: VecDeque<Duration>,
    checked: u64,
}

impl Ladder {
    /// Checks what is waiting, and plays. Every match that ends is kept, whatever stops the run.
    pub fn run(&self, goal: Goal, workers: Workers, observer: &mut dyn Observer) -> LadderResult<RunOutcome> {
        self.run_queue(Purpose::Run(goal), &Scope::default(), workers, observer)
    }

    /// Returns when these checks are done, by this referee or by another. Any that cannot be done here is an error.
    pub(super) fn finish_checks(
        &self,
        scope: &Scope,
        workers: Workers,
        observer: &mut dyn Observer,
    ) -> LadderResult<()> {
        match self.run_queue(Purpose::Checks, scope, workers, observer)?.left_out.len() {
            0 => Ok(()),
            count => Err(Error::Failed(format!(
                "{} could not be built or checked here, and nobody was charged\n\
                 Put right what the warnings name, and give the same command again.",
                text::count(count as u64, "version")
            ))
            .into()),
        }
    }

    pub(super) fn run_queue(
        &self,
        purpose: Purpose<'_>,
        scope: &Scope,
        workers: Workers,
        observer: &mut dyn Observer,
    ) -> LadderResult<RunOutcome> {
        let began = Instant::now();
        let mut outcome = RunOutcome::default();
        let mut reopened = None;
        loop {
            let ladder = reopened.as_ref().unwrap_or(self);
            let since = ladder.store.log_length()?;
            let conditions = ladder.begin_change()?;
            ladder.host()?;
            let queue = Queue {
                ladder,
                conditions: &conditions,
                purpose,
                began,
                observer,
                outcome: &mut outcome,
                jobs: Jobs::new(workers)?,
                checks: Checks::new(ladder, &conditions, scope)?,
                assessments: Assessments::new(ladder, &conditions),
                matches: None,
                may_have_matches: true,
                troubles: Troubles::default(),
                hosts: Hosts::new(ladder, &conditions, workers),
                entries: Entries::default(),
                since,
                changes: None,
                match_times: VecDeque::new(),
                checked: 0,
            };
            // After a rejudge it begins again, as there may be new limits. A server does that by itself.
            let is_rejudged = queue.run()?;
            if !is_rejudged || matches!(purpose, Purpose::Serve(..)) {
                return Ok(outcome);
            }
            reopened = Some(Ladder::open(&self.path)?);
        }
    }
}

impl Queue<'_> {
    /// Returns true if a rejudge has ended it early.
    fn run(mut self) -> LadderResult<bool> {
        if let Purpose::Run(_) = self.purpose {
            let lock = self.ladder.lock("run").take_soon()?.ok_or(Refusal::AlreadyRunning)?;
            self.matches = Some(Matches::open(self.ladder, self.conditions, self.since, lock)?);
        }
        let ended = self.work();
        for version in self.jobs.all.iter().filter_map(Job::checked_version) {
            self.observer.check_progress(version, CheckStage::Ended);
        }
        let still_matters =
            |&id: &VersionId| matches!(self.entries.versions[id].version.status, Status::Active | Status::Queued);
        self.outcome.left_out = self.troubles.versions().filter(still_matters).collect();
        self.outcome.newcomers.extend(self.matches.iter().flat_map(|matches| &matches.newcomers));
        Ok(ended?)
    }

    fn work(&mut self) -> Result<bool> {
        let mut last_look = Instant::now();
        loop {
            Cancel::default().check()?;
            if self.read_changes()? {
                return Ok(true);
            }
            let has_nothing_to_play = self.choose_jobs();
            self.show_progress();
            if self.is_done(has_nothing_to_play) {
                return Ok(false);
            }
            let mut news = self.jobs.news(TICK);
            self.add_work(std::mem::replace(&mut last_look, Instant::now()).elapsed(), news.as_mut());
            while let Some(one) = news {
                match one {
                    News::Stage(version, stage) => self.observer.check_progress(version, stage),
                    News::Ended(job, done) => self.end_job(&job, done)?,
                }
                news = self.jobs.news(Duration::ZERO);
            }
        }
    }

    /// Takes in what has changed, here or in another referee. Returns true if there has been a rejudge.
    fn read_changes(&mut self) -> Result<bool> {
        let store = &self.ladder.store;
        let is_server = matches!(self.purpose, Purpose::Serve(..));
        let changes = store.change_count()?;
        let mut must_read = self.changes.is_none() | (is_server && self.troubles.end_pauses());
        if self.changes.replace(changes) != Some(changes) || must_read {
            self.may_have_matches = true;
            must_read |= store.log_length()? != self.entries.log_length;
        }
        if is_server
            && self.may_have_matches
            && self.matches.is_none()
            && let Some(lock) = self.ladder.lock("run").try_take()?
        {
            self.matches = Some(Matches::open(self.ladder, self.conditions, self.since, lock)?);
            must_read = true;
        }
        if must_read {
            self.entries = store.entries()?;
            if store.was_rejudged_since(self.since)? {
                return Ok(true);
            }
            self.checks.update(&self.entries, self.hosts.workers);
            if !matches!(self.purpose, Purpose::Checks) {
                self.assessments.update(&self.entries)?;
            }
            if let Some(matches) = &mut self.matches {
                matches.update(&self.entries, &mut self.hosts, &mut self.troubles)?;
            }
        }
        Ok(false)
    }

    fn show_progress(&mut self) {
        match &self.matches {
            Some(matches) => {
                self.observer.ladder_progress(LadderProgress { games: self.outcome.games, ..matches.progress });
            }
            None => self.observer.progress(self.checked),
        }
    }

    fn is_done(&mut self, has_nothing_to_play: bool) -> bool {
        let is_playing = self.jobs.all.iter().any(Job::is_match);
        let has_checks = self.checks.wanted.iter().any(|&version| !self.troubles.is_waiting(version));
        let has_assessments = self.waiting_assessments().next().is_some();
        let is_all_done = self.jobs.all.is_empty() && !has_checks && !has_assessments && self.changes.is_some();
        match self.purpose {
            Purpose::Checks => is_all_done,
            Purpose::Run(Goal::Time(_)) if !is_playing && self.has_begun_enough() => {
                if has_checks {
                    log::warn!("the time is up, and some versions still wait for their check");
                }
                true
            }
            Purpose::Run(_) => is_all_done && has_nothing_to_play,
            Purpose::Serve(goes_on, _) => {
                if has_nothing_to_play && !is_playing && self.matches.take().is_some() {
                    self.may_have_matches = false;
                    match std::mem::take(&mut self.outcome.games) {
                        0 => {}
                        games => log::info!("played {}; resting", text::count(games, "game")),
                    }
                }
                !goes_on()
            }
        }
    }

    /// Whether the matches that have begun will reach the run's goal.
    fn has_begun_enough(&self) -> bool {
        let playing = self.jobs.all.iter().filter(|job| job.is_match()).count() as u64;
        match self.purpose {
            Purpose::Run(Goal::Games(games)) => {
                self.outcome.games + playing * u64::from(self.conditions.games) >= games
            }
            Purpose::Run(Goal::Time(time)) => self.began.elapsed() >= time,
            _ => false,
        }
    }

    /// An error from here is one of the database, which no job could go on without.
    fn end_job(&mut self, job: &Job, done: Result<Done>) -> Result<()> {
        // A server waits for its launchers to be put right. Any other command says once that they do not work.
        if let (Err(_), Some(remote), Purpose::Checks | Purpose::Run(_)) =
            (&done, self.hosts.workers.remote, self.purpose)
        {
            remote.check_launchers()?;
        }
        if let Task::Trial(trial) = &job.task {
            match done {
                Ok(Done::Tried(findings, score)) => trial.finish(findings, score),
                Ok(_) | Err(Error::Interrupted) => {}
                Err(error) => trial.fail(&error),
            }
            self.observer.trial_progress();
            return Ok(());
        }
        if let Some(id) = job.assessment() {
            match done {
                Ok(Done::Assessed(assessed)) => self.assessments.store(id, assessed, self.since)?,
                Ok(_) => {}
                Err(error) => self.fail_assessment(id, error),
            }
            return Ok(());
        }
        let version = job.versions()[0];
        if let (Task::Match(versions), Some(matches)) = (&job.task, &mut self.matches) {
            matches.finish(*versions, job.worked);
        }
        let stored = match done {
            Ok(Done::Checked(result)) => {
                let version = &self.entries.versions[version].version;
                self.checked += 1;
                let stored = self.ladder.store.finish_check(version, &result, self.since);
                if let (Ok(true), Purpose::Serve(..)) = (&stored, self.purpose) {
                    let verdict = if result.failure().is_some() { "rejected" } else { "has passed" };
                    log::info!("{} is checked, and {verdict}", version.name());
                }
                stored.map(drop)
            }
            Ok(Done::Built | Done::Tried(..) | Done::Assessed(_)) => Ok(()),
            Ok(Done::Played(end)) => return self.end_match(job, *end),
            Err(error) => {
                self.fail(job.versions(), error);
                if !job.is_match() {
                    self.observer.check_progress(version, CheckStage::Ended);
                }
                return Ok(());
            }
        };
        self.observer.check_progress(version, CheckStage::Ended);
        self.checks.forget_work(&self.entries.versions[version].version.bot);
        self.troubles.clear(version);
        self.changes = None;
        stored
    }

    fn end_match(&mut self, job: &Job, end: MatchEnd) -> Result<()> {
        match end {
            MatchEnd::Played(played, timing) => {
                let games = played.score.games;
                if let Some(matches) = &mut self.matches
                    && matches.store(played, timing)?
                {
                    self.outcome.games += u64::from(games);
                }
                self.note_match_time(job.worked);
                job.versions().iter().for_each(|&version| self.troubles.clear(version));
            }
            MatchEnd::StoppedWorking(versions) => {
                for (version, why) in versions {
                    self.fail(&[version], Error::Failed(format!("it passed its check, but now fails it: {why}")));
                }
            }
        }
        Ok(())
    }

    fn fail_assessment(&mut self, id: &AssessmentId, error: Error) {
        match id.version {
            Some(version) => self.fail(&[version], error),
            // A builtin's moves are only for finding copies. They are tried again when the log next changes.
            None => self.assessments.waiting.retain(|waiting| waiting.id != *id),
        }
    }

    /// The first of the versions waits for a while. Nothing counts against any of them.
    fn fail(&mut self, versions: &[VersionId], error: Error) {
        match error {
            // The queue has stopped this job, or is about to stop itself.
            Error::Interrupted => {}
            Error::Shortage(cause) if self.jobs.workers() > 1 => {
                log::warn!("{cause}; going on with fewer workers");
                self.jobs.halve_workers();
            }
            error => {
                self.troubles.add(&self.entries.versions[versions[0]].version, error);
                self.changes = None;
            }
        }
    }
}
