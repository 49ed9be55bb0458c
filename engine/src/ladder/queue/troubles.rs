//! The versions whose last job failed through no fault of theirs. They wait, and everyone else goes on.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::error::Error;
use crate::spec::{Status, Version, VersionId};

/// The pause before the next try doubles from the first to the longest.
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

struct Trouble {
    error: Error,
    pause: Duration,
    /// `None` once it is due to be tried again.
    waits_until: Option<Instant>,
}

#[derive(Default)]
pub(super) struct Troubles {
    all: BTreeMap<VersionId, Trouble>,
}

impl Troubles {
    /// Warns of it, unless it is the same as last time.
    pub(super) fn add(&mut self, version: &Version, error: Error) {
        let last = self.all.remove(&version.id);
        if last.as_ref().is_none_or(|last| last.error.to_string() != error.to_string()) {
            match version.status {
                Status::Queued => log::warn!("{} still waits, as it cannot be checked here: {error}", version.name()),
                _ => log::warn!("{} is left out, as it cannot run here: {error}", version.name()),
            }
        }
        let pause = last.map_or(FIRST_PAUSE, |last| (last.pause * 2).min(LONGEST_PAUSE));
        self.all.insert(version.id, Trouble { error, pause, waits_until: Some(Instant::now() + pause) });
    }

    /// A job of this version has gone well.
    pub(super) fn clear(&mut self, version: VersionId) {
        if !self.is_waiting(version) {
            self.all.remove(&version);
        }
    }

    pub(super) fn is_waiting(&self, version: VersionId) -> bool {
        self.all.get(&version).is_some_and(|trouble| trouble.waits_until.is_some())
    }

    /// Ends the pauses that are over. Returns whether there were any.
    pub(super) fn end_pauses(&mut self) -> bool {
        let now = Instant::now();
        let ended = self.all.values_mut().filter_map(|trouble| trouble.waits_until.take_if(|time| *time <= now));
        ended.count() > 0
    }

    pub(super) fn versions(&self) -> impl Iterator<Item = VersionId> {
        self.all.keys().copied()
    }
}
