//! `referee bench`.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use referee_bots::fleet_style::FleetStyle;
use referee_engine::config::{self, NewRun, RunChoices, choose};
use referee_engine::error::{Error, Result};
use referee_engine::prepare::Builds;
use referee_engine::results::Contest;
use referee_engine::run::{Start, UnstoredBench};
use referee_engine::spec::{BenchPlan, BotSpec, Lineup, MAX_GAMES, Mode, Recording};
use referee_engine::system::catch_interrupts;
use referee_engine::{ladder, schedule};

use super::machines::MachineFlags;
use super::options::{ConditionFlags, Output, is_tournament_file};
use super::outcome::unless_failed;
use super::playing::play;
use crate::print::progress::Progress;
use crate::print::{self, console};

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
    machines: MachineFlags,
    #[command(flatten)]
    conditions: ConditionFlags,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let mut flags = RunChoices {
            recording: Recording { wire: false, heat: self.heat },
            no_pin: self.machines.here.no_pin,
            ..self.conditions.run_choices(Some(BenchPlan::match_length(self.games)))?
        };
        let placer = self.placer(&mut flags)?;
        let plan = BenchPlan { games: self.games, fleets: placer.name.clone() };
        let new = self.new_run(flags, placer, plan.clone())?;
        catch_interrupts()?;
        if let Some(out) = &self.out {
            let start = Start { out: Some(out), builds: Builds::All, workers: self.machines.pool()? };
            return play(start.begin(new)?, None, self.output.format, None);
        }
        let bench = UnstoredBench::prepare(new, self.machines.pool()?)?;
        console::note(format_args!("Seed {}", bench.run.seed));
        let results = bench.play(&plan, &mut Progress::new(0, schedule::total_games(&bench.run)), &mut |_| {})?;
        let contest = Contest::Run(bench.run);
        let figures = print::bench::Bench { contest: &contest, plan: &plan, results: &results, file: None };
        unless_failed(figures.lacks_figures(), console::print(|out| figures.write(out, self.output.format)))
    }

    /// Of a tournament file, it takes the bots and the conditions, but not the schedule.
    fn new_run(&self, mut flags: RunChoices, placer: BotSpec, plan: BenchPlan) -> Result<NewRun> {
        let (choices, mut lineup) = match &self.bots[..] {
            [file] if is_tournament_file(file) => config::load_lineup(Path::new(file), flags)?,
            bots => {
                let bots = ladder::read_bots(bots, &mut flags)?;
                (flags, Lineup::of(bots))
            }
        };
        config::add_bot(&mut lineup.bots.raw, placer);
        choices.resolve(lineup, Mode::Bench(plan))
    }

    fn placer(&self, flags: &mut RunChoices) -> Result<BotSpec> {
        let Err(advice) = choose(&self.fleets, FleetStyle::NAMED) else {
            return Ok(BotSpec::drawn_fleets(&self.fleets.to_lowercase()));
        };
        let bots = ladder::read_bots(std::slice::from_ref(&self.fleets), flags);
        Ok(bots.map_err(|error| Error::Input(format!("--fleets: {error}\nIf no bot is meant: {advice}")))?.remove(0))
    }
}
