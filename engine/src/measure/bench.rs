//! `referee bench`: each bot alone sinks the same fleets, over the real protocol.

use std::collections::HashMap;

use referee_game::Side;

use crate::error::Result;
use crate::play::{MatchEvent, MatchJob, Observer, RunContext};
use crate::pool::{GO_ON, Update, Workers};
use crate::record::{BenchResult, Fixture, GameRecord};
use crate::results::{Games, Results};
use crate::schedule::Finished;
use crate::spec::{BenchPlan, BotId, MatchId, PerBot, Run};
use crate::store::Writer;

/// Plays the matches that the store, if there is one, does not hold. Returns each shooter's results in them.
pub(crate) fn bench(
    context: RunContext<'_>,
    plan: &BenchPlan,
    mut store: Option<&mut Writer>,
    workers: Workers,
    observer: &mut dyn Observer,
    on_game: &mut dyn FnMut(&GameRecord),
) -> Result<PerBot<BenchResult>> {
    let run = context.run;
    let finished = match &store {
        Some(store) => store.finished_matches()?,
        None => Finished::new(),
    };
    let unplayed = fixtures(run, plan).filter(|fixture| !finished.contains_key(&fixture.id));
    let mut totals = no_results(run, plan);
    // A match may begin again, so its games count only once it is finished.
    let mut running = HashMap::new();
    let mut games = finished.values().map(|score| u64::from(score.games)).sum();
    workers.run(
        unplayed.map(|fixture| MatchJob::of_run(run, fixture)),
        context.cancel,
        |job, send| context.play(job, None, send).map(|_score| ()),
        |update| {
            context.record(&update, store.as_deref_mut())?;
            match update {
                Update::Event(MatchEvent::Began(fixture, _)) => {
                    let void = running.insert(fixture.id, BenchResult::default());
                    games -= void.map_or(0, |void| void.shots.len() as u64);
                }
                Update::Event(MatchEvent::Played(game)) => {
                    running.entry(game.match_id).or_default().add_game(&game);
                    on_game(&game);
                    games += 1;
                }
                Update::Event(MatchEvent::Finished(score, _)) => {
                    let result = running.remove(&score.id).unwrap_or_default();
                    totals[score.bots[0]].add_games(fleets_before(run, score.round), result);
                }
                Update::Event(MatchEvent::Changed(_)) | Update::Idle => {}
            }
            observer.progress(games);
            GO_ON
        },
    )?;
    Ok(totals)
}

/// Each shooter's results in a stored run. `run` and `plan` are those of the results.
pub fn stored_bench(results: &Results, run: &Run, plan: &BenchPlan) -> Result<PerBot<BenchResult>> {
    let mut totals = no_results(run, plan);
    for game in results.games(Games::default()) {
        let game = game?;
        let mut result = BenchResult::default();
        result.add_game(&game);
        if let Some(total) = totals.get_mut(game.bots[Side::First]) {
            total.add_games(fleets_before(run, game.round) + game.game as usize - 1, result);
        }
    }
    Ok(totals)
}

/// Which of a shooter's fleets, counted from 1, the game of this id was against.
pub fn fleet_number(run: &Run, game_id: u64) -> u64 {
    let length = u64::from(run.conditions.games);
    let earlier_matches = (game_id - 1) / length;
    let earlier_rounds = earlier_matches / shooters(run) as u64;
    earlier_rounds * length + (game_id - 1) % length + 1
}

/// Every bot but the last, which places the fleets.
fn shooters(run: &Run) -> usize {
    run.lineup.bots.len().saturating_sub(1)
}

/// The matches of a round have the same seeds, which is what pairs the shooters' games.
fn fixtures(run: &Run, plan: &BenchPlan) -> impl Iterator<Item = Fixture> + use<> {
    let shooters = shooters(run);
    let length = run.conditions.games;
    let fleets = plan.games;
    let rounds = 1..=fleets.div_ceil(length);
    let matches = rounds.flat_map(move |round| (0..shooters).map(move |shooter| (round, shooter)));
    (1..).zip(matches).map(move |(id, (round, shooter))| Fixture {
        id: MatchId(id),
        round,
        bots: [BotId(shooter), BotId(shooters)],
        games: length.min(fleets - (round - 1) * length),
        first_game: (id - 1) * u64::from(length) + 1,
        is_solo: true,
    })
}

fn fleets_before(run: &Run, round: u32) -> usize {
    round.saturating_sub(1) as usize * run.conditions.games as usize
}

fn no_results(run: &Run, plan: &BenchPlan) -> PerBot<BenchResult> {
    let none = BenchResult { shots: vec![None; plan.games as usize], ..BenchResult::default() };
    vec![none; shooters(run)].into()
}
