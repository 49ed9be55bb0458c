//! The commands that play a schedule: `tournament`, `match` and `resume`.

use std::path::{Path, PathBuf};

use clap::Args;
use referee_engine::config::{self, Draft};
use referee_engine::error::{Error, Result};
use referee_engine::play::{RunContext, play_tournament};
use referee_engine::pool::Workers;
use referee_engine::prepare::{self, Builds, PreparedBot};
use referee_engine::schedule;
use referee_engine::spec::{Settings, Shard};
use referee_engine::store::{self, Destination, Reader, Writer};
use referee_engine::system::{Cancel, catch_interrupts, set_exit_message};
use referee_engine::text;
use referee_engine::{describe, measure};

use super::options::{Anchor, Conditions, Length, Output, ResultsFile, WorkerFlags};
use super::outcome::print_result;
use super::{tuned_values, watch};
use crate::print::progress::Progress;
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
    #[arg(long)]
    no_build: bool,
    /// Show the games as they are played, and the standings between matches
    #[arg(long, conflicts_with = "dry_run")]
    watch: bool,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    anchor: Anchor,
    #[command(flatten)]
    run: Run,
}

impl Tournament {
    pub fn run(mut self) -> Result<()> {
        self.run.watch = self.watch.then_some(Watch::Event);
        let mut settings =
            config::load(&self.file, self.length.apply(Draft { shard: self.shard, ..self.run.draft() }))?;
        self.anchor.apply(&mut settings)?;
        let builds = match (self.no_build, self.dry_run) {
            (true, _) => Builds::None,
            (false, true) => Builds::ForLaterRuns,
            (false, false) => Builds::All,
        };
        if self.dry_run { self.run.as_start().dry_run(settings, builds) } else { self.run.start(settings, builds) }
    }
}

#[derive(Args)]
pub struct Match {
    /// Each a builtin's name, a bot's folder, archive or source file, or a quoted command
    #[arg(value_name = "BOT", num_args = 2, required = true, action = clap::ArgAction::Set)]
    bots: Vec<String>,
    /// Show the games as they are played
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    anchor: Anchor,
    #[command(flatten)]
    run: Run,
}

impl Match {
    pub fn run(mut self) -> Result<()> {
        self.run.watch = self.watch.then_some(Watch::Match);
        let mut settings = self.length.apply(self.run.draft()).resolve(config::bots_from_arguments(&self.bots)?)?;
        self.anchor.apply(&mut settings)?;
        self.run.start(settings, Builds::All)
    }
}

#[derive(Args)]
pub struct Run {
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
    workers: WorkerFlags,
    #[command(flatten)]
    conditions: Conditions,
    #[arg(skip)]
    watch: Option<Watch>,
}

impl Run {
    pub fn draft(&self) -> Draft {
        let heat = self.heat || self.watch.is_some();
        Draft { wire: self.wire, heat, no_pin: self.workers.no_pin, ..self.conditions.draft() }
    }

    pub fn start(&self, settings: Settings, builds: Builds) -> Result<()> {
        self.as_start().play(settings, builds, || Ok(()))
    }

    pub fn workers(&self) -> Workers {
        self.workers.pool()
    }

    fn as_start(&self) -> Start<'_> {
        Start { out: self.out.as_deref(), output: self.output, workers: self.workers, watch: self.watch }
    }
}

/// How to begin a run whose settings are known.
pub struct Start<'a> {
    pub out: Option<&'a Path>,
    pub output: Output,
    pub workers: WorkerFlags,
    pub watch: Option<Watch>,
}

impl Start<'_> {
    pub fn dry_run(&self, mut settings: Settings, builds: Builds) -> Result<()> {
        catch_interrupts()?;
        prepare::check_results_hidden(&settings, self.out.unwrap_or(Path::new(store::FOLDER)))?;
        self.workers.preparation(&settings, builds).admit(&mut settings)?;
        console::print(|out| plan::write(out, &settings, self.output.format))
    }

    /// `on_ready` is called once the bots are prepared and the results file is made.
    pub fn play(&self, mut settings: Settings, builds: Builds, on_ready: impl FnOnce() -> Result<()>) -> Result<()> {
        catch_interrupts()?;
        prepare::check_results_hidden(&settings, self.out.unwrap_or(Path::new(store::FOLDER)))?;
        let part = settings.shard.map(|shard| format!("-{}-of-{}", shard.index, shard.count)).unwrap_or_default();
        let destination = Destination::create(self.out, &format!("{}{part}", settings.name.raw()).into())?;
        let bots = self.workers.preparation(&settings, builds).admit(&mut settings)?;
        if !settings.excluded.is_empty() {
            let count = text::thousands(settings.excluded.len() as u64);
            console::warn(format_args!("{count} of the entries cannot play; --dry-run gives the reasons in full"));
        }
        let fingerprints: Vec<_> = bots.iter().map(|bot| bot.fingerprint.clone()).collect();
        on_ready()?;
        let store = Writer::create(destination, &settings, &fingerprints)?;
        play(&settings, &bots, store, self.workers.pool(), self.output, self.watch)
    }
}

#[derive(Args)]
#[command(mut_arg("results", |arg| arg.help("A results file [default: the newest in results/]")))]
pub struct Resume {
    #[command(flatten)]
    results: ResultsFile,
    #[command(flatten)]
    anchor: Anchor,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    workers: WorkerFlags,
}

impl Resume {
    pub fn run(self) -> Result<()> {
        let mut results = Reader::open(&self.results.path()?)?;
        self.anchor.apply(results.settings_mut())?;
        if results.is_complete()? {
            console::note(format_args!("{} is already complete.", text::path(results.path())));
            return print_result(&results, self.output.format);
        }
        catch_interrupts()?;
        let (fingerprints, path) = (results.fingerprints()?, results.path().to_owned());
        for [old, new] in prepare::follow_move(results.settings_mut(), &fingerprints, &path)? {
            console::note(format_args!(
                "{} is gone, and its bots were found in {}",
                text::path(&old),
                text::path(&new)
            ));
        }
        let (settings, mut store) = (results.settings(), Writer::reopen(&results)?);
        prepare::check_results_hidden(settings, results.path())?;
        let (bots, changes) = self.workers.preparation(settings, Builds::All).resume(settings, &fingerprints)?;
        for change in &changes {
            store.add_change(change)?;
            console::warn(describe::change(settings, change));
        }
        let workers = Workers { no_pin: settings.no_pin || self.workers.no_pin, ..self.workers.pool() };
        play(settings, &bots, store, workers, self.output, None)
    }
}

/// Plays the run, and then prints its results, or how to finish it.
fn play(
    settings: &Settings,
    bots: &[PreparedBot],
    mut store: Writer,
    workers: Workers,
    output: Output,
    watch: Option<Watch>,
) -> Result<()> {
    let path = store.path().to_owned();
    console::note(format_args!("Seed {}; results in {}", settings.seed, text::path(&path)));
    let (label, resume) =
        ("The games played so far are kept. To finish the run:", console::results_command("resume", &path, ""));
    set_exit_message(format!("Interrupted. {label}\n  {resume}\n"));
    let context = RunContext { settings, bots, cancel: &Cancel::default() };
    let mut run = |broadcast| {
        let mut progress = Progress::new(store.games(), schedule::total_games(settings));
        match (&settings.bench, settings.tuning) {
            (Some(plan), _) => measure::bench(context, plan, Some(&mut store), workers, &mut progress).map(drop),
            (_, Some(plan)) => measure::tune(context, plan, &mut store, workers, &mut progress),
            _ => play_tournament(context, &mut store, workers, &mut progress, broadcast),
        }
    };
    let played = match watch {
        Some(watch) => watch::while_playing(context, watch, |broadcast| run(Some(broadcast))),
        None => run(None),
    };
    drop(store);
    let how_to_resume = console::suggestion(label, &resume);
    match played {
        Ok(()) => {
            let mut results = Reader::open(&path)?;
            results.settings_mut().anchor = settings.anchor.clone();
            print_result(&results, output.format)?;
            tuned_values::write_best(&results)
        }
        Err(Error::Interrupted) => {
            console::note(format_args!("Interrupted. {how_to_resume}"));
            Err(Error::Interrupted)
        }
        Err(error) if !path.exists() => Err(Error::Failed(format!(
            "{error}\nIf it still exists, `referee resume` with its new path finishes the run."
        ))),
        Err(error) => Err(Error::Failed(format!("{error}\n{how_to_resume}"))),
    }
}
