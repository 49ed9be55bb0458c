//! Checking that shards make up one whole run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Reader;
use crate::config::{Kind, Settings};
use crate::error::{Error, Result};
use crate::schedule::Shard;
use crate::text;

/// A longer list of missing shards is cut short.
const MOST_LISTED: usize = 20;

/// The run that the shards are parts of.
pub struct Whole {
    pub settings: Settings,
    pub fingerprints: Vec<String>,
}

/// The error names every shard that is missing, unfinished, doubled or mismatched.
pub fn check_shards(paths: &[PathBuf], allows_other_programs: bool) -> Result<Whole> {
    let (mut whole, mut problems) = (None::<(Whole, u32, String)>, Vec::new());
    let mut found: BTreeMap<u32, &Path> = BTreeMap::new();
    for path in paths {
        let (shard, part, is_complete) = match read_part(path) {
            Ok(read) => read,
            Err(error) => {
                problems.push(error.to_string().replace('\n', "\n  "));
                continue;
            }
        };
        let name = text::path(path);
        let difference = whole.as_ref().and_then(|(whole, count, first)| {
            let what = (shard.count != *count).then(|| "the number of shards".to_owned());
            Some((what.or_else(|| whole.difference(&part, allows_other_programs))?, first))
        });
        if let Some((what, first)) = difference {
            problems.push(format!("{name} is mismatched: it differs from {first} in {what}"));
            continue;
        }
        if let Some(other) = found.insert(shard.index, path) {
            problems.push(format!("shard {shard} is doubled: {} and {name}", text::path(other)));
        }
        if !is_complete {
            let file = text::shell_word(&path.to_string_lossy());
            problems.push(format!("shard {shard} is unfinished: run `referee resume {file}`"));
        }
        whole.get_or_insert((part, shard.count, name));
    }
    if let Some((_, count, _)) = whole {
        let mut missing = (1..=count).filter(|index| !found.contains_key(index));
        problems.extend(missing.by_ref().take(MOST_LISTED).map(|index| format!("shard {index}/{count} is missing")));
        problems
            .extend(Some(missing.count()).filter(|&more| more > 0).map(|more| format!("and {more} more are missing")));
    }
    match whole {
        Some((whole, ..)) if problems.is_empty() => Ok(whole),
        _ => Err(Error::Input(format!("the shards do not make one whole run\n- {}", problems.join("\n- ")))),
    }
}

fn read_part(path: &Path) -> Result<(Shard, Whole, bool)> {
    let results = Reader::open(path)?;
    let mut settings = results.settings().clone();
    let shard = settings.shard.take();
    let shard =
        shard.ok_or_else(|| Error::Input(format!("{} is no shard: it was run without --shard", text::path(path))))?;
    Ok((shard, Whole { settings, fingerprints: results.fingerprints()? }, results.summary()?.is_complete))
}

impl Whole {
    fn difference(&self, other: &Whole, allows_other_programs: bool) -> Option<String> {
        let [ours, theirs] = [self, other].map(|run| what_decides_games(&run.settings));
        if let Some((key, _)) = ours.as_object()?.iter().find(|&(key, value)| theirs[key] != *value) {
            return Some(format!("`{key}`"));
        }
        let mut bots = self.settings.bots.iter().zip(self.fingerprints.iter().zip(&other.fingerprints));
        let (bot, _) = bots.find(|(_, (ours, theirs))| ours != theirs && !allows_other_programs)?;
        Some(format!("the program of {}\n  If both play alike, give --allow-other-programs.", text::inert(&bot.name)))
    }
}

/// The settings without the paths, which may differ between machines.
fn what_decides_games(settings: &Settings) -> Value {
    let mut portable = Settings { file: None, excluded: Vec::new(), ..settings.clone() };
    for bot in &mut portable.bots {
        if let Kind::Command(command) = &mut bot.kind {
            command.dir.clear();
        }
    }
    let is_confined = portable.sandbox.take().is_some();
    let mut value = json!(portable);
    value["sandbox"] = is_confined.into();
    value
}
