//! `referee bench`: each bot alone sinks the same fleets, over the real protocol.

use std::collections::HashMap;

use referee_game::Side;

use super::opponent::opponent;
use crate::error::Result;
use crate::play::{Event, Observer, Reporter, RunContext, record};
use crate::pool::{Report, Workers};
use crate::record::{BenchResult, Fixture};
use crate::spec::{BenchPlan, Settings};
use crate::store::{Games, Reader, Writer};

/// Plays the matches that the store, if there is one, does not hold. Returns each shooter's results in them.
pub fn bench(
    context: RunContext<'_>,
    plan: &BenchPlan,
    mut store: Option<&mut Writer>,
    workers: Workers,
    observer: &mut dyn Observer,
) -> Result<Vec<BenchResult>> {
    let settings = context.settings;
    let finished = store.as_ref().map(|store| store.finished_matches()).transpose()?.unwrap_or_default();
    let (mut totals, mut running) = (no_results(settings, plan), HashMap::new());
    let mut games = finished.values().map(|score| u64::from(score.games)).sum();
    let played = workers.run(
        fixtures(settings, plan).filter(|fixture| !finished.contains_key(&fixture.id)),
        context.cancel,
        |&fixture, report| {
            let (mut shooter, mut placer) = (context.bot(fixture.bots[0], fixture.games), opponent(context, &fixture)?);
            Reporter { report, broadcast: None }.play(context, fixture, [&mut shooter, &mut *placer]).map(drop)
        },
        |report| {
            record(&report, settings, store.as_deref_mut(), observer)?;
            match report {
                // A match that met a shortage begins again, so its games count only once it is finished.
                Report::Event(Event::Began(fixture)) => drop(running.insert(fixture.id, BenchResult::default())),
                Report::Event(Event::Played(game)) => {
                    running.entry(game.match_id).or_default().add_game(&game);
                    games += 1;
                }
                Report::Event(Event::Finished(score, _)) => {
                    let result = running.remove(&score.id).unwrap_or_default();
                    totals[score.bots[0]].add_games(fleets_before(settings, score.round), result);
                }
                _ => {}
            }
            observer.progress(games);
            Ok(())
        },
    );
    store.map_or(Ok(()), |store| if played.is_ok() { store.complete() } else { store.commit() })?;
    played.map(|()| totals)
}

/// Each shooter's results in a stored run.
pub fn stored_bench(results: &Reader, plan: &BenchPlan) -> Result<Vec<BenchResult>> {
    let mut totals = no_results(results.settings(), plan);
    for game in results.games(Games::default()) {
        let (game, mut result) = (game?, BenchResult::default());
        result.add_game(&game);
        if let Some(total) = totals.get_mut(game.bots[Side::First]) {
            total.add_games(fleets_before(results.settings(), game.round) + game.game as usize - 1, result);
        }
    }
    Ok(totals)
}

/// Which of a shooter's fleets, counted from 1, the game of this id was against.
pub fn fleet_number(settings: &Settings, id: u64) -> u64 {
    let (length, shooters) = (u64::from(settings.games), settings.bots.len() as u64 - 1);
    (id - 1) / length / shooters * length + (id - 1) % length + 1
}

/// The matches of a round have the same seeds, which is what pairs the shooters' games.
fn fixtures(settings: &Settings, plan: &BenchPlan) -> impl Iterator<Item = Fixture> + use<> {
    let (placer, length, total) = (settings.bots.len() - 1, settings.games, plan.games);
    let matches = (1..=total.div_ceil(length)).flat_map(move |round| (0..placer).map(move |shooter| (round, shooter)));
    (1..).zip(matches).map(move |(id, (round, shooter))| Fixture {
        id,
        round,
        bots: [shooter, placer],
        games: length.min(total - (round - 1) * length),
        first_game: (id - 1) * u64::from(length) + 1,
        is_solo: true,
    })
}

fn fleets_before(settings: &Settings, round: u32) -> usize {
    round.saturating_sub(1) as usize * settings.games as usize
}

fn no_results(settings: &Settings, plan: &BenchPlan) -> Vec<BenchResult> {
    let none = BenchResult { shots: vec![None; plan.games as usize], ..BenchResult::default() };
    vec![none; settings.bots.len().saturating_sub(1)]
}
