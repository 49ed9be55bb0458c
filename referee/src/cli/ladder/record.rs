//! The commands on a ladder's record: `log`, `rejudge` and `backup`.

use std::path::PathBuf;

use clap::Args;
use referee_engine::error::{Error, Result};
use referee_engine::ladder::Ladder;
use referee_engine::system::catch_interrupts;
use referee_engine::{results, text};

use super::refusals::Explained;
use crate::cli::machines::MachineFlags;
use crate::cli::options::Output;
use crate::print::additions::{self, Outcome};
use crate::print::{console, ladder_log};

#[derive(Args)]
pub struct Log {
    /// The ladder's folder
    dir: PathBuf,
    /// Only this bot's events
    name: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Log {
    pub fn run(self) -> Result<()> {
        let ladder = Ladder::open_despite_settings(&self.dir)?;
        let lines = ladder.log(self.name.as_deref()).explained(ladder.path())?;
        console::print(|out| ladder_log::write(out, &lines, self.output.format))
    }
}

#[derive(Args)]
pub struct Rejudge {
    /// The ladder's folder
    dir: PathBuf,
    /// The bots [default: all, under the rules and limits that ladder.toml has now]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    machines: MachineFlags,
}

impl Rejudge {
    pub fn run(self) -> Result<()> {
        let ladder = Ladder::open(&self.dir)?;
        catch_interrupts()?;
        let checked = ladder.rejudge(&self.names, self.machines.pool()?, &mut ()).explained(ladder.path())?;
        let outcomes: Vec<Outcome> = checked.into_iter().map(Outcome::new).collect();
        let written = console::print(|out| additions::write(out, &outcomes, Some(ladder.path()), self.output.format));
        if outcomes.iter().any(Outcome::is_rejected) { Err(Error::Unmet) } else { written }
    }
}

#[derive(Args)]
pub struct Backup {
    /// The ladder's folder
    dir: PathBuf,
    /// A new folder, which every command then takes as a ladder
    out: PathBuf,
}

impl Backup {
    pub fn run(self) -> Result<()> {
        results::check_no_tilde(&self.out)?;
        let ladder = Ladder::open_despite_settings(&self.dir)?;
        catch_interrupts()?;
        ladder.back_up(&self.out)?;
        console::note(format_args!("{} is a whole copy of {}.", text::path(&self.out), text::path(ladder.path())));
        Ok(())
    }
}
