//! Going on with a stored run.

use super::ready::ReadyRun;
use super::start::announce;
use crate::error::{Error, Result};
use crate::measure::{self, Tuning};
use crate::pool::Workers;
use crate::prepare::{self, Host, Preparation};
use crate::results::Results;
use crate::spec::{Mode, Run, Sandbox, TuningPlan};
use crate::store::Writer;
use crate::{describe, text};

pub enum Resumed {
    /// There is nothing left to play.
    Complete,
    Ready(Box<ReadyRun>),
}

pub fn resume(results: &Results, workers: Workers) -> Result<Resumed> {
    let path = results.path();
    let Some(mut run) = results.contest().run().cloned() else {
        return Err(Error::Input(format!("{} is a ladder\n`referee ladder run` plays it.", text::path(path))));
    };
    let mut sandbox = results.recorded_sandbox().cloned();
    if results.is_complete()? {
        // The values may not have reached the file, or it may have been put back since.
        if let Mode::Tune(plan) = run.mode
            && plan.writes
        {
            let is_found = follow_moves(results, &mut run, &mut sandbox).is_ok();
            if is_found && measure::own_bot_file(&run.lineup.bots[TuningPlan::TUNED]).is_some() {
                measure::write_tuned_values(&run, &Tuning::read(results, &run, plan, &results.summary()?)?)?;
            } else {
                log::info!("The bot's bot.toml is gone, so nothing is written to it.");
            }
        }
        return Ok(Resumed::Complete);
    }

    follow_moves(results, &mut run, &mut sandbox)?;
    let host = Host::as_recorded(sandbox).with_python_packages(&run.conditions.python_packages, run.file.as_deref())?;
    let mut store = Writer::reopen(path, &run)?;
    prepare::check_results_hidden(&host, &run.lineup.bots, path)?;
    announce(&host, &run.lineup, &run.seed);
    let preparation = Preparation { host: &host, limits: &run.conditions.limits, workers };
    let (bots, changes) = preparation.resume(&run.lineup.bots, &results.fingerprints()?)?;
    for change in &changes {
        store.add_change(change)?;
        log::warn!("{}", describe::change(&run.lineup, change));
    }
    Ok(Resumed::Ready(ReadyRun { run, bots, store, workers }.into()))
}

/// Corrects every path of the run, if the folder that holds its bots has moved.
fn follow_moves(results: &Results, run: &mut Run, sandbox: &mut Option<Sandbox>) -> Result<()> {
    for moved in prepare::follow_moves(&mut run.lineup.bots, &results.fingerprints()?, results.path())? {
        log::info!("{} is gone, and its bots were found in {}", text::path(&moved.old), text::path(&moved.new));
        let readable = sandbox.iter_mut().flat_map(|sandbox| &mut sandbox.readable);
        for path in readable.chain(&mut run.file) {
            moved.apply(path);
        }
    }
    Ok(())
}
