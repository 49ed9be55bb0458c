//! `referee tune`: playing the matches of the search, and then those of the test.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use referee_game::Side;

use super::opponent::opponent;
use super::tuning::{Space, add_to_test, new_test, values_in_match};
use crate::describe;
use crate::error::{Error, Result};
use crate::play::{Bot, Event, Observer, Player, Reporter, RunContext, Seeds, record};
use crate::pool::{Report, Workers};
use crate::prepare;
use crate::record::{Fixture, MatchScore, Trial};
use crate::spec::{Settings, TuningPlan, values_text};
use crate::store::Writer;

/// Goes on from whatever the store holds. A batch's values are stored before it is played, so a resume repeats them.
pub fn tune(
    context: RunContext<'_>,
    plan: TuningPlan,
    store: &mut Writer,
    workers: Workers,
    observer: &mut dyn Observer,
) -> Result<()> {
    let mut tuner = Tuner { context, plan, store, workers, observer, has_told_of_fault: false };
    let played = tuner.search().and_then(|trials| tuner.test(&trials));
    played.and(store.commit())?;
    store.complete()
}

struct Tuner<'a> {
    context: RunContext<'a>,
    plan: TuningPlan,
    store: &'a mut Writer,
    workers: Workers,
    observer: &'a mut dyn Observer,
    has_told_of_fault: bool,
}

impl Tuner<'_> {
    /// The last of the trials that it returns has the best values.
    fn search(&mut self) -> Result<Vec<Trial>> {
        let (settings, plan) = (self.context.settings, self.plan);
        let space = Space::new(settings, plan);
        loop {
            let trials = self.store.trials()?;
            let next = trials.len() as u64 + 1;
            let unplayed = trials.iter().filter(|trial| trial.result.is_none()).map(|trial| trial.match_id);
            let unplayed = Vec::from_iter(unplayed.filter(|&id| id <= plan.search_matches));
            if !unplayed.is_empty() {
                self.play(&trials, unplayed, &mut |_| Ok(()))?;
            } else if next <= plan.search_matches {
                let seed = Seeds::new(&settings.seed, next as u32, ["tune", ""]).for_fleet(0, Side::First);
                let count = plan.batch.min(plan.search_matches + 1 - next).max(1) as usize;
                let points = space.search(&trials).next_points(count, &mut ChaCha8Rng::seed_from_u64(seed));
                (next..).zip(points).try_for_each(|(id, point)| self.store.add_trial(id, &space.values_at(&point)))?;
            } else if next == plan.search_matches + 1 {
                self.store.add_trial(next, &space.best_values(&trials))?;
            } else {
                return Ok(trials);
            }
        }
    }

    fn test(&mut self, trials: &[Trial]) -> Result<()> {
        let (plan, finished) = (self.plan, self.store.finished_matches()?);
        let mut evidence = new_test(self.context.settings, plan, finished.values());
        let ids = (1..=plan.test_matches).map(|number| plan.search_matches + number);
        let unplayed = ids.filter(|id| !finished.contains_key(id) && !evidence.is_final()).collect();
        let played = self.play(trials, unplayed, &mut |score| {
            add_to_test(&mut evidence, plan, score);
            if evidence.is_final() { Err(Error::Interrupted) } else { Ok(()) }
        });
        if evidence.is_final() { self.store.drop_matches_after(plan.search_matches + evidence.matches) } else { played }
    }

    fn play(
        &mut self,
        trials: &[Trial],
        ids: Vec<u64>,
        on_score: &mut dyn FnMut(&MatchScore) -> Result<()>,
    ) -> Result<()> {
        let (context, plan) = (self.context, self.plan);
        self.workers.run(
            ids.into_iter().map(|id| fixture(context.settings, plan, id)),
            context.cancel,
            |&fixture, report| play_match(context, fixture, trials, Reporter { report, broadcast: None }),
            |report| {
                record(&report, context.settings, Some(self.store), self.observer)?;
                match &report {
                    Report::Event(Event::Finished(score, _)) => on_score(score)?,
                    Report::Event(Event::Played(game)) if !self.has_told_of_fault => {
                        if let Some(fault) = game.side_of(TuningPlan::TUNED).and_then(|side| game.fault_by(side)) {
                            let values = values_text(&values_in_match(trials, game.match_id));
                            self.observer.warn(&format!("with {values}, the bot {}", describe::fault(fault)));
                            self.has_told_of_fault = true;
                        }
                    }
                    _ => {}
                }
                self.observer.progress(self.store.games());
                Ok(())
            },
        )
    }
}

/// Matches of one round have the same seeds. A round is a group in the search, and a mirrored pair in the test.
fn fixture(settings: &Settings, plan: TuningPlan, id: u64) -> Fixture {
    let (round, bots) = match (id - 1).checked_sub(plan.search_matches) {
        None => {
            let (group, opponents) = ((id - 1) / TuningPlan::GROUP, settings.bots.len() - plan.first_opponent);
            (group, [TuningPlan::TUNED, plan.first_opponent + group as usize % opponents])
        }
        Some(index) => {
            let mut bots = [TuningPlan::TUNED, TuningPlan::DEFAULTS];
            bots.rotate_left(index as usize % 2);
            (plan.search_matches / TuningPlan::GROUP + index / 2, bots)
        }
    };
    let first_game = (id - 1) * u64::from(settings.games) + 1;
    Fixture { id, round: round as u32 + 1, bots, games: settings.games, first_game, is_solo: settings.is_solo(id) }
}

fn play_match(context: RunContext<'_>, fixture: Fixture, trials: &[Trial], reporter: Reporter<'_>) -> Result<()> {
    let spec = context.settings.bots[TuningPlan::TUNED].with_values(&values_in_match(trials, fixture.id));
    let launch = prepare::launch_of(&spec, context.settings);
    let launch = launch.map_err(|why| Error::Failed(format!("{} cannot run: {why}", spec.name)))?;
    let mut tuned = Bot::new(&launch, context.settings, fixture.games, context.cancel);
    let opens = fixture.bots[0] == TuningPlan::TUNED;
    let mut other =
        if opens { opponent(context, &fixture)? } else { Box::new(context.bot(fixture.bots[0], fixture.games)) };
    let players: [&mut dyn Player; 2] = if opens { [&mut tuned, &mut *other] } else { [&mut *other, &mut tuned] };
    reporter.play(context, fixture, players).map(drop)
}
