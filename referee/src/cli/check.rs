//! `referee check`.

use std::io::Write;
use std::path::Path;

use clap::{Args, value_parser};

use super::options::{Conditions, Output};
use super::prepare::{Builds, readiness};
use crate::config::{self, BOT_FILE, BotSpec, Command, Draft, Exclusion, Kind};
use crate::error::{Error, Result};
use crate::process::catch_interrupts;
use crate::record::{Finding, Grade};
use crate::runner::{self, Unready, Workers};
use crate::views::progress::Progress;
use crate::views::{console, findings};

#[derive(Args)]
pub struct Check {
    /// A builtin's name, a folder with a bot.toml, a quoted command, or a tournament file
    bot: String,
    /// Whole games to play
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = value_parser!(u32).range(1..=10_000))]
    games: u32,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    workers: Workers,
    #[command(flatten)]
    conditions: Conditions,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let draft = Draft { games: Some(self.games), wire: true, ..self.conditions.draft() };
        let path = Path::new(&self.bot);
        let is_tournament = self.bot.ends_with(".toml") && !path.ends_with(BOT_FILE) && !path.is_dir();
        let mut settings = match is_tournament {
            true => config::load(path, draft)?,
            false => draft.resolve(config::bots_from_arguments(std::slice::from_ref(&self.bot))?)?,
        };
        catch_interrupts()?;
        let mut bots = readiness(&settings, self.workers, Builds::All)?;
        for Exclusion { name, reason } in std::mem::take(&mut settings.excluded) {
            settings.bots.push(BotSpec { name, kind: Kind::Command(Command::default()) });
            bots.push(Err(Unready::Build(reason)));
        }
        let mut progress = Progress::new(0, bots.len() as u64 * u64::from(self.games));
        let examined = runner::examine_all(&settings, &bots, !is_tournament, self.workers, &mut progress)?;
        drop(progress);

        let mut out = console::stdout();
        let written = findings::write(&mut out, &settings, &examined, self.output.format).and_then(|()| out.flush());
        // The exit code is the verdict, even if nobody read the words.
        let has_failed = examined.iter().any(|findings| Finding::worst(findings) == Grade::Failed);
        if has_failed { Err(Error::Unmet) } else { Ok(written?) }
    }
}
