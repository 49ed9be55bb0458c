//! The end of a season: the active versions as an ordinary tournament.

use std::fs;
use std::path::{Path, PathBuf};

use toml::Value;

use super::folder::Ladder;
use super::preparing::spec_of;
use super::refusal::{LadderResult, Refusal};
use crate::config::{self, ConditionChoices, LadderFile, NewRun, RunChoices, ScheduleChoices, writing};
use crate::error::{Error, Result, cause};
use crate::pool::Workers;
use crate::prepare::{Builds, Preparation, copy_folder};
use crate::results::View;
use crate::run::{ReadyRun, Start};
use crate::spec::{BOT_FILE, BotSpec, Kind, LADDER_FILE, Lineup, Mode};
use crate::stats::Standings;
use crate::store::ladder::StoredVersion;
use crate::text::{self, Untrusted};

const FINAL_FILE: &str = "final.toml";

/// What the final does differently from the ladder, or from a tournament's defaults.
pub struct FinalPlan {
    pub schedule: ScheduleChoices,
    pub games: Option<u32>,
    pub seed: Option<Untrusted>,
    /// The results file, which must not exist.
    pub out: Option<PathBuf>,
    pub workers: Workers,
}

/// A final that has been found to be playable, and of which nothing has been written yet.
struct CheckedFinal {
    /// Best first, which seeds a knockout.
    finalists: Vec<StoredVersion>,
    /// Its bots are still those in the ladder's own folders.
    new: NewRun,
}

impl FinalPlan {
    fn start(&self) -> Start<'_> {
        Start { out: self.out.as_deref(), builds: Builds::None, workers: self.workers }
    }
}

impl Ladder {
    /// Writes `final.toml`, and returns the run that it describes. Entries stay open.
    pub fn write_final(&self, plan: &FinalPlan) -> LadderResult<NewRun> {
        let checked = self.check_final(plan)?;
        plan.start().check_results_hidden(&checked.new)?;
        Ok(plan.start().dry_run(self.write_final_files(plan, checked)?)?)
    }

    /// Writes `final.toml`, closes entries, and returns the final, ready to play.
    /// Whatever could refuse it comes first, so a refused final changes nothing.
    pub fn begin_final(&self, plan: &FinalPlan) -> LadderResult<ReadyRun> {
        let checked = self.check_final(plan)?;
        let destination = plan.start().reserve_results(&checked.new)?;
        let new = self.write_final_files(plan, checked)?;
        if self.check_open().is_ok() {
            LadderFile::close(&self.path.join(LADDER_FILE))?;
        }
        Ok(plan.start().begin_in(destination, new)?)
    }

    fn check_final(&self, plan: &FinalPlan) -> LadderResult<CheckedFinal> {
        self.begin_change()?;
        let results = self.results()?;
        let standings = Standings::new(results.contest(), &results.summary()?, &View::usual(results.contest()));
        let stored = self.store.versions()?;
        let finalists: Vec<StoredVersion> =
            standings.rows.iter().map(|row| stored[row.bot.as_version()].clone()).collect();
        if finalists.len() < 2 {
            return Err(Refusal::TooFewForFinal.into());
        }
        let bots: Vec<BotSpec> = finalists.iter().map(|stored| finalist(stored, &self.files_of(stored))).collect();
        let mode = Mode::Tournament(plan.schedule.clone().resolve(&bots)?);
        let name = self.file.name.as_ref().map_or("final".into(), |name| format!("{:.94} final", name.raw()));
        let choices = RunChoices {
            name: Some(name.into()),
            seed: plan.seed.clone(),
            conditions: ConditionChoices { games: plan.games.or(self.file.choices.games), ..self.file.choices.clone() },
            file: Some(self.dir.join(FINAL_FILE)),
            ..RunChoices::default()
        };
        let new = choices.resolve(Lineup::of(bots), mode)?;
        let preparation = Preparation { host: &new.host, limits: &new.run.conditions.limits, workers: plan.workers };
        for bot in &new.run.lineup.bots {
            preparation.one(bot)?;
        }
        Ok(CheckedFinal { finalists, new })
    }

    /// The final's bots run from copies, so the ladder's own versions stay as they are.
    fn write_final_files(&self, plan: &FinalPlan, CheckedFinal { finalists, new }: CheckedFinal) -> Result<NewRun> {
        let mut bots = Vec::new();
        for stored in &finalists {
            let folder = format!("{}-{}", stored.version.id, text::file_stem(&stored.version.name()));
            let copy = Path::new("final").join(folder);
            let bot = finalist(stored, &copy);
            if let Some(command) = bot.command() {
                copy_folder(&self.files_of(stored), &self.dir.join(copy))?;
                // It is built already, and its own file would have it built again.
                let _ = fs::remove_file(self.dir.join(&command.dir).join(BOT_FILE));
            }
            bots.push(bot);
        }
        let ScheduleChoices { kind, rounds, stages, panel, .. } = &plan.schedule;
        let panel: Vec<&str> = panel.iter().map(Untrusted::raw).collect();
        let anchor = self.file.anchor.as_ref().filter(|anchor| bots.iter().any(|bot| bot.name == **anchor));
        let roster = self.file.roster.as_deref().map(|path| path.strip_prefix(&self.dir).unwrap_or(path));
        let top = [
            ("name", Some(new.run.name.raw().into())),
            ("schedule", Some(kind.unwrap_or_default().to_string().into())),
            ("rounds", rounds.map(Value::from)),
            ("stages", stages.map(Value::from)),
            ("panel", (!panel.is_empty()).then(|| panel.into())),
            // Shards need a seed that they share.
            ("seed", Some(new.run.seed.raw().into())),
            ("roster", roster.map(|path| path.to_string_lossy().as_ref().into())),
            ("anchor", anchor.map(|anchor| anchor.raw().into())),
        ];
        let path = self.path.join(FINAL_FILE);
        let content = writing::tournament_file(&top, &new.run.conditions, &self.file.choices.sandbox_read, &bots);
        text::replace_file(&path, &content)
            .map_err(|error| Error::Input(format!("cannot write {}: {}", text::path(&path), cause(&error))))?;
        log::info!("Wrote {}", text::path(&path));
        config::load(&path, RunChoices { no_pin: plan.workers.no_pin, ..RunChoices::default() }, Default::default())
    }
}

/// A version under its bot's plain name, run from its built files at `top`.
fn finalist(stored: &StoredVersion, top: &Path) -> BotSpec {
    let mut bot = BotSpec { name: stored.version.bot.clone(), ..spec_of(stored).inside(top) };
    if let Kind::Command(command) = &mut bot.kind {
        command.build = None;
    }
    bot
}
