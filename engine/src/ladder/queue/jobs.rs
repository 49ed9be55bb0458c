//! The jobs that have begun: starting, holding and stopping them, and hearing how they end.

use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::assessment_job::Assessed;
use super::match_job::MatchEnd;
use crate::error::{Error, Result};
use crate::ladder::trial_uploads::{BegunTrial, TrialScore};
use crate::pool::{Thread, Threads, Workers};
use crate::record::Finding;
use crate::remote::Remote;
use crate::spec::{CheckStage, VersionId};
use crate::store::ladder::{AssessmentId, CheckResult};
use crate::system::Cancel;

/// Besides one for each worker, this many long checks, sleeping builds and matches may be under way, of each kind.
/// A job that stands still uses no core, but keeps its memory.
const EXTRA_JOBS: usize = 16;
/// For this long after a shortage, there are fewer workers.
const SHORTAGE_TIME: Duration = Duration::from_secs(30);

pub(super) enum Task {
    /// A check, or only the build of a version that has passed. Its entrant's lock is held until the job is dropped.
    Check {
        version: VersionId,
        _entrant_lock: File,
    },
    /// The first is the version that it is played for.
    Match([VersionId; 2]),
    Trial(BegunTrial),
    /// A milestone's games, or those that show copies.
    Assessment(AssessmentId),
}

pub(super) enum Done {
    Checked(CheckResult),
    Built,
    Assessed(Assessed),
    Played(Box<MatchEnd>),
    Tried(Vec<Finding>, Option<TrialScore>),
}

pub(super) struct Job {
    id: u64,
    pub(super) task: Task,
    pub(super) cancel: Cancel,
    /// How long it has had a worker.
    pub(super) worked: Duration,
    thread: Option<Thread>,
}

pub(super) enum News {
    Stage(VersionId, CheckStage),
    Ended(Box<Job>, Result<Done>),
}

enum Message {
    Stage(VersionId, CheckStage),
    Ended(u64, Result<Done>),
}

/// Dropping it stops every job, and waits for them.
pub(super) struct Jobs {
    /// Oldest first.
    pub(super) all: Vec<Job>,
    workers: usize,
    most_of_a_kind: usize,
    /// When the last shortage was, and how many workers it left.
    shortage: Option<(Instant, usize)>,
    /// With this, there are as many workers as it has slots just now.
    remote: Option<&'static Remote>,
    /// Those that matches are kept on. It is empty if they may use any.
    cores: Vec<usize>,
    threads: Threads,
    next_id: u64,
    sender: Sender<Message>,
    messages: Receiver<Message>,
}

impl Job {
    pub(super) fn versions(&self) -> &[VersionId] {
        match &self.task {
            Task::Check { version, .. } => std::slice::from_ref(version),
            Task::Match(versions) => versions,
            Task::Trial(_) => &[],
            Task::Assessment(id) => id.version.as_slice(),
        }
    }

    /// The version that it checks or builds.
    pub(super) fn checked_version(&self) -> Option<VersionId> {
        match self.task {
            Task::Check { version, .. } => Some(version),
            Task::Match(_) | Task::Trial(_) | Task::Assessment(_) => None,
        }
    }

    pub(super) fn assessment(&self) -> Option<&AssessmentId> {
        if let Task::Assessment(id) = &self.task { Some(id) } else { None }
    }

    pub(super) fn is_match(&self) -> bool {
        matches!(self.task, Task::Match(_))
    }
}

impl Jobs {
    pub(super) fn new(wanted: Workers) -> Result<Jobs> {
        let workers = wanted.count_within_file_limit()?;
        // Up to two short checks for each worker, and three kinds of other jobs.
        let room = Workers::jobs_within_file_limit(2 * workers + 3 * (workers + EXTRA_JOBS));
        let most_of_a_kind = (room.saturating_sub(2 * workers) / 3).max(workers);
        let (sender, messages) = mpsc::channel();
        let threads = Threads::default();
        Ok(Jobs {
            all: Vec::new(),
            workers,
            most_of_a_kind,
            shortage: None,
            remote: wanted.remote,
            cores: wanted.cores(workers),
            threads,
            next_id: 0,
            sender,
            messages,
        })
    }

    pub(super) fn workers(&self) -> usize {
        self.workers_in_shortage().or(self.remote_slots()).unwrap_or(self.workers)
    }

    /// It is at least 1, as it takes a job that waits to get the workers started.
    fn remote_slots(&self) -> Option<usize> {
        self.remote.map(|remote| remote.slots().max(1))
    }

    /// How many long checks may be under way, how many sleeping builds, and how many matches.
    pub(super) fn most_of_a_kind(&self) -> usize {
        let of_remote = self.remote_slots().map(|slots| slots + EXTRA_JOBS);
        self.workers_in_shortage().or(of_remote).unwrap_or(self.most_of_a_kind)
    }

    fn workers_in_shortage(&self) -> Option<usize> {
        self.shortage.filter(|(since, _)| since.elapsed() < SHORTAGE_TIME).map(|(_, workers)| workers)
    }

    pub(super) fn halve_workers(&mut self) {
        self.shortage = Some((Instant::now(), self.workers().div_ceil(2)));
    }

    pub(super) fn start(
        &mut self,
        task: Task,
        work: impl FnOnce(&Cancel, &dyn Fn(CheckStage)) -> Result<Done> + Send + 'static,
    ) -> Result<()> {
        let id = self.next_id;
        self.next_id += 1;
        let mut job = Job { id, task, cancel: Cancel::default(), worked: Duration::ZERO, thread: None };
        let version = job.checked_version();
        let cancel = job.cancel.clone();
        let sender = self.sender.clone();
        // A build may use every core.
        let others = self.all.iter().filter_map(|job| Some((job.thread.as_ref()?, &job.cancel)));
        let core = Thread::freest_core(&self.cores, others).filter(|_| job.is_match());
        job.thread = Some(self.threads.start(core, move || {
            let on_stage = |stage| drop(version.map(|version| sender.send(Message::Stage(version, stage))));
            let done = panic::catch_unwind(AssertUnwindSafe(|| work(&cancel, &on_stage)));
            let done = done.unwrap_or_else(|_| Err(Error::Failed("the referee met a bug of its own".into())));
            let _ = sender.send(Message::Ended(id, done));
        })?);
        self.all.push(job);
        Ok(())
    }

    /// Waits up to this long for a job to report.
    pub(super) fn news(&mut self, wait: Duration) -> Option<News> {
        match self.messages.recv_timeout(wait).ok()? {
            Message::Stage(version, stage) => Some(News::Stage(version, stage)),
            Message::Ended(id, done) => {
                let mut job = self.all.remove(self.all.iter().position(|job| job.id == id)?);
                let most_kept = 2 * self.workers();
                self.threads.give_back(job.thread.take()?, most_kept);
                Some(News::Ended(job.into(), done))
            }
        }
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        for job in &self.all {
            job.cancel.set();
        }
        // No lock may be given up while its job still runs.
        for job in &mut self.all {
            job.thread = None;
        }
    }
}
