//! A bot that is ready to play, and whether it is still the bot that the results name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use referee_bots::Builtin;
use referee_process::{Launch, Program};

use super::fingerprint::{Hasher, Version, stamp};
use crate::error::Result;
use crate::record::{Change, Fingerprint};
use crate::spec::{BotSpec, Command, Kind};

/// A bot that has been built, found and fingerprinted.
pub struct PreparedBot {
    pub(crate) launch: Launch,
    pub fingerprint: Fingerprint,
    /// The files to watch. It is emptied once one has changed, as a change is reported only once.
    files: Mutex<BTreeMap<PathBuf, Version>>,
}

impl PreparedBot {
    pub(super) fn new(bot: &BotSpec, launch: Launch, hasher: &mut Hasher) -> Result<PreparedBot> {
        let (fingerprint, files) = match (&bot.kind, &launch.program) {
            (Kind::Command(command), Program::At(program)) => {
                hasher.fingerprint(program, command, launch.policy.is_some())?
            }
            (Kind::Builtin(name), _) => {
                (Fingerprint::of_builtin(Builtin::named(name).map_or(0, |builtin| builtin.version)), BTreeMap::new())
            }
            _ => Default::default(),
        };
        Ok(PreparedBot { launch, fingerprint, files: Mutex::new(files) })
    }

    /// Looks for a file that has changed since the bot was prepared. `bot` is its index.
    pub fn new_change(&self, bot: usize) -> Option<Change> {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let mut touched = files.iter_mut().filter(|(path, known)| stamp(path) != known.stamp);
        // A file that was saved again with the same content has not changed.
        let changed = touched.find_map(|(path, known)| {
            let before = std::mem::replace(known, Version::of(path));
            (before.hash != known.hash || known.stamp.is_none()).then(|| change(bot, Some(path)))
        });
        changed.inspect(|_| files.clear())
    }

    /// How it differs from the bot that a run began with. Files that are new do not count, as it may have made them.
    pub(super) fn change_since(&self, bot: usize, stored: &Fingerprint, hasher: &mut Hasher) -> Option<Change> {
        let (Some(files), Program::At(program)) = (&stored.files, &self.launch.program) else {
            return (stored.summary != self.fingerprint.summary).then(|| change(bot, None));
        };
        // PATH may now lead to another interpreter, or to the same one in another place.
        let hash = Some(hasher.version(program).hash.to_string());
        if !files.values().any(|known| *known == hash) {
            return Some(change(bot, Some(program)));
        }
        let mut others = files.iter().filter(|(_, known)| known.is_some() && **known != hash);
        let changed =
            others.find(|(path, known)| **known != Some(hasher.version(&self.launch.dir.join(path)).hash.to_string()));
        changed.map(|(path, _)| change(bot, Some(path)))
    }
}

/// Whether something that its build may have made is gone.
pub(super) fn lacks_products(
    command: &Command,
    program: &Path,
    stored: &Fingerprint,
    is_sandboxed: bool,
) -> Result<bool> {
    Ok(match &stored.files {
        Some(files) => {
            files.keys().any(|path| path.is_relative() && command.dir.join(path).symlink_metadata().is_err())
        }
        None => Hasher::default().fingerprint(program, command, is_sandboxed)?.0.summary != stored.summary,
    })
}

/// Only the file's name is kept, as results are published and paths are private.
fn change(bot: usize, path: Option<&Path>) -> Change {
    Change { bot, file: path.and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned().into()) }
}
