//! A trial upload, on a worker: its check, and then a short match that is not rated.

use super::check_job::{CheckJob, CheckRules};
use crate::error::Result;
use crate::ladder::trial_uploads::TrialScore;
use crate::play::{MatchEvent, MatchJob, Seeds, play_match};
use crate::prepare::{Preparation, PreparedBot};
use crate::record::{Finding, Fixture, GameRecord, Grade, Step, Tally};
use crate::spec::{BotId, BotSpec, Conditions};
use crate::system::Cancel;

const OPPONENT: &str = "parity";
const GAMES: u32 = 20;

/// Returns the findings, and the score if it passed.
pub(super) fn run(check: &CheckJob, cancel: &Cancel) -> Result<(Vec<Finding>, Option<TrialScore>)> {
    let (result, passed) = check.run(cancel, &|_| {})?;
    let mut findings = result.findings;
    let Some(bot) = passed else { return Ok((findings, None)) };
    let (score, first_fault) = play(&bot, check.rules(), cancel)?;
    if let Some(first_fault) = first_fault {
        // The check's games had no fault, but saying so would now mislead.
        findings.retain(|finding| finding.step != Step::WholeGames);
        findings.push(first_fault);
        findings.sort_by_key(|finding| finding.step);
    }
    Ok((findings, Some(score)))
}

/// Also returns the bot's first fault.
fn play(bot: &PreparedBot, rules: &CheckRules, cancel: &Cancel) -> Result<(TrialScore, Option<Finding>)> {
    let check = rules.check();
    let host = bot.host();
    let preparation = Preparation { host, limits: &check.conditions.limits, workers: host.workers() };
    let opponent = preparation.one(&BotSpec::builtin(OPPONENT))?;
    let conditions = Conditions { games: GAMES, ..check.conditions.clone() };
    // No rated match has these seeds.
    let seeds = Seeds::new(check.seed, 1, ["trial", ""]);
    let job = MatchJob::new(Fixture::single([BotId(0), BotId(1)], GAMES), conditions, &seeds);
    let mut tally = Tally::default();
    let mut first_fault = None;
    let score = play_match(&job, [bot, &opponent], None, cancel, &mut |event| {
        match event {
            MatchEvent::Began(..) => {
                tally = Tally::default();
                first_fault = None;
            }
            MatchEvent::Played(game) => {
                tally += Tally::of(&game, game.home());
                first_fault = first_fault.take().or_else(|| own_fault(&game));
            }
            MatchEvent::Finished(..) | MatchEvent::Changed(_) => {}
        }
        Ok(())
    })?;
    let score = TrialScore {
        against: OPPONENT.into(),
        games: score.games,
        wins: score.wins[0],
        faults: tally.faults.iter().sum(),
        shots_per_win: (tally.sinkings > 0).then(|| tally.sinking_shots as f64 / tally.sinkings as f64),
    };
    Ok((score, first_fault))
}

fn own_fault(game: &GameRecord) -> Option<Finding> {
    let fault = game.faults.iter().find(|fault| fault.by == game.home())?;
    let detail = format!("{} (in game {} against {OPPONENT})", fault.detail, game.game);
    Some(Finding { fault: Some(fault.clone()), ..Finding::new(Step::WholeGames, Grade::Warning, detail) })
}
