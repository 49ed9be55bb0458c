//! Whether a bot that plays in its own folder is still the bot that the results name.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Mutex;

use referee_bots::Builtin;
use referee_process::{Launch, Program};

use super::fingerprint::{FileState, Hasher, Listing, Stamp, stamp};
use super::host::Host;
use super::languages::Language;
use super::reach::Reach;
use crate::error::Result;
use crate::record::{Change, DataFiles, Fingerprint};
use crate::spec::{BotId, BotSpec, Command, Kind};
use crate::system::lock;

pub(super) struct WatchedFiles {
    pub(super) fingerprint: Fingerprint,
    reach: Reach,
    /// It is emptied once a file has changed, as a change is reported only once.
    states: Mutex<BTreeMap<PathBuf, FileState>>,
    /// The other files in its folder, as they were when it was prepared. The bot may write these itself.
    data: Vec<(PathBuf, Stamp)>,
}

impl WatchedFiles {
    pub(super) fn new(bot: &BotSpec, launch: &Launch, host: &Host, hasher: &mut Hasher) -> Result<WatchedFiles> {
        let reach = Reach::of(bot.command().map_or(&launch.dir, Command::top), host);
        let (fingerprint, states) = match (&bot.kind, &launch.program) {
            (Kind::Command(command), Program::At(program)) => hasher.fingerprint(program, command, &reach)?,
            (Kind::Builtin(name), _) => {
                let version = Builtin::named(name).map_or(0, |builtin| builtin.version);
                (Fingerprint::of_builtin(version), BTreeMap::new())
            }
            _ => Default::default(),
        };
        let mut data = Vec::new();
        if let (Kind::Command(command), Program::At(program)) = (&bot.kind, &launch.program) {
            let others = Listing::new(program, command, &reach).others.into_iter();
            let paths = others.filter(|path| !states.contains_key(path) && may_be_data(path));
            data = paths.map(|path| (path.clone(), stamp(&path))).filter(|(_, stamp)| stamp.is_some()).collect();
        }
        Ok(WatchedFiles { fingerprint, reach, states: Mutex::new(states), data })
    }

    /// For a bot that workers run from a copy, which no edit reaches. What differs from one worker to the next is left
    /// out: the interpreter, and what is built.
    pub(super) fn only_sources(mut self, command: &Command) -> WatchedFiles {
        let mut files = self.fingerprint.files.unwrap_or_default();
        files.retain(|path, hash| {
            let is_product = command.build.is_some() && Language::of_file(path).is_none();
            hash.is_some() && path.is_relative() && command.dir.join(path).is_file() && !is_product
        });
        self.fingerprint = Fingerprint::of_sources(files);
        WatchedFiles { states: Mutex::default(), ..self }
    }

    /// The other files in its folder that it has not written to since it was prepared, by their paths from `dir`.
    pub(super) fn untouched_data(&self, dir: &Path) -> DataFiles {
        let mut files = DataFiles::new();
        for (path, _) in self.data.iter().filter(|(path, before)| stamp(path) == *before) {
            if let Some(name) = path.strip_prefix(dir).ok().and_then(Path::to_str) {
                files.insert(name.replace(MAIN_SEPARATOR, "/"), FileState::of(path, &self.reach).hash.to_string());
            }
        }
        files
    }

    /// Looks for a file that has changed since the bot was prepared.
    pub(super) fn new_change(&self, bot: BotId) -> Option<Change> {
        let mut states = lock(&self.states);
        for (path, known) in states.iter_mut() {
            if stamp(path) == known.stamp {
                continue;
            }
            // A file that was saved again with the same content has not changed.
            let before = std::mem::replace(known, FileState::of(path, &self.reach));
            if before.hash != known.hash || known.stamp.is_none() {
                let found = change(bot, Some(path));
                states.clear();
                return Some(found);
            }
        }
        None
    }

    /// How it differs from the bot that a run began with. Files that are new do not count, as it may have made them.
    pub(super) fn change_since(
        &self,
        bot: BotId,
        launch: &Launch,
        stored: &Fingerprint,
        hasher: &mut Hasher,
    ) -> Option<Change> {
        if stored.has_only_sources() || self.fingerprint.has_only_sources() {
            return stored.differing_source(&self.fingerprint).map(|path| change(bot, Some(path)));
        }
        let (Some(files), Program::At(program)) = (&stored.files, &launch.program) else {
            return (stored.summary != self.fingerprint.summary).then(|| change(bot, None));
        };
        // PATH may now lead to another interpreter, or to the same one in another folder.
        let program_hash = hasher.state(program, &self.reach).hash.to_string();
        if !files.values().flatten().any(|known| *known == program_hash) {
            return Some(change(bot, Some(program)));
        }
        for (path, known) in files {
            let Some(known) = known.as_ref().filter(|known| **known != program_hash) else { continue };
            if *known != hasher.state(&launch.dir.join(path), &self.reach).hash.to_string() {
                return Some(change(bot, Some(path)));
            }
        }
        None
    }
}

/// Whether something that its build may have made is gone.
pub(super) fn lacks_products(command: &Command, program: &Path, stored: &Fingerprint, reach: &Reach) -> Result<bool> {
    match &stored.files {
        Some(files) => {
            Ok(files.keys().any(|path| path.is_relative() && command.dir.join(path).symlink_metadata().is_err()))
        }
        None => {
            let (now, _) = Hasher::default().fingerprint(program, command, reach)?;
            Ok(now.summary != stored.summary)
        }
    }
}

/// Results, logs and documents may lie in a bot's folder, and change without changing the bot.
fn may_be_data(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let endings = [".db", ".db-journal", ".log", ".out", ".err", ".md", ".html", ".pdf", "~"];
    !name.starts_with('.') && !endings.iter().any(|ending| name.ends_with(ending))
}

/// Only the file's name is kept, as results are published and paths are private.
fn change(bot: BotId, path: Option<&Path>) -> Change {
    Change { bot, file: path.and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned().into()) }
}
