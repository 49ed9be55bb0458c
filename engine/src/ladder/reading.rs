//! Reading a ladder through the same interface as a run.

use std::collections::BTreeMap;
use std::path::Path;

use super::folder::{Ladder, folder_of, spec_of};
use crate::config::Draft;
use crate::error::{Error, Result};
use crate::prepare::frozen::{FrozenBot, Instance, placed};
use crate::spec::{Conditions, Exclusion, LADDER_FILE, LadderView, Sandbox, Settings, Version};
use crate::store::Reader;
use crate::store::ladder::{LADDER_DATABASE, LadderStore, StoredVersion};

pub fn is_ladder(path: &Path) -> bool {
    let folder = folder_of(path);
    folder.join(LADDER_FILE).exists() && folder.join(LADDER_DATABASE).exists()
}

/// Opens a results file, or a ladder's folder.
pub fn open_results(path: &Path) -> Result<Reader> {
    if is_ladder(path) { Ladder::open(path)?.results() } else { Reader::open(path) }
}

impl Ladder {
    /// The ladder as it stands now, with each version as one bot.
    pub fn results(&self) -> Result<Reader> {
        Reader::of_ladder(&self.path, LadderStore::open(&self.path)?, |store| {
            let Conditions { games, sandbox, rules, limits } =
                store.conditions()?.map_or_else(|| self.file.conditions(), Ok)?;
            let stored = store.versions()?;
            let view = self.view(&stored);
            Ok(Settings {
                name: self.file.draft.name.clone().unwrap_or_else(|| "ladder".into()),
                games,
                rules,
                limits,
                sandbox: sandbox.then(Sandbox::default),
                file: Some(self.dir.join(LADDER_FILE)),
                bots: stored.iter().map(|stored| placed(&spec_of(stored), &self.files_of(stored))).collect(),
                excluded: never_passed(&view.versions),
                anchor: self.file.anchor.clone(),
                roster: self.file.read_roster()?,
                ladder: Some(view),
                ..Draft { seed: Some(store.seed()?), ..Draft::default() }.resolve(Vec::new())?
            })
        })
    }

    /// A version that is ready to play, in a way that cannot change its files.
    pub fn lend(&self, version: usize, settings: &Settings) -> Result<Instance> {
        let stored = self.store.versions()?.swap_remove(version);
        let bot = FrozenBot::new(spec_of(&stored), self.files_of(&stored), settings);
        let bot = bot.map_err(|why| Error::Input(format!("{} cannot run: {why}", stored.version.name())))?;
        bot.lend(&self.work("rerun"), settings)
    }

    pub(super) fn view(&self, stored: &[StoredVersion]) -> LadderView {
        let versions = stored.iter().map(|stored| stored.version.clone()).collect();
        LadderView { versions, placed_within: self.file.placed_within.into(), shows_all: false }
    }
}

/// The bots that have had no version accepted, each with the reason for its last.
fn never_passed(versions: &[Version]) -> Vec<Exclusion> {
    let mut last: BTreeMap<_, _> = versions.iter().map(|version| (&version.bot, version)).collect();
    for version in versions.iter().filter(|version| version.has_passed()) {
        last.remove(&version.bot);
    }
    let exclusion = |version: &Version| {
        let reason = version.reason.clone().unwrap_or_else(|| "it has not been checked yet".into());
        Exclusion { name: version.bot.clone(), reason }
    };
    last.into_values().map(exclusion).collect()
}
