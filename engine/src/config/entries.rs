//! The `entries` key, which makes a bot of each submission. A broken one is left out, and the run goes on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::bots::{self, ListedBot};
use super::command::{Intake, read_entry};
use super::matching;
use super::roster::{RosterFile, Row};
use super::roster_sheet::RosterSetting;
use super::search::{Found, search};
use super::table::Table;
use crate::error::Result;
use crate::spec::{BOT_FILE, BotSpec, Command, Exclusion, Kind, Lineup, MAX_BOTS, Skipped};
use crate::system::RealPath;
use crate::text::{self, Explanation, Untrusted};

/// The entries follow the listed bots, each pattern's in the order of their names.
pub(super) fn read(top: &Table<'_>, folder: &Path, is_sandboxed: bool, mut listed: Vec<ListedBot>) -> Result<Lineup> {
    let given = read_entry_table(top)?;
    let mut found = find_all(top, folder, is_sandboxed, listed.len())?;
    // The roster gives the entries their public names, so the names of their files are noted first.
    let own_names: Vec<Untrusted> = found.iter().map(|found| found.name.clone()).collect();
    let mut roster = top.read("roster", |field| {
        let setting = RosterSetting::read(field, folder)?;
        let file = RosterFile::read(&setting, None)?;
        let is_builtin =
            |row: &&Row| listed.iter().any(|bot| bot.spec.command().is_none() && bot.spec.name == row.name);
        if let Some(Row { line, name, .. }) = file.rows.iter().find(is_builtin) {
            return Err(setting.refusal(&format!("line {line}: a builtin is named {name}\nChoose another name.")));
        }
        Ok(matching::apply(&file, &mut found))
    })?;

    let mut entries = Vec::new();
    let mut excluded = Vec::new();
    let mut skipped = Vec::new();
    let mut names: BTreeSet<Untrusted> = listed.iter().map(|bot| bot.spec.name.clone()).collect();
    for (found, own_name) in found.into_iter().zip(own_names) {
        let path = found.path.strip_prefix(folder).unwrap_or(&found.path).to_string_lossy().into_owned().into();
        let original = match &found.original {
            Ok(original) => original,
            Err(reason) => {
                skipped.push(Skipped { path, reason: reason.as_str().into() });
                continue;
            }
        };
        if let Some((bot, is_same_files)) = replacement(&found, &own_name, is_sandboxed, &mut listed) {
            if let Some(roster) = &mut roster {
                if !bot.is_named && names.insert(found.name.clone()) {
                    bot.spec.name = found.name.clone();
                }
                for member in roster.members.iter_mut().filter(|member| member.bot == found.name) {
                    member.bot = bot.spec.name.clone();
                }
            }
            if !is_same_files {
                let reason = format!("the [[bot]] named {} takes its place", bot.spec.name).into();
                skipped.push(Skipped { path, reason });
            }
            continue;
        }
        let taken = match check(&found, is_sandboxed, &names) {
            Ok(()) => Intake { beside: folder, given: given.as_ref() }.take(original, &found.name)?,
            Err(why) => Err(why),
        };
        match taken {
            Ok(command) => {
                names.insert(found.name.clone());
                entries.push(BotSpec::new(found.name, Kind::Command(Command { is_entry: true, ..command })));
            }
            Err(reason) => excluded.push(Exclusion { name: found.name, reason }),
        }
    }
    let bots = listed.into_iter().map(|bot| bot.spec).chain(entries).collect();
    Ok(Lineup { bots, excluded, skipped, roster, handed_in: Vec::new() })
}

fn read_entry_table(top: &Table<'_>) -> Result<Option<Command>> {
    top.read("entry", |field| match top.get("entries") {
        Some(_) => read_entry(field),
        None => Err(field.error("[entry] applies only to `entries`", "add entries = [\"submissions/*\"]")),
    })
}

/// What all the patterns match, each thing once.
fn find_all(top: &Table<'_>, folder: &Path, is_sandboxed: bool, listed: usize) -> Result<Vec<Found>> {
    let patterns = top.read("entries", |field| field.texts("a list of patterns, such as [\"submissions/*\"]"))?;
    let mut all = Vec::new();
    let mut bots = listed;
    let mut paths = BTreeSet::new();
    let mut real_paths = BTreeSet::new();
    for pattern in patterns.unwrap_or_default() {
        let mut found = search(pattern, folder)?;
        found.retain(|found| paths.insert(found.path.clone()));
        for found in found.iter_mut().filter(|found| found.original.is_ok()) {
            if !real_paths.insert(real_path(found, is_sandboxed)) {
                found.original = Err("through a link, it is the same as an earlier entry".into());
            }
        }
        bots += found.iter().filter(|found| found.original.is_ok()).count();
        if bots > MAX_BOTS {
            return Err(bots::too_many_bots(pattern));
        }
        all.extend(found);
    }
    Ok(all)
}

/// In the sandbox an entry that is a link stands for nothing but itself.
fn real_path(found: &Found, is_sandboxed: bool) -> PathBuf {
    let real = found.path.real_path().ok().filter(|_| !(is_sandboxed && found.path.is_symlink()));
    real.unwrap_or_else(|| found.path.clone())
}

/// The `[[bot]]` that takes an entry's place, and whether it runs that entry's files.
fn replacement<'a>(
    found: &Found,
    own_name: &Untrusted,
    is_sandboxed: bool,
    listed: &'a mut [ListedBot],
) -> Option<(&'a mut ListedBot, bool)> {
    let real = real_path(found, is_sandboxed);
    // An entry with its own bot.toml may hold a second bot, such as an older version, that is entered beside it.
    let has_bot_file = real.join(BOT_FILE).is_file();
    let runs_its_files = |bot: &ListedBot, is_namesake: bool| {
        let Some(command) = bot.spec.command() else { return false };
        let origin = bot.origin.as_ref().unwrap_or(&command.dir);
        let mut paths = command.argv.iter().take(3).map(|word| command.dir.join(word)).chain([origin.clone()]);
        *origin == real || (is_namesake || !has_bot_file) && paths.any(|path| path.starts_with(&real))
    };
    let is_namesake =
        |bot: &ListedBot| bot.spec.command().is_some() && [own_name, &found.name].contains(&&bot.spec.name);
    let same_files = listed.iter().position(|bot| runs_its_files(bot, is_namesake(bot)));
    let index = same_files.or_else(|| listed.iter().position(is_namesake))?;
    Some((&mut listed[index], same_files.is_some()))
}

fn check(found: &Found, is_sandboxed: bool, names: &BTreeSet<Untrusted>) -> Result<(), Explanation> {
    bots::check_name(&found.name).map_err(|rule| format!("{rule}\nRename it, or give it a name in a roster."))?;
    if names.contains(&found.name) {
        return Err(format!("another bot has this name\nRename {}.", found.file_name()).into());
    }
    // Through a link, an entry could claim another folder as its own, or have any file quoted in an error.
    let paths = [found.path.clone(), found.path.join(BOT_FILE)];
    match paths.iter().find(|path| is_sandboxed && path.is_symlink()) {
        Some(link) => {
            Err(format!("{} is a link, which the sandbox does not follow\nPut a copy there.", text::path(link)).into())
        }
        None => Ok(()),
    }
}
