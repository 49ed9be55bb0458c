//! The commands on a ladder's versions: `add`, `history`, `retire` and `restore`.

use std::path::{Path, PathBuf};

use clap::Args;
use referee_engine::error::{Error, Result};
use referee_engine::ladder::Ladder;
use referee_engine::spec::Status;
use referee_engine::stats::LadderRatings;
use referee_engine::system::catch_interrupts;
use referee_engine::text::Untrusted;
use referee_engine::{config, export, text};

use super::refusals::{Explained, explain};
use crate::cli::machines::MachineFlags;
use crate::cli::options::{Anchor, Output};
use crate::print::additions::{self, Outcome};
use crate::print::progress::Progress;
use crate::print::{console, history};

#[derive(Args)]
pub struct Add {
    /// The ladder's folder
    dir: PathBuf,
    /// Each a bot's folder, archive or source file, a folder of such submissions, or a builtin's name
    #[arg(value_name = "BOT", required = true)]
    bots: Vec<String>,
    /// The bot that this is a version of [default: the folder's or file's name]
    #[arg(long)]
    name: Option<String>,
    /// What has changed, for `history`
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    note: String,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    machines: MachineFlags,
}

impl Add {
    pub fn run(self) -> Result<()> {
        let ladder = Ladder::open(&self.dir)?;
        let skip = |path: &Path, why: &str| console::warn(format_args!("{} is skipped: {why}", text::path(path)));
        let roster = ladder.roster_file()?;
        let (candidates, is_class) =
            config::candidates(&self.bots, self.name.as_deref(), ladder.file(), roster.as_ref(), &skip)?;
        let ladder = if is_class { ladder.made_safe_for_class().explained(&self.dir)? } else { ladder };
        catch_interrupts()?;
        let mut progress = Progress::counting("version", 0, candidates.len() as u64);
        let added = ladder.add(&candidates, &self.note.trim().into(), self.machines.pool()?, &mut progress);
        drop(progress);

        let mut outcomes = Vec::new();
        for (candidate, added) in candidates.iter().zip(added.explained(ladder.path())?) {
            outcomes.push(match added {
                Ok(addition) => Outcome::new(addition),
                Err(refusal) => Outcome::refused(&candidate.name, explain(&refusal, ladder.path()).into()),
            });
        }
        let written = console::print(|out| additions::write(out, &outcomes, Some(ladder.path()), self.output.format));
        // The exit code must give the verdict even if the output could not be written.
        if outcomes.iter().any(Outcome::is_rejected) { Err(Error::Unmet) } else { written }
    }
}

#[derive(Args)]
pub struct History {
    /// The ladder's folder
    dir: PathBuf,
    /// The bot
    name: String,
    #[command(flatten)]
    anchor: Anchor,
    #[command(flatten)]
    output: Output,
}

impl History {
    pub fn run(self) -> Result<()> {
        let ladder = Ladder::open(&self.dir)?;
        let results = ladder.results()?;
        let contest = results.contest();
        let view = self.anchor.view_of(contest)?;
        let name = Untrusted::name(&self.name);
        if let (None, Some(refused)) = (contest.find(&name), contest.lineup().exclusion_of(&name)) {
            let advice = "`referee ladder log` lists what they sent.";
            return Err(Error::Input(format!("{name} has no version: {}\n{advice}", refused.reason.summary)));
        }
        let bot = contest.plain_name(results.bot_named(&self.name)?);
        let Some(state) = contest.ladder() else { return Ok(()) };
        let ratings = LadderRatings::of(state, &results.summary()?.scores, &view);
        let versions = export::History::new(contest, &ratings, bot);
        let findings = match versions.versions.last() {
            Some(last) if last.status == Status::Rejected => ladder.findings(last.id)?,
            _ => Vec::new(),
        };
        let anchor = ratings.anchor.map(|anchor| &contest.bots()[anchor.as_bot()].name);
        console::print(|out| history::write(out, &versions, anchor, &findings, self.output.format))
    }
}

#[derive(Args)]
pub struct Retire {
    /// The ladder's folder
    dir: PathBuf,
    /// The bot
    name: String,
}

impl Retire {
    pub fn run(self) -> Result<()> {
        let ladder = Ladder::open(&self.dir)?;
        console::note(match ladder.retire(&self.name).explained(ladder.path())? {
            Some(version) => {
                let name = version.name();
                let restore = console::results_command("ladder restore", ladder.path(), &text::shell_word(name.raw()));
                console::suggestion(&format!("{name} is retired, and keeps its games. To bring it back:"), &restore)
            }
            None => format!("{} had no active version.", text::escape(&self.name)),
        });
        Ok(())
    }
}

#[derive(Args)]
pub struct Restore {
    /// The ladder's folder
    dir: PathBuf,
    /// The version, such as mybot@2
    #[arg(value_name = "NAME@N")]
    version: String,
    #[command(flatten)]
    machines: MachineFlags,
}

impl Restore {
    pub fn run(self) -> Result<()> {
        let ladder = Ladder::open(&self.dir)?;
        catch_interrupts()?;
        let version = ladder.restore(&self.version, self.machines.pool()?).explained(ladder.path())?;
        console::note(format_args!("{} is active, with the games that it had.", version.name()));
        Ok(())
    }
}
