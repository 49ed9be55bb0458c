//! Adding versions. The rules here hold for the organiser's additions and for entrants' uploads alike.

use std::collections::BTreeSet;

use super::folder::{ENTRIES_LOCK, Ladder, add_builtin, builtin_of};
use super::queue::Scope;
use super::refusal::{LadderResult, Refusal};
use crate::config::{Candidate, Content};
use crate::error::{Error, Result};
use crate::play::Observer;
use crate::pool::Workers;
use crate::prepare;
use crate::prepare::intake::{self, Submission};
use crate::record::Finding;
use crate::spec::{Command, Kind, PerVersion, Status, Version};
use crate::store::ladder::{Added, NewVersion, Origin, StoredVersion};
use crate::system::Cancel;
use crate::text::{Explanation, Untrusted};

/// The work of rating grows with the cube of the number of active bots.
const MAX_BOTS: usize = 1_000;
const MAX_NOTE_CHARS: usize = 500;

/// A candidate that has become a version, or is the same as one.
pub struct Addition {
    pub added: Added,
    pub version: Version,
    pub findings: Vec<Finding>,
    /// What intake decided for it.
    pub chosen: Option<Untrusted>,
}

/// Which names may get a version.
pub(super) struct Names {
    /// The bots that play, and those that are about to.
    playing: BTreeSet<Untrusted>,
    builtins: BTreeSet<Untrusted>,
}

impl Names {
    pub(super) fn new(stored: &PerVersion<StoredVersion>) -> Names {
        let name = |stored: &StoredVersion| stored.version.bot.clone();
        let is_playing = |stored: &&StoredVersion| matches!(stored.version.status, Status::Active | Status::Queued);
        Names {
            playing: stored.iter().filter(is_playing).map(name).collect(),
            builtins: stored.iter().filter(|stored| builtin_of(stored).is_some()).map(name).collect(),
        }
    }

    /// Makes room for a bot, unless the ladder is full or the name is a builtin's.
    pub(super) fn admit(&mut self, bot: &Untrusted, is_builtin: bool) -> Result<(), Refusal> {
        if !self.playing.contains(bot) && self.playing.len() >= MAX_BOTS {
            return Err(Refusal::Full { max_bots: MAX_BOTS });
        }
        if !is_builtin && self.builtins.contains(bot) {
            return Err(Refusal::NameOfBuiltin);
        }
        self.playing.insert(bot.clone());
        Ok(())
    }
}

impl Ladder {
    /// Stores a copy of each candidate as its bot's next version, and then builds and checks the new ones.
    /// Returns what became of each. The observer is told how many have been checked.
    pub fn add(
        &self,
        candidates: &[Candidate],
        note: &Untrusted,
        workers: Workers,
        observer: &mut dyn Observer,
    ) -> LadderResult<Vec<Result<Addition, Refusal>>> {
        self.begin_change()?;
        let host = self.host()?;
        check_note(note)?;
        prepare::warn_of_seed(&host, &self.store.seed()?);
        let mut names = Names::new(&self.store.versions()?);
        let origin = if candidates.len() > 1 { Origin::AddedAmongOthers } else { Origin::Added };
        let mut known = self.known_names()?;
        let renames = self.store.renames()?;
        // So that a final has all of the class or none.
        let entries_lock = self.lock(ENTRIES_LOCK).share()?;
        let mut outcomes = Vec::new();
        let mut bots = BTreeSet::new();
        for Candidate { name, content } in candidates {
            Cancel::default().check().map_err(Error::from)?;
            let name = renames.get(name).unwrap_or(name);
            let is_builtin = matches!(content, Content::Builtin(_));
            let is_entrant = !matches!(content, Content::Builtin(_) | Content::Refused(_))
                && self.file.milestones.iter().all(|milestone| milestone.against != *name);
            let admitted = self
                .keep_entries_open(name)?
                .and_then(|_| if is_entrant { known.admit(name) } else { Ok(()) })
                .and_then(|()| names.admit(name, is_builtin));
            let outcome = match admitted {
                Ok(()) => self.add_one(name, content, note, origin)?,
                Err(refusal) => Err(refusal),
            };
            bots.extend(outcome.is_ok().then(|| name.clone()));
            outcomes.push(outcome);
        }
        drop(entries_lock);
        self.finish_checks(&Scope { bots: Some(bots), only_deciding: false }, workers, observer)?;

        let stored = self.store.versions()?;
        let mut additions = Vec::new();
        for outcome in outcomes {
            additions.push(match outcome {
                Ok(added) => Ok(self.addition(added, &stored[added.id()])?),
                Err(refusal) => Err(refusal),
            });
        }
        Ok(additions)
    }

    pub(super) fn addition(&self, added: Added, stored: &StoredVersion) -> Result<Addition> {
        let chosen = match &stored.program {
            Some(Kind::Command(command)) => command.chosen.clone(),
            _ => None,
        };
        Ok(Addition { added, version: stored.version.clone(), findings: self.store.findings(added.id())?, chosen })
    }

    fn add_one(
        &self,
        bot: &Untrusted,
        content: &Content,
        note: &Untrusted,
        origin: Origin,
    ) -> Result<Result<Added, Refusal>> {
        let read = match content {
            Content::Builtin(builtin) => return add_builtin(&self.store, bot, *builtin, note, origin).map(Ok),
            Content::Refused(why) => return Ok(Err(Refusal::NoUsableName(why.clone()))),
            Content::Unusable(why) => Err(why.clone()),
            Content::Files { original, given, is_forced } => Content::read(original, given.as_ref(), *is_forced),
            Content::Variant(original, values) => Content::read_variant(original, values),
        };
        match read {
            Ok((submission, command)) => {
                self.store_submission(bot, &submission, command, note, origin).map(|(added, _)| Ok(added))
            }
            Err(why) => self.store_unreadable(bot, why, note, origin).map(Ok),
        }
    }

    pub(super) fn store_submission(
        &self,
        bot: &Untrusted,
        submission: &Submission,
        command: Command,
        note: &Untrusted,
        origin: Origin,
    ) -> Result<(Added, Version)> {
        let Command { argv, env, build, .. } = command.with_params_filled_in();
        let how_it_runs = serde_json::json!([argv, env, build]).to_string();
        let hash = blake3::keyed_hash(submission.content_hash().as_bytes(), how_it_runs.as_bytes()).to_string();
        // The files come first, so that a stored version always has them.
        let mut source = None;
        if !self.store.has_version(bot, &hash)? {
            let copy = intake::copy_into(&self.sources(), bot, submission)?;
            source = copy.file_name().map(|name| name.to_string_lossy().into_owned());
        }
        self.store.add_version(&NewVersion { bot, note, origin, hash, program: Ok(Kind::Command(command)), source })
    }

    /// It becomes a rejected version, so that the marks have the reason.
    fn store_unreadable(&self, bot: &Untrusted, why: Explanation, note: &Untrusted, origin: Origin) -> Result<Added> {
        let hash = blake3::hash(why.to_string().as_bytes()).to_string();
        Ok(self.store.add_version(&NewVersion { bot, note, origin, hash, program: Err(why), source: None })?.0)
    }
}

pub(super) fn check_note(note: &Untrusted) -> Result<(), Refusal> {
    if note.raw().chars().count() > MAX_NOTE_CHARS {
        return Err(Refusal::NoteTooLong { max_chars: MAX_NOTE_CHARS });
    }
    Ok(())
}
