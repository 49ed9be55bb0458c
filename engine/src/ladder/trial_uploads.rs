//! Uploads that an entrant only wants to try. They are built, checked and briefly played, and never become versions.
//!
//! They live only as long as the server does, and leave nothing in the ladder's log.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::prepare::remove_folder;
use crate::record::{Finding, Grade, Step};
use crate::spec::BotSpec;
use crate::system::lock;
use crate::text::{self, Untrusted};

/// What its entrant is told of a trial. Scripts depend on these fields: add, but never rename or remove.
#[derive(Clone, Serialize, Deserialize)]
pub struct TrialReport {
    pub bot: Untrusted,
    #[serde(rename = "trial")]
    pub id: u64,
    pub status: TrialStatus,
    pub steps: Vec<Finding>,
    /// `None` unless it has passed.
    pub result: Option<TrialScore>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TrialStatus {
    Queued,
    Checking,
    Passed,
    Rejected,
}

/// How a trial's short match went.
#[derive(Clone, Serialize, Deserialize)]
pub struct TrialScore {
    pub against: Untrusted,
    pub games: u32,
    pub wins: u32,
    pub faults: u64,
    pub shots_per_win: Option<f64>,
}

impl TrialStatus {
    pub fn is_waiting(self) -> bool {
        matches!(self, TrialStatus::Queued | TrialStatus::Checking)
    }
}

impl fmt::Display for TrialStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for TrialScore {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let games = text::count(self.games.into(), "game");
        write!(formatter, "It won {} of {games} against {}", self.wins, self.against)?;
        if let Some(shots) = self.shots_per_win {
            write!(formatter, ", in {shots:.1} shots a win")?;
        }
        match self.faults {
            0 => write!(formatter, ", and made no fault."),
            faults => write!(formatter, ", and made {}.", text::count(faults, "fault")),
        }
    }
}

/// Each entrant's newest trial.
#[derive(Clone, Default)]
pub struct TrialUploads(Arc<Mutex<BTreeMap<Untrusted, Entry>>>);

struct Entry {
    report: TrialReport,
    /// `None` once it has its verdict.
    files: Option<Arc<TrialFiles>>,
    /// How much of a worker it has had. A trial that replaces a waiting one takes that over.
    worked: Duration,
}

/// The folder is removed when this is dropped.
pub(super) struct TrialFiles {
    /// Its command's `dir` is from `source`.
    pub(super) spec: BotSpec,
    pub(super) folder: PathBuf,
    pub(super) source: PathBuf,
}

impl Drop for TrialFiles {
    fn drop(&mut self) {
        // What cannot be removed only takes room, until the next server starts.
        let _ = remove_folder(&self.folder);
    }
}

/// A trial that a job is working on. If it is dropped without a verdict, the trial waits again.
pub(super) struct BegunTrial {
    all: TrialUploads,
    pub(super) bot: Untrusted,
    id: u64,
    pub(super) files: Arc<TrialFiles>,
}

impl TrialUploads {
    pub fn newest_of(&self, bot: &Untrusted) -> Option<TrialReport> {
        lock(&self.0).get(bot).map(|entry| entry.report.clone())
    }

    pub(super) fn add(&self, bot: &Untrusted, files: TrialFiles) -> TrialReport {
        let mut all = lock(&self.0);
        let replaced = all.remove(bot);
        // By the clock, so that a restarted server does not give the same id again.
        let now = Timestamp::now().as_millisecond().unsigned_abs();
        let id = replaced.as_ref().map_or(now, |entry| now.max(entry.report.id + 1));
        let worked = replaced.as_ref().map(|entry| entry.worked).unwrap_or_default();
        let report = TrialReport { bot: bot.clone(), id, status: TrialStatus::Queued, steps: Vec::new(), result: None };
        all.insert(bot.clone(), Entry { report: report.clone(), files: Some(files.into()), worked });
        // Removing the old one's files takes a moment, and nobody is to wait for that.
        drop(all);
        report
    }

    /// Each that has not begun, oldest first, with how much of a worker it has had before.
    pub(super) fn waiting(&self) -> Vec<(Untrusted, Duration)> {
        let all = lock(&self.0);
        let mut waiting: Vec<&Entry> =
            all.values().filter(|entry| entry.report.status == TrialStatus::Queued).collect();
        waiting.sort_by_key(|entry| entry.report.id);
        waiting.iter().map(|entry| (entry.report.bot.clone(), entry.worked)).collect()
    }

    pub(super) fn begin(&self, bot: &Untrusted) -> Option<BegunTrial> {
        let mut all = lock(&self.0);
        let entry = all.get_mut(bot)?;
        let files = entry.files.clone()?;
        entry.report.status = TrialStatus::Checking;
        Some(BegunTrial { all: self.clone(), bot: bot.clone(), id: entry.report.id, files })
    }
}

impl BegunTrial {
    /// Does nothing, and gives `None`, if its entrant has sent another since.
    fn with_entry<T>(&self, change: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        lock(&self.all.0).get_mut(&self.bot).filter(|entry| entry.report.id == self.id).map(change)
    }

    pub(super) fn is_replaced(&self) -> bool {
        self.with_entry(|_| ()).is_none()
    }

    pub(super) fn worked(&self) -> Duration {
        self.with_entry(|entry| entry.worked).unwrap_or_default()
    }

    pub(super) fn add_work(&self, time: Duration) {
        self.with_entry(|entry| entry.worked += time);
    }

    /// For the referee's own trouble, whose text may have paths in it.
    pub(super) fn fail(&self, error: &Error) {
        log::warn!("the trial of {} cannot be run here: {error}", self.bot);
        let why =
            "the site could not run this trial, which is no fault of the bot's\nTry again, or tell the organiser.";
        self.finish(vec![Finding::new(Step::Build, Grade::Failed, why)], None);
    }

    pub(super) fn finish(&self, steps: Vec<Finding>, result: Option<TrialScore>) {
        let status = if Finding::worst(&steps) == Grade::Failed { TrialStatus::Rejected } else { TrialStatus::Passed };
        let report = TrialReport { bot: self.bot.clone(), id: self.id, status, steps, result };
        self.with_entry(|entry| *entry = Entry { report, files: None, worked: Duration::ZERO });
    }
}

impl Drop for BegunTrial {
    fn drop(&mut self) {
        self.with_entry(|entry| {
            if entry.report.status == TrialStatus::Checking {
                entry.report.status = TrialStatus::Queued;
            }
        });
    }
}
