//! Building and checking the versions that wait for it.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use super::folder::{Ladder, spec_of};
use crate::error::Result;
use crate::measure;
use crate::play::Observer;
use crate::prepare::frozen::{copy_folder, placed, working_copy};
use crate::prepare::{Builds, Preparation, Readiness};
use crate::record::{Finding, Grade};
use crate::spec::{BotSpec, Settings, Status};
use crate::store::ladder::StoredVersion;
use crate::system::{Cancel, RealPath};

/// The whole games in a check, as `referee check` plays by default.
const GAMES: u32 = 6;
/// This many are built and checked side by side, and stored before the next begin.
const BATCH: usize = 16;
/// What Cargo keeps only to build again more quickly. It is most of a Rust bot's size.
const CARGO_CACHES: [&str; 4] = ["deps", "build", "incremental", ".fingerprint"];

impl Ladder {
    /// Builds and checks those of these versions that are still queued. Each that passes becomes active.
    pub fn check(&self, ids: &[usize], preparation: &Preparation, observer: &mut dyn Observer) -> Result<()> {
        let mut ids = ids.to_vec();
        // Locks are always taken in this order, so that two referees cannot wait for each other.
        ids.sort_unstable();
        ids.dedup();
        for (number, batch) in ids.chunks(BATCH).enumerate() {
            let _locks: Vec<File> = batch.iter().map(|&id| self.lock_version(id)).collect::<Result<_>>()?;
            let mut queued = self.store.versions()?;
            queued.retain(|stored| batch.contains(&stored.id) && stored.version.status == Status::Queued);
            let mut progress = Shifted { observer, before: (number * BATCH) as u64 };
            for (stored, findings) in queued.iter().zip(self.findings(&queued, preparation, &mut progress)?) {
                self.tidy(stored, Finding::worst(&findings) != Grade::Failed);
                self.store.finish_check(stored.id, &findings)?;
            }
        }
        Ok(())
    }

    /// Waits while another referee checks this version.
    fn lock_version(&self, id: usize) -> Result<File> {
        loop {
            match self.try_lock(&format!("check-{id}"))? {
                Some(lock) => return Ok(lock),
                None => Cancel::default().wait(Duration::from_millis(50))?,
            }
        }
    }

    fn findings(
        &self,
        queued: &[StoredVersion],
        preparation: &Preparation,
        observer: &mut dyn Observer,
    ) -> Result<Vec<Vec<Finding>>> {
        for stored in queued.iter().filter(|stored| self.files_of(stored) != self.source_of(stored)) {
            // An earlier build may have been cut off halfway.
            copy_folder(&self.source_of(stored), &self.files_of(stored))?;
        }
        let bots = queued.iter().map(|stored| placed(&spec_of(stored), &self.files_of(stored)));
        let mut settings = Settings { games: GAMES, wire: true, ..self.settings(bots.collect())? };
        let mut ready: Vec<Readiness> = preparation.each(&settings)?;
        let built = settings.bots.iter().filter_map(BotSpec::command).filter(|command| command.build.is_some());
        built.filter(|command| command.argv[0] != "cargo").for_each(|command| remove_cargo_caches(&command.dir));
        let mut copies = Vec::new();
        if settings.sandbox.is_none() {
            for (stored, bot) in queued.iter().zip(&mut settings.bots) {
                let copy = working_copy(&self.files_of(stored), &self.work(&format!("check-{}", stored.id)))?;
                *bot = placed(&spec_of(stored), copy.path());
                copies.push(copy);
            }
            let of_copies = Preparation { builds: Builds::None, ..*preparation }.each(&settings)?;
            ready = ready.into_iter().zip(of_copies).map(|(built, copy)| built.and(copy)).collect();
        }
        measure::check_bots(&settings, &ready, false, preparation.workers, observer)
    }

    /// Frees what a version that has been checked no longer needs. What cannot be removed only takes room.
    fn tidy(&self, stored: &StoredVersion, has_passed: bool) {
        let _ = fs::remove_dir_all(self.work(&format!("check-{}", stored.id)));
        let build = self.files_of(stored);
        if build != self.source_of(stored) && !has_passed {
            let _ = fs::remove_dir_all(build);
        }
    }
}

fn remove_cargo_caches(dir: &Path) {
    let release = dir.join("target/release");
    // A build could have left a link to another folder there.
    if release.real_path().is_ok_and(|real| real == release) {
        CARGO_CACHES.iter().for_each(|cache| drop(fs::remove_dir_all(release.join(cache))));
    }
}

/// Turns a batch's progress in games into that of all the batches, in versions.
struct Shifted<'a> {
    observer: &'a mut dyn Observer,
    before: u64,
}

impl Observer for Shifted<'_> {
    fn progress(&mut self, games: u64) {
        self.observer.progress(self.before + games / u64::from(GAMES));
    }

    fn warn(&mut self, warning: &str) {
        self.observer.warn(warning);
    }
}
