//! Which of the queue's jobs go on, stand still, begin or stop.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::assessments::Waiting;
use super::jobs::{Done, Job, News, Task};
use super::{Goal, Purpose, Queue};
use crate::ladder::trial_uploads::TrialUploads;
use crate::schedule::{Claim, LONG_CHECK, Offer, Work, share_workers};
use crate::spec::{Status, VersionId};
use crate::store::ladder::AssessmentId;
use crate::text::Untrusted;

/// A match is long once it has taken this many times as long as is usual, within these bounds.
const LONG_MATCH_FACTOR: u32 = 4;
const LONG_MATCH_AT_LEAST: Duration = Duration::from_secs(2);
const LONG_MATCH_AT_MOST: Duration = Duration::from_secs(30);
/// What is usual is judged from this many matches.
const RECENT_MATCHES: usize = 31;
/// A version in this many long matches gets another only if a worker is spare. One could be its opponent's doing.
const LONG_MATCHES_EACH: usize = 2;

/// Who makes a claim.
enum Claimant {
    /// The job with this index.
    Begun(usize),
    Waiting(VersionId),
    /// This entrant's trial, which has not begun.
    Trial(Untrusted),
    Assessment(Waiting),
}

impl Queue<'_> {
    /// Returns true if a worker was spare, and there was no match for it.
    pub(super) fn choose_jobs(&mut self) -> bool {
        self.stop_needless_jobs();
        let is_last = !self.jobs.all.iter().any(Job::is_match);
        if let Some(matches) = &mut self.matches {
            matches.fit_if_due(is_last);
        }
        let (claimants, claims): (Vec<Claimant>, Vec<Claim>) = self.claims().into_iter().unzip();
        let mut has_nothing_to_play = false;
        let chosen = share_workers(self.jobs.workers(), self.began.elapsed(), &claims, &mut |offer| {
            let has_begun = self.begin_match(offer);
            has_nothing_to_play = !has_begun && offer == Offer::SpareWorker;
            has_begun
        });
        for (index, claimant) in claimants.into_iter().enumerate() {
            match (claimant, chosen.contains(&index)) {
                (Claimant::Begun(job), true) => self.jobs.all[job].cancel.release(),
                (Claimant::Begun(job), false) => self.jobs.all[job].cancel.hold(),
                (Claimant::Waiting(version), true) => {
                    if let Err(error) = self.checks.start(version, &self.entries, &mut self.hosts, &mut self.jobs) {
                        self.fail(&[version], error);
                    }
                }
                (Claimant::Trial(bot), true) => self.begin_trial(&bot),
                (Claimant::Assessment(waiting), true) => self.begin_assessment(waiting),
                (_, false) => {}
            }
        }
        has_nothing_to_play
    }

    fn stop_needless_jobs(&self) {
        let mut long_checks = 0;
        for job in self.jobs.all.iter().filter(|job| !job.cancel.is_set()) {
            let is_needed = match job.task {
                Task::Match(versions) => {
                    self.matches.as_ref().is_some_and(|matches| versions.iter().all(|&id| matches.can_play(id)))
                }
                Task::Assessment(ref id) => self.assessments.waiting.iter().any(|waiting| waiting.id == *id),
                Task::Check { .. } | Task::Trial(_) => {
                    let is_long = self.work_of(job) == Work::LongCheck;
                    long_checks += usize::from(is_long && !job.cancel.is_idle());
                    // One too many has only just become long, so little is lost when it begins again later.
                    let has_room = !is_long || job.cancel.is_idle() || long_checks <= self.jobs.most_of_a_kind();
                    has_room && self.is_worth_finishing(job, is_long || job.cancel.is_idle())
                }
            };
            if !is_needed {
                job.cancel.set();
            }
        }
    }

    /// A slow check gives way to the same entrant's newer version, and a quick one may as well end.
    fn is_worth_finishing(&self, job: &Job, is_slow: bool) -> bool {
        let Some(version) = job.checked_version() else {
            return !matches!(&job.task, Task::Trial(trial) if trial.is_replaced());
        };
        match self.entries.versions[version].version.status {
            Status::Queued => !is_slow || self.checks.wanted.contains(&version),
            status => status == Status::Active,
        }
    }

    fn claims(&self) -> Vec<(Claimant, Claim)> {
        let mut claims = Vec::new();
        let mut sleeping = 0;
        for (index, job) in self.jobs.all.iter().enumerate().filter(|(_, job)| !job.cancel.is_set()) {
            // A build that sleeps needs no worker.
            if job.cancel.is_idle() && sleeping < self.jobs.most_of_a_kind() {
                sleeping += 1;
                job.cancel.release();
                continue;
            }
            let worked = self.worked_by(job);
            let work = if job.cancel.is_idle() { Work::LongCheck } else { self.work_of(job) };
            claims.push((Claimant::Begun(index), Claim { work, worked, has_begun: true }));
        }

        let checks = self.jobs.all.iter().filter_map(Job::checked_version);
        let being_checked: BTreeSet<&Untrusted> = checks.map(|version| self.bot_of(version)).collect();
        let long_checks = claims.iter().filter(|(_, claim)| claim.work == Work::LongCheck).count();
        for &version in &self.checks.wanted {
            let bot = self.bot_of(version);
            let worked = self.checks.worked(bot);
            let work = check_work(worked);
            let has_room = work == Work::ShortCheck || long_checks < self.jobs.most_of_a_kind();
            let must_wait =
                being_checked.contains(bot) || self.checks.is_locked(bot) || self.troubles.is_waiting(version);
            if has_room && !must_wait {
                claims.push((Claimant::Waiting(version), Claim { work, worked, has_begun: false }));
            }
        }
        // They come last, so that among equals a real upload goes first.
        for (bot, worked) in self.trials().map(TrialUploads::waiting).unwrap_or_default() {
            let work = check_work(worked);
            if work == Work::ShortCheck || long_checks < self.jobs.most_of_a_kind() {
                claims.push((Claimant::Trial(bot), Claim { work, worked, has_begun: false }));
            }
        }
        let begun: Vec<&AssessmentId> = self.jobs.all.iter().filter_map(Job::assessment).collect();
        let room = self.jobs.workers().saturating_sub(begun.len());
        for waiting in self.waiting_assessments().filter(|waiting| !begun.contains(&&waiting.id)).take(room) {
            let claim = Claim { work: Work::LongMatch, worked: Duration::ZERO, has_begun: false };
            claims.push((Claimant::Assessment(waiting.clone()), claim));
        }
        claims
    }

    /// Those whose version is not waiting after some trouble.
    pub(super) fn waiting_assessments(&self) -> impl Iterator<Item = &Waiting> {
        let can_play = |waiting: &&Waiting| waiting.id.version.is_none_or(|version| !self.troubles.is_waiting(version));
        self.assessments.waiting.iter().filter(can_play)
    }

    fn begin_assessment(&mut self, waiting: Waiting) {
        let job = self.assessments.job(&waiting, &self.entries, &mut self.hosts, &self.checks.rules);
        let task = Task::Assessment(waiting.id.clone());
        let begun = job.and_then(|job| self.jobs.start(task, move |cancel, _| Ok(Done::Assessed(job.run(cancel)?))));
        if let Err(error) = begun {
            self.fail_assessment(&waiting.id, error);
        }
    }

    fn trials(&self) -> Option<&TrialUploads> {
        match self.purpose {
            Purpose::Serve(_, trials) => Some(trials),
            Purpose::Checks | Purpose::Run(_) => None,
        }
    }

    fn begin_trial(&mut self, bot: &Untrusted) {
        let Some(trial) = self.trials().and_then(|trials| trials.begin(bot)) else { return };
        // A trial that could not begin has its verdict, or else waits for the next try.
        let _ = self.checks.start_trial(trial, &self.entries, &mut self.hosts, &mut self.jobs);
        self.observer.trial_progress();
    }

    /// How much of a worker it has had. For a check, that includes its entrant's earlier ones that gave no verdict.
    fn worked_by(&self, job: &Job) -> Duration {
        match &job.task {
            Task::Check { version, .. } => self.checks.worked(self.bot_of(*version)),
            Task::Trial(trial) => trial.worked(),
            Task::Match(_) | Task::Assessment(_) => job.worked,
        }
    }

    fn begin_match(&mut self, offer: Offer) -> bool {
        let playing = self.jobs.all.iter().filter(|job| job.is_match()).count();
        if playing >= self.jobs.most_of_a_kind() || self.has_begun_enough() {
            return false;
        }
        let busy = if offer == Offer::ItsTurn { self.in_many_long_matches() } else { Vec::new() };
        let is_endless = matches!(self.purpose, Purpose::Run(Goal::Games(_) | Goal::Time(_)));
        let Some(matches) = &mut self.matches else { return false };
        let Some(next) = matches.next(is_endless, &busy, &self.checks.rules) else { return false };
        let versions = next.versions;
        let play = move |cancel: &_, _: &dyn Fn(_)| Ok(Done::Played(next.play(cancel)?.into()));
        if let Err(error) = self.jobs.start(Task::Match(versions), play) {
            matches.finish(versions, Duration::ZERO);
            self.fail(&versions, error);
        }
        true
    }

    fn in_many_long_matches(&self) -> Vec<VersionId> {
        let mut counts: BTreeMap<VersionId, usize> = BTreeMap::new();
        for job in self.jobs.all.iter().filter(|job| job.is_match() && self.work_of(job) == Work::LongMatch) {
            for &version in job.versions() {
                *counts.entry(version).or_default() += 1;
            }
        }
        counts.into_iter().filter(|&(_, count)| count >= LONG_MATCHES_EACH).map(|(version, _)| version).collect()
    }

    fn work_of(&self, job: &Job) -> Work {
        match job.task {
            Task::Check { .. } | Task::Trial(_) => check_work(self.worked_by(job)),
            Task::Match(_) if job.worked < LONG_MATCH_AT_LEAST || job.worked < self.long_match() => Work::ShortMatch,
            Task::Match(_) | Task::Assessment(_) => Work::LongMatch,
        }
    }

    fn long_match(&self) -> Duration {
        let mut times = Vec::from(self.match_times.clone());
        times.sort_unstable();
        let usual = times.get(times.len() / 2).copied().unwrap_or_default();
        (usual * LONG_MATCH_FACTOR).min(LONG_MATCH_AT_MOST)
    }

    pub(super) fn note_match_time(&mut self, worked: Duration) {
        self.match_times.push_front(worked);
        self.match_times.truncate(RECENT_MATCHES);
    }

    /// Charges this time to the jobs that have had a worker, and to one that has just ended.
    pub(super) fn add_work(&mut self, time: Duration, news: Option<&mut News>) {
        let ended = match news {
            Some(News::Ended(job, _)) => Some(&mut **job),
            _ => None,
        };
        for job in self.jobs.all.iter_mut().chain(ended) {
            if !job.cancel.is_held() && !job.cancel.is_idle() {
                job.worked += time;
                match &job.task {
                    Task::Check { version, .. } => {
                        self.checks.add_work(&self.entries.versions[*version].version.bot, time)
                    }
                    Task::Trial(trial) => trial.add_work(time),
                    Task::Match(_) | Task::Assessment(_) => {}
                }
            }
        }
    }

    fn bot_of(&self, version: VersionId) -> &Untrusted {
        &self.entries.versions[version].version.bot
    }
}

fn check_work(worked: Duration) -> Work {
    if worked < LONG_CHECK { Work::ShortCheck } else { Work::LongCheck }
}
