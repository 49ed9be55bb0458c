//! Starting a new run.

use std::path::Path;

use super::ready::ReadyRun;
use crate::config::NewRun;
use crate::error::Result;
use crate::play::{Observer, RunContext};
use crate::pool::Workers;
use crate::prepare::{self, Builds, Host, Preparation, PreparedBot};
use crate::record::{BenchResult, GameRecord};
use crate::spec::{BenchPlan, ComparePlan, Lineup, Mode, PerBot, Run};
use crate::store::{self, Destination, Writer};
use crate::system::Cancel;
use crate::text::{self, Untrusted};
use crate::{describe, measure};

/// How to start a run.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    /// The results file, which must not exist. Without one, a new file is made in `results/`.
    pub out: Option<&'a Path>,
    pub builds: Builds,
    pub workers: Workers,
}

impl Start<'_> {
    /// Builds and finds the bots, and returns the run without the entries that cannot play.
    pub fn dry_run(self, mut new: NewRun) -> Result<NewRun> {
        self.check_results_hidden(&new)?;
        admit(&mut new, self.builds, self.workers)?;
        Ok(new)
    }

    pub fn begin(self, new: NewRun) -> Result<ReadyRun> {
        let destination = self.reserve_results(&new)?;
        self.begin_in(destination, new)
    }

    /// Makes the empty results file. That comes before any work, so that a bad path costs nothing.
    pub(crate) fn reserve_results(self, new: &NewRun) -> Result<Destination> {
        self.check_results_hidden(new)?;
        let name = match new.run.mode.shard() {
            Some(shard) => format!("{}-{}-of-{}", new.run.name.raw(), shard.index, shard.count).into(),
            None => new.run.name.clone(),
        };
        Destination::create(self.out, &name)
    }

    pub(crate) fn begin_in(self, destination: Destination, mut new: NewRun) -> Result<ReadyRun> {
        let bots = admit(&mut new, self.builds, self.workers)?;
        let NewRun { run, host } = new;
        if !run.lineup.excluded.is_empty() {
            let count = text::thousands(run.lineup.excluded.len() as u64);
            log::warn!("{count} of the entries cannot play; --dry-run gives the reasons in full");
        }
        if matches!(run.mode, Mode::Compare(_)) && bots[ComparePlan::NEW].is_same_program(&bots[ComparePlan::OLD]) {
            let [new, old] = [ComparePlan::NEW, ComparePlan::OLD].map(|bot| &run.lineup.bots[bot].name);
            log::warn!("{new} and {old} are the same program, so there is no change to measure");
        }
        let fingerprints = bots.iter().map(PreparedBot::fingerprint).collect();
        let store = Writer::create(destination, &run, host.sandbox(), &fingerprints)?;
        Ok(ReadyRun { run, bots, store, workers: self.workers })
    }

    pub(crate) fn check_results_hidden(self, new: &NewRun) -> Result<()> {
        prepare::check_results_hidden(&new.host, &new.run.lineup.bots, self.out.unwrap_or(Path::new(store::FOLDER)))
    }
}

/// A `bench` whose games are counted, and not kept.
pub struct UnstoredBench {
    pub run: Run,
    bots: PerBot<PreparedBot>,
    workers: Workers,
}

impl UnstoredBench {
    pub fn prepare(mut new: NewRun, workers: Workers) -> Result<UnstoredBench> {
        let bots = admit(&mut new, Builds::All, workers)?;
        Ok(UnstoredBench { run: new.run, bots, workers })
    }

    /// For bots that another run has just built, and has warned of.
    pub(crate) fn of_built_bots(NewRun { mut run, host }: NewRun, workers: Workers) -> Result<UnstoredBench> {
        let limits = run.conditions.limits;
        let bots = Preparation { host: &host, limits: &limits, workers }.admit(&mut run, Builds::None)?;
        Ok(UnstoredBench { run, bots, workers })
    }

    /// `plan` is the run's own.
    pub fn play(
        &self,
        plan: &BenchPlan,
        observer: &mut dyn Observer,
        on_game: &mut dyn FnMut(&GameRecord),
    ) -> Result<PerBot<BenchResult>> {
        let context = RunContext { run: &self.run, bots: &self.bots, cancel: &Cancel::default() };
        measure::bench(context, plan, None, self.workers, observer, on_game)
    }
}

fn admit(new: &mut NewRun, builds: Builds, workers: Workers) -> Result<PerBot<PreparedBot>> {
    announce(&new.host, &new.run.lineup, &new.run.seed);
    let limits = new.run.conditions.limits;
    Preparation { host: &new.host, limits: &limits, workers }.admit(&mut new.run, builds)
}

/// Says what intake chose for the bots, and warns of any doubt about the roster or the sandbox.
pub fn announce(host: &Host, lineup: &Lineup, seed: &Untrusted) {
    for choice in describe::choices(lineup) {
        log::info!("{choice}");
    }
    for problem in describe::roster_problems(lineup) {
        log::warn!("{problem}");
    }
    prepare::warn_of_bots(host, &lineup.bots);
    prepare::warn_of_seed(host, seed);
}
