//! Putting right what the machine or a wrong setting did: games are made void, and versions checked again.

use std::collections::BTreeSet;

use super::adding::Addition;
use super::folder::Ladder;
use super::queue::{Scope, was_uploaded};
use super::refusal::{LadderResult, Refusal};
use crate::play::Observer;
use crate::pool::Workers;
use crate::spec::{Act, VersionId};
use crate::store::ladder::Added;
use crate::text::{self, Untrusted};

impl Ladder {
    /// With no names it takes every bot, and also the rules and limits that the ladder's file now has.
    /// Returns the versions that were checked again, as each stands now.
    pub fn rejudge(
        &self,
        names: &[String],
        workers: Workers,
        observer: &mut dyn Observer,
    ) -> LadderResult<Vec<Addition>> {
        let events_before = self.store.events()?.len();
        let scope = Scope { bots: self.void_games(names)?, only_deciding: true };
        self.finish_checks(&scope, workers, observer)?;

        let mut checked: BTreeSet<(_, VersionId)> = BTreeSet::new();
        for event in self.store.events()?.into_iter().skip(events_before) {
            let is_named = scope.bots.as_ref().is_none_or(|bots| bots.contains(&event.bot));
            if let (Act::Passed | Act::Rejected, Some(version), true) = (event.act, event.version, is_named) {
                checked.insert((event.bot, version));
            }
        }
        let stored = self.store.versions()?;
        let checked = checked.into_iter().map(|(_, id)| self.addition(Added::New(id), &stored[id]));
        Ok(checked.collect::<Result<_, _>>()?)
    }

    /// The first half of a rejudge, after which any referee that runs the ladder does the checks. Returns the named bots.
    pub fn void_games(&self, names: &[String]) -> LadderResult<Option<BTreeSet<Untrusted>>> {
        let mut bots = None;
        if names.is_empty() {
            self.check_uploads_keep_sandbox()?;
        } else {
            self.begin_change()?;
            let named = names.iter().map(|name| Ok(self.find(name)?.version.bot));
            bots = Some(named.collect::<LadderResult<BTreeSet<_>>>()?);
        }
        // No game is given up unless this machine can play the ladder.
        self.host()?;
        let void_games = self.store.rejudge(bots.as_ref())?;
        log::info!("Made {} void. Checking again.", text::count(void_games, "game"));
        Ok(bots)
    }

    fn check_uploads_keep_sandbox(&self) -> LadderResult<()> {
        let entries = self.store.entries()?;
        let mut versions = entries.versions.iter().map(|stored| &stored.version);
        if !self.file.conditions()?.sandbox
            && versions.any(|version| was_uploaded(&entries.bots[&version.bot], version.id))
        {
            return Err(Refusal::NoSandbox.into());
        }
        Ok(())
    }
}
