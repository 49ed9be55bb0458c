//! `referee tune`: playing the matches of the search, and then those of the test.

use std::ops::ControlFlow;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use referee_game::Side;

use super::tuned_values::write_tuned_values;
use super::tuning::{Space, Tuning, add_to_test, new_test, values_in_match};
use crate::describe;
use crate::error::Result;
use crate::play::{MatchEvent, MatchJob, Observer, RunContext, Seeds};
use crate::pool::{GO_ON, Update, Workers};
use crate::record::{Fixture, GameRecord, Trial};
use crate::schedule::Evidence;
use crate::spec::{BotId, MatchId, Run, TuningPlan, Values, values_text};
use crate::store::Writer;

/// Goes on from whatever the store holds. A batch's values are stored before it is played, so a resume repeats them.
pub(crate) fn tune(
    context: RunContext<'_>,
    plan: TuningPlan,
    store: &mut Writer,
    workers: Workers,
    observer: &mut dyn Observer,
) -> Result<()> {
    let mut tuner = Tuner { context, plan, store, workers, observer, has_told_of_fault: false };
    let trials = tuner.search()?;
    let found = Tuning::new(context.run, plan, trials, Vec::new());
    if found.is_measured() && !found.changed_values().is_empty() {
        tuner.test(&found.trials)?;
    }
    // This comes before the run is marked complete, so that `resume` does it if it fails or is cut off.
    write_tuned_values(
        context.run,
        &Tuning::new(context.run, plan, store.trials()?, store.finished_totals(MatchId::ALL)?),
    )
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
        let plan = self.plan;
        let space = Space::new(self.context.run, plan);
        loop {
            let trials = self.store.trials()?;
            let next = trials.len() as u64 + 1;
            let unplayed = trials.iter().filter(|trial| trial.result.is_none()).map(|trial| trial.match_id);
            let unplayed: Vec<MatchId> = unplayed.filter(|id| id.0 <= plan.search_matches).collect();
            if !unplayed.is_empty() {
                self.play(&trials, unplayed, None)?;
            } else if next <= plan.search_matches {
                self.add_batch(&space, &trials, next)?;
            } else if next == plan.search_matches + 1 {
                self.store.add_trial(MatchId(next), &space.best_values(&trials))?;
            } else {
                return Ok(trials);
            }
        }
    }

    /// Chooses the values for some matches, beginning with the one whose id is `first`.
    fn add_batch(&mut self, space: &Space<'_>, trials: &[Trial], first: u64) -> Result<()> {
        let seed = Seeds::new(&self.context.run.seed, first as u32, ["tune", ""]).of_game(0).for_fleet(Side::First);
        let count = self.plan.batch.min(self.plan.search_matches + 1 - first).max(1) as usize;
        let points = space.search(trials).next_points(count, &mut ChaCha8Rng::seed_from_u64(seed));
        for (id, point) in (first..).zip(points) {
            self.store.add_trial(MatchId(id), &space.values_at(&point))?;
        }
        Ok(())
    }

    fn test(&mut self, trials: &[Trial]) -> Result<()> {
        let plan = self.plan;
        let finished = self.store.finished_matches()?;
        let mut evidence = new_test(self.context.run, plan, self.store.finished_totals(MatchId::ALL)?);
        if !evidence.is_final() {
            let ids = (1..=plan.test_matches).map(|number| MatchId(plan.search_matches + number));
            self.play(trials, ids.filter(|id| !finished.contains_key(id)).collect(), Some(&mut evidence))?;
        }
        if evidence.is_final() {
            self.store.drop_matches_after(MatchId(plan.search_matches + evidence.matches))?;
        }
        Ok(())
    }

    /// With `evidence`, it stops as soon as that gives a verdict.
    fn play(&mut self, trials: &[Trial], ids: Vec<MatchId>, mut evidence: Option<&mut Evidence>) -> Result<()> {
        let Tuner { context, plan, .. } = *self;
        self.workers.run(
            ids.into_iter().map(|id| job(context.run, plan, id, trials)),
            context.cancel,
            |job, send| context.play(job, None, send).map(|_score| ()),
            |update| {
                context.record(&update, Some(self.store))?;
                match (&update, &mut evidence) {
                    (Update::Event(MatchEvent::Finished(score, _)), Some(evidence)) => {
                        for totals in self.store.finished_totals(score.id..=score.id)? {
                            add_to_test(evidence, plan, totals);
                        }
                        if evidence.is_final() {
                            return Ok(ControlFlow::Break(()));
                        }
                    }
                    (Update::Event(MatchEvent::Played(game)), _) => self.tell_of_first_fault(game, trials),
                    _ => {}
                }
                self.observer.progress(self.store.games());
                GO_ON
            },
        )
    }

    fn tell_of_first_fault(&mut self, game: &GameRecord, trials: &[Trial]) {
        let fault = game.side_of(TuningPlan::TUNED).and_then(|side| game.fault_by(side));
        if let Some(fault) = fault.filter(|_| !self.has_told_of_fault) {
            let values = values_text(&values_in_match(trials, game.match_id));
            log::warn!("with {values}, the bot {}", describe::fault(fault));
            self.has_told_of_fault = true;
        }
    }
}

fn job(run: &Run, plan: TuningPlan, id: MatchId, trials: &[Trial]) -> MatchJob {
    let fixture = fixture(run, plan, id);
    let values_of = |bot| if bot == TuningPlan::TUNED { values_in_match(trials, id) } else { Values::new() };
    MatchJob { values: fixture.bots.map(values_of), ..MatchJob::of_run(run, fixture) }
}

/// Matches of one round have the same seeds. A round is a group in the search, and a mirrored pair in the test.
fn fixture(run: &Run, plan: TuningPlan, id: MatchId) -> Fixture {
    let earlier_matches = id.0 - 1;
    let (earlier_rounds, bots) = match earlier_matches.checked_sub(plan.search_matches) {
        None => {
            let group = earlier_matches / TuningPlan::GROUP;
            let opponents = run.lineup.bots.len() - plan.first_opponent.0;
            (group, [TuningPlan::TUNED, BotId(plan.first_opponent.0 + group as usize % opponents)])
        }
        Some(earlier_in_test) => {
            let mut bots = [TuningPlan::TUNED, TuningPlan::DEFAULTS];
            bots.rotate_left(earlier_in_test as usize % 2);
            (plan.search_matches / TuningPlan::GROUP + earlier_in_test / 2, bots)
        }
    };
    Fixture {
        id,
        round: earlier_rounds as u32 + 1,
        bots,
        games: run.conditions.games,
        first_game: earlier_matches * u64::from(run.conditions.games) + 1,
        is_solo: run.mode.is_solo(id),
    }
}
