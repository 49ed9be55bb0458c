//! Building and finding the bots, for every command that plays.

use crate::config::{self, BotSpec, Command, Settings};
use crate::error::{Error, Result};
use crate::process::{Launch, locate};
use crate::runner::{self, Readiness, Workers};
use crate::text;
use crate::views::{console, words};

/// Which `build` commands to run.
#[derive(Clone, Copy)]
pub enum Builds {
    All,
    /// Building again could change a program that is still there.
    OfMissingPrograms,
    None,
}

/// Runs the builds, saying which.
pub fn readiness(settings: &Settings, workers: Workers, builds: Builds) -> Result<Vec<Readiness>> {
    config::sandbox_warning(settings).into_iter().for_each(console::warn);
    let wants_build = |command: &Command| match builds {
        Builds::All => true,
        Builds::OfMissingPrograms => locate(&command.argv, &command.dir, &command.env).is_err(),
        Builds::None => false,
    };
    let announce = |bot: &BotSpec| console::note(format_args!("Building {}", text::inert(&bot.name)));
    runner::prepare(settings, workers, wants_build, announce)
}

/// For a field in which every bot must run.
pub fn prepare(settings: &Settings, workers: Workers, builds: Builds) -> Result<Vec<Launch>> {
    Ok(sort_out(settings, readiness(settings, workers, builds)?, |_| false)?.0)
}

/// For a new run, which goes on without the entries that cannot.
pub fn admit(settings: &mut Settings, workers: Workers, builds: Builds) -> Result<Vec<Launch>> {
    let (launches, broken) = sort_out(settings, readiness(settings, workers, builds)?, BotSpec::is_entry)?;
    config::exclude(settings, broken)?;
    Ok(launches)
}

/// A bot's position, and why it cannot run.
type Broken = Vec<(usize, String)>;

/// The error names every bot that must run and cannot, not just the first.
fn sort_out(
    settings: &Settings,
    bots: Vec<Readiness>,
    may_fail: fn(&BotSpec) -> bool,
) -> Result<(Vec<Launch>, Broken)> {
    let (mut launches, mut broken, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    for (bot, readiness) in bots.into_iter().enumerate() {
        match readiness {
            Ok(launch) => launches.push(launch),
            Err(why) if may_fail(&settings.bots[bot]) => broken.push((bot, why.to_string())),
            Err(why) => problems.push(format!("bot {} cannot run: {why}", words::bot_name(settings, bot))),
        }
    }
    if problems.is_empty() { Ok((launches, broken)) } else { Err(Error::Input(problems.join("\n\n"))) }
}
