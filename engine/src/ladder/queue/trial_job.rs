//! A trial upload, on a worker: its check, and then a short match that is not rated.

use super::check_job::{CheckJob, CheckRules};
use crate::error::Result;
use crate::ladder::trial_uploads::TrialScore;
use crate::play::{MatchEvent, MatchJob, Seeds, play_match};
use crate::pool::Workers;
use crate::prepare::{Preparation, PreparedBot};
use crate::record::{Finding, Fixture, Tally};
use crate::spec::{BotId, BotSpec, Conditions};
use crate::system::Cancel;

const OPPONENT: &str = "parity";
const GAMES: u32 = 20;

/// Returns the findings, and the score if it passed.
pub(super) fn run(check: &CheckJob, cancel: &Cancel) -> Result<(Vec<Finding>, Option<TrialScore>)> {
    let (result, passed) = check.run(cancel, &|_| {})?;
    let score = passed.map(|bot| play(&bot, check.rules(), cancel)).transpose()?;
    Ok((result.findings, score))
}

fn play(bot: &PreparedBot, rules: &CheckRules, cancel: &Cancel) -> Result<TrialScore> {
    let check = rules.check();
    let preparation = Preparation { host: bot.host(), limits: &check.conditions.limits, workers: Workers::default() };
    let opponent = preparation.one(&BotSpec::builtin(OPPONENT))?;
    let conditions = Conditions { games: GAMES, ..check.conditions.clone() };
    // No rated match has these seeds.
    let seeds = Seeds::new(check.seed, 1, ["trial", ""]);
    let job = MatchJob::new(Fixture::single([BotId(0), BotId(1)], GAMES), conditions, &seeds);
    let mut tally = Tally::default();
    let score = play_match(&job, [bot, &opponent], None, cancel, &mut |event| {
        if let MatchEvent::Played(game) = event {
            tally += Tally::of(&game, game.home());
        }
        Ok(())
    })?;
    Ok(TrialScore {
        against: OPPONENT.into(),
        games: score.games,
        wins: score.wins[0],
        faults: tally.faults.iter().sum(),
        shots_per_win: (tally.sinkings > 0).then(|| tally.sinking_shots as f64 / tally.sinkings as f64),
    })
}
