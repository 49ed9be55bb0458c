//! What all requests and background threads share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use referee_engine::error::{Error, Result};
use referee_engine::spec::Status;
use referee_engine::store::ladder::LadderStore;
use referee_engine::system::Cancel;
use referee_engine::text::Untrusted;
use tokio::sync::{Semaphore, watch};

use super::failure::{Failure, Reply};
use super::person::Duel;
use super::snapshot::Snapshot;

pub struct Site {
    pub path: PathBuf,
    pub log: fn(&str),
    /// Set when the server is to stop.
    pub cancel: Cancel,
    /// It also changes, without new results, when a version's check moves on.
    pub latest: watch::Sender<Arc<Snapshot>>,
    /// Held while a snapshot is made, so that an older one cannot replace a newer.
    pub refreshing: Mutex<()>,
    /// For tokens and findings, which must be read afresh. `None` if the site shows a run.
    pub store: Option<Mutex<LadderStore>>,
    /// Two ladders on one host must not share a cookie.
    pub cookie_name: String,
    /// The version that is being checked, and whether it is still being built.
    pub checking: Mutex<Option<(usize, bool)>>,
    /// Where a file is kept while it comes in.
    pub uploads_folder: PathBuf,
    pub uploads: Mutex<HashMap<Untrusted, UploadLog>>,
    /// The games that people are playing, by their secret ids.
    pub duels: Mutex<HashMap<String, Arc<Duel>>>,
    /// One page is put together at a time, and one upload unpacked. That bounds both memory and load.
    pub page_turn: Arc<Semaphore>,
    pub upload_turn: Arc<Semaphore>,
    pub event_streams: Arc<Semaphore>,
}

/// One entrant's recent uploads.
#[derive(Default)]
pub struct UploadLog {
    pub times: Vec<Instant>,
    pub is_sending: bool,
}

impl Site {
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.latest.borrow().clone()
    }

    /// Reads the results again, and tells every open page.
    pub fn refresh(&self) -> Result<()> {
        let _refreshing = lock(&self.refreshing);
        self.latest.send_replace(Snapshot::read(&self.path)?.into());
        Ok(())
    }

    pub fn with_store<T: Default>(&self, read: impl FnOnce(&LadderStore) -> Result<T>) -> Result<T> {
        self.store.as_ref().map_or_else(|| Ok(T::default()), |store| read(&lock(store)))
    }

    /// A version's status as entrants see it: `queued`, `building`, `checking`, `active`, `replaced` or `rejected`.
    pub fn stage_of(&self, id: usize, status: Status) -> &'static str {
        match (status, *lock(&self.checking)) {
            (Status::Queued, Some((checked, true))) if checked == id => "building",
            (Status::Queued, Some((checked, false))) if checked == id => "checking",
            (Status::Queued, _) => "queued",
            (Status::Active, _) => "active",
            (Status::Replaced | Status::Retired, _) => "replaced",
            (Status::Rejected, _) => "rejected",
        }
    }

    /// Works on the latest snapshot, off the thread that answers requests, when it is this request's turn.
    pub async fn work<T: Send + 'static>(
        self: &Arc<Site>,
        task: impl FnOnce(&Site, &Snapshot) -> Reply<T> + Send + 'static,
    ) -> Reply<T> {
        let (turn, site) = (self.page_turn.clone().acquire_owned().await, self.clone());
        // The turn goes with the task, which runs to its end even if the caller has gone.
        blocking(move || (task(&site, &site.snapshot()), turn).0).await
    }
}

pub async fn blocking<T: Send + 'static>(task: impl FnOnce() -> Reply<T> + Send + 'static) -> Reply<T> {
    let done = tokio::task::spawn_blocking(task).await;
    done.map_err(|error| Failure::Internal(Error::Failed(error.to_string())))?
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
