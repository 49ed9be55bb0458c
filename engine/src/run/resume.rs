//! Going on with a stored run.

use super::ready::ReadyRun;
use super::start::announce;
use crate::error::{Error, Result};
use crate::measure::{self, Tuning};
use crate::pool::Workers;
use crate::prepare::{self, Host, Preparation};
use crate::results::Results;
use crate::schedule::Comparison;
use crate::spec::{ComparePlan, Mode, Run, Sandbox, TuningPlan};
use crate::store::Writer;
use crate::{describe, text};

pub enum Resumed {
    /// There is nothing left to play.
    Complete,
    Ready(Box<ReadyRun>),
}

/// `max_games` gives a `compare` another limit, which stays in its file.
pub fn resume(results: &Results, max_games: Option<u64>, workers: Workers) -> Result<Resumed> {
    let path = results.path();
    let Some(mut run) = results.contest().run().cloned() else {
        return Err(Error::Input(format!("{} is a ladder\n`referee ladder run` plays it.", text::path(path))));
    };
    let mut sandbox = results.recorded_sandbox().cloned();
    let is_extended = max_games.map(|games| extend(results, &mut run, games)).transpose()?.unwrap_or(false);
    if results.is_complete()? && !is_extended {
        // The values may not have reached the file, or it may have been put back since.
        if let Mode::Tune(plan) = run.mode
            && plan.writes
        {
            let is_found = follow_moves(results, &mut run, &mut sandbox).is_ok();
            if is_found && measure::own_bot_file(&run.lineup.bots[TuningPlan::TUNED]).is_some() {
                measure::write_tuned_values(&run, &Tuning::read(results, &run, plan)?)?;
            } else {
                log::info!("The bot's bot.toml is gone, so nothing is written to it.");
            }
        }
        return Ok(Resumed::Complete);
    }

    follow_moves(results, &mut run, &mut sandbox)?;
    let host = Host::as_recorded(sandbox).with_python_packages(&run.conditions.python_packages, run.file.as_deref())?;
    let mut store = Writer::reopen(path, &run)?;
    if is_extended {
        store.extend(&run, host.sandbox())?;
    }
    prepare::check_results_hidden(&host, &run.lineup.bots, path)?;
    announce(&host, &run.lineup, &run.seed);
    let workers = Workers { no_pin: workers.no_pin || run.no_pin, ..workers };
    let preparation = Preparation { host: &host, limits: &run.conditions.limits, workers };
    let (bots, changes) = preparation.resume(&run.lineup.bots, &results.fingerprints()?, run.file.as_deref())?;
    for change in &changes {
        store.add_change(change)?;
        log::warn!("{}", describe::change(&run.lineup, change));
    }
    Ok(Resumed::Ready(ReadyRun { run, bots, store, workers }.into()))
}

/// Sets the limit of a comparison. Returns whether that leaves it more to play.
fn extend(results: &Results, run: &mut Run, max_games: u64) -> Result<bool> {
    let Mode::Compare(plan) = run.mode else {
        return Err(Error::Input("--max-games applies only to the results of `referee compare`".into()));
    };
    let comparison = Comparison::new(run, plan, results.finished_totals()?);
    if comparison.deciding().is_final() {
        return Ok(false);
    }
    let max_matches = comparison.evidence.matches_within(max_games)?;
    if max_matches <= plan.max_matches {
        let allowed = text::count(u64::from(plan.max_matches) * u64::from(run.conditions.games), "game");
        return Err(Error::Input(format!("this test may play {allowed} already\nGive a higher --max-games.")));
    }
    run.mode = Mode::Compare(ComparePlan { max_matches, ..plan });
    Ok(true)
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
