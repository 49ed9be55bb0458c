//! `referee bench`.

use std::io::Write;

use clap::{Args, value_parser};

use super::options::{Conditions, Output};
use super::prepare::{Builds, prepare};
use crate::config::{self, Draft, MAX_GAMES, choose};
use crate::error::{Error, Result};
use crate::process::catch_interrupts;
use crate::runner::{self, Habit, Targets, Workers};
use crate::text;
use crate::views::progress::Progress;
use crate::views::{bench, console};

/// Part of a learner's strength, so it is not a choice.
const MATCH_LENGTH: u32 = 100;

#[derive(Args)]
pub struct Bench {
    /// Each a builtin's name, a folder with a bot.toml, or a quoted command; the first is the baseline
    #[arg(value_name = "BOT", required = true)]
    bots: Vec<String>,
    /// Fleets for each bot to sink
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=i64::from(MAX_GAMES)))]
    games: u32,
    /// uniform, edge (along the border), apart (never touching), clustered, or a BOT that places them
    #[arg(long, value_name = "KIND", default_value = "uniform")]
    fleets: String,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    workers: Workers,
    #[command(flatten)]
    conditions: Conditions,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let mut bots = config::bots_from_arguments(&self.bots)?;
        let (targets, fleets) = match choose(&self.fleets, Habit::NAMED) {
            Ok(habit) => (Targets::Drawn(habit), self.fleets.to_lowercase()),
            Err(advice) => {
                let placer = config::bots_from_arguments(std::slice::from_ref(&self.fleets));
                bots.extend(
                    placer.map_err(|error| Error::Input(format!("--fleets: {error}\nIf no bot is meant: {advice}")))?,
                );
                (Targets::LastBot, bots[self.bots.len()].name.clone())
            }
        };
        let settings = Draft { games: Some(self.games.min(MATCH_LENGTH)), ..self.conditions.draft() }.resolve(bots)?;
        catch_interrupts()?;
        let launches = prepare(&settings, self.workers, Builds::All)?;
        console::note(format_args!("Seed {}", text::inert(&settings.seed)));
        let mut progress = Progress::new(0, self.bots.len() as u64 * u64::from(self.games));
        let practices = runner::bench(&settings, &launches, targets, self.games, self.workers, &mut progress)?;
        drop(progress);

        let mut out = console::stdout();
        let results = bench::Bench { settings: &settings, games: self.games, fleets: &fleets, practices: &practices };
        results.write(&mut out, self.output.format)?;
        Ok(out.flush()?)
    }
}
