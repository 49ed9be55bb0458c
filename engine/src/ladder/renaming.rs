//! Giving a bot another name, and erasing an entrant.

use std::fs;
use std::path::PathBuf;

use super::final_files::{FINAL_FILE, FINAL_FOLDER};
use super::folder::{Ladder, builtin_of, short_name};
use super::invitations::problem_with;
use super::locks::LOCKS_FOLDER;
use super::refusal::{LadderResult, Refusal};
use super::storage::REFUSED_FOLDER;
use crate::config::{LadderFile, Sheet};
use crate::error::{Error, Result, cause};
use crate::prepare::remove_folder;
use crate::store::is_database;
use crate::store::ladder::StoredVersion;
use crate::system::Cancel;
use crate::text::{self, Untrusted};

impl Ladder {
    /// The roster and later downloads may go on using the old name.
    pub fn rename(&self, old: &str, new: &str) -> LadderResult<()> {
        self.begin_change()?;
        let old = self.entrant_to_change(old)?;
        let new = Untrusted::name(new);
        let is_other = |other: &Untrusted| *other != old && text::folded(other.raw()) == text::folded(new.raw());
        let is_taken = self.store.entries()?.bots.keys().any(is_other)
            || self.store.renames()?.get(&new).is_some_and(|now| *now != old)
            // The roster may have been given the new name already, in place of the old.
            || self.roster_file()?.is_some_and(|roster| {
                roster.rows.iter().any(|row| row.name == old) && roster.rows.iter().any(|row| is_other(&row.name))
            });
        let problem = if is_taken || old == new { Some("that name is in use".into()) } else { problem_with(&new) };
        if let Some(problem) = problem {
            return Err(Refusal::CannotRename { new, problem }.into());
        }
        Ok(self.store.rename(&old, &new)?)
    }

    /// Returns the made-up name under which its scores stay.
    pub fn forget(&self, name: &str) -> LadderResult<Untrusted> {
        let bot = self.entrant_to_change(name)?;
        let entries = self.store.entries()?;
        let mut made_up = (1..).map(|number| Untrusted::from(format!("former-entrant-{number}")));
        let new = made_up.find(|name| !entries.bots.contains_key(name)).unwrap_or_default();
        let versions: Vec<&StoredVersion> =
            entries.versions.iter().filter(|stored| stored.version.bot == bot).collect();
        let paths = self.paths_of(&bot, &versions)?;

        // The database comes last, so that a command that was cut short can be given again.
        self.retire(bot.raw()).map(drop).or_else(|error| if versions.is_empty() { Ok(()) } else { Err(error) })?;
        remove_all(&paths)?;
        self.remove_from_roster(&bot)?;
        self.store.forget(&bot, &new)?;
        // A job that was under way stops now, but may have written something first.
        Cancel::default().wait(std::time::Duration::from_millis(300)).map_err(Error::from)?;
        remove_all(&paths)?;
        if !self.store.wipe_deleted_text()? {
            log::warn!(
                "another referee is reading the ladder, so erased text stays in ladder.db-wal until that one stops"
            );
        }
        for path in fs::read_dir(&self.dir).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if path.extension().is_some_and(|ending| ending == "db")
                && !path.ends_with("ladder.db")
                && is_database(&path)
            {
                log::warn!("{} may have their name and logs, and is not changed", text::path(&path));
            }
        }
        Ok(new)
    }

    fn entrant_to_change(&self, name: &str) -> LadderResult<Untrusted> {
        let bot = self.entrant_named(name)?;
        let is_builtin =
            self.store.versions()?.iter().any(|stored| stored.version.bot == bot && builtin_of(stored).is_some());
        let is_in_settings = self.file.anchor.as_ref() == Some(&bot)
            || self.file.milestones.iter().any(|milestone| milestone.against == bot);
        if is_builtin || is_in_settings { Err(Refusal::NoEntrant { bot }.into()) } else { Ok(bot) }
    }

    /// Every file and folder that has the entrant's work or name.
    fn paths_of(&self, bot: &Untrusted, versions: &[&StoredVersion]) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for stored in versions {
            let id = stored.version.id;
            if stored.source.is_some() {
                paths.extend([self.source_of(stored), self.files_of(stored)]);
            }
            paths.extend([self.work(&format!("check-{id}")), self.milestone_folder(id)]);
            let in_final = fs::read_dir(self.dir.join(FINAL_FOLDER)).into_iter().flatten().flatten();
            for copy in in_final.filter(|copy| copy.file_name().to_string_lossy().starts_with(&format!("{id}-"))) {
                paths.extend([copy.path(), self.dir.join(FINAL_FILE)]);
            }
        }
        let renames = self.store.renames()?;
        let old_names = renames.iter().filter(|(_, new)| *new == bot).map(|(old, _)| old);
        for name in old_names.chain([bot]).map(short_name) {
            paths.push(self.dir.join(REFUSED_FOLDER).join(&name));
            paths.push(self.dir.join(LOCKS_FOLDER).join(format!("check-{name}")));
            paths.push(self.work(&format!("long-check-{name}")));
        }
        // Outside the sandbox, bots play from copies in these. A referee that misses one makes it again.
        paths.extend(["run", "rerun", "play", "final", "assessments"].map(|name| self.work(name)));
        Ok(paths)
    }

    fn remove_from_roster(&self, bot: &Untrusted) -> Result<()> {
        let Some(setting) = &self.file.roster else { return Ok(()) };
        let Some(roster) = self.roster_file()? else { return Ok(()) };
        let lines: Vec<u64> = roster.rows.iter().filter(|row| row.name == *bot).map(|row| row.line).collect();
        if lines.is_empty() {
            return Ok(());
        }
        let mut sheet = Sheet::read(setting)?;
        sheet.remove_lines(&lines);
        let csv = sheet.to_csv();
        LadderFile::write(&setting.file, &if csv.is_ascii() { csv } else { format!("{}{csv}", text::BYTE_ORDER_MARK) })
    }
}

fn remove_all(paths: &[PathBuf]) -> Result<()> {
    for path in paths {
        remove_folder(path).map_err(|error| {
            Error::Failed(format!(
                "cannot remove {}: {}\nPut that right, and give the command again.",
                text::path(path),
                cause(&error)
            ))
        })?;
    }
    Ok(())
}
