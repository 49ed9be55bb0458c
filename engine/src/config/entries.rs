//! `entries`: a bot for each folder. One that is broken is left out with its reason, and stops nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::bots::{self, BOT_FILE, tidy_name};
use super::settings::MAX_BOTS;
use super::table::Field;
use super::{BotSpec, Command, Exclusion, Format, Kind, Settings};
use crate::error::{Error, Result};
use crate::{schedule, text};

/// Adds the entries to `bots`, each pattern's in the order of their names, and returns those that are left out.
pub(super) fn read(
    field: Field<'_>,
    folder: &Path,
    is_confined: bool,
    bots: &mut Vec<BotSpec>,
) -> Result<Vec<Exclusion>> {
    // A [[bot]] with an entry's folder takes that entry's place.
    let mut seen: BTreeSet<PathBuf> = bots.iter().filter_map(|bot| Some(bot.command()?.dir.clone())).collect();
    let mut excluded = Vec::new();
    for pattern in field.texts("a list of patterns, such as [\"submissions/*\"]")? {
        for dir in matching_folders(pattern, folder)? {
            let is_barred_link = is_confined && dir.is_symlink();
            if !is_barred_link && !seen.insert(dir.canonicalize().unwrap_or_else(|_| dir.clone())) {
                continue;
            }
            if bots.len() + excluded.len() >= MAX_BOTS {
                return Err(bots::one_too_many(pattern));
            }
            let name = tidy_name(&dir.file_name().unwrap_or_default().to_string_lossy());
            match read_entry(&dir, &name, is_confined, bots) {
                Ok(command) => bots.push(BotSpec { name, kind: Kind::Command(command) }),
                Err(reason) => excluded.push(Exclusion { name, reason }),
            }
        }
    }
    Ok(excluded)
}

fn matching_folders(field: Field<'_>, folder: &Path) -> Result<Vec<PathBuf>> {
    let written = field.text()?.trim();
    let pattern = Path::new(&Pattern::escape(&folder.to_string_lossy())).join(written);
    let paths = glob::glob_with(&pattern.to_string_lossy(), MatchOptions::new())
        .map_err(|error| field.error(&format!("this is no pattern: {}", error.msg), "write \"submissions/*\""))?;
    // Archivers and editors leave such folders behind.
    let is_litter = |dir: &Path| {
        let name = dir.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with('.') || ["__MACOSX", "__pycache__"].contains(&&*name)
    };
    let mut folders = Vec::new();
    for path in paths {
        let path = path.map_err(|error| field.error(&error.to_string(), "make that folder readable"))?;
        folders.extend((path.is_dir() && !is_litter(&path)).then(|| path.components().collect::<PathBuf>()));
    }
    match &folders[..] {
        [] => Err(field.error("no folder matches", "patterns are relative to the tournament file, and use /")),
        [only] if !written.contains(['*', '?', '[']) && !only.join(BOT_FILE).exists() => {
            let advice = format!("for the folders inside it, write \"{}/*\"", written.trim_end_matches('/'));
            Err(field.error("this folder has no bot.toml", &advice))
        }
        _ => Ok(folders),
    }
}

fn read_entry(dir: &Path, name: &str, is_confined: bool, others: &[BotSpec]) -> Result<Command, String> {
    bots::check_name(name).map_err(|rule| format!("{rule}\nRename the folder."))?;
    if others.iter().any(|bot| bot.name == name) {
        return Err("another bot has this name\nRename the folder.".into());
    }
    // Through a link, an entry could claim another folder as its own, or have any file quoted in an error.
    if let Some(link) = [dir, &dir.join(BOT_FILE)].into_iter().find(|path| is_confined && path.is_symlink()) {
        return Err(format!("{} is a link, which the sandbox does not follow\nPut a copy there.", text::path(link)));
    }
    let command = bots::read_bot_folder(dir).map_err(|error| error.to_string())?;
    Ok(Command { is_entry: true, ..command })
}

/// Takes entries out of the field. Each comes with its position, in rising order, and its reason.
pub fn exclude(settings: &mut Settings, broken: Vec<(usize, String)>) -> Result<()> {
    let is_challenge = settings.schedule == Format::Gauntlet && settings.panel.is_empty();
    for (bot, reason) in broken.into_iter().rev() {
        let name = settings.bots.remove(bot).name;
        if settings.panel.contains(&name) || (is_challenge && bot == 0) {
            return Err(Error::Input(format!("the gauntlet needs {}, which cannot run: {reason}", text::inert(&name))));
        }
        settings.excluded.push(Exclusion { name, reason });
    }
    settings.excluded.sort_by(|a, b| a.name.cmp(&b.name));
    if schedule::unsharded_matches(settings) == 0 { Err(too_few(&settings.excluded)) } else { Ok(()) }
}

pub(super) fn too_few(excluded: &[Exclusion]) -> Error {
    let reasons =
        excluded.iter().map(|entry| format!("\n\n{} is excluded: {}", text::inert(&entry.name), entry.reason));
    Error::Input(format!("too few bots are left to play{}", String::from_iter(reasons)))
}
