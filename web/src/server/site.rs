//! What all requests and background threads share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use axum::http::StatusCode;
use referee_engine::audience;
use referee_engine::error::{Error, Result};
use referee_engine::export::Evidence;
use referee_engine::ladder::{Ladder, LadderResult, Serving, TrialReport, UploadLog};
use referee_engine::pool::Workers;
use referee_engine::prepare::Installed;
use referee_engine::record::Finding;
use referee_engine::spec::{CheckStage, ReportedStatus, Status, VersionId};
use referee_engine::system::{Cancel, lock};
use referee_engine::text::Untrusted;
use tokio::sync::{Semaphore, watch};

use super::failure::{Failure, Reply, refuse};
use super::person::BrowserMatch;
use super::refusals;
use super::reviews::Reviews;
use super::snapshot::Snapshot;

pub struct Site {
    pub path: PathBuf,
    /// Set when the server is to stop.
    pub cancel: Cancel,
    /// It also changes, without new results, when a version's check moves on.
    pub latest: watch::Sender<Arc<Snapshot>>,
    /// Held while a snapshot is made, so that an older one cannot replace a newer.
    pub refreshing: Mutex<()>,
    /// For tokens and findings, which must be read afresh. `None` if the site shows a run.
    pub ladder: Option<Mutex<Ladder>>,
    /// It has the ladder's settings as they are now. `None` if the site shows a run.
    pub serving: Option<Serving>,
    pub workers: Workers,
    /// Two ladders on one host must not share a cookie.
    pub cookie_name: String,
    /// The versions that are being checked. One whose check has ended stays until `latest` has its verdict.
    pub checking: Mutex<HashMap<VersionId, CheckStage>>,
    pub uploads: UploadLog,
    /// Trials are counted apart, so that they cannot use up an entrant's uploads before a deadline.
    pub trial_uploads: UploadLog,
    /// The matches that people are playing, by their secret ids.
    pub browser_matches: Mutex<HashMap<String, Arc<BrowserMatch>>>,
    pub reviews: Reviews,
    /// Only a few pages are put together at a time, and a few uploads unpacked. That bounds both memory and load.
    pub page_turn: Arc<Semaphore>,
    pub upload_turn: Arc<Semaphore>,
    pub event_streams: Arc<Semaphore>,
}

impl Site {
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.latest.borrow().clone()
    }

    /// Reads the results again, and tells every open page.
    pub fn refresh(&self) -> Result<()> {
        let _refreshing = lock(&self.refreshing);
        let ended = self.ended_checks();
        self.latest.send_replace(Snapshot::read(&self.path, self.serving.as_ref())?.into());
        lock(&self.checking).retain(|version, stage| *stage != CheckStage::Ended || !ended.contains(version));
        Ok(())
    }

    /// The checks whose verdicts the site does not show yet.
    pub fn ended_checks(&self) -> Vec<VersionId> {
        let checking = lock(&self.checking);
        checking.iter().filter(|(_, stage)| **stage == CheckStage::Ended).map(|(version, _)| *version).collect()
    }

    /// Reads something from the ladder. A site that shows a run gives the empty value instead.
    pub fn read_ladder<T: Default>(&self, read: impl FnOnce(&Ladder) -> Result<T>) -> Result<T> {
        match &self.ladder {
            Some(ladder) => read(&lock(ladder)),
            None => Ok(T::default()),
        }
    }

    /// Asks the ladder, with its settings as they are now, to do something for an entrant.
    pub fn ask_ladder<T>(&self, ask: impl FnOnce(&Ladder) -> LadderResult<T>) -> Reply<T> {
        ask(&self.open_ladder()?).map_err(|error| refusals::translate(&self.snapshot(), error))
    }

    /// The same for a member of staff, whose name then goes into the log.
    pub fn ask_ladder_as<T>(&self, staff: &Untrusted, ask: impl FnOnce(&Ladder) -> LadderResult<T>) -> Reply<T> {
        let ladder = self.open_ladder()?.acting_as(Some(staff.clone()));
        ask(&ladder).map_err(|error| refusals::translate(&self.snapshot(), error))
    }

    fn open_ladder(&self) -> Reply<Ladder> {
        match &self.serving {
            Some(serving) => Ok(serving.ladder()?),
            None => refuse(StatusCode::FORBIDDEN, "this site only shows a run, and takes no entries"),
        }
    }

    /// What the ladder's record says of each entrant. It is worked out once for each snapshot.
    pub fn evidence<'a>(&self, snapshot: &'a Snapshot) -> Result<&'a Evidence> {
        snapshot.evidence.get_or_make(|| {
            self.serving.as_ref().map_or(Ok(Evidence::default()), |serving| serving.ladder()?.evidence(None))
        })
    }

    /// What bots can use here. A site that shows a run has nothing to say of that.
    pub fn installed(&self) -> Result<Installed> {
        self.serving.as_ref().map_or(Ok(Installed::default()), |serving| serving.installed(self.workers))
    }

    /// An entrant's newest trial, as they may see it.
    pub fn trial_of(&self, bot: &Untrusted) -> Option<TrialReport> {
        let report = self.serving.as_ref()?.trials.newest_of(bot)?;
        let snapshot = self.snapshot();
        let given = snapshot.ladder_file.as_ref().and_then(|file| file.entry.as_ref());
        Some(TrialReport { steps: audience::trial_findings(&snapshot.contest, given, &report.steps), ..report })
    }

    pub fn findings(&self, version: VersionId) -> Result<Vec<Finding>> {
        self.read_ladder(|ladder| ladder.findings(version))
    }

    pub fn status_of(&self, version: VersionId, status: Status) -> ReportedStatus {
        let is_being_checked = lock(&self.checking).contains_key(&version);
        if status == Status::Queued && is_being_checked { ReportedStatus::Checking } else { status.into() }
    }

    pub fn is_building(&self, version: VersionId) -> bool {
        lock(&self.checking).get(&version) == Some(&CheckStage::Building)
    }

    /// Works on the latest snapshot, off the thread that answers requests, when it is this request's turn.
    pub async fn work<T: Send + 'static>(
        self: &Arc<Site>,
        task: impl FnOnce(&Site, &Snapshot) -> Reply<T> + Send + 'static,
    ) -> Reply<T> {
        let turn = self.page_turn.clone().acquire_owned().await;
        let site = self.clone();
        blocking(move || {
            // The turn goes with the task, which runs to its end even if the caller has gone.
            let _turn = turn;
            task(&site, &site.snapshot())
        })
        .await
    }
}

pub async fn blocking<T: Send + 'static>(task: impl FnOnce() -> Reply<T> + Send + 'static) -> Reply<T> {
    let done = tokio::task::spawn_blocking(task).await;
    done.map_err(|error| Failure::Internal(Error::Failed(error.to_string())))?
}
