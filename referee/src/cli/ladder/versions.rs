//! The commands on a ladder's versions: `add`, `history`, `retire` and `restore`.

use std::path::{Path, PathBuf};

use clap::Args;
use referee_engine::error::{Error, Result};
use referee_engine::ladder::Ladder;
use referee_engine::prepare::Builds;
use referee_engine::spec::Status;
use referee_engine::stats::LadderRatings;
use referee_engine::store::ladder::Added;
use referee_engine::system::catch_interrupts;
use referee_engine::{config, export, text};

use crate::cli::options::{Anchor, Output, WorkerFlags};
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
    workers: WorkerFlags,
}

impl Add {
    pub fn run(self) -> Result<()> {
        let ladder = Ladder::open_to_change(&self.dir)?;
        let skip = |path: &Path, why: &str| console::warn(format_args!("{} is skipped: {why}", text::path(path)));
        let candidates = config::candidates(&self.bots, self.name.as_deref(), &ladder.file, &skip)?;
        let preparation = self.workers.preparation(&ladder.settings(Vec::new())?, Builds::All);
        catch_interrupts()?;
        let added = ladder.add(&candidates, &self.note.trim().into())?;
        let new =
            Vec::from_iter(added.iter().filter_map(|it| if let Ok(Added::New(id)) = it { Some(*id) } else { None }));
        ladder.check(&new, &preparation, &mut Progress::counting("version", 0, new.len() as u64))?;

        let (stored, mut outcomes) = (ladder.store.versions()?, Vec::new());
        for (candidate, added) in candidates.iter().zip(added) {
            outcomes.push(match added {
                Ok(added) => Outcome::new(added, &stored[added.id()], ladder.store.findings(added.id())?),
                Err(why) => Outcome::refused(&candidate.name, why),
            });
        }
        let written = console::print(|out| additions::write(out, &outcomes, Some(&ladder.path), self.output.format));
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
        let mut results = ladder.results()?;
        self.anchor.apply(results.settings_mut())?;
        let (settings, summary) = (results.settings(), results.summary()?);
        let bot = settings.plain_name(results.bot_named(&self.name)?);
        let Some(ratings) = LadderRatings::of(settings, &summary.scores) else { return Ok(()) };
        let versions = export::History::new(settings, &ratings, bot);
        let rejected = versions.versions.last().filter(|last| last.status == Status::Rejected);
        let findings = rejected.map(|last| ladder.store.findings(last.id)).transpose()?.unwrap_or_default();
        let anchor = ratings.anchor.map(|anchor| &settings.bots[anchor].name);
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
        let ladder = Ladder::open_to_change(&self.dir)?;
        console::note(match ladder.retire(&self.name)? {
            Some(stored) => {
                let name = stored.version.name();
                let restore = console::results_command("ladder restore", &ladder.path, &text::shell_word(name.raw()));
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
}

impl Restore {
    pub fn run(self) -> Result<()> {
        let stored = Ladder::open_to_change(&self.dir)?.restore(&self.version)?;
        console::note(format_args!("{} is active, with the games that it had.", stored.version.name()));
        Ok(())
    }
}
