//! `referee check`.

use std::path::Path;

use clap::{Args, value_parser};
use referee_engine::config::{self, Draft};
use referee_engine::error::{Error, Result};
use referee_engine::measure;
use referee_engine::prepare::{Builds, NotReady};
use referee_engine::record::{Finding, Grade};
use referee_engine::spec::{BotSpec, Command, Exclusion, Kind};
use referee_engine::system::catch_interrupts;

use super::options::{Conditions, Output, WorkerFlags, is_tournament_file};
use crate::print::progress::Progress;
use crate::print::{console, findings};

#[derive(Args)]
pub struct Check {
    /// A builtin's name, a bot's folder, archive or source file, a quoted command, or a tournament file
    bot: String,
    /// Whole games to play
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = value_parser!(u32).range(1..=10_000))]
    games: u32,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    workers: WorkerFlags,
    #[command(flatten)]
    conditions: Conditions,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let draft = Draft { games: Some(self.games), wire: true, ..self.conditions.draft() };
        let is_tournament = is_tournament_file(&self.bot);
        let mut settings = match is_tournament {
            true => config::load(Path::new(&self.bot), draft)?,
            false => draft.resolve(config::bots_from_arguments(std::slice::from_ref(&self.bot))?)?,
        };
        catch_interrupts()?;
        let mut bots = self.workers.preparation(&settings, Builds::All).each(&settings)?;
        for Exclusion { name, reason } in std::mem::take(&mut settings.excluded) {
            settings.bots.push(BotSpec::new(name, Kind::Command(Command::default())));
            bots.push(Err(NotReady::Build(reason)));
        }
        let mut progress = Progress::new(0, bots.len() as u64 * u64::from(self.games));
        let findings_by_bot =
            measure::check_bots(&settings, &bots, !is_tournament, self.workers.pool(), &mut progress)?;
        drop(progress);

        let written = console::print(|out| findings::write(out, &settings, &findings_by_bot, self.output.format));
        // The exit code must give the verdict even if the output could not be written.
        let has_failed = findings_by_bot.iter().any(|findings| Finding::worst(findings) == Grade::Failed);
        if has_failed { Err(Error::Unmet) } else { written }
    }
}
