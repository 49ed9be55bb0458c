//! The commands that play a schedule: `tournament`, `match` and `resume`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::options::{Conditions, Length, Output, ResultsFile};
use super::prepare::{Builds, admit, prepare};
use crate::config::{self, Draft, Settings};
use crate::error::{Error, Result};
use crate::process::{Launch, catch_interrupts};
use crate::runner::{self, Observer, Workers};
use crate::schedule::{self, Evidence, Shard, Verdict};
use crate::store::{self, Destination, Reader, Writer};
use crate::text;
use crate::views::leaderboard::Leaderboard;
use crate::views::progress::Progress;
use crate::views::sheet::Format;
use crate::views::{console, plan, verdict, words};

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
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    run: Run,
}

impl Tournament {
    pub fn run(self) -> Result<()> {
        let mut settings =
            config::load(&self.file, self.length.apply(Draft { shard: self.shard, ..self.run.draft() }))?;
        let builds = if self.no_build { Builds::None } else { Builds::All };
        if !self.dry_run {
            return self.run.start(settings, builds);
        }
        catch_interrupts()?;
        config::check_results_hidden(&settings, self.run.out.as_deref().unwrap_or(Path::new(store::FOLDER)))?;
        admit(&mut settings, self.run.workers, builds)?;
        let mut out = console::stdout();
        plan::write(&mut out, &settings, self.run.output.format)?;
        Ok(out.flush()?)
    }
}

#[derive(Args)]
pub struct Match {
    /// Each a builtin's name, a folder with a bot.toml, or a quoted command
    #[arg(value_name = "BOT", num_args = 2, required = true, action = clap::ArgAction::Set)]
    bots: Vec<String>,
    /// Show the games as they are played
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    run: Run,
}

impl Match {
    pub fn run(self) -> Result<()> {
        let mut settings = self.length.apply(self.run.draft()).resolve(config::bots_from_arguments(&self.bots)?)?;
        if !self.watch {
            return self.run.start(settings, Builds::All);
        }
        let Run { out, output, workers, .. } = self.run;
        let (launches, store) = open_run(&mut settings, out.as_deref(), workers, Builds::All)?;
        conduct(&settings, store, output, |store| super::watch::play(&settings, &launches, store, workers))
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
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    workers: Workers,
    #[command(flatten)]
    conditions: Conditions,
}

impl Run {
    pub fn draft(&self) -> Draft {
        Draft { wire: self.wire, ..self.conditions.draft() }
    }

    pub fn start(&self, mut settings: Settings, builds: Builds) -> Result<()> {
        let (launches, store) = open_run(&mut settings, self.out.as_deref(), self.workers, builds)?;
        play(&settings, &launches, store, self.workers, self.output)
    }
}

#[derive(Args)]
pub struct Resume {
    #[command(flatten)]
    results: ResultsFile,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    workers: Workers,
}

impl Resume {
    pub fn run(self) -> Result<()> {
        let results = self.results.open()?;
        if results.is_complete()? {
            console::note(format_args!("{} is already complete.", text::path(results.path())));
            return conclude(&results, self.output.format);
        }
        catch_interrupts()?;
        let (settings, store) = (results.settings(), Writer::reopen(&results)?);
        config::check_results_hidden(settings, results.path())?;
        let launches = prepare(settings, self.workers, Builds::OfMissingPrograms)?;
        let (before, now) = (results.fingerprints()?, runner::fingerprints(&launches));
        for bot in (0..launches.len()).filter(|&bot| before.get(bot) != now.get(bot)) {
            let name = words::bot_name(settings, bot);
            console::warn(format_args!(
                "the program of {name} has changed since the run began; the results will mix both versions"
            ));
        }
        play(settings, &launches, store, self.workers, self.output)
    }
}

/// Everything between settings and the first game: the results file, builds, and finding the programs.
pub fn open_run(
    settings: &mut Settings,
    out: Option<&Path>,
    workers: Workers,
    builds: Builds,
) -> Result<(Vec<Launch>, Writer)> {
    catch_interrupts()?;
    config::check_results_hidden(settings, out.unwrap_or(Path::new(store::FOLDER)))?;
    let part = settings.shard.map(|shard| format!("-{}-of-{}", shard.index, shard.count)).unwrap_or_default();
    let destination = Destination::create(out, &(settings.name.clone() + &part))?;
    let launches = admit(settings, workers, builds)?;
    if !settings.excluded.is_empty() {
        let count = text::count(settings.excluded.len() as u64, "folder");
        console::warn(format_args!("{count} of the entries cannot play; --dry-run gives the reasons in full"));
    }
    let store = Writer::create(destination, settings, &runner::fingerprints(&launches))?;
    Ok((launches, store))
}

fn play(settings: &Settings, launches: &[Launch], store: Writer, workers: Workers, output: Output) -> Result<()> {
    conduct(settings, store, output, |store| {
        let mut progress = Progress::new(store.games(), schedule::total_games(settings));
        runner::play_tournament(settings, launches, store, workers, &mut progress)
    })
}

/// Has `play` fill the store, then prints the leaderboard, or how to finish the run.
fn conduct(
    settings: &Settings,
    mut store: Writer,
    output: Output,
    play: impl FnOnce(&mut Writer) -> Result<()>,
) -> Result<()> {
    let path = store.path().to_owned();
    console::note(format_args!("Seed {}; results in {}", text::inert(&settings.seed), text::path(&path)));
    let played = play(&mut store);
    drop(store);
    let how_to_resume =
        words::suggestion("The games played so far are kept. To finish the run:", &words::command("resume", &path, ""));
    match played {
        Ok(()) => conclude(&Reader::open(&path)?, output.format),
        Err(Error::Interrupted) => {
            console::note(format_args!("Interrupted. {how_to_resume}"));
            Err(Error::Interrupted)
        }
        Err(error) => Err(Error::Failed(format!("{error}\n{how_to_resume}"))),
    }
}

/// Prints a finished run's leaderboard, or its verdict if it was a sequential test.
fn conclude(results: &Reader, format: Format) -> Result<()> {
    let (settings, summary, mut out) = (results.settings(), results.summary()?, console::stdout());
    let board = Leaderboard::new(results.path(), settings, &summary);
    let Some(evidence) = settings.test.and_then(|_| schedule::evidence(settings, &schedule::finished(&summary.scores)))
    else {
        return Ok(board.write(&mut out, format).and_then(|()| out.flush())?);
    };
    let written = verdict::write(&mut out, &board, &evidence, format).and_then(|()| out.flush());
    // The exit code is the verdict, even if nobody read the words.
    if evidence.verdict() == Verdict::Stronger { Ok(written?) } else { Err(Error::Unmet) }
}

impl Observer for Progress {
    fn progress(&mut self, games_stored: u64) {
        self.set(games_stored);
    }

    fn weigh(&mut self, evidence: &Evidence, games_stored: u64) {
        self.show(1000, || verdict::progress(evidence, games_stored));
    }

    fn warn(&mut self, warning: &str) {
        Progress::warn(self, warning);
    }
}
