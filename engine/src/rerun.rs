//! Getting the bot ready that `referee rerun` sends a stored game to.
//!
//! It runs under the sandbox and the limit on memory that the game was played under.

use crate::describe;
use crate::error::Result;
use crate::ladder::Ladder;
use crate::measure::values_in_match;
use crate::play::Transcript;
use crate::pool::Workers;
use crate::prepare::{self, Host, Preparation, PreparedBot};
use crate::results::{Contest, Results};
use crate::spec::{BotId, BotSpec, Lineup, Mode, PerBot, Run, TuningPlan};

/// The bot that was sent the transcript's messages.
pub fn original_bot(results: &Results, transcript: &Transcript<'_>) -> Result<PreparedBot> {
    match results.contest() {
        Contest::Ladder(_) => Ladder::open(results.path())?.bot_for_rerun(transcript.bot.as_version()),
        Contest::Run(run) => bot_of_run(results, run, transcript),
    }
}

/// Another bot, which is built first.
pub fn other_bot(results: &Results, bot: BotSpec) -> Result<PreparedBot> {
    let host = match results.contest() {
        Contest::Ladder(_) => Ladder::open(results.path())?.host_for_rerun()?,
        Contest::Run(_) => Host::as_recorded(results.recorded_sandbox().cloned()),
    };
    let lineup = Lineup::of(vec![bot]);
    prepare::check_layout(&host, &lineup.bots, None)?;
    for choice in describe::choices(&lineup) {
        log::info!("{choice}");
    }
    prepare::warn_of_bots(&host, &lineup.bots);
    let limits = &results.contest().conditions().limits;
    Preparation { host: &host, limits, workers: Workers::default() }.one(&lineup.bots[BotId(0)])
}

fn bot_of_run(results: &Results, run: &Run, transcript: &Transcript<'_>) -> Result<PreparedBot> {
    let mut bot = run.lineup.bots[transcript.bot].clone();
    if matches!(run.mode, Mode::Tune(_)) && transcript.bot == TuningPlan::TUNED {
        bot = bot.with_values(&values_in_match(&results.trials()?, transcript.match_id));
    }
    let mut bots = PerBot::from(vec![bot]);
    let stored: PerBot<_> = results.fingerprints()?.get(transcript.bot).cloned().into_iter().collect();
    let mut sandbox = results.recorded_sandbox().cloned();
    for moved in prepare::follow_moves(&mut bots, &stored, results.path())? {
        for path in sandbox.iter_mut().flat_map(|sandbox| &mut sandbox.readable) {
            moved.apply(path);
        }
    }
    let host = Host::as_recorded(sandbox);
    prepare::warn_of_bots(&host, &bots);
    let preparation = Preparation { host: &host, limits: &run.conditions.limits, workers: Workers::default() };
    let (mut prepared, changes) = preparation.resume(&bots, &stored)?;
    let prepared = prepared.remove(BotId(0));
    if !changes.is_empty() {
        let has_build = prepared.spec().command().is_some_and(|command| command.build.is_some());
        let advice = if has_build { " To build it again first, name it in --with." } else { "" };
        log::info!("The files of {} have changed since the run.{advice}", prepared.spec().name);
    }
    Ok(prepared)
}
