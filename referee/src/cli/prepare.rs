//! Building and finding the bots, for every command that plays.

use crate::config::{BotSpec, Command, Settings};
use crate::error::{Error, Result};
use crate::process::Launch;
use crate::runner::{self, Readiness, Workers};
use crate::text;
use crate::views::{console, words};

/// Runs the builds that `wants_build` picks, saying which.
pub fn readiness(
    settings: &Settings,
    workers: Workers,
    wants_build: impl Fn(&Command) -> bool,
) -> Result<Vec<Readiness>> {
    let announce = |bot: &BotSpec| console::note(format_args!("Building {}", text::inert(&bot.name)));
    runner::prepare(settings, workers, wants_build, announce)
}

/// Names every bot that cannot run, not just the first.
pub fn prepare(settings: &Settings, workers: Workers, wants_build: impl Fn(&Command) -> bool) -> Result<Vec<Launch>> {
    let (mut launches, mut problems) = (Vec::new(), Vec::new());
    for (bot, readiness) in readiness(settings, workers, wants_build)?.into_iter().enumerate() {
        match readiness {
            Ok(launch) => launches.push(launch),
            Err(why) => problems.push(format!("bot {} cannot run: {why}", words::bot_name(settings, bot))),
        }
    }
    if problems.is_empty() { Ok(launches) } else { Err(Error::Input(problems.join("\n\n"))) }
}
