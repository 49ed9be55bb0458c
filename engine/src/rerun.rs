//! Getting the bot ready that `referee rerun` sends a stored game to.
//!
//! It runs under the sandbox and the limit on memory that the game was played under.

use std::path::Path;

use crate::config::RunChoices;
use crate::describe;
use crate::error::{Error, Result};
use crate::ladder::{self, Ladder};
use crate::measure::values_in_match;
use crate::play::Transcript;
use crate::pool::Workers;
use crate::prepare::{self, Host, Preparation, PreparedBot};
use crate::results::{Contest, Results};
use crate::spec::{BotId, Kind, Lineup, Mode, PerBot, Run, Sandbox, TuningPlan};

/// The bot that was sent the transcript's messages.
pub fn original_bot(results: &Results, transcript: &Transcript<'_>) -> Result<PreparedBot> {
    match results.contest() {
        Contest::Ladder(_) => Ladder::open(results.path())?.bot_for_rerun(transcript.bot.as_version()),
        Contest::Run(run) => bot_of_run(results, run, transcript),
    }
}

/// Another bot, which is built first.
pub fn other_bot(results: &Results, argument: &str) -> Result<PreparedBot> {
    let mut needs = RunChoices::default();
    let lineup = Lineup::of(ladder::read_bots(&[argument.to_owned()], &mut needs)?);
    let host = match results.contest() {
        Contest::Ladder(_) => Ladder::open(results.path())?.host_for_rerun()?,
        Contest::Run(run) => host_of_run(run, results.recorded_sandbox().cloned(), run.file.as_deref())?,
    };
    let host = if needs.conditions.sandbox == Some(true) && !host.is_sandboxed() {
        needs.conditions.host(needs.file.as_deref())?
    } else {
        host
    };
    prepare::check_layout(&host, &lineup.bots, None)?;
    for choice in describe::choices(&lineup) {
        log::info!("{choice}");
    }
    prepare::warn_of_bots(&host, &lineup.bots);
    let played_under = results.contest().conditions();
    let limits = &if host.is_sandboxed() == played_under.sandbox {
        played_under.limits
    } else {
        needs.conditions.conditions()?.limits
    };
    Preparation { host: &host, limits, workers: Workers::default() }.one(&lineup.bots[BotId(0)])
}

fn host_of_run(run: &Run, sandbox: Option<Sandbox>, file: Option<&Path>) -> Result<Host> {
    // If the run's folder is gone, the packages go into the current one.
    let here = std::path::absolute("tournament.toml").ok();
    let file = file.filter(|file| file.parent().is_some_and(Path::is_dir)).or(here.as_deref());
    Host::as_recorded(sandbox).with_python_packages(&run.conditions.python_packages, file)
}

fn bot_of_run(results: &Results, run: &Run, transcript: &Transcript<'_>) -> Result<PreparedBot> {
    let mut bot = run.lineup.bots[transcript.bot].clone();
    if let Kind::OnSite(_) = bot.kind {
        let advice = "Name your own copy of it, as in --with mybot.";
        return Err(Error::Input(format!(
            "{} is on the site, and these results have only its games\n{advice}",
            bot.name
        )));
    }
    if matches!(run.mode, Mode::Tune(_)) && transcript.bot == TuningPlan::TUNED {
        bot = bot.with_values(&values_in_match(&results.trials()?, transcript.match_id));
    }
    let mut bots = PerBot::from(vec![bot]);
    let stored: PerBot<_> = results.fingerprints()?.get(transcript.bot).cloned().into_iter().collect();
    let mut sandbox = results.recorded_sandbox().cloned();
    let mut file = run.file.clone();
    for moved in prepare::follow_moves(&mut bots, &stored, results.path())? {
        for path in sandbox.iter_mut().flat_map(|sandbox| &mut sandbox.readable).chain(&mut file) {
            moved.apply(path);
        }
    }
    let host = host_of_run(run, sandbox, file.as_deref())?;
    prepare::warn_of_bots(&host, &bots);
    let preparation = Preparation { host: &host, limits: &run.conditions.limits, workers: Workers::default() };
    let (mut prepared, changes) = preparation.resume(&bots, &stored, run.file.as_deref())?;
    let prepared = prepared.remove(BotId(0));
    if !changes.is_empty() {
        let has_build = prepared.spec().command().is_some_and(|command| command.build.is_some());
        let advice = if has_build { " To build it again first, name it in --with." } else { "" };
        log::info!("The files of {} have changed since the run.{advice}", prepared.spec().name);
    }
    Ok(prepared)
}
