//! Reading a ladder: its results, through the same interface as a run's, and its checks.

use std::collections::BTreeMap;
use std::path::Path;

use super::folder::{Ladder, folder_of};
use super::preparing::spec_of;
use crate::error::Result;
use crate::record::Finding;
use crate::results::Results;
use crate::spec::{Exclusion, LADDER_FILE, LadderState, Lineup, PerVersion, Version, VersionId, Versions};
use crate::store::ladder::{LADDER_DATABASE, LadderStore, StoredVersion};

pub fn is_ladder(path: &Path) -> bool {
    let folder = folder_of(path);
    folder.join(LADDER_FILE).exists() && folder.join(LADDER_DATABASE).exists()
}

/// Opens a results file, or a ladder's folder.
pub fn open_results(path: &Path) -> Result<Results> {
    if is_ladder(path) { Ladder::open(path)?.results() } else { Results::open(path) }
}

impl Ladder {
    /// The ladder as it stands now, with each version as one bot.
    pub fn results(&self) -> Result<Results> {
        Results::of_ladder(&self.path, LadderStore::open(&self.path)?, |store| {
            let stored = store.versions()?;
            let versions = versions_of(&stored);
            let lineup = Lineup {
                bots: stored.iter().map(|stored| spec_of(stored).inside(&self.files_of(stored))).collect(),
                excluded: never_passed(&versions),
                skipped: Vec::new(),
                roster: self.file.read_roster()?,
            };
            Ok(LadderState {
                name: self.file.name.clone().unwrap_or_else(|| "ladder".into()),
                seed: store.seed()?,
                conditions: self.conditions_of_games()?,
                lineup,
                versions,
                settled_within: self.file.settled_within.into(),
                file: self.dir.join(LADDER_FILE),
                default_anchor: self.file.anchor.clone(),
            })
        })
    }

    /// The steps of a version's last check.
    pub fn findings(&self, version: VersionId) -> Result<Vec<Finding>> {
        self.store.findings(version)
    }

    /// A number that changes whenever something other than this `Ladder` has changed the ladder.
    pub fn change_count(&self) -> Result<i64> {
        self.store.change_count()
    }
}

pub(super) fn versions_of(stored: &PerVersion<StoredVersion>) -> Versions {
    Versions { all: stored.iter().map(|stored| stored.version.clone()).collect() }
}

/// The bots that have had no version accepted, each with the reason for its last.
fn never_passed(versions: &Versions) -> Vec<Exclusion> {
    let mut last: BTreeMap<_, _> = versions.all.iter().map(|version| (&version.bot, version)).collect();
    for version in versions.all.iter().filter(|version| version.has_passed()) {
        last.remove(&version.bot);
    }
    let exclusion = |version: &Version| {
        let reason = version.reason.clone().unwrap_or_else(|| "it has not been checked yet".into());
        Exclusion { name: version.bot.clone(), reason }
    };
    last.into_values().map(exclusion).collect()
}
