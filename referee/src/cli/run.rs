//! The commands that play a schedule: `tournament`, `match` and `resume`.

use std::path::PathBuf;

use clap::Args;
use referee_engine::config::{self, NewRun, RunChoices, ScheduleChoices};
use referee_engine::error::Result;
use referee_engine::prepare::Builds;
use referee_engine::results::{Contest, Results};
use referee_engine::run::{self, Resumed, Start};
use referee_engine::spec::{Lineup, Mode, Recording, Shard};
use referee_engine::system::catch_interrupts;
use referee_engine::{ladder, text};

use super::machines::MachineFlags;
use super::options::{Anchor, ConditionFlags, Length, Output, ResultsFile};
use super::outcome::print_result;
use super::playing::play;
use crate::print::{console, plan};
use crate::tui::replay::Watch;

#[derive(Args)]
pub struct Tournament {
    /// The tournament file; flags take the place of what it says
    file: PathBuf,
    /// Build and find the bots, print what would be played, and stop
    #[arg(long)]
    dry_run: bool,
    /// Play only share I of N, for `referee merge`; needs a seed
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run no build, as when --dry-run has built the bots for all shards
    #[arg(long, conflicts_with = "on")]
    no_build: bool,
    /// Show the games as they are played, and the standings between matches
    #[arg(long, conflicts_with_all = ["dry_run", "on"])]
    watch: bool,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    anchor: Anchor,
    #[command(flatten)]
    run: RunFlags,
}

impl Tournament {
    pub fn run(mut self) -> Result<()> {
        self.run.watch = self.watch.then_some(Watch::Event);
        let schedule = ScheduleChoices { rounds: self.length.rounds, shard: self.shard, ..ScheduleChoices::default() };
        let mut new = config::load(&self.file, self.run.choices(self.length.games)?, schedule)?;
        self.anchor.store_in(&mut new.run)?;
        let builds = match (self.no_build, self.dry_run) {
            (true, _) => Builds::None,
            (false, true) => Builds::ForLaterRuns,
            (false, false) => Builds::All,
        };
        if !self.dry_run {
            return self.run.play(new, builds);
        }
        catch_interrupts()?;
        let NewRun { run, host } = self.run.start(builds)?.dry_run(new)?;
        console::print(|out| plan::write(out, &Contest::Run(run), host.sandbox(), self.run.output.format))
    }
}

#[derive(Args)]
pub struct Match {
    /// Each a builtin's name, a bot's folder, archive or source file, or a quoted command
    #[arg(value_name = "BOT", num_args = 2, required = true, action = clap::ArgAction::Set)]
    bots: Vec<String>,
    /// Show the games as they are played
    #[arg(long, conflicts_with = "on")]
    watch: bool,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    anchor: Anchor,
    #[command(flatten)]
    run: RunFlags,
}

impl Match {
    pub fn run(mut self) -> Result<()> {
        self.run.watch = self.watch.then_some(Watch::Match);
        let mut choices = self.run.choices(self.length.games)?;
        let bots = ladder::read_bots(&self.bots, &mut choices)?;
        let schedule = ScheduleChoices { rounds: self.length.rounds, ..ScheduleChoices::default() }.resolve(&bots)?;
        let mut new = choices.resolve(Lineup::of(bots), Mode::Tournament(schedule))?;
        self.anchor.store_in(&mut new.run)?;
        self.run.play(new, Builds::All)
    }
}

// What every command that starts a stored run takes.
#[derive(Args)]
pub struct RunFlags {
    /// The results file, which must not exist [default: a new one in results/]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Log every line to and from the bots, for `referee logs`
    #[arg(long)]
    wire: bool,
    /// Ask the bots for heat maps, and keep them for the replays
    #[arg(long)]
    heat: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    machines: MachineFlags,
    #[command(flatten)]
    conditions: ConditionFlags,
    #[arg(skip)]
    watch: Option<Watch>,
}

impl RunFlags {
    /// `games` is the length of a match.
    pub fn choices(&self, games: Option<u32>) -> Result<RunChoices> {
        let recording = Recording { wire: self.wire, heat: self.heat || self.watch.is_some() };
        Ok(RunChoices { recording, no_pin: self.machines.here.no_pin, ..self.conditions.run_choices(games)? })
    }

    pub fn play(&self, new: NewRun, builds: Builds) -> Result<()> {
        catch_interrupts()?;
        play(self.start(builds)?.begin(new)?, None, self.output.format, self.watch)
    }

    fn start(&self, builds: Builds) -> Result<Start<'_>> {
        Ok(Start { out: self.out.as_deref(), builds, workers: self.machines.pool()? })
    }
}

#[derive(Args)]
#[command(mut_arg("results", |arg| arg.help("A results file [default: the newest in results/]")))]
pub struct Resume {
    #[command(flatten)]
    results: ResultsFile,
    /// Let an undecided `compare` go on, up to this many games in all
    #[arg(long, value_name = "N")]
    max_games: Option<u64>,
    #[command(flatten)]
    anchor: Anchor,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    machines: MachineFlags,
}

impl Resume {
    pub fn run(self) -> Result<()> {
        let results = Results::open(&self.results.path()?)?;
        let view = self.anchor.view_of(results.contest())?;
        catch_interrupts()?;
        match run::resume(&results, self.max_games, self.machines.pool()?)? {
            Resumed::Complete => {
                console::note(format_args!("{} is already complete.", text::path(results.path())));
                print_result(&results, &view, self.output.format)
            }
            Resumed::Ready(ready) => play(*ready, view.anchor, self.output.format, None),
        }
    }
}
