//! The entries whose builds failed, written down beside the tournament file for the runs that use `--no-build`.
//!
//! Without it, such a run would find an entry's interpreter or an old binary, and let the entry play.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use crate::error::{Error, Result, cause};
use crate::spec::Settings;
use crate::text::{self, Explanation, Untrusted};

fn path(settings: &Settings) -> Option<PathBuf> {
    let file = settings.file.as_ref()?;
    Some(file.with_file_name(format!(".{}.failed-builds", file.file_name()?.display())))
}

pub(super) fn exists(settings: &Settings) -> bool {
    path(settings).is_some_and(|path| path.exists())
}

/// The error is a warning for the user.
pub(super) fn write(settings: &Settings, failures: &HashMap<usize, Explanation>) -> Result<(), String> {
    let Some(path) = path(settings) else { return Ok(()) };
    let by_name: BTreeMap<_, _> = failures.iter().map(|(&bot, why)| (&settings.bots[bot].name, why)).collect();
    let written = if !by_name.is_empty() {
        serde_json::to_string(&by_name).map_err(io::Error::from).and_then(|json| text::replace_file(&path, &json))
    } else if path.exists() {
        fs::remove_file(&path)
    } else {
        Ok(())
    };
    written.map_err(|error| {
        let (path, cause) = (text::path(&path), error.kind());
        format!("cannot write {path} ({cause}), so a run with --no-build would not know which builds failed")
    })
}

/// The failures, by the index of the bot.
pub(super) fn read(settings: &Settings) -> Result<HashMap<usize, Explanation>> {
    let Some(path) = path(settings) else { return Ok(HashMap::new()) };
    let by_name = fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    let mut by_name: BTreeMap<Untrusted, Explanation> = match by_name {
        Ok(by_name) => by_name,
        Err(error) if error.kind() == ErrorKind::NotFound => BTreeMap::new(),
        Err(error) => {
            let (path, cause) = (text::path(&path), cause(&error));
            return Err(Error::Input(format!("cannot read {path}: {cause}\nRun --dry-run again, which writes it.")));
        }
    };
    let entries = settings.bots.iter().enumerate().filter(|(_, bot)| bot.is_entry());
    let failed = entries.filter_map(|(index, bot)| Some((index, by_name.remove(&bot.name)?)));
    Ok(failed.collect())
}
