//! Preparing all the bots of a run, and leaving out the entries that cannot play.

use std::collections::HashMap;

use super::build::build_all;
use super::fingerprint::Hasher;
use super::prepared::{PreparedBot, lacks_products};
use super::program::locate;
use super::{failed_builds, launch};
use crate::error::{Error, Result};
use crate::pool::Workers;
use crate::record::{Change, Fingerprint};
use crate::schedule;
use crate::spec::{BotSpec, Exclusion, ScheduleKind, Settings};
use crate::text::Explanation;

/// Why a bot cannot be started, and how to fix that.
pub enum NotReady {
    Build(Explanation),
    Program(Explanation),
}

pub type Readiness = Result<PreparedBot, NotReady>;

/// Which `build` commands to run.
#[derive(Clone, Copy)]
pub enum Builds {
    All,
    /// All of them, with the failures written down for later runs that build nothing.
    ForLaterRuns,
    None,
}

/// How to prepare a run's bots.
pub struct Preparation {
    pub workers: Workers,
    pub builds: Builds,
    /// Called as each build starts.
    pub on_build: fn(&BotSpec),
    pub warn: fn(&str),
}

impl Preparation {
    /// Builds and finds each bot, and says for each whether it is ready.
    pub fn each(&self, settings: &Settings) -> Result<Vec<Readiness>> {
        let failures = match self.builds {
            Builds::None => failed_builds::read(settings)?,
            Builds::All | Builds::ForLaterRuns => {
                let failures = self.build(settings, &vec![true; settings.bots.len()])?;
                if matches!(self.builds, Builds::ForLaterRuns) || failed_builds::exists(settings) {
                    failed_builds::write(settings, &failures).unwrap_or_else(|warning| (self.warn)(&warning));
                }
                failures
            }
        };
        find_programs(settings, failures, &mut Hasher::default())
    }

    /// Fails unless every bot is ready.
    pub fn all(&self, settings: &Settings) -> Result<Vec<PreparedBot>> {
        partition(settings, self.each(settings)?, |_| false).map(|(bots, _)| bots)
    }

    /// Prepares a new run. Entries that cannot play are excluded, and any other broken bot is an error.
    pub fn admit(&self, settings: &mut Settings) -> Result<Vec<PreparedBot>> {
        let (bots, broken) = partition(settings, self.each(settings)?, BotSpec::is_entry)?;
        exclude(settings, broken).map(|()| bots)
    }

    /// Prepares the bots of a stored run, and finds those that have changed since.
    /// It builds only a bot that lacks something, as building again could change a program that is still there.
    pub fn resume(&self, settings: &Settings, stored: &[Fingerprint]) -> Result<(Vec<PreparedBot>, Vec<Change>)> {
        let mut wants_build = vec![false; settings.bots.len()];
        for ((bot, stored), wants_build) in settings.bots.iter().zip(stored).zip(&mut wants_build) {
            let Some(command) = bot.command().filter(|command| command.build.is_some()) else { continue };
            *wants_build = match locate(&command.argv, &command.dir, &command.env) {
                Ok(program) => lacks_products(command, &program, stored, settings.sandbox.is_some())?,
                Err(_) => true,
            };
        }
        let mut hasher = Hasher::default();
        let readiness = find_programs(settings, self.build(settings, &wants_build)?, &mut hasher)?;
        let (bots, _) = partition(settings, readiness, |_| false)?;
        let pairs = bots.iter().zip(stored).enumerate();
        let changes = pairs.filter_map(|(index, (bot, stored))| bot.change_since(index, stored, &mut hasher)).collect();
        Ok((bots, changes))
    }

    fn build(&self, settings: &Settings, wants_build: &[bool]) -> Result<HashMap<usize, Explanation>> {
        build_all(settings, self.workers, wants_build, self.on_build, self.warn)
    }
}

fn find_programs(
    settings: &Settings,
    mut failures: HashMap<usize, Explanation>,
    hasher: &mut Hasher,
) -> Result<Vec<Readiness>> {
    let find = |(index, bot)| match (failures.remove(&index), launch::of_bot(bot, settings)) {
        (Some(why), _) => Ok(Err(NotReady::Build(why))),
        (None, Err(why)) => Ok(Err(NotReady::Program(why.into()))),
        (None, Ok(launch)) => PreparedBot::new(bot, launch, hasher).map(Ok),
    };
    settings.bots.iter().enumerate().map(find).collect()
}

/// Splits the bots into ready and broken ones. The error names every broken one that may not be left out.
fn partition(
    settings: &Settings,
    readiness: Vec<Readiness>,
    may_exclude: fn(&BotSpec) -> bool,
) -> Result<(Vec<PreparedBot>, Broken)> {
    let (mut bots, mut broken, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (bot, readiness)) in settings.bots.iter().zip(readiness).enumerate() {
        match readiness {
            Ok(prepared) => bots.push(prepared),
            Err(NotReady::Build(why) | NotReady::Program(why)) if may_exclude(bot) => broken.push((index, why)),
            Err(NotReady::Build(why) | NotReady::Program(why)) => {
                problems.push(format!("bot {} cannot run: {why}", bot.name));
            }
        }
    }
    if problems.is_empty() { Ok((bots, broken)) } else { Err(Error::Input(problems.join("\n\n"))) }
}

/// The index of each bot that cannot run, in rising order, with the reason.
type Broken = Vec<(usize, Explanation)>;

fn exclude(settings: &mut Settings, broken: Broken) -> Result<()> {
    let is_challenge = settings.schedule == ScheduleKind::Gauntlet && settings.panel.is_empty();
    for (bot, reason) in broken.into_iter().rev() {
        let name = settings.bots.remove(bot).name;
        if settings.panel.contains(&name) || (is_challenge && bot == 0) {
            return Err(Error::Input(format!("the gauntlet needs {name}, which cannot run: {reason}")));
        }
        settings.excluded.push(Exclusion { name, reason });
    }
    settings.excluded.sort_by(|a, b| a.name.cmp(&b.name));
    let is_too_few = !settings.excluded.is_empty() && schedule::unsharded_matches(settings) == 0;
    if is_too_few { Err(too_few_bots(&settings.excluded)) } else { Ok(()) }
}

pub fn too_few_bots(excluded: &[Exclusion]) -> Error {
    let reasons = excluded.iter().map(|entry| format!("\n\n{} is excluded: {}", entry.name, entry.reason));
    Error::Input(format!("too few bots are left to play{}", String::from_iter(reasons)))
}
