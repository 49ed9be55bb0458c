//! Building and checking one version, on a worker.

use std::path::PathBuf;
use std::time::SystemTime;

use crate::error::Result;
use crate::ladder::builds::Build;
use crate::ladder::folder::{Ladder, builtin_of};
use crate::ladder::preparing::spec_of;
use crate::ladder::trial_uploads::TrialFiles;
use crate::measure::Check;
use crate::pool::Workers;
use crate::prepare::{Builder, Host, NotReady, PreparedBot, Readiness, remove_folder};
use crate::record::{Finding, Grade};
use crate::spec::{BotSpec, CheckStage, Conditions, Languages};
use crate::store::ladder::{CheckResult, StoredVersion};
use crate::system::Cancel;
use crate::text::Untrusted;

/// The whole games in a check, as `referee check` plays by default.
const GAMES: u32 = 6;

/// How a ladder checks its versions.
#[derive(Clone)]
pub(in crate::ladder) struct CheckRules {
    conditions: Conditions,
    seed: Untrusted,
}

impl CheckRules {
    pub(in crate::ladder) fn new(conditions: &Conditions, seed: Untrusted) -> CheckRules {
        CheckRules { conditions: Conditions { games: GAMES, ..conditions.clone() }, seed }
    }

    pub(in crate::ladder) fn check(&self) -> Check<'_> {
        Check { conditions: &self.conditions, seed: &self.seed, with_other_rules: false }
    }
}

pub(super) struct CheckJob {
    spec: BotSpec,
    is_builtin: bool,
    build: Option<Build>,
    /// Where it is played from.
    files: PathBuf,
    work: PathBuf,
    rules: CheckRules,
    /// It is tried with each of these, until it passes.
    hosts: Vec<(Languages, Host)>,
}

impl CheckJob {
    pub(super) fn new(
        ladder: &Ladder,
        stored: &StoredVersion,
        rules: &CheckRules,
        workers: Workers,
        hosts: Vec<(Languages, Host)>,
    ) -> CheckJob {
        CheckJob {
            spec: spec_of(stored),
            is_builtin: builtin_of(stored).is_some(),
            build: ladder.build_for(stored, workers),
            files: ladder.files_for(stored, workers),
            work: ladder.work(&format!("check-{}", stored.version.id)),
            rules: rules.clone(),
            hosts,
        }
    }

    pub(super) fn of_trial(
        files: &TrialFiles,
        rules: &CheckRules,
        workers: Workers,
        hosts: Vec<(Languages, Host)>,
    ) -> CheckJob {
        let build = Build::of_trial(files).filter(|_| workers.remote.is_none());
        CheckJob {
            spec: files.spec.clone(),
            is_builtin: false,
            files: build.as_ref().map_or(&files.source, |build| &build.folder).clone(),
            build,
            work: files.folder.join("work"),
            rules: rules.clone(),
            hosts,
        }
    }

    pub(super) fn rules(&self) -> &CheckRules {
        &self.rules
    }

    /// If it fails with every host, the findings are those of the first. The bot comes back too, if it has passed.
    pub(super) fn run(
        &self,
        cancel: &Cancel,
        on_stage: &dyn Fn(CheckStage),
    ) -> Result<(CheckResult, Option<PreparedBot>)> {
        let mut first_findings = None;
        for (languages, host) in self.hosts.iter().filter(|_| !self.is_builtin) {
            host.restore_packages(SystemTime::now(), cancel)?;
            let began = SystemTime::now();
            let mut checked = self.run_on(host, cancel, on_stage)?;
            if checked.1.is_none() && host.restore_packages(began, cancel)? {
                checked = self.run_on(host, cancel, on_stage)?;
            }
            let (findings, passed) = checked;
            if passed.is_some() {
                return Ok((CheckResult { findings, languages: Some(languages.clone()) }, passed));
            }
            first_findings.get_or_insert(findings);
        }
        if let Some(build) = &self.build {
            build.remove();
        }
        Ok((CheckResult { findings: first_findings.unwrap_or_default(), languages: None }, None))
    }

    fn run_on(
        &self,
        host: &Host,
        cancel: &Cancel,
        on_stage: &dyn Fn(CheckStage),
    ) -> Result<(Vec<Finding>, Option<PreparedBot>)> {
        on_stage(CheckStage::Building);
        let readiness = self.build(Builder { host, limits: &self.rules.conditions.limits, cancel })?;
        on_stage(CheckStage::Playing);
        let findings = self.rules.check().one(&self.spec, &readiness, cancel);
        // What cannot be removed only takes room.
        let _ = remove_folder(&self.work);
        let findings = findings?;
        let passed = readiness.ok().filter(|_| Finding::worst(&findings) != Grade::Failed);
        Ok((findings, passed))
    }

    fn build(&self, builder: Builder<'_>) -> Result<Readiness> {
        if let Some(build) = &self.build
            && let Err(why) = build.make(builder)?
        {
            return Ok(Err(NotReady::Build(why)));
        }
        Ok(PreparedBot::protected(self.spec.clone(), &self.files, &self.work, builder.host, builder.limits))
    }
}
