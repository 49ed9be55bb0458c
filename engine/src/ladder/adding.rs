//! Adding a version, taking a bot out, and bringing a version back.

use super::folder::{Ladder, add_builtin, builtin_hash, builtin_of};
use crate::config::{Candidate, Content};
use crate::error::{Error, Result};
use crate::prepare::intake::{self, Submission};
use crate::spec::{Command, Kind, LADDER_FILE};
use crate::store::ladder::{Added, NewVersion, StoredVersion};
use crate::system::Cancel;
use crate::text::{Explanation, Untrusted};

/// The work of rating grows with the cube of the number of active bots.
pub const MAX_BOTS: usize = 1_000;
pub const MAX_NOTE_CHARS: usize = 500;

/// What became of a candidate. The error is why it got no version at all.
pub type Addition = Result<Added, Explanation>;

impl Ladder {
    /// Stores a copy of each candidate as its bot's next version. A new one is active only once it has been checked.
    pub fn add(&self, candidates: &[Candidate], note: &Untrusted) -> Result<Vec<Addition>> {
        if note.raw().chars().count() > MAX_NOTE_CHARS {
            return Err(Error::Input(format!("a note has at most {MAX_NOTE_CHARS} characters\nShorten it.")));
        }
        let stored = self.store.versions()?;
        let mut active = stored.iter().filter(|stored| stored.version.is_active()).count();
        let add = |Candidate { name, content }: &Candidate| {
            Cancel::default().check()?;
            let own = || stored.iter().filter(|stored| stored.version.bot == *name);
            active += usize::from(!own().any(|stored| stored.version.is_active()));
            let is_builtin = matches!(content, Content::Builtin(_));
            if let Some(why) = self.closed() {
                return Ok(Err(why.into()));
            } else if active > MAX_BOTS {
                active -= 1;
                return Ok(Err("a ladder has at most 1,000 active bots\nRetire some.".into()));
            } else if !is_builtin && own().any(|stored| builtin_of(stored.program.as_ref()).is_some()) {
                return Ok(Err("a builtin of this ladder has this name\nGive it another with --name.".into()));
            }
            self.add_one(name, content, note)
        };
        candidates.iter().map(add).collect()
    }

    fn add_one(&self, bot: &Untrusted, content: &Content, note: &Untrusted) -> Result<Addition> {
        let read = match content {
            Content::Builtin(builtin) => return add_builtin(&self.store, bot, *builtin, note).map(Ok),
            Content::Refused(why) => return Ok(Err(why.clone())),
            Content::Unusable(why) => Err(why.clone()),
            Content::Files { original, given, is_forced } => Content::read(original, given.as_ref(), *is_forced),
            Content::Variant(original, values) => Content::read_variant(original, values),
        };
        self.add_files(bot, read, note).map(Ok)
    }

    /// Stores a submission that has been read, or why it could not be.
    pub fn add_files(
        &self,
        bot: &Untrusted,
        read: Result<(Submission, Command), Explanation>,
        note: &Untrusted,
    ) -> Result<Added> {
        let new = match read {
            Ok((submission, command)) => {
                let Command { argv, env, build, .. } = command.with_params_filled_in();
                let hash = blake3::keyed_hash(
                    submission.content_hash().as_bytes(),
                    serde_json::json!([argv, env, build]).to_string().as_bytes(),
                );
                let hash = hash.to_string();
                // The files come first, so that a stored version always has them.
                let copy = || intake::copy_into(&self.sources(), bot, &submission);
                let source = (!self.store.has_version(bot, &hash)?).then(copy).transpose()?;
                let source = source.and_then(|copy| Some(copy.file_name()?.to_str()?.to_owned()));
                NewVersion { bot, note, hash, program: Ok(Kind::Command(command)), source }
            }
            Err(why) => NewVersion {
                bot,
                note,
                hash: blake3::hash(why.to_string().as_bytes()).to_string(),
                program: Err(why),
                source: None,
            },
        };
        self.store.add_version(&new)
    }

    /// Why nothing can be entered any more, if that is so.
    pub fn closed(&self) -> Option<String> {
        let since = self.file.closed_since()?;
        Some(format!("entries closed at {since}\nThe organiser can change `closes` in {LADDER_FILE}."))
    }

    /// Returns the version that was active, if there was one.
    pub fn retire(&self, name: &str) -> Result<Option<StoredVersion>> {
        let stored = self.find(name)?;
        if stored.version.bot != Untrusted::name(name) && !stored.version.is_active() {
            let (version, bot) = (stored.version.name(), &stored.version.bot);
            return Err(Error::Input(format!("{version} is not active\nTo take the whole bot out, name only {bot}.")));
        }
        self.store.set_active(&stored.version.bot, None)?;
        Ok(Some(stored).filter(|stored| stored.version.is_active()))
    }

    /// A bot's name alone stands for its last version that passed.
    pub fn restore(&self, name: &str) -> Result<StoredVersion> {
        let stored = self.find(name)?;
        let is_outdated =
            builtin_of(stored.program.as_ref()).is_some_and(|builtin| builtin_hash(builtin) != stored.hash);
        let problem = match self.closed() {
            Some(closed) => closed,
            None if !stored.version.has_passed() => "it has not passed its check\nFix it, and add it again.".into(),
            None if is_outdated => "it is a builtin of another release\nAdd the builtin again instead.".into(),
            None => return self.store.set_active(&stored.version.bot, Some(stored.id)).map(|()| stored),
        };
        Err(Error::Input(format!("cannot restore {}: {problem}", stored.version.name())))
    }

    fn find(&self, name: &str) -> Result<StoredVersion> {
        let id = self.results()?.bot_named(name)?;
        Ok(self.store.versions()?.swap_remove(id))
    }
}
