//! Choosing which version of a bot plays: taking a bot out, and bringing a version back.

use super::folder::{Ladder, builtin_hash, builtin_of};
use super::queue::Scope;
use super::reading::versions_of;
use super::refusal::{LadderResult, Refusal};
use crate::pool::Workers;
use crate::spec::{Act, Actor, Event, Status, Version};
use crate::store::ladder::StoredVersion;
use crate::text::{self, Untrusted};

impl Ladder {
    /// Nothing that the bot has handed in so far counts after this. Returns the version that was active, if any.
    pub fn retire(&self, name: &str) -> LadderResult<Option<Version>> {
        self.begin_change()?;
        let version = self.find(name)?.version;
        if version.bot != Untrusted::name(name) && !version.is_active() {
            return Err(Refusal::NotActive { version: version.name(), bot: version.bot }.into());
        }
        self.store.record(self.store.organisers_event(&version.bot, Act::Retired))?;
        Ok(version.is_active().then_some(version))
    }

    /// For the organiser. A bot's name alone stands for its last version that passed.
    /// A version whose check was before a rejudge is checked again.
    pub fn restore(&self, name: &str, workers: Workers) -> LadderResult<Version> {
        self.begin_change()?;
        let version = self.choose(self.find(name)?, Actor::Organiser)?;
        if version.status == Status::Queued {
            let scope = Scope { bots: Some([version.bot.clone()].into()), only_deciding: true };
            self.finish_checks(&scope, workers, &mut ())?;
        }
        let version = self.store.versions()?.swap_remove(version.id).version;
        if version.has_passed { Ok(version) } else { Err(Refusal::NotPassed { version: version.name() }.into()) }
    }

    /// For an entrant, who may choose among their own versions unless they have been taken out.
    pub fn restore_own(&self, name: &str, entrant: &Untrusted) -> LadderResult<Version> {
        self.check_has_sandbox()?;
        self.check_open(entrant)??;
        self.begin_change()?;
        let stored = self.find(name)?;
        if stored.version.bot != *entrant {
            return Err(Refusal::NotYours.into());
        }
        if stored.version.status == Status::Retired {
            return Err(Refusal::Retired.into());
        }
        self.choose(stored, Actor::Entrant)
    }

    /// Returns the version as it stands afterwards.
    fn choose(&self, stored: StoredVersion, by: Actor) -> LadderResult<Version> {
        let _in_time = self.keep_entries_open(&stored.version.bot)??;
        let version = &stored.version;
        // One that has been forgotten has no files.
        if !version.has_passed || (stored.source.is_none() && builtin_of(&stored).is_none()) {
            return Err(Refusal::NotPassed { version: version.name() }.into());
        }
        if builtin_of(&stored).is_some_and(|builtin| builtin_hash(builtin) != stored.hash) {
            return Err(Refusal::OutdatedBuiltin { version: version.name() }.into());
        }
        self.store.record(Event::new(&version.bot, Act::Restored, Some(version.id), by))?;
        Ok(self.store.versions()?.swap_remove(version.id).version)
    }

    /// The version of this name. A bot's name stands for its current version.
    pub(super) fn find(&self, name: &str) -> LadderResult<StoredVersion> {
        let name = Untrusted::name(name);
        let mut stored = self.store.versions()?;
        if let Some(id) = versions_of(&stored).find(&name) {
            return Ok(stored.swap_remove(id));
        }
        let closest = text::closest(name.raw(), stored.iter().map(|stored| stored.version.bot.raw()));
        Err(Refusal::NoSuchBot { closest: closest.map(Untrusted::from), name }.into())
    }
}
