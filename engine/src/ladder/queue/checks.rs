//! Which checks and builds are waiting, and how much of the workers each entrant's checks have had.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::check_job::{CheckJob, CheckRules};
use super::jobs::{Done, Jobs, Task};
use super::trial_job;
use crate::error::{Error, Result};
use crate::ladder::folder::{Ladder, has_build, short_name};
use crate::ladder::hosts::Hosts;
use crate::ladder::trial_uploads::BegunTrial;
use crate::pool::Workers;
use crate::prepare::{Builder, Host};
use crate::schedule::LONG_CHECK;
use crate::spec::{Actor, BotState, CheckStage, Conditions, Languages, Status, VersionId};
use crate::store::ladder::Entries;
use crate::text::Untrusted;

/// How long to leave an entrant alone whose lock another referee has.
const LOCKED_PAUSE: Duration = Duration::from_millis(100);

/// Which checks a command is to do.
#[derive(Clone, Default)]
pub(in crate::ladder) struct Scope {
    /// `None` for all.
    pub(in crate::ladder) bots: Option<BTreeSet<Untrusted>>,
    /// Leaves out the checks that cannot change which version counts.
    pub(in crate::ladder) only_deciding: bool,
}

pub(super) struct Checks<'a> {
    ladder: &'a Ladder,
    conditions: &'a Conditions,
    pub(super) rules: CheckRules,
    scope: &'a Scope,
    /// Each entrant's next one, oldest first. An active version is here if its build is gone.
    pub(super) wanted: Vec<VersionId>,
    /// Since each entrant's last verdict. So sending another version does not make a slow check a new one.
    worked: BTreeMap<Untrusted, Duration>,
    locked_until: BTreeMap<Untrusted, Instant>,
}

impl<'a> Checks<'a> {
    pub(super) fn new(ladder: &'a Ladder, conditions: &'a Conditions, scope: &'a Scope) -> Result<Checks<'a>> {
        Ok(Checks {
            ladder,
            conditions,
            rules: CheckRules::new(conditions, ladder.store.seed()?),
            scope,
            wanted: Vec::new(),
            worked: BTreeMap::new(),
            locked_until: BTreeMap::new(),
        })
    }

    pub(super) fn update(&mut self, entries: &Entries, workers: Workers) {
        self.wanted.clear();
        for (bot, state) in &entries.bots {
            if self.scope.bots.as_ref().is_some_and(|bots| !bots.contains(bot)) {
                continue;
            }
            let unbuilt = state.active().filter(|&active| self.ladder.lacks_build(&entries.versions[active], workers));
            let other = if self.scope.only_deciding { None } else { state.next_to_check() };
            if let Some(version) = state.deciding().or(unbuilt).or(other) {
                self.wanted.push(version);
                if !self.worked.contains_key(bot) && self.long_mark(bot).exists() {
                    self.worked.insert(bot.clone(), LONG_CHECK);
                }
            }
        }
        self.wanted.sort_unstable();
    }

    pub(super) fn worked(&self, bot: &Untrusted) -> Duration {
        self.worked.get(bot).copied().unwrap_or_default()
    }

    pub(super) fn add_work(&mut self, bot: &Untrusted, time: Duration) {
        let worked = self.worked.entry(bot.clone()).or_default();
        let was_short = *worked < LONG_CHECK;
        *worked += time;
        if was_short && *worked >= LONG_CHECK {
            // Without the mark it would only count as short again after a restart.
            let _ = fs::create_dir_all(self.ladder.work("")).and_then(|()| fs::write(self.long_mark(bot), ""));
        }
    }

    pub(super) fn forget_work(&mut self, bot: &Untrusted) {
        self.worked.remove(bot);
        let _ = fs::remove_file(self.long_mark(bot));
    }

    fn long_mark(&self, bot: &Untrusted) -> PathBuf {
        self.ladder.work(&format!("long-check-{}", short_name(bot)))
    }

    pub(super) fn is_locked(&self, bot: &Untrusted) -> bool {
        self.locked_until.get(bot).is_some_and(|&time| Instant::now() < time)
    }

    /// Does nothing if another referee is checking this entrant, or may just have done so.
    pub(super) fn start(&mut self, id: VersionId, entries: &Entries, hosts: &mut Hosts, jobs: &mut Jobs) -> Result<()> {
        let stored = &entries.versions[id];
        let state = &entries.bots[&stored.version.bot];
        if !self.conditions.sandbox && was_uploaded(state, id) {
            let why = "it was uploaded into a sandbox, and the ladder now has none\nSet sandbox = true again.";
            return Err(Error::Input(why.into()));
        }
        let Some(lock) = self.lock_entrant(&stored.version.bot, entries)? else { return Ok(()) };
        let task = Task::Check { version: id, _entrant_lock: lock };
        if has_build(stored) {
            log::info!("Building {}", stored.version.name());
        }
        if stored.version.status == Status::Queued {
            let job =
                CheckJob::new(self.ladder, stored, &self.rules, hosts.workers, hosts_to_try(state, entries, hosts)?);
            return jobs.start(task, move |cancel, on_stage| Ok(Done::Checked(job.run(cancel, on_stage)?.0)));
        }
        let build = self.ladder.build_of(stored);
        let host = hosts.of(stored)?;
        let limits = self.conditions.limits;
        jobs.start(task, move |cancel, on_stage| {
            on_stage(CheckStage::Building);
            if let Some(build) = build {
                build.make_if_missing(Builder { host: &host, limits: &limits, cancel })?;
            }
            Ok(Done::Built)
        })
    }

    pub(super) fn start_trial(
        &self,
        trial: BegunTrial,
        entries: &Entries,
        hosts: &mut Hosts,
        jobs: &mut Jobs,
    ) -> Result<()> {
        let state = entries.bots.get(&trial.bot).cloned().unwrap_or_default();
        let to_try = hosts_to_try(&state, entries, hosts).inspect_err(|error| trial.fail(error))?;
        let check = CheckJob::of_trial(&trial.files, &self.rules, hosts.workers, to_try);
        jobs.start(Task::Trial(trial), move |cancel, _| {
            let (findings, score) = trial_job::run(&check, cancel)?;
            Ok(Done::Tried(findings, score))
        })
    }

    fn lock_entrant(&mut self, bot: &Untrusted, entries: &Entries) -> Result<Option<File>> {
        let Some(lock) = self.ladder.lock(&format!("check-{}", short_name(bot))).try_take()? else {
            self.locked_until.insert(bot.clone(), Instant::now() + LOCKED_PAUSE);
            return Ok(None);
        };
        Ok((self.ladder.store.log_length()? == entries.log_length).then_some(lock))
    }
}

pub(in crate::ladder) fn was_uploaded(state: &BotState, id: VersionId) -> bool {
    state.choices().iter().any(|choice| choice.version == id && choice.by == Actor::Entrant)
}

/// The referee's own languages first. It may have been started without the course's, so then come those that this bot
/// last passed with, and those that most bots did.
fn hosts_to_try(state: &BotState, entries: &Entries, hosts: &mut Hosts) -> Result<Vec<(Languages, Host)>> {
    let last_passed_with = |state: &BotState| {
        state.choices().iter().rev().find_map(|choice| entries.versions[choice.version].languages.as_ref())
    };
    let own = last_passed_with(state);
    let mut counts: BTreeMap<&Languages, usize> = BTreeMap::new();
    for languages in entries.bots.values().filter_map(last_passed_with) {
        *counts.entry(languages).or_default() += 1;
    }
    let usual = counts.into_iter().max_by_key(|&(_, count)| count).map(|(languages, _)| languages);

    let current = hosts.current.clone();
    let mut to_try = vec![(current.clone(), hosts.with(&current)?)];
    if hosts.workers.remote.is_some() {
        return Ok(to_try);
    }
    for languages in [own, usual].into_iter().flatten() {
        if to_try.iter().all(|(other, _)| other != languages) {
            to_try.push((languages.clone(), hosts.with(languages)?));
        }
    }
    Ok(to_try)
}
