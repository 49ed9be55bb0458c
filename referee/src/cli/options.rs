//! Arguments that several commands share.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum, value_parser};
use referee_engine::config::{self, ConditionChoices, RunChoices};
use referee_engine::error::{Error, Result};
use referee_engine::ladder;
use referee_engine::pool::Workers;
use referee_engine::results::{self, Contest, Results, View};
use referee_engine::spec::{BOT_FILE, MAX_GAMES, MAX_ROUNDS, Run};
use referee_engine::text::{self, Untrusted};

use super::flags::{LimitFlags, RuleFlags};
use super::like;
use crate::print::table::Format;

#[derive(Args)]
pub struct ResultsFile {
    /// A results file, or a ladder's folder [default: the newest in results/]
    results: Option<PathBuf>,
}

impl ResultsFile {
    pub fn path(&self) -> Result<PathBuf> {
        self.results.clone().map_or_else(results::newest, Ok)
    }

    pub fn open(&self) -> Result<Results> {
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
        Workers { concurrency: self.concurrency, no_pin: self.no_pin, remote: None }
    }
}

#[derive(Args)]
pub struct Anchor {
    /// The bot whose Elo is 0 [default: the tournament file's `anchor`, or else the mean is 0]
    #[arg(long, value_name = "NAME")]
    anchor: Option<String>,
}

impl Anchor {
    /// Makes it the anchor that is stored with a new run.
    pub fn store_in(&self, run: &mut Run) -> Result<()> {
        if let Some(name) = &self.anchor {
            let anchor = run.lineup.anchor_named(name).map_err(|advice| no_such_anchor(name, &advice))?;
            run.default_anchor = Some(anchor);
        }
        Ok(())
    }

    pub fn view_of(&self, contest: &Contest) -> Result<View> {
        let mut view = View::usual(contest);
        if let Some(name) = &self.anchor {
            view.anchor = Some(contest.anchor_named(name).map_err(|advice| no_such_anchor(name, &advice))?);
        }
        Ok(view)
    }
}

fn no_such_anchor(name: &str, advice: &str) -> Error {
    Error::Input(format!("--anchor: there is no bot named {}; {advice}", text::escape(name)))
}

#[derive(Args, Clone, Copy)]
pub struct Length {
    /// Games in each match [default: 100]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_GAMES)))]
    pub games: Option<u32>,
    /// Repeats of the pairings, each with fresh processes [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_ROUNDS)))]
    pub rounds: Option<u32>,
}

/// What every command that plays takes. Flatten it last, as its help headings stay in force.
#[derive(Args)]
pub struct ConditionFlags {
    /// A number or text; one seed gives the same games [default: random]
    #[arg(long, value_parser = parse_seed, allow_negative_numbers = true)]
    pub seed: Option<Untrusted>,
    /// Confine each bot and build to its own folder, with no network (Linux 6.2 or later)
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    sandbox: Option<bool>,
    /// A file or folder that every bot in the sandbox may also read; may be repeated
    #[arg(long, value_name = "PATH", value_parser = |text: &str| config::real_path(Path::new(text)))]
    sandbox_read: Vec<PathBuf>,
    /// Take the rules and limits of this site or ladder; other flags change them
    #[arg(long, value_name = "URL|DIR", conflicts_with_all = ["preset", "size"])]
    pub like: Option<String>,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

impl ConditionFlags {
    /// `games` is the length of a match, for which each command has a flag of its own.
    pub fn conditions(&self, games: Option<u32>) -> Result<ConditionChoices> {
        let flags = ConditionChoices {
            games,
            rules: self.rules.choices(),
            limits: self.limits.0.clone(),
            sandbox: self.sandbox,
            sandbox_read: self.sandbox_read.clone(),
            python_packages: Vec::new(),
        };
        match &self.like {
            Some(source) => like::apply(source, flags),
            None => Ok(flags),
        }
    }

    pub fn run_choices(&self, games: Option<u32>) -> Result<RunChoices> {
        Ok(RunChoices { seed: self.seed.clone(), conditions: self.conditions(games)?, ..RunChoices::default() })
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
