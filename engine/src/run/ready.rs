//! A run whose bots are prepared and whose results file is open.

use std::path::Path;

use super::scheduled::play_scheduled;
use crate::error::Result;
use crate::measure;
use crate::play::{Broadcast, Observer, RunContext};
use crate::pool::Workers;
use crate::prepare::PreparedBot;
use crate::spec::{Mode, PerBot, Run};
use crate::store::Writer;
use crate::system::Cancel;

pub struct ReadyRun {
    pub(super) run: Run,
    pub(super) bots: PerBot<PreparedBot>,
    pub(super) store: Writer,
    pub(super) workers: Workers,
}

impl ReadyRun {
    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn results_path(&self) -> &Path {
        self.store.path()
    }

    /// The games that are stored already.
    pub fn games(&self) -> u64 {
        self.store.games()
    }

    /// Plays what is left of the run. What was played is kept, whatever stops it.
    /// Only a tournament's games go to the `broadcast`.
    pub fn play(self, cancel: &Cancel, observer: &mut dyn Observer, broadcast: Option<Broadcast>) -> Result<()> {
        let ReadyRun { run, bots, mut store, workers } = self;
        let context = RunContext { run: &run, bots: &bots, cancel };
        let played = match &run.mode {
            Mode::Tournament(_) | Mode::Compare(_) => {
                play_scheduled(context, &mut store, workers, observer, broadcast.as_ref())
            }
            Mode::Bench(plan) => {
                measure::bench(context, plan, Some(&mut store), workers, observer, &mut |_| {}).map(|_results| ())
            }
            Mode::Tune(plan) => measure::tune(context, *plan, &mut store, workers, observer),
        };
        let committed = store.commit();
        played.and(committed)?;
        if run.mode.shard().is_some() {
            store.add_data_files(&bots.iter().map(PreparedBot::untouched_data).collect())?;
        }
        store.complete()
    }
}
