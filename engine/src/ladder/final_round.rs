//! The end of a season: the active versions as an ordinary tournament.

use std::fs;
use std::path::{Path, PathBuf};

use toml::Value;

use super::folder::{Ladder, spec_of};
use crate::config::{self, LadderFile, writing};
use crate::error::{Error, Result, cause};
use crate::prepare::frozen::{copy_folder, placed};
use crate::spec::{BOT_FILE, BotSpec, Conditions, Kind, LADDER_FILE, ScheduleKind};
use crate::text::{self, Untrusted};

/// What the final does differently from the ladder, or from a tournament's defaults.
pub struct FinalPlan {
    pub schedule: Option<ScheduleKind>,
    pub games: Option<u32>,
    pub rounds: Option<u32>,
    pub stages: Option<u32>,
    pub panel: Vec<String>,
    pub seed: Option<Untrusted>,
}

impl Ladder {
    /// Writes `final.toml`, and returns its path. Its bots run from copies, so the ladder's own versions stay as they are.
    /// They are listed in the order of `ranking`, which seeds a knockout.
    pub fn write_final(&self, plan: FinalPlan, ranking: &[usize]) -> Result<PathBuf> {
        let (stored, mut bots) = (self.store.versions()?, Vec::new());
        for stored in ranking.iter().map(|&id| &stored[id]) {
            let copy = Path::new("final").join(format!("{}-{}", stored.id, text::file_stem(&stored.version.name())));
            let mut bot = BotSpec { name: stored.version.bot.clone(), ..placed(&spec_of(stored), &copy) };
            if let Kind::Command(command) = &mut bot.kind {
                copy_folder(&self.files_of(stored), &self.dir.join(copy))?;
                // It is built already, and its own file would have it built again.
                let _ = fs::remove_file(self.dir.join(&command.dir).join(BOT_FILE));
                command.build = None;
            }
            bots.push(bot);
        }
        let name = self.file.draft.name.as_ref().map_or("final".into(), |name| format!("{:.94} final", name.raw()));
        let anchor = self.file.anchor.as_ref().filter(|anchor| bots.iter().any(|bot| bot.name == **anchor));
        let roster = self.file.roster.as_deref().map(|path| path.strip_prefix(&self.dir).unwrap_or(path));
        let top = [
            ("name", Some(name.into())),
            ("schedule", Some(plan.schedule.unwrap_or_default().to_string().into())),
            ("rounds", plan.rounds.map(Value::from)),
            ("stages", plan.stages.map(Value::from)),
            ("panel", (!plan.panel.is_empty()).then(|| plan.panel.into())),
            // Shards need a seed that they share.
            ("seed", Some(plan.seed.unwrap_or_else(config::random_seed).raw().into())),
            ("roster", roster.map(|path| path.to_string_lossy().as_ref().into())),
            ("anchor", anchor.map(|anchor| anchor.raw().into())),
        ];
        let conditions = self.file.conditions()?;
        let conditions = Conditions { games: plan.games.unwrap_or(conditions.games), ..conditions };
        let (path, file) = (
            self.path.join("final.toml"),
            writing::tournament_file(&top, &conditions, &self.file.draft.sandbox.sandbox_read, &bots),
        );
        let written = text::replace_file(&path, &file);
        written
            .map_err(|error| Error::Input(format!("cannot write {}: {}", text::path(&path), cause(&error))))
            .map(|()| path)
    }

    /// Ends entries now, unless they have ended already.
    pub fn close(&self) -> Result<()> {
        if self.closed().is_some() { Ok(()) } else { LadderFile::close(&self.path.join(LADDER_FILE)) }
    }
}
