//! Arguments that several commands share.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum, value_parser};
use referee_engine::config::{self, Draft, SandboxChoices};
use referee_engine::error::{Error, Result};
use referee_engine::pool::Workers;
use referee_engine::prepare::{self, Builds, Preparation};
use referee_engine::spec::{BOT_FILE, BotSpec, MAX_GAMES, MAX_ROUNDS, Settings};
use referee_engine::store::{self, Reader};
use referee_engine::text::{self, Untrusted};
use referee_engine::{describe, ladder};

use super::flags::{LimitFlags, RuleFlags};
use crate::print::console;
use crate::print::table::Format;

#[derive(Args)]
pub struct ResultsFile {
    /// A results file, or a ladder's folder [default: the newest in results/]
    results: Option<PathBuf>,
}

impl ResultsFile {
    pub fn path(&self) -> Result<PathBuf> {
        self.results.clone().map_or_else(store::newest, Ok)
    }

    pub fn open(&self) -> Result<Reader> {
        ladder::open_results(&self.path()?)
    }
}

#[derive(Args, Clone, Copy)]
pub struct Output {
    /// How to print the results
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Format] {
        &[Format::Table, Format::Json, Format::Csv, Format::Markdown]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(format!("{self:?}").to_lowercase().into())
    }
}

#[derive(Args, Clone, Copy, Default)]
pub struct WorkerFlags {
    /// Matches at a time [default: the number of cores]
    #[arg(long, short = 'j', value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    concurrency: Option<u16>,
    /// Do not keep each match on one core; for bots that use several threads
    #[arg(long)]
    pub no_pin: bool,
}

impl WorkerFlags {
    pub fn pool(self) -> Workers {
        Workers { concurrency: self.concurrency, no_pin: self.no_pin }
    }

    /// Prints what intake chose, and any warning about the roster or the sandbox. The result prints the name of each bot as its build starts.
    pub fn preparation(self, settings: &Settings, builds: Builds) -> Preparation {
        describe::choices(settings).for_each(console::note);
        describe::roster_problems(settings).for_each(console::warn);
        prepare::sandbox_warning(settings).into_iter().for_each(console::warn);
        let on_build = |bot: &BotSpec| console::note(format_args!("Building {}", bot.name));
        Preparation { workers: self.pool(), builds, on_build, warn: |warning| console::warn(warning) }
    }
}

#[derive(Args)]
pub struct Anchor {
    /// The bot whose Elo is 0 [default: the tournament file's `anchor`, or else the mean is 0]
    #[arg(long, value_name = "NAME")]
    anchor: Option<String>,
}

impl Anchor {
    pub fn apply(&self, settings: &mut Settings) -> Result<()> {
        let Some(name) = &self.anchor else { return Ok(()) };
        let refuse = |advice| Error::Input(format!("--anchor: there is no bot named {}; {advice}", text::escape(name)));
        settings.set_anchor(name).map_err(refuse)
    }

    pub fn open(&self, path: &Path) -> Result<Reader> {
        let mut results = ladder::open_results(path)?;
        self.apply(results.settings_mut()).map(|()| results)
    }
}

#[derive(Args, Clone, Copy)]
pub struct Length {
    /// Games in each match [default: 100]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_GAMES)))]
    games: Option<u32>,
    /// Repeats of the pairings, each with fresh processes [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_ROUNDS)))]
    rounds: Option<u32>,
}

impl Length {
    pub fn apply(self, draft: Draft) -> Draft {
        Draft { games: self.games, rounds: self.rounds, ..draft }
    }
}

/// What every command that plays takes. Flatten it last, as its help headings stay in force.
#[derive(Args)]
pub struct Conditions {
    /// A number or text; one seed gives the same games [default: random]
    #[arg(long, value_parser = parse_seed, allow_negative_numbers = true)]
    seed: Option<Untrusted>,
    /// Confine each bot and build to its own folder, with no network (Linux 6.2 or later)
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    sandbox: Option<bool>,
    /// A file or folder that every bot in the sandbox may also read; may be repeated
    #[arg(long, value_name = "PATH", value_parser = |text: &str| config::real_path(Path::new(text)))]
    sandbox_read: Vec<PathBuf>,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

impl Conditions {
    pub fn draft(&self) -> Draft {
        let sandbox = SandboxChoices { sandbox: self.sandbox, sandbox_read: self.sandbox_read.clone() };
        let (rules, limits) = (self.rules.choices(), self.limits.0.clone());
        Draft { seed: self.seed.clone(), sandbox, rules, limits, ..Draft::default() }
    }
}

/// Whether an argument that could be a BOT names a tournament file instead.
pub fn is_tournament_file(argument: &str) -> bool {
    let path = Path::new(argument);
    argument.ends_with(".toml") && !path.ends_with(BOT_FILE) && !path.is_dir()
}

pub fn parse_seed(text: &str) -> Result<Untrusted, &'static str> {
    Some(Untrusted::from(text.trim())).filter(|seed| !seed.is_empty()).ok_or("leave --seed out for a random one")
}
