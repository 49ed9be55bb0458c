//! A run's `settings` column. It has keys for every mode and schedule, and only some combinations of them make a run.

use std::collections::BTreeMap;
use std::path::PathBuf;

use referee_game::Rules;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::bot::StoredBot;
use super::lineup::{StoredExclusion, StoredHandedIn, StoredRoster, StoredSkipped};
use crate::spec::{
    BenchPlan, BotId, ComparePlan, Conditions, Kind, Limits, Lineup, Mode, Objective, Question, Recording, Run,
    Sandbox, Schedule, ScheduleKind, SequentialTest, Shard, TuningPlan,
};
use crate::text::Untrusted;

/// All that a run's settings say.
#[derive(Debug, PartialEq)]
pub struct StoredRun {
    pub run: Run,
    /// The sandbox that the run began in.
    pub sandbox: Option<Sandbox>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::store) struct StoredSettings {
    name: Untrusted,
    schedule: ScheduleKind,
    games: u32,
    /// For a compare, the most matches that it may take.
    rounds: u32,
    stages: Option<u32>,
    panel: Vec<Untrusted>,
    seed: Untrusted,
    rules: Rules,
    limits: Limits,
    #[serde(default)]
    python_packages: Vec<String>,
    bots: Vec<StoredBot>,
    wire: bool,
    file: Option<PathBuf>,
    sandbox: Option<StoredSandbox>,
    excluded: Vec<StoredExclusion>,
    shard: Option<Shard>,
    /// Set for a compare.
    test: Option<StoredTest>,
    anchor: Option<Untrusted>,
    no_pin: bool,
    skipped: Vec<StoredSkipped>,
    roster: Option<StoredRoster>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    handed_in: Vec<StoredHandedIn>,
    heat: bool,
    bench: Option<StoredBench>,
    tuning: Option<StoredTuning>,
}

#[derive(Serialize, Deserialize)]
struct StoredSandbox {
    landlock_abi: u32,
    readable: Vec<PathBuf>,
    env: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct StoredTest {
    elo0: f64,
    elo1: f64,
    alpha: f64,
    beta: f64,
    mirrored: bool,
    /// With `--objective shots`, the savings that should fail and pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shots: Option<[f64; 2]>,
}

#[derive(Serialize, Deserialize)]
struct StoredBench {
    games: u32,
    fleets: Untrusted,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct StoredTuning {
    objective: Objective,
    search_matches: u64,
    batch: u64,
    test_matches: u64,
    first_opponent: BotId,
    writes: bool,
}

impl StoredSettings {
    pub fn new(run: Run, sandbox: Option<Sandbox>) -> StoredSettings {
        let Run { name, seed, conditions, lineup, mode, recording, no_pin, file, default_anchor } = run;
        let mut settings = StoredSettings {
            name,
            schedule: ScheduleKind::RoundRobin,
            games: conditions.games,
            rounds: 1,
            stages: None,
            panel: Vec::new(),
            seed,
            rules: conditions.rules,
            limits: conditions.limits,
            python_packages: conditions.python_packages,
            bots: lineup.bots.into_iter().map(Into::into).collect(),
            wire: recording.wire,
            file,
            sandbox: sandbox.map(|Sandbox { landlock_abi, readable, env }| StoredSandbox {
                landlock_abi,
                readable,
                env,
            }),
            excluded: lineup.excluded.into_iter().map(Into::into).collect(),
            shard: None,
            test: None,
            anchor: default_anchor,
            no_pin,
            skipped: lineup.skipped.into_iter().map(Into::into).collect(),
            roster: lineup.roster.map(Into::into),
            handed_in: lineup.handed_in.into_iter().map(Into::into).collect(),
            heat: recording.heat,
            bench: None,
            tuning: None,
        };
        settings.set_mode(mode);
        settings
    }

    fn set_mode(&mut self, mode: Mode) {
        match mode {
            Mode::Tournament(schedule) => self.set_schedule(schedule),
            Mode::Compare(plan) => {
                let SequentialTest { elo0, elo1, alpha, beta, mirrored } = plan.test;
                let shots = match plan.question {
                    Question::Shots { shots0, shots1 } => Some([shots0, shots1]),
                    Question::HeadToHead | Question::Pool => None,
                };
                self.test = Some(StoredTest { elo0, elo1, alpha, beta, mirrored, shots });
                self.rounds = plan.max_matches;
            }
            Mode::Bench(BenchPlan { games, fleets }) => self.bench = Some(StoredBench { games, fleets }),
            Mode::Tune(plan) => {
                let TuningPlan { objective, search_matches, batch, test_matches, first_opponent, writes } = plan;
                self.tuning =
                    Some(StoredTuning { objective, search_matches, batch, test_matches, first_opponent, writes });
            }
        }
    }

    fn set_schedule(&mut self, schedule: Schedule) {
        self.schedule = schedule.kind();
        self.shard = schedule.shard();
        match schedule {
            Schedule::RoundRobin { rounds, .. } => self.rounds = rounds,
            Schedule::Gauntlet { rounds, panel, .. } => {
                self.rounds = rounds;
                self.panel = panel;
            }
            Schedule::Swiss { stages } => self.stages = stages,
            Schedule::Knockout => {}
        }
    }

    /// The error says why no run can have these settings.
    pub fn into_run(self) -> Result<StoredRun, &'static str> {
        if self.games == 0 {
            return Err("its matches have no games");
        }
        let mode = self.mode()?;
        let sandbox =
            self.sandbox.map(|StoredSandbox { landlock_abi, readable, env }| Sandbox { landlock_abi, readable, env });
        let conditions = Conditions {
            games: self.games,
            sandbox: sandbox.is_some(),
            rules: self.rules,
            limits: self.limits,
            python_packages: self.python_packages,
        };
        let lineup = Lineup {
            bots: self.bots.into_iter().map(Into::into).collect(),
            excluded: self.excluded.into_iter().map(Into::into).collect(),
            skipped: self.skipped.into_iter().map(Into::into).collect(),
            roster: self.roster.map(Into::into),
            handed_in: self.handed_in.into_iter().map(Into::into).collect(),
        };
        let run = Run {
            name: self.name,
            seed: self.seed,
            conditions,
            lineup,
            mode,
            recording: Recording { wire: self.wire, heat: self.heat },
            no_pin: self.no_pin,
            file: self.file,
            default_anchor: self.anchor,
        };
        Ok(StoredRun { run, sandbox })
    }

    /// A bench or a tune ignores the keys of a schedule, which it may have from a tournament file.
    fn mode(&self) -> Result<Mode, &'static str> {
        if self.bots.len() < 2 {
            return Err("it has fewer than two bots");
        }
        match (self.test, &self.bench, self.tuning) {
            (None, None, None) => self.tournament_schedule().map(Mode::Tournament),
            (Some(test), None, None) => self.compare_plan(test).map(Mode::Compare),
            (None, Some(bench), None) => {
                Ok(Mode::Bench(BenchPlan { games: bench.games, fleets: bench.fleets.clone() }))
            }
            (None, None, Some(tuning)) => self.tuning_plan(tuning).map(Mode::Tune),
            _ => Err("it is more than one of a compare, a bench and a tune"),
        }
    }

    fn tournament_schedule(&self) -> Result<Schedule, &'static str> {
        if let Some(shard) = self.shard {
            if self.schedule.depends_on_results() {
                return Err("it is a shard of a schedule that cannot be split");
            }
            if !(1..=shard.count).contains(&shard.index) {
                return Err("its shard is not one of the run's");
            }
        }
        Ok(match self.schedule {
            ScheduleKind::RoundRobin => Schedule::RoundRobin { rounds: self.rounds, shard: self.shard },
            ScheduleKind::Gauntlet => {
                Schedule::Gauntlet { rounds: self.rounds, panel: self.panel.clone(), shard: self.shard }
            }
            ScheduleKind::Swiss => Schedule::Swiss { stages: self.stages },
            ScheduleKind::Knockout => Schedule::Knockout,
        })
    }

    fn compare_plan(&self, test: StoredTest) -> Result<ComparePlan, &'static str> {
        if self.schedule != ScheduleKind::RoundRobin || self.shard.is_some() {
            return Err("it is a compare, but has the schedule of a tournament");
        }
        let StoredTest { elo0, elo1, alpha, beta, mirrored, shots } = test;
        let question = match (shots, self.bots.len()) {
            (None, 2) => Question::HeadToHead,
            (None, _) => Question::Pool,
            (Some(_), 2) => return Err("it compares shots, but has no fleets to sink"),
            (Some([shots0, shots1]), _) => Question::Shots { shots0, shots1 },
        };
        let test = SequentialTest { elo0, elo1, alpha, beta, mirrored };
        Ok(ComparePlan { test, question, max_matches: self.rounds })
    }

    fn tuning_plan(&self, tuning: StoredTuning) -> Result<TuningPlan, &'static str> {
        let StoredTuning { objective, search_matches, batch, test_matches, first_opponent, writes } = tuning;
        if !(TuningPlan::DEFAULTS..BotId(self.bots.len())).contains(&first_opponent) {
            return Err("it is a tune that has no opponent");
        }
        Ok(TuningPlan { objective, search_matches, batch, test_matches, first_opponent, writes })
    }
}

/// The stored key in which the runs of two shards differ, if they are not shards of one run.
pub fn differing_setting(a: &Run, b: &Run) -> Option<String> {
    let ours = portable_settings(a);
    let theirs = portable_settings(b);
    let (key, _) = ours.as_object()?.iter().find(|&(key, value)| theirs[key] != *value)?;
    Some(key.clone())
}

/// The settings without those that may differ between shards or machines. The anchor may, as it changes no game.
fn portable_settings(run: &Run) -> Value {
    let mut bots = run.lineup.bots.raw.clone();
    for bot in &mut bots {
        if let Kind::Command(command) = &mut bot.kind {
            command.dir.clear();
            // A shard of an earlier format has neither.
            command.depth = 0;
            command.is_env_own = false;
        }
    }
    let portable = Run { lineup: Lineup::of(bots), no_pin: false, file: None, default_anchor: None, ..run.clone() };
    let mut settings = serde_json::json!(StoredSettings { shard: None, ..StoredSettings::new(portable, None) });
    settings["sandbox"] = run.conditions.sandbox.into();
    settings
}

#[cfg(test)]
mod tests {
    use referee_game::Preset;
    use serde_json::json;

    use super::*;
    use crate::spec::Exclusion;
    use crate::testing;
    use crate::text::Explanation;

    fn run_in(mode: Mode) -> Run {
        Run { mode, ..testing::run(&Preset::Classic.draft(10, 10).validate().unwrap()) }
    }

    fn read(settings: Value) -> Result<Run, &'static str> {
        let stored = serde_json::from_value::<StoredSettings>(settings).unwrap().into_run()?;
        Ok(stored.run)
    }

    #[test]
    fn every_mode_comes_back_as_it_was_stored() {
        let shard = Some(Shard { index: 2, count: 3 });
        let tuning = TuningPlan { first_opponent: TuningPlan::DEFAULTS, ..TuningPlan::new(Objective::Shots, 50) };
        for mode in [
            Mode::Tournament(Schedule::RoundRobin { rounds: 4, shard }),
            Mode::Tournament(Schedule::Gauntlet { rounds: 2, panel: vec!["hunt".into()], shard }),
            Mode::Tournament(Schedule::Swiss { stages: Some(3) }),
            Mode::Tournament(Schedule::Knockout),
            Mode::Compare(ComparePlan { test: SequentialTest::USUAL, question: Question::HeadToHead, max_matches: 12 }),
            Mode::Bench(BenchPlan { games: 7, fleets: "parity".into() }),
            Mode::Tune(tuning),
        ] {
            let mut run = run_in(mode);
            let reason = Explanation::from("it failed\n$ only looks like a command");
            run.lineup.excluded.push(Exclusion { name: "ada".into(), reason });
            assert_eq!(read(json!(StoredSettings::new(run.clone(), None))), Ok(run));
        }
    }

    #[test]
    fn settings_that_no_run_can_have_are_refused() {
        let compare =
            Mode::Compare(ComparePlan { test: SequentialTest::USUAL, question: Question::HeadToHead, max_matches: 12 });
        let knockout = Mode::Tournament(Schedule::Knockout);
        let tuning = json!({
            "objective": "wins", "search_matches": 40, "batch": 16, "test_matches": 10, "first_opponent": 2,
            "writes": false,
        });
        for (mode, key, value) in [
            (&compare, "bench", json!({"games": 1, "fleets": "parity"})),
            (&compare, "schedule", json!("swiss")),
            (&compare, "bots", json!([])),
            (&knockout, "games", json!(0)),
            (&knockout, "shard", json!({"index": 1, "count": 2})),
            (&knockout, "tuning", tuning),
        ] {
            let mut settings = json!(StoredSettings::new(run_in(mode.clone()), None));
            settings[key] = value;
            assert!(read(settings).is_err(), "{key}");
        }
    }

    #[test]
    fn shards_of_one_run_differ_in_no_setting() {
        let shard = |index, rounds| {
            run_in(Mode::Tournament(Schedule::RoundRobin { rounds, shard: Some(Shard { index, count: 2 }) }))
        };
        let first = shard(1, 4);
        let with_same_seed = |run: Run| Run { seed: first.seed.clone(), no_pin: true, ..run };
        assert_eq!(differing_setting(&first, &with_same_seed(shard(2, 4))), None);
        assert_eq!(differing_setting(&first, &with_same_seed(shard(2, 5))).as_deref(), Some("rounds"));
    }
}
