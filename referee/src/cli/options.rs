//! Arguments that several commands share.

use std::path::PathBuf;

use clap::{Args, value_parser};

use crate::config::{Draft, LimitChoices, MAX_GAMES, MAX_ROUNDS, RuleChoices, SandboxChoices};
use crate::error::Result;
use crate::store::{self, Reader};
use crate::views::sheet::Format;

#[derive(Args)]
pub struct ResultsFile {
    /// A results file [default: the newest in results/]
    results: Option<PathBuf>,
}

impl ResultsFile {
    pub fn path(&self) -> Result<PathBuf> {
        self.results.clone().map_or_else(store::newest, Ok)
    }

    pub fn open(&self) -> Result<Reader> {
        Reader::open(&self.path()?)
    }
}

#[derive(Args, Clone, Copy)]
pub struct Output {
    /// How to print the results
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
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
    seed: Option<String>,
    #[command(flatten)]
    sandbox: SandboxChoices,
    #[command(flatten)]
    rules: RuleChoices,
    #[command(flatten)]
    limits: LimitChoices,
}

impl Conditions {
    pub fn draft(&self) -> Draft {
        let (seed, sandbox, rules) = (self.seed.clone(), self.sandbox.clone(), self.rules.clone());
        Draft { seed, sandbox, rules, limits: self.limits, ..Draft::default() }
    }
}

fn parse_seed(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|seed| !seed.is_empty()).ok_or("leave --seed out for a random one")
}
