//! Joining the shards of a run into one results file.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::record::{Change, DataFiles, Fingerprint};
use crate::results::{Results, Summary};
use crate::spec::{BotId, Mode, PerBot, Run, Sandbox, Shard};
use crate::store::{self, Destination, Writer};
use crate::system::Cancel;
use crate::text::Untrusted;
use crate::{schedule, text};

/// A longer list of missing shards is cut short.
const MAX_LISTED: usize = 20;

/// Shards that have been found to make up one whole run.
pub struct Shards<'a> {
    /// The whole run, which is no shard.
    pub run: Run,
    paths: &'a [PathBuf],
    sandbox: Option<Sandbox>,
    fingerprints: PerBot<Fingerprint>,
    changes: Vec<Change>,
}

/// What one shard's file says about the run that it is a part of.
struct ShardFile {
    /// The file's path, for messages.
    name: String,
    shard: Shard,
    whole_run: Run,
    sandbox: Option<Sandbox>,
    fingerprints: PerBot<Fingerprint>,
    data_files: PerBot<DataFiles>,
    changes: Vec<Change>,
    is_complete: bool,
}

impl<'a> Shards<'a> {
    /// The error names every shard that is missing, unfinished, doubled or mismatched.
    pub fn check(paths: &'a [PathBuf], allows_other_programs: bool) -> Result<Shards<'a>> {
        // The others must agree with the first one that can be read.
        let mut first: Option<ShardFile> = None;
        let mut changes = Vec::new();
        let mut problems = Vec::new();
        let mut found: BTreeMap<u32, &Path> = BTreeMap::new();
        for path in paths {
            let file = match ShardFile::read(path) {
                Ok(file) => file,
                Err(error) => {
                    problems.push(error.to_string().replace('\n', "\n  "));
                    continue;
                }
            };
            let ShardFile { name, shard, .. } = &file;
            if let Some(first) = &first
                && let Some(what) = first.difference(&file, allows_other_programs)
            {
                problems.push(format!("{name} is mismatched: it differs from {} in {what}", first.name));
                continue;
            }
            if let Some(other) = found.insert(shard.index, path) {
                problems.push(format!("shard {shard} is doubled: {} and {name}", text::path(other)));
            }
            if !file.is_complete {
                let word = text::shell_word(&path.to_string_lossy());
                problems.push(format!("shard {shard} is unfinished: run `referee resume {word}`"));
            }
            changes.extend_from_slice(&file.changes);
            match &mut first {
                Some(first) => first.add_data_files(file.data_files),
                None => first = Some(file),
            }
        }
        let count = first.as_ref().map_or(0, |file| file.shard.count);
        let mut missing = (1..=count).filter(|index| !found.contains_key(index));
        problems.extend(missing.by_ref().take(MAX_LISTED).map(|index| format!("shard {index}/{count} is missing")));
        if let more @ 1.. = missing.count() {
            problems.push(format!("and {more} more are missing"));
        }
        match first {
            Some(ShardFile { whole_run, sandbox, fingerprints, .. }) if problems.is_empty() => {
                Ok(Shards { run: whole_run, paths, sandbox, fingerprints, changes })
            }
            _ => Err(Error::Input(format!("the shards do not make one whole run\n- {}", problems.join("\n- ")))),
        }
    }

    /// Writes the results file `out`, which must not exist.
    pub fn merge(&self, out: &Path) -> Result<()> {
        let destination = Destination::create(Some(out), &self.run.name)?;
        let merged = self.write(destination);
        if merged.is_err() {
            // A partial file would block the next attempt, and the shards still hold everything.
            let _ = fs::remove_file(out);
        }
        merged
    }

    fn write(&self, destination: Destination) -> Result<()> {
        let mut store = Writer::create(destination, &self.run, self.sandbox.as_ref(), &self.fingerprints)?;
        for change in &self.changes {
            store.add_change(change)?;
        }
        for path in self.paths {
            Cancel::default().check()?;
            store.copy_in(path)?;
        }
        if let Some(lost) = schedule::pending(&self.run, &store.finished_matches()?).next() {
            return Err(Error::Input(format!("no shard holds match {}, so one of them is damaged", lost.id)));
        }
        store.complete()
    }
}

impl ShardFile {
    fn read(path: &Path) -> Result<ShardFile> {
        let results = Results::open(path)?;
        let name = text::path(path);
        let contest = results.contest();
        let Some(run) = contest.run() else { return Err(no_shard(&name)) };
        let Some(schedule) = contest.schedule() else { return Err(no_shard(&name)) };
        let Some(shard) = schedule.shard() else { return Err(no_shard(&name)) };
        let Summary { is_complete, changes, .. } = results.summary()?;
        Ok(ShardFile {
            name,
            shard,
            whole_run: Run { mode: Mode::Tournament(schedule.clone().without_shard()), ..run.clone() },
            sandbox: results.recorded_sandbox().cloned(),
            fingerprints: results.fingerprints()?,
            data_files: results.data_files()?,
            changes,
            is_complete,
        })
    }

    fn difference(&self, other: &ShardFile, allows_other_programs: bool) -> Option<String> {
        if self.shard.count != other.shard.count {
            return Some("the number of shards".into());
        }
        if let Some(key) = store::differing_setting(&self.whole_run, &other.whole_run) {
            return Some(format!("`{key}`"));
        }
        if allows_other_programs {
            return None;
        }
        let (bot, file) = self.other_program(other).or_else(|| self.other_data(other))?;
        let name = &self.whole_run.lineup.bots.get(bot)?.name;
        let file = file.map(|file| format!(" ({file})")).unwrap_or_default();
        Some(format!("the program of {name}{file}\n  If both play alike, give --allow-other-programs."))
    }

    /// A bot that differs, and a file in which it does.
    fn other_program(&self, other: &ShardFile) -> Option<(BotId, Option<Untrusted>)> {
        let mut pairs = self.fingerprints.iter_enumerated().zip(&other.fingerprints);
        let ((bot, ours), theirs) = pairs.find(|((_, ours), theirs)| !ours.is_same_program(theirs))?;
        Some((bot, ours.differing_file(theirs)))
    }

    /// A file that only one of the two lists may be one that the bot writes.
    fn other_data(&self, other: &ShardFile) -> Option<(BotId, Option<Untrusted>)> {
        self.data_files.iter_enumerated().zip(&other.data_files).find_map(|((bot, ours), theirs)| {
            let (path, _) = ours.iter().find(|(path, hash)| theirs.get(*path).is_some_and(|other| other != *hash))?;
            Some((bot, Some(path.as_str().into())))
        })
    }

    /// A later shard is then compared with all that any earlier one had.
    fn add_data_files(&mut self, more: PerBot<DataFiles>) {
        let bots = self.data_files.len().max(more.len());
        self.data_files.raw.resize(bots, DataFiles::new());
        for (known, more) in self.data_files.iter_mut().zip(more) {
            known.extend(more);
        }
    }
}

fn no_shard(name: &str) -> Error {
    Error::Input(format!("{name} is no shard: it was run without --shard"))
}
