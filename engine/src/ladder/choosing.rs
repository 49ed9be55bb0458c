//! Choosing which version of a bot plays: taking a bot out, and bringing a version back.

use super::folder::{Ladder, builtin_hash, builtin_of};
use super::reading::versions_of;
use super::refusal::{LadderResult, Refusal};
use crate::spec::{Status, Version};
use crate::store::ladder::StoredVersion;
use crate::text::{self, Untrusted};

impl Ladder {
    /// Returns the version that was active, if there was one.
    pub fn retire(&self, name: &str) -> LadderResult<Option<Version>> {
        self.begin_change()?;
        let version = self.find(name)?.version;
        if version.bot != Untrusted::name(name) && !version.is_active() {
            return Err(Refusal::NotActive { version: version.name(), bot: version.bot }.into());
        }
        self.store.set_active(&version.bot, None)?;
        Ok(version.is_active().then_some(version))
    }

    /// For the organiser. A bot's name alone stands for its last version that passed.
    pub fn restore(&self, name: &str) -> LadderResult<Version> {
        self.begin_change()?;
        self.make_active(self.find(name)?)
    }

    /// For an entrant, who may choose among their own versions unless they have been taken out.
    pub fn restore_own(&self, name: &str, entrant: &Untrusted) -> LadderResult<Version> {
        self.check_takes_uploads()?;
        self.begin_change()?;
        let stored = self.find(name)?;
        if stored.version.bot != *entrant {
            return Err(Refusal::NotYours.into());
        }
        if stored.version.status == Status::Retired {
            return Err(Refusal::Retired.into());
        }
        self.make_active(stored)
    }

    fn make_active(&self, stored: StoredVersion) -> LadderResult<Version> {
        self.check_open()?;
        if !stored.version.has_passed() {
            return Err(Refusal::NotPassed { version: stored.version.name() }.into());
        }
        if builtin_of(&stored).is_some_and(|builtin| builtin_hash(builtin) != stored.hash) {
            return Err(Refusal::OutdatedBuiltin { version: stored.version.name() }.into());
        }
        self.store.set_active(&stored.version.bot, Some(stored.version.id))?;
        Ok(stored.version)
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
