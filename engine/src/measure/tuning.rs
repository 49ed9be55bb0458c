//! What the matches of `referee tune` show: the best values, how much each matters, and the test's evidence.

use serde_json::Number;

use crate::elo;
use crate::error::Result;
use crate::record::{MatchTotals, Trial};
use crate::results::Results;
use crate::schedule::Evidence;
use crate::spec::{MatchId, Objective, Param, Question, Run, SequentialTest, TuningPlan, Values};
use crate::stats::tuning::{Effect, Sample, Search};

/// A run of `referee tune`, finished or not.
pub struct Tuning {
    pub plan: TuningPlan,
    /// The one that matters most comes first.
    pub params: Vec<TunedParam>,
    /// Of the best values against the defaults.
    pub evidence: Evidence,
    pub trials: Vec<Trial>,
}

pub struct TunedParam {
    pub name: String,
    pub declared: Param,
    pub best: Number,
    /// In Elo, or in shots if those are the objective.
    pub effect: Effect,
}

impl Tuning {
    /// `run` and `plan` are those of the results.
    pub fn read(results: &Results, run: &Run, plan: TuningPlan) -> Result<Tuning> {
        Ok(Tuning::new(run, plan, results.trials()?, results.finished_totals()?))
    }

    pub(super) fn new(run: &Run, plan: TuningPlan, trials: Vec<Trial>, finished: Vec<MatchTotals>) -> Tuning {
        let mut params = Space::new(run, plan).conclude(&trials);
        // These are the values that were tested, whatever another version or machine would make of the search.
        if let Some(tested) = trials.iter().find(|trial| trial.match_id.0 > plan.search_matches) {
            for param in &mut params {
                param.best = tested.values.get(&param.name).unwrap_or(&param.best).clone();
            }
        }
        params.sort_by(|a, b| b.effect.size.total_cmp(&a.effect.size));
        Tuning { plan, params, evidence: new_test(run, plan, finished), trials }
    }

    pub fn best_values(&self) -> Values {
        self.params.iter().map(|param| (param.name.clone(), param.best.clone())).collect()
    }

    /// The best values that differ from the defaults.
    pub fn changed_values(&self) -> Values {
        let changed = self.params.iter().filter(|param| param.best != param.declared.value);
        changed.map(|param| (param.name.clone(), param.best.clone())).collect()
    }

    /// Whether any game of the search told something of the tuned bot: it sank a fleet, or lost without a fault.
    pub fn is_measured(&self) -> bool {
        let searched = self.trials.iter().filter(|trial| trial.match_id.0 <= self.plan.search_matches);
        searched.filter_map(|trial| trial.result).any(|(score, tally)| {
            let lost_by_fault = tally.failures();
            tally.sinkings > 0 || u64::from(score.games - score.wins[0]) > lost_by_fault
        })
    }

    /// The trials in which the tuned bot made a fault.
    pub fn faulty_trials(&self) -> impl Iterator<Item = &Trial> {
        self.trials
            .iter()
            .filter(|trial| trial.result.is_some_and(|(_, tally)| tally.faults.iter().any(|&count| count > 0)))
    }
}

/// The tuned bot's values in a match. All the matches of the test have those of its first.
pub fn values_in_match(trials: &[Trial], match_id: MatchId) -> Values {
    let earlier = &trials[..trials.partition_point(|trial| trial.match_id <= match_id)];
    earlier.last().map(|trial| trial.values.clone()).unwrap_or_default()
}

pub(super) fn new_test(run: &Run, plan: TuningPlan, finished: Vec<MatchTotals>) -> Evidence {
    let mut evidence = Evidence::new(SequentialTest::USUAL, Question::HeadToHead, 0, &run.conditions);
    for totals in finished {
        add_to_test(&mut evidence, plan, totals);
    }
    evidence
}

pub(super) fn add_to_test(evidence: &mut Evidence, plan: TuningPlan, mut totals: MatchTotals) {
    if totals.score.id.0 > plan.search_matches {
        totals.score.id.0 -= plan.search_matches;
        evidence.add(totals);
    }
}

/// The parameters that have a range, as the coordinates of a search.
pub(super) struct Space<'a> {
    run: &'a Run,
    plan: TuningPlan,
    params: Vec<(&'a String, &'a Param)>,
}

impl<'a> Space<'a> {
    pub(super) fn new(run: &'a Run, plan: TuningPlan) -> Space<'a> {
        let command = run.lineup.bots.get(TuningPlan::TUNED).and_then(|bot| bot.command());
        let params = command.iter().flat_map(|command| &command.params).filter(|(_, param)| param.range.is_some());
        Space { run, plan, params: params.collect() }
    }

    pub(super) fn values_at(&self, point: &[f64]) -> Values {
        self.params.iter().zip(point).map(|(&(name, param), &at)| (name.clone(), param.value_at(at))).collect()
    }

    pub(super) fn search(&self, trials: &[Trial]) -> Search {
        let searched = trials.iter().filter(|trial| trial.match_id.0 <= self.plan.search_matches);
        Search::new(&Vec::from_iter(searched.filter_map(|trial| self.sample(trial))), self.params.len())
    }

    pub(super) fn best_values(&self, trials: &[Trial]) -> Values {
        self.conclude(trials).into_iter().map(|param| (param.name, param.best)).collect()
    }

    /// A parameter with no clear effect keeps its default, as any other value would be chosen by noise.
    fn conclude(&self, trials: &[Trial]) -> Vec<TunedParam> {
        let search = self.search(trials);
        let point = search.best();
        let conclude = |(axis, &(name, param)): (usize, &(&String, &Param))| {
            let effect = search.effect(&point, axis);
            let best = if effect.is_clear { param.value_at(point[axis]) } else { param.value.clone() };
            TunedParam { name: name.clone(), declared: param.clone(), best, effect }
        };
        self.params.iter().enumerate().map(conclude).collect()
    }

    fn sample(&self, trial: &Trial) -> Option<Sample> {
        let (result, tally) = trial.result?;
        let games = f64::from(result.games.max(1));
        let wins = f64::from(result.wins[0]);
        let score = match self.plan.objective {
            Objective::Wins => elo::lead(wins + 0.5, (games - wins).max(0.0) + 0.5),
            Objective::Shots => {
                let rules = &self.run.conditions.rules;
                -tally.shots_per_fleet(&result, (rules.rows * rules.columns) as f64)?
            }
        };
        let point = self.params.iter().map(|&(name, param)| Some(param.position_of(trial.values.get(name)?)));
        Some(Sample { point: point.collect::<Option<_>>()?, score, group: result.round.into() })
    }
}
