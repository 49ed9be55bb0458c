//! The end of a season: the active versions as an ordinary tournament.

use std::path::PathBuf;

use jiff::Timestamp;

use super::final_files::{CheckedFinal, FINAL_FILE, Finalist, finalist_spec};
use super::folder::{ENTRIES_LOCK, Ladder, builtin_of};
use super::hosts::Hosts;
use super::queue::{CheckRules, Scope};
use super::refusal::{LadderResult, Refusal};
use crate::config::{ConditionChoices, LadderFile, NewRun, RunChoices, ScheduleChoices, describe_time};
use crate::error::Result;
use crate::pool::{GO_ON, Update, Workers};
use crate::prepare::Builds;
use crate::results::View;
use crate::run::{ReadyRun, Start};
use crate::spec::{BotSpec, Conditions, Exclusion, LADDER_FILE, Lineup, Mode};
use crate::stats::Standings;
use crate::store::ladder::StoredVersion;
use crate::system::Cancel;
use crate::text::{self, Explanation, Untrusted};

/// A finalist has stopped working if it fails its check's first game this many times in a row.
const TRIES: usize = 3;

/// What the final does differently from the ladder, or from a tournament's defaults.
pub struct FinalPlan {
    pub schedule: ScheduleChoices,
    /// Only this many of the best play.
    pub top: Option<usize>,
    pub without_builtins: bool,
    pub games: Option<u32>,
    pub seed: Option<Untrusted>,
    /// The results file, which must not exist.
    pub out: Option<PathBuf>,
    pub workers: Workers,
}

impl FinalPlan {
    /// Keeps those who play, and returns those who are not among the best. `versions` are best first.
    fn choose<'a>(&self, versions: &mut Vec<&'a StoredVersion>) -> Vec<&'a StoredVersion> {
        versions.retain(|stored| !self.without_builtins || builtin_of(stored).is_none());
        versions.split_off(self.top.unwrap_or(usize::MAX).min(versions.len()))
    }

    fn start(&self) -> Start<'_> {
        Start { out: self.out.as_deref(), builds: Builds::None, workers: self.workers }
    }
}

impl Ladder {
    /// Finishes the checks that decide the field, writes `final.toml`, and returns the run that it describes.
    /// Entries stay open.
    pub fn write_final(&self, plan: &FinalPlan) -> LadderResult<NewRun> {
        let conditions = self.begin_change()?;
        plan.start().check_results_hidden(&self.likely_final(plan)?)?;
        if !self.is_open_to_all() {
            self.wait_for_uploads()?;
        }
        let checked = self.check_final(plan, &conditions)?;
        Ok(plan.start().dry_run(self.write_final_files(&plan.schedule, checked)?)?)
    }

    /// Closes entries, finishes all that was handed in before that, and returns the final, ready to play.
    /// A final that is refused leaves entries as they were.
    pub fn begin_final(&self, plan: &FinalPlan) -> LadderResult<ReadyRun> {
        let conditions = self.begin_change()?;
        let destination = plan.start().reserve_results(&self.likely_final(plan)?)?;
        let settings = self.path.join(LADDER_FILE);
        let open_settings = if self.is_open_to_all() { Some(LadderFile::close(&settings)?) } else { None };
        let begin = || -> LadderResult<ReadyRun> {
            self.wait_for_uploads()?;
            let checked = self.check_final(plan, &conditions)?;
            Ok(plan.start().begin_in(destination, self.write_final_files(&plan.schedule, checked)?)?)
        };
        let begun = begin();
        if let (Err(_), Some(open_settings)) = (&begun, open_settings) {
            LadderFile::write(&settings, &open_settings)?;
            log::info!("The final has not begun, so entries are open again.");
        }
        begun
    }

    fn wait_for_uploads(&self) -> Result<()> {
        let lock = self.lock(ENTRIES_LOCK);
        if lock.try_take()?.is_none() {
            log::info!("Waiting for the uploads that began in time");
            lock.take(&Cancel::default())?;
        }
        Ok(())
    }

    /// The final as it will be if every check passes. A mistake in the plan then shows before any waiting.
    fn likely_final(&self, plan: &FinalPlan) -> LadderResult<NewRun> {
        let entries = self.store.entries()?;
        let likely = entries.bots.values().filter_map(|state| state.active().or(state.deciding()));
        let mut likely = likely.map(|id| &entries.versions[id]).collect();
        let others = plan.choose(&mut likely);
        // It is not known yet who the best are, and a panel may name any of them.
        self.final_of(plan, &[likely, others].concat())
    }

    fn check_final(&self, plan: &FinalPlan, conditions: &Conditions) -> LadderResult<CheckedFinal> {
        let waiting = self.store.entries()?.bots.values().filter_map(|state| state.deciding()).count();
        if waiting > 0 {
            log::info!("Finishing {} first", text::count(waiting as u64, "check"));
        }
        self.finish_checks(&Scope { bots: None, only_deciding: true }, plan.workers, &mut ())?;

        let results = self.results()?;
        let standings = Standings::new(results.contest(), &results.summary()?, &View::usual(results.contest()));
        let stored = self.store.versions()?;
        let mut ranked: Vec<&StoredVersion> = standings.rows.iter().map(|row| &stored[row.bot.as_version()]).collect();
        let not_among_best = plan.choose(&mut ranked);
        if !not_among_best.is_empty() && standings.rows.iter().any(|row| !row.is_settled) {
            return Err(Refusal::NotPlaced.into());
        }
        let mut new = self.final_of(plan, &ranked)?;
        new.run.lineup.excluded = [results.contest().lineup().excluded.clone(), results.contest().retired()].concat();
        for stored in not_among_best.into_iter().filter(|stored| builtin_of(stored).is_none()) {
            let reason = format!("it was not among the best {} on the ladder", ranked.len()).into();
            new.run.lineup.excluded.push(Exclusion { name: stored.version.bot.clone(), reason });
        }
        let evidence = self.evidence(None)?;
        new.run.lineup.excluded.retain(|entry| !evidence.others.contains(&entry.name));
        for (bot, record) in evidence.records.iter().filter(|(_, record)| record.closes > self.file.closes) {
            if let Some(time) = record.closes.filter(|&time| time > Timestamp::now()) {
                log::warn!(
                    "{bot} may hand in until {}, but this final has only what they have sent so far",
                    describe_time(time)
                );
            }
        }
        new.run.lineup.excluded.sort_by(|a, b| a.name.cmp(&b.name));
        let mut hosts = Hosts::new(self, conditions, plan.workers);
        let finalists =
            ranked.into_iter().map(|stored| Ok(Finalist { host: hosts.of(stored)?, stored: stored.clone() }));
        let finalists: Vec<Finalist> = finalists.collect::<Result<_>>()?;
        self.check_all_work(&finalists, conditions, plan.workers)?;
        Ok(CheckedFinal { finalists, new })
    }

    fn final_of(&self, plan: &FinalPlan, versions: &[&StoredVersion]) -> LadderResult<NewRun> {
        if versions.len() < 2 {
            return Err(Refusal::TooFewForFinal.into());
        }
        let spec = |stored: &&StoredVersion| finalist_spec(stored, &self.files_for(stored, plan.workers), plan.workers);
        let bots: Vec<BotSpec> = versions.iter().map(spec).collect();
        let mode = Mode::Tournament(plan.schedule.clone().resolve(&bots)?);
        let name = self.file.name.as_ref().map_or("final".into(), |name| format!("{:.94} final", name.raw()));
        let choices = RunChoices {
            name: Some(name.into()),
            seed: plan.seed.clone(),
            no_pin: plan.workers.no_pin,
            conditions: ConditionChoices { games: plan.games.or(self.file.choices.games), ..self.file.choices.clone() },
            file: Some(self.dir.join(FINAL_FILE)),
            ..RunChoices::default()
        };
        Ok(choices.resolve(Lineup::of(bots), mode)?)
    }

    /// Nobody is to lose the final because the machine has lost their language.
    fn check_all_work(&self, finalists: &[Finalist], conditions: &Conditions, workers: Workers) -> LadderResult<()> {
        let rules = CheckRules::new(conditions, self.store.seed()?);
        let cancel = Cancel::default();
        let mut bots = Vec::new();
        for Finalist { stored, host } in finalists.iter().filter(|finalist| builtin_of(&finalist.stored).is_none()) {
            bots.push((stored.version.name(), self.prepare(stored, host, &conditions.limits, "final")));
        }
        let mut versions = Vec::new();
        workers.run(
            bots.iter(),
            &cancel,
            |(name, readiness), send| {
                let mut problem: Option<Explanation> = readiness.as_ref().err().map(|why| why.clone().explanation());
                for bot in readiness.iter().cycle().take(TRIES) {
                    problem = rules.check().still_works(bot, &cancel)?;
                    if problem.is_none() {
                        break;
                    }
                }
                problem.map_or(Ok(()), |why| send((name.to_string(), why)))
            },
            |update| {
                if let Update::Event((name, why)) = update {
                    log::warn!("{name} cannot run here: {why}");
                    versions.push(name);
                }
                GO_ON
            },
        )?;
        versions.sort_unstable();
        if versions.is_empty() { Ok(()) } else { Err(Refusal::StoppedWorking { versions }.into()) }
    }
}
