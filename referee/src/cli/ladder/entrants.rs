//! The commands on a class's entrants: `extend`, `rename`, `forget` and `sources`.

use std::path::PathBuf;

use clap::Args;
use referee_engine::config::{describe_time, parse_time};
use referee_engine::error::Result;
use referee_engine::ladder::Ladder;
use referee_engine::system::catch_interrupts;
use referee_engine::{Timestamp, results, text};

use super::refusals::Explained;
use crate::cli::machines::MachineFlags;
use crate::print::console;

#[derive(Args)]
pub struct Extend {
    /// The ladder's folder
    dir: PathBuf,
    /// The entrant
    name: String,
    /// Their own deadline, such as 2027-01-31T18:00; a date alone means the end of that day
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    until: Timestamp,
    /// Extend this milestone, and not the closing of entries
    #[arg(long, value_name = "NAME")]
    milestone: Option<String>,
    #[command(flatten)]
    machines: MachineFlags,
}

impl Extend {
    pub fn run(self) -> Result<()> {
        let ladder = Ladder::open(&self.dir)?;
        catch_interrupts()?;
        let late = ladder.extend(&self.name, self.until, self.milestone.as_deref()).explained(ladder.path())?;
        let bot = ladder.entrant_named(&self.name).explained(ladder.path())?;
        let evidence = ladder.evidence(None)?;
        let record = evidence.of(&bot);
        if let Some(closes) = record.closes {
            console::note(format_args!("{bot} has until {} to hand in.", describe_time(closes)));
        }
        for result in &record.milestones {
            console::note(format_args!(
                "{bot} has until {} for {}.",
                describe_time(result.deadline),
                result.milestone.name
            ));
        }
        for version in ladder.check_now(&late, self.machines.pool()?).explained(ladder.path())? {
            console::note(format_args!(
                "A late upload now counts. It is {}, which is {}.",
                version.name(),
                version.status
            ));
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Rename {
    /// The ladder's folder
    dir: PathBuf,
    /// The bot's name now
    old: String,
    /// Its new name
    new: String,
}

impl Rename {
    pub fn run(self) -> Result<()> {
        let ladder = Ladder::open(&self.dir)?;
        ladder.rename(&self.old, &self.new).explained(ladder.path())?;
        console::note(format_args!(
            "{} is now {}, with its versions, games and links.",
            text::escape(&self.old),
            text::escape(&self.new)
        ));
        Ok(())
    }
}

#[derive(Args)]
pub struct Forget {
    /// The ladder's folder
    dir: PathBuf,
    /// The entrant; for a team, all its members are forgotten
    name: String,
}

impl Forget {
    pub fn run(self) -> Result<()> {
        let ladder = Ladder::open(&self.dir)?;
        let new = ladder.forget(&self.name).explained(ladder.path())?;
        let name = text::escape(&self.name);
        console::note(format_args!(
            "{name} is erased. Their scores stay, as {new}. Your backups and downloads are not changed."
        ));
        Ok(())
    }
}

#[derive(Args)]
pub struct Sources {
    /// The ladder's folder
    dir: PathBuf,
    /// A new folder, which gets one folder for each entrant
    out: PathBuf,
}

impl Sources {
    pub fn run(self) -> Result<()> {
        results::check_no_tilde(&self.out)?;
        let count = Ladder::open(&self.dir)?.copy_sources(&self.out)?;
        console::note(format_args!(
            "Copied the sources of {} to {}.",
            text::count(count as u64, "entrant"),
            text::path(&self.out)
        ));
        Ok(())
    }
}
