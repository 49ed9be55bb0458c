//! Writing a final as an ordinary tournament: its file, and copies of its bots.

use std::fs;
use std::path::{Path, PathBuf};

use toml::Value;

use super::folder::Ladder;
use super::preparing::spec_of;
use crate::config::{self, NewRun, RosterFile, RunChoices, ScheduleChoices, writing};
use crate::error::{Error, Result, cause};
use crate::pool::Workers;
use crate::prepare::{Host, copy_folder};
use crate::spec::{BOT_FILE, BotSpec, Kind};
use crate::store::ladder::StoredVersion;
use crate::text::{self, Untrusted};

pub(super) const FINAL_FILE: &str = "final.toml";
pub(super) const FINAL_FOLDER: &str = "final";

/// A final that has been found to be playable, and of which nothing has been written yet.
pub(super) struct CheckedFinal {
    /// Best first, which seeds a knockout.
    pub(super) finalists: Vec<Finalist>,
    /// Its bots are still those in the ladder's own folders. It excludes those who sent something and do not play.
    pub(super) new: NewRun,
}

pub(super) struct Finalist {
    pub(super) stored: StoredVersion,
    /// With the languages that it was checked with.
    pub(super) host: Host,
}

impl Ladder {
    /// The final's bots run from copies, so the ladder's own versions stay as they are.
    pub(super) fn write_final_files(
        &self,
        schedule: &ScheduleChoices,
        CheckedFinal { finalists, new }: CheckedFinal,
    ) -> Result<NewRun> {
        let mut bots = Vec::new();
        let mut readable = self.file.choices.sandbox_read.clone();
        for Finalist { stored, host } in &finalists {
            let folder = format!("{}-{}", stored.version.id, text::file_stem(&stored.version.name()));
            let copy = Path::new(FINAL_FOLDER).join(folder);
            let mut bot = finalist_spec(stored, &copy, host.workers());
            if let Kind::Command(command) = &mut bot.kind {
                // A tournament has one host, so what this bot's had differently is written into the file.
                for (name, value) in host.env().iter().filter(|(name, value)| new.host.env().get(*name) != Some(value))
                {
                    command.env.entry(name.clone()).or_insert_with(|| value.clone());
                }
                for path in readable_by(host) {
                    if !readable_by(&new.host).contains(path) && !readable.contains(path) {
                        readable.push(path.clone());
                    }
                }
                copy_folder(&self.files_for(stored, host.workers()), &self.dir.join(copy))?;
                // The tournament file says whether it is still to be built, which its own file would overrule.
                let _ = fs::remove_file(self.dir.join(&command.dir).join(BOT_FILE));
            }
            bots.push(bot);
        }
        let ScheduleChoices { kind, rounds, stages, panel, .. } = schedule;
        let panel: Vec<&str> = panel.iter().map(Untrusted::raw).collect();
        let anchor = self.file.anchor.as_ref().filter(|anchor| bots.iter().any(|bot| bot.name == **anchor));
        // Only the ladder knows the names that it has made up or changed.
        let has_renames = !self.store.renames()?.is_empty();
        let roster = self.file.roster.as_ref().filter(|roster| roster.is_usual() && !has_renames);
        let roster = roster.map(|roster| roster.file.strip_prefix(&self.dir).unwrap_or(&roster.file));
        let top = [
            ("name", Some(new.run.name.raw().into())),
            ("schedule", Some(kind.unwrap_or_default().to_string().into())),
            ("rounds", rounds.map(Value::from)),
            ("stages", stages.map(Value::from)),
            ("panel", (!panel.is_empty()).then(|| panel.into())),
            // Shards need a seed that they share.
            ("seed", Some(new.run.seed.raw().into())),
            ("roster", roster.map(|path| path.to_string_lossy().as_ref().into())),
            ("anchor", anchor.map(|anchor| anchor.raw().into())),
        ];
        let path = self.path.join(FINAL_FILE);
        let content = writing::tournament_file(&top, &new.run.conditions, &readable, &bots);
        text::replace_file(&path, &content)
            .map_err(|error| Error::Input(format!("cannot write {}: {}", text::path(&path), cause(&error))))?;
        log::info!("Wrote {}", text::path(&path));
        let choices = RunChoices { no_pin: new.run.no_pin, ..RunChoices::default() };
        let mut written = config::load(&path, choices, Default::default())?;
        written.run.lineup.excluded = new.run.lineup.excluded;
        written.run.lineup.roster = self.roster_file()?.map(RosterFile::into_roster);
        written.run.lineup.handed_in = self.evidence(None)?.into_handed_in();
        Ok(written)
    }
}

fn readable_by(host: &Host) -> &[PathBuf] {
    host.sandbox().map_or(&[], |sandbox| &sandbox.readable)
}

/// A version under its bot's plain name, run from its files at `top`. They are built already, but for remote workers.
pub(super) fn finalist_spec(stored: &StoredVersion, top: &Path, workers: Workers) -> BotSpec {
    let mut bot = BotSpec { name: stored.version.bot.clone(), ..spec_of(stored).inside(top) };
    if let (Kind::Command(command), None) = (&mut bot.kind, workers.remote) {
        command.build = None;
    }
    bot
}
