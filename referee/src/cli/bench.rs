//! `referee bench`.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use referee_engine::config::{self, Draft, choose};
use referee_engine::error::{Error, Result};
use referee_engine::measure::{self, FleetStyle};
use referee_engine::play::RunContext;
use referee_engine::prepare::{self, Builds};
use referee_engine::schedule;
use referee_engine::spec::{BenchPlan, BotSpec, MAX_GAMES, ScheduleKind};
use referee_engine::system::{Cancel, catch_interrupts};

use super::options::{Conditions, Output, WorkerFlags, is_tournament_file};
use super::run::Start;
use crate::print::progress::Progress;
use crate::print::{self, console};

/// A bot that learns gets stronger in a longer match. The length is fixed so that figures can be compared.
const MATCH_LENGTH: u32 = 100;

#[derive(Args)]
pub struct Bench {
    /// Each a builtin's name, a bot's folder, archive or source file, or a quoted command; the first is the baseline. Or one tournament file
    #[arg(value_name = "BOT", required = true)]
    bots: Vec<String>,
    /// Fleets for each bot to sink
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=i64::from(MAX_GAMES)))]
    games: u32,
    /// uniform, edge (along the border), apart (never touching), clustered, or a BOT that places them
    #[arg(long, value_name = "KIND", default_value = "uniform")]
    fleets: String,
    /// Keep the games in this results file, which must not exist
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Ask the bots for heat maps, and keep them for the replays
    #[arg(long, requires = "out")]
    heat: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    workers: WorkerFlags,
    #[command(flatten)]
    conditions: Conditions,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let (games, no_pin) = (Some(self.games.min(MATCH_LENGTH)), self.workers.no_pin);
        let draft = Draft { games, no_pin, heat: self.heat, ..self.conditions.draft() };
        let mut settings = match &self.bots[..] {
            [file] if is_tournament_file(file) => config::load(Path::new(file), draft)?,
            bots => draft.resolve(config::bots_from_arguments(bots)?)?,
        };
        // Every bot plays alone, so the file's schedule does not apply.
        (settings.schedule, settings.panel) = (ScheduleKind::RoundRobin, Vec::new());
        let placer = self.placer()?;
        let plan = BenchPlan { games: self.games, fleets: placer.name.clone() };
        config::add_bot(&mut settings.bots, placer);
        settings.bench = Some(plan.clone());
        prepare::check_layout(&settings)?;
        if let Some(out) = &self.out {
            let start = Start { out: Some(out), output: self.output, workers: self.workers, watch: None };
            return start.play(settings, Builds::All, || Ok(()));
        }
        catch_interrupts()?;
        let bots = self.workers.preparation(&settings, Builds::All).admit(&mut settings)?;
        let context = RunContext { settings: &settings, bots: &bots, cancel: &Cancel::default() };
        console::note(format_args!("Seed {}", settings.seed));
        let mut progress = Progress::new(0, schedule::total_games(&settings));
        let results = measure::bench(context, &plan, None, self.workers.pool(), &mut progress)?;
        drop(progress);
        let report = print::bench::Bench { settings: &settings, plan: &plan, results: &results, file: None };
        console::print(|out| report.write(out, self.output.format))
    }

    fn placer(&self) -> Result<BotSpec> {
        let Err(advice) = choose(&self.fleets, FleetStyle::NAMED) else {
            return Ok(BotSpec::drawn_fleets(&self.fleets.to_lowercase()));
        };
        let bots = config::bots_from_arguments(std::slice::from_ref(&self.fleets));
        Ok(bots.map_err(|error| Error::Input(format!("--fleets: {error}\nIf no bot is meant: {advice}")))?.remove(0))
    }
}
