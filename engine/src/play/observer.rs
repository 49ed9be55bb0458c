//! How far the work has come, for a progress bar.

use crate::schedule::Evidence;
use crate::spec::{CheckStage, VersionId};

/// Follows the work from the thread that started it.
pub trait Observer {
    /// Called often, also when the number has not changed.
    fn progress(&mut self, _done: u64) {}

    /// In a sequential test, this is called instead of `progress`.
    fn evidence(&mut self, _evidence: &Evidence, _games: u64) {}

    /// On a ladder, this is called instead of `progress`.
    fn ladder_progress(&mut self, _progress: LadderProgress) {}

    /// On a ladder, a version's check has moved on.
    fn check_progress(&mut self, _version: VersionId, _stage: CheckStage) {}

    /// A trial upload has begun or ended.
    fn trial_progress(&mut self) {}
}

/// For work that nobody watches.
impl Observer for () {}

#[derive(Clone, Copy, Default)]
pub struct LadderProgress {
    /// How many of the active versions have a settled rating.
    pub settled: usize,
    pub active: usize,
    /// The games of this run.
    pub games: u64,
}
