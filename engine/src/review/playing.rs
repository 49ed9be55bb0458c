//! Measuring how a bot hides by letting it place fleets for real, so that one which adapts to its opponent can.

use std::collections::BTreeMap;

use referee_game::Side;
use referee_game::protocol::Reason;

use super::hiding::{Hiding, MAX_FLEETS, SHOOTERS};
use crate::config::{self, NewRun};
use crate::error::Result;
use crate::play::Observer;
use crate::pool::Workers;
use crate::prepare::Host;
use crate::run::UnstoredBench;
use crate::schedule;
use crate::spec::{BenchPlan, BotId, BotSpec, Lineup, Mode, Recording, Run};
use crate::stats::Estimate;
use crate::system::Cancel;

/// `shooting` is the bench in which the bot, its first, has sunk `games` fleets. The bot is built already.
/// `observer` is given the number of games to come.
pub fn play_hiding<O: Observer>(
    shooting: &Run,
    games: u32,
    host: Host,
    workers: Workers,
    observer: impl FnOnce(u64) -> O,
) -> Result<Option<Hiding>> {
    let placer = shooting.lineup.bots[BotId(0)].clone();
    let plan = BenchPlan { games: games.min(MAX_FLEETS as u32), fleets: placer.name.clone() };
    let mut bots = SHOOTERS.map(BotSpec::builtin).to_vec();
    config::add_bot(&mut bots, placer);
    let run = Run {
        lineup: Lineup::of(bots),
        mode: Mode::Bench(plan.clone()),
        recording: Recording::default(),
        ..shooting.clone()
    };
    let bench = UnstoredBench::of_built_bots(NewRun { run, host }, workers)?;

    let mut sunk = BTreeMap::new();
    bench.play(&plan, &mut observer(schedule::total_games(&bench.run)), &mut |game| {
        if let Some(fleet) = game.fleets[Side::Second].clone().filter(|_| game.reason == Reason::Sunk) {
            sunk.insert((game.bots[Side::First], game.round as usize, game.game), (game.shots.len(), fleet));
        }
    })?;
    let games_of = |shooter| sunk.iter().filter(move |((bot, _, _), _)| *bot == BotId(shooter));
    let lasted = [0, 1].map(|shooter| {
        Estimate::of_games(games_of(shooter).map(|(&(_, round, _), &(shots, _))| (round, shots as f64)))
    });
    let mut fleets = BTreeMap::<usize, Vec<_>>::new();
    for (&(_, round, _), (_, fleet)) in games_of(0) {
        fleets.entry(round).or_default().push(fleet.clone());
    }
    Hiding::new(&shooting.conditions.rules, &fleets.into_values().collect(), lasted, workers, &Cancel::default())
}
