//! Preparing all the bots of a run, and leaving out the entries that cannot play.

use std::path::Path;

use super::build::{BuildFailures, Builder};
use super::failed_builds::FailedBuilds;
use super::fingerprint::Hasher;
use super::host::Host;
use super::prepared::{NotReady, PreparedBot, Readiness};
use super::program::locate_on;
use super::python_commands::adapt;
use super::reach::Reach;
use super::sending;
use super::watched::lacks_products;
use crate::error::{Error, Result};
use crate::pool::Workers;
use crate::record::{Change, Fingerprint};
use crate::schedule;
use crate::spec::{BotId, BotSpec, Exclusion, Limits, PerBot, Run, Schedule};
use crate::system::Cancel;
use crate::text::Explanation;

/// Which `build` commands to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builds {
    All,
    /// All of them, with the failures written down for later runs that build nothing.
    ForLaterRuns,
    None,
}

/// Where and how bots are prepared.
#[derive(Clone, Copy)]
pub struct Preparation<'a> {
    pub host: &'a Host,
    pub limits: &'a Limits,
    pub workers: Workers,
}

/// Each bot that cannot run, in rising order, with the reason.
type Broken = Vec<(BotId, Explanation)>;

impl Preparation<'_> {
    /// Builds and finds each bot, and says for each whether it is ready. `file` is the tournament file, if any.
    pub fn each(self, bots: &PerBot<BotSpec>, builds: Builds, file: Option<&Path>) -> Result<PerBot<Readiness>> {
        if let Some(remote) = self.workers.remote {
            return sending::prepare_all(remote, &self.host.clone().on(self.workers), self.limits, bots, file);
        }
        let failed_builds = file.map(FailedBuilds::beside);
        let failures = match (builds, &failed_builds) {
            (Builds::None, Some(list)) => list.read(bots)?,
            (Builds::None, None) => BuildFailures::new(),
            (Builds::All | Builds::ForLaterRuns, _) => self.build(bots, bots.keys())?,
        };
        if let Some(list) = failed_builds
            && (builds == Builds::ForLaterRuns || builds == Builds::All && list.exists())
        {
            list.write(bots, &failures);
        }
        self.find_programs(bots, failures, &mut Hasher::default())
    }

    /// Builds and finds one bot, and fails unless it is ready.
    pub fn one(self, bot: &BotSpec) -> Result<PreparedBot> {
        let bots = PerBot::from(vec![bot.clone()]);
        let readiness = self.each(&bots, Builds::All, None)?;
        let (mut prepared, _) = partition(&bots, readiness, |_| false)?;
        Ok(prepared.remove(BotId(0)))
    }

    /// Prepares a new run. Entries that cannot play are excluded from it, and any other broken bot is an error.
    pub fn admit(self, run: &mut Run, builds: Builds) -> Result<PerBot<PreparedBot>> {
        let readiness = self.each(&run.lineup.bots, builds, run.file.as_deref())?;
        let (prepared, broken) = partition(&run.lineup.bots, readiness, BotSpec::is_entry)?;
        exclude(run, broken)?;
        Ok(prepared)
    }

    /// Prepares the bots of a stored run, and finds those that have changed since.
    pub fn resume(
        self,
        bots: &PerBot<BotSpec>,
        stored: &PerBot<Fingerprint>,
        file: Option<&Path>,
    ) -> Result<(PerBot<PreparedBot>, Vec<Change>)> {
        let mut hasher = Hasher::default();
        let readiness = match self.workers.remote {
            Some(_) => self.each(bots, Builds::All, file)?,
            None => self.find_programs(bots, self.build_what_is_gone(bots, stored)?, &mut hasher)?,
        };
        let (prepared, _) = partition(bots, readiness, |_| false)?;
        let pairs = prepared.iter_enumerated().zip(stored);
        let changes = pairs.filter_map(|((id, bot), stored)| bot.change_since(id, stored, &mut hasher)).collect();
        Ok((prepared, changes))
    }

    /// Building again could change a program that is still there, so only a bot that lacks something is built.
    fn build_what_is_gone(self, bots: &PerBot<BotSpec>, stored: &PerBot<Fingerprint>) -> Result<BuildFailures> {
        let mut to_build = Vec::new();
        for ((id, bot), stored) in bots.iter_enumerated().zip(stored) {
            let Some(command) = bot.command().filter(|command| command.build.is_some()) else { continue };
            let lacks_something = match locate_on(self.host, &adapt(&command.argv, command, self.host), command) {
                Ok(program) => lacks_products(command, &program, stored, &Reach::of(command.top(), self.host))?,
                Err(_) => true,
            };
            if lacks_something {
                to_build.push(id);
            }
        }
        self.build(bots, to_build)
    }

    fn build(self, bots: &PerBot<BotSpec>, wanted: impl IntoIterator<Item = BotId>) -> Result<BuildFailures> {
        let builder = Builder { host: self.host, limits: self.limits, cancel: &Cancel::default() };
        builder.build_all(bots, wanted, self.workers)
    }

    fn find_programs(
        self,
        bots: &PerBot<BotSpec>,
        mut failures: BuildFailures,
        hasher: &mut Hasher,
    ) -> Result<PerBot<Readiness>> {
        let find = |(id, bot)| match failures.remove(&id) {
            Some(why) => Ok(Err(NotReady::Build(why))),
            None => PreparedBot::watched(bot, self.host, self.limits, hasher),
        };
        bots.iter_enumerated().map(find).collect()
    }
}

/// Splits the bots into ready and broken ones. The error names every broken one that may not be left out.
fn partition(
    bots: &PerBot<BotSpec>,
    readiness: PerBot<Readiness>,
    may_exclude: fn(&BotSpec) -> bool,
) -> Result<(PerBot<PreparedBot>, Broken)> {
    let mut ready = PerBot::new();
    let mut broken = Vec::new();
    let mut problems = Vec::new();
    for ((id, bot), readiness) in bots.iter_enumerated().zip(readiness) {
        match readiness.map_err(NotReady::explanation) {
            Ok(prepared) => ready.push(prepared),
            Err(why) if may_exclude(bot) => broken.push((id, why)),
            Err(why) => problems.push(format!("bot {} cannot run: {why}", bot.name)),
        }
    }
    if problems.is_empty() { Ok((ready, broken)) } else { Err(Error::Input(problems.join("\n\n"))) }
}

fn exclude(run: &mut Run, broken: Broken) -> Result<()> {
    for (bot, reason) in broken.into_iter().rev() {
        let name = run.lineup.bots.remove(bot).name;
        if let Some(Schedule::Gauntlet { panel, .. }) = run.mode.schedule() {
            // With no panel named, the first bot is the one challenger.
            let is_needed = if panel.is_empty() { bot == BotId(0) } else { panel.contains(&name) };
            if is_needed {
                return Err(Error::Input(format!("the gauntlet needs {name}, which cannot run: {reason}")));
            }
        }
        run.lineup.excluded.push(Exclusion { name, reason });
    }
    run.lineup.excluded.sort_by(|a, b| a.name.cmp(&b.name));
    let has_no_match =
        run.lineup.bots.len() < 2 || run.mode.schedule().is_some() && schedule::unsharded_matches(run) == 0;
    if has_no_match && !run.lineup.excluded.is_empty() {
        return Err(too_few_bots(&run.lineup.excluded));
    }
    Ok(())
}

pub fn too_few_bots(excluded: &[Exclusion]) -> Error {
    let reasons: String =
        excluded.iter().map(|entry| format!("\n\n{} is excluded: {}", entry.name, entry.reason)).collect();
    Error::Input(format!("too few bots are left to play{reasons}"))
}
