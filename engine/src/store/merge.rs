//! Checking that shards make up one whole run.

use crate::record::{Change, Fingerprint};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::reader::Reader;
use super::summary::Summary;
use crate::error::{Error, Result};
use crate::spec::{Kind, Settings, Shard};
use crate::text;

/// A longer list of missing shards is cut short.
const MAX_LISTED: usize = 20;

/// What one shard's file says about the run that it is a part of.
pub struct ShardFile {
    /// The settings of the whole run, which name no shard.
    pub settings: Settings,
    pub fingerprints: Vec<Fingerprint>,
    /// In what `check_shards` returns, those of all the shards.
    pub changes: Vec<Change>,
    shard: Shard,
    is_complete: bool,
}

/// Returns the first shard, which the others agree with.
/// The error names every shard that is missing, unfinished, doubled or mismatched.
pub fn check_shards(paths: &[PathBuf], allows_other_programs: bool) -> Result<ShardFile> {
    let (mut first, mut problems) = (None::<(ShardFile, String)>, Vec::new());
    let mut found: BTreeMap<u32, &Path> = BTreeMap::new();
    for path in paths {
        let file = match ShardFile::read(path) {
            Ok(file) => file,
            Err(error) => {
                problems.push(error.to_string().replace('\n', "\n  "));
                continue;
            }
        };
        let (name, shard) = (text::path(path), file.shard);
        if let Some((first, first_name)) = &first
            && let Some(what) = first.difference(&file, allows_other_programs)
        {
            problems.push(format!("{name} is mismatched: it differs from {first_name} in {what}"));
            continue;
        }
        if let Some(other) = found.insert(shard.index, path) {
            problems.push(format!("shard {shard} is doubled: {} and {name}", text::path(other)));
        }
        if !file.is_complete {
            let word = text::shell_word(&path.to_string_lossy());
            problems.push(format!("shard {shard} is unfinished: run `referee resume {word}`"));
        }
        match &mut first {
            Some((first, _)) => first.changes.extend(file.changes),
            None => first = Some((file, name)),
        }
    }
    let count = first.as_ref().map_or(0, |(file, _)| file.shard.count);
    let mut missing = (1..=count).filter(|index| !found.contains_key(index));
    problems.extend(missing.by_ref().take(MAX_LISTED).map(|index| format!("shard {index}/{count} is missing")));
    if let more @ 1.. = missing.count() {
        problems.push(format!("and {more} more are missing"));
    }
    match first {
        Some((file, _)) if problems.is_empty() => Ok(file),
        _ => Err(Error::Input(format!("the shards do not make one whole run\n- {}", problems.join("\n- ")))),
    }
}

impl ShardFile {
    fn read(path: &Path) -> Result<ShardFile> {
        let results = Reader::open(path)?;
        let mut settings = results.settings().clone();
        let Some(shard) = settings.shard.take() else {
            return Err(Error::Input(format!("{} is no shard: it was run without --shard", text::path(path))));
        };
        let (fingerprints, Summary { is_complete, changes, .. }) = (results.fingerprints()?, results.summary()?);
        Ok(ShardFile { settings, fingerprints, changes, shard, is_complete })
    }

    fn difference(&self, other: &ShardFile, allows_other_programs: bool) -> Option<String> {
        if self.shard.count != other.shard.count {
            return Some("the number of shards".into());
        }
        let [ours, theirs] = [self, other].map(|file| portable_settings(&file.settings));
        if let Some((key, _)) = ours.as_object()?.iter().find(|&(key, value)| theirs[key] != *value) {
            return Some(format!("`{key}`"));
        }
        let mut bots = self.settings.bots.iter().zip(self.fingerprints.iter().zip(&other.fingerprints));
        let (bot, (ours, theirs)) =
            bots.find(|(_, (ours, theirs))| !ours.is_same_program(theirs) && !allows_other_programs)?;
        let file = ours.differing_file(theirs).map(|file| format!(" ({file})")).unwrap_or_default();
        Some(format!("the program of {}{file}\n  If both play alike, give --allow-other-programs.", bot.name))
    }
}

/// The settings without those that may differ between machines, and without the anchor, which changes no game.
fn portable_settings(settings: &Settings) -> Value {
    let mut portable = Settings {
        file: None,
        excluded: Vec::new(),
        skipped: Vec::new(),
        roster: None,
        anchor: None,
        no_pin: false,
        ..settings.clone()
    };
    for bot in &mut portable.bots {
        if let Kind::Command(command) = &mut bot.kind {
            command.dir.clear();
        }
    }
    let is_sandboxed = portable.sandbox.take().is_some();
    let mut value = json!(portable);
    value["sandbox"] = is_sandboxed.into();
    value
}
