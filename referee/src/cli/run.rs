//! The commands that play a schedule: `tournament`, `match` and `resume`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::options::{Conditions, Length, Output, ResultsFile};
use super::prepare::prepare;
use super::results::print_leaderboard;
use crate::config::{self, Draft, Settings};
use crate::error::{Error, Result};
use crate::process::{Launch, catch_interrupts, locate};
use crate::runner::{self, Observer, Workers};
use crate::store::{Destination, Reader, Writer};
use crate::views::progress::Progress;
use crate::views::{console, plan, words};
use crate::{schedule, text};

#[derive(Args)]
pub struct Tournament {
    /// The tournament file; flags take the place of what it says
    file: PathBuf,
    /// Build and find the bots, print what would be played, and stop
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    run: Run,
}

impl Tournament {
    pub fn run(self) -> Result<()> {
        let settings = config::load(&self.file, self.run.draft())?;
        if !self.dry_run {
            return self.run.start(&settings);
        }
        catch_interrupts()?;
        prepare(&settings, self.run.workers, |_| true)?;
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
    #[command(flatten)]
    run: Run,
}

impl Match {
    pub fn run(self) -> Result<()> {
        self.run.start(&self.run.draft().resolve(config::bots_from_arguments(&self.bots)?)?)
    }
}

#[derive(Args)]
struct Run {
    #[command(flatten)]
    length: Length,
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
    fn draft(&self) -> Draft {
        self.length.apply(Draft { wire: self.wire, ..self.conditions.draft() })
    }

    fn start(&self, settings: &Settings) -> Result<()> {
        let (launches, store) = open_run(settings, self.out.as_deref(), self.workers)?;
        play(settings, &launches, store, self.workers, self.output)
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
            return print_leaderboard(&results, self.output.format);
        }
        catch_interrupts()?;
        let (settings, store) = (results.settings(), Writer::reopen(&results)?);
        // Building again could change a program that is still there.
        let launches =
            prepare(settings, self.workers, |command| locate(&command.argv, &command.dir, &command.env).is_err())?;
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
pub fn open_run(settings: &Settings, out: Option<&std::path::Path>, workers: Workers) -> Result<(Vec<Launch>, Writer)> {
    catch_interrupts()?;
    let destination = Destination::create(out, &settings.name)?;
    let launches = prepare(settings, workers, |_| true)?;
    let store = Writer::create(destination, settings, &runner::fingerprints(&launches))?;
    Ok((launches, store))
}

fn play(settings: &Settings, launches: &[Launch], mut store: Writer, workers: Workers, output: Output) -> Result<()> {
    let path = store.path().to_owned();
    console::note(format_args!("Seed {}; results in {}", text::inert(&settings.seed), text::path(&path)));
    let mut progress = Progress::new(store.games(), schedule::total_games(settings));
    let played = runner::play_tournament(settings, launches, &mut store, workers, &mut progress);
    drop((progress, store));
    let how_to_resume =
        words::suggestion("The games played so far are kept. To finish the run:", &words::command("resume", &path, ""));
    match played {
        Ok(()) => print_leaderboard(&Reader::open(&path)?, output.format),
        Err(Error::Interrupted) => {
            console::note(format_args!("Interrupted. {how_to_resume}"));
            Err(Error::Interrupted)
        }
        Err(error) => Err(Error::Failed(format!("{error}\n{how_to_resume}"))),
    }
}

impl Observer for Progress {
    fn progress(&mut self, games_stored: u64) {
        self.set(games_stored);
    }

    fn warn(&mut self, warning: &str) {
        Progress::warn(self, warning);
    }
}
