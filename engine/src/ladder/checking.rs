//! Building and checking the versions that wait for it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::folder::{Ladder, has_build};
use super::preparing::spec_of;
use super::refusal::LadderResult;
use crate::error::Result;
use crate::measure::Check;
use crate::play::Observer;
use crate::pool::{GO_ON, Update, Workers};
use crate::prepare::{Builder, Host, NotReady, PreparedBot, Readiness, copy_folder};
use crate::record::{Finding, Grade};
use crate::spec::{BotSpec, Conditions, Status, Version, VersionId};
use crate::store::ladder::StoredVersion;
use crate::system::{Cancel, RealPath};
use crate::text::Untrusted;

/// The whole games in a check, as `referee check` plays by default.
const GAMES: u32 = 6;
/// This many are locked at once.
const BATCH: usize = 16;
/// What Cargo keeps only to build again more quickly. It is most of a Rust bot's size.
const CARGO_CACHES: [&str; 4] = ["deps", "build", "incremental", ".fingerprint"];

/// How far the check of a version has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CheckStage {
    Building,
    Playing,
}

/// What a worker needs to check one version.
struct CheckJob {
    id: VersionId,
    spec: BotSpec,
    source: PathBuf,
    /// Where it is built and played from.
    files: PathBuf,
    work: PathBuf,
    has_build: bool,
}

impl Ladder {
    /// The versions that wait for their check, oldest first.
    pub fn queued(&self) -> Result<Vec<Version>> {
        let versions = self.store.versions()?.into_iter().map(|stored| stored.version);
        Ok(versions.filter(|version| version.status == Status::Queued).collect())
    }

    /// Builds and checks a version that an entrant has uploaded, unless that has been done.
    pub fn check_upload(&self, id: VersionId, on_stage: &(dyn Fn(CheckStage) + Sync)) -> LadderResult<()> {
        let conditions = self.begin_change()?;
        // What was uploaded into a sandbox must never be built outside one.
        if !conditions.sandbox {
            return Ok(());
        }
        let host = self.host()?;
        let _lock = self.lock_version(id)?;
        let stored = self.store.versions()?.swap_remove(id);
        if stored.version.status == Status::Queued {
            let seed = self.store.seed()?;
            let findings = self.check_job(&stored).run(&conditions, &seed, &host, &Cancel::default(), on_stage)?;
            self.store.finish_check(id, &findings)?;
        }
        Ok(())
    }

    /// Builds and checks those of these versions that are still queued. Each that passes becomes active.
    pub(super) fn check_versions(
        &self,
        mut ids: Vec<VersionId>,
        conditions: &Conditions,
        host: &Host,
        workers: Workers,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        // Locks are always taken in this order, so that two referees cannot wait for each other.
        ids.sort_unstable();
        ids.dedup();
        let seed = self.store.seed()?;
        let cancel = Cancel::default();
        let mut checked = 0;
        for batch in ids.chunks(BATCH) {
            let _locks: Vec<File> = batch.iter().map(|&id| self.lock_version(id)).collect::<Result<_>>()?;
            let stored = self.store.versions()?;
            let queued = batch.iter().map(|&id| &stored[id]).filter(|stored| stored.version.status == Status::Queued);
            let jobs: Vec<CheckJob> = queued.map(|stored| self.check_job(stored)).collect();
            // A build may use every core.
            Workers { no_pin: true, ..workers }.run(
                jobs.into_iter(),
                &cancel,
                |job, send| {
                    if job.has_build {
                        log::info!("Building {}", job.spec.name);
                    }
                    send((job.id, job.run(conditions, &seed, host, &cancel, &|_| {})?))
                },
                |update| {
                    if let Update::Event((id, findings)) = update {
                        self.store.finish_check(id, &findings)?;
                        checked += 1;
                    }
                    observer.progress(checked);
                    GO_ON
                },
            )?;
        }
        Ok(())
    }

    fn check_job(&self, stored: &StoredVersion) -> CheckJob {
        let id = stored.version.id;
        CheckJob {
            id,
            spec: spec_of(stored),
            source: self.source_of(stored),
            files: self.files_of(stored),
            work: self.work(&format!("check-{id}")),
            has_build: has_build(stored),
        }
    }

    /// Waits while another referee checks this version.
    fn lock_version(&self, id: VersionId) -> Result<File> {
        loop {
            match self.try_lock(&format!("check-{id}"))? {
                Some(lock) => return Ok(lock),
                None => Cancel::default().wait(Duration::from_millis(50))?,
            }
        }
    }
}

impl CheckJob {
    fn run(
        &self,
        conditions: &Conditions,
        seed: &Untrusted,
        host: &Host,
        cancel: &Cancel,
        on_stage: &dyn Fn(CheckStage),
    ) -> Result<Vec<Finding>> {
        on_stage(CheckStage::Building);
        let readiness = self.build(Builder { host, limits: &conditions.limits, cancel })?;
        on_stage(CheckStage::Playing);
        let conditions = Conditions { games: GAMES, ..conditions.clone() };
        let check = Check { conditions: &conditions, seed, with_other_rules: false };
        let findings = check.one(&readiness, self.has_build, cancel)?;

        // What cannot be removed only takes room.
        let _ = fs::remove_dir_all(&self.work);
        if self.has_build && Finding::worst(&findings) == Grade::Failed {
            let _ = fs::remove_dir_all(&self.files);
        }
        Ok(findings)
    }

    fn build(&self, builder: Builder<'_>) -> Result<Readiness> {
        if let Some(command) = self.spec.inside(&self.files).command().filter(|_| self.has_build) {
            // An earlier build may have been cut off halfway.
            copy_folder(&self.source, &self.files)?;
            if let Err(why) = builder.build(command)? {
                return Ok(Err(NotReady::Build(why)));
            }
            if command.argv[0] != "cargo" {
                remove_cargo_caches(&command.dir);
            }
        }
        Ok(PreparedBot::protected(self.spec.clone(), &self.files, &self.work, builder.host, builder.limits))
    }
}

fn remove_cargo_caches(dir: &Path) {
    let release = dir.join("target/release");
    // A build could have left a link to another folder there.
    if release.real_path().is_ok_and(|real| real == release) {
        for cache in CARGO_CACHES {
            let _ = fs::remove_dir_all(release.join(cache));
        }
    }
}
