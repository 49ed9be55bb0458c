//! Getting a version ready to play.

use super::folder::Ladder;
use super::hosts::Hosts;
use super::refusal::{LadderResult, Refusal};
use crate::error::{Error, Result};
use crate::pool::Workers;
use crate::prepare::{Builder, Host, PreparedBot, Readiness};
use crate::spec::{BotSpec, Conditions, Kind, Limits, VersionId};
use crate::store::ladder::StoredVersion;
use crate::system::Cancel;
use crate::text::Untrusted;

impl Ladder {
    /// A version that has been built. Any copy of its files is made in the work folder of this name.
    pub(super) fn prepare(&self, stored: &StoredVersion, host: &Host, limits: &Limits, work: &str) -> Readiness {
        let files = self.files_for(stored, host.workers());
        PreparedBot::protected(spec_of(stored), &files, &self.work(work), host, limits)
    }

    /// A version that has passed its check, with the languages that it passed with. A build that is gone is made again.
    fn build_and_prepare(&self, stored: &StoredVersion, conditions: &Conditions, work: &str) -> Result<Readiness> {
        let host = Hosts::new(self, conditions, Workers::default()).of(stored)?;
        if let Some(build) = self.build_of(stored) {
            build.make_if_missing(Builder { host: &host, limits: &conditions.limits, cancel: &Cancel::default() })?;
        }
        Ok(self.prepare(stored, &host, &conditions.limits, work))
    }

    /// A version, ready to be sent one of its games again.
    pub fn bot_for_rerun(&self, version: VersionId) -> Result<PreparedBot> {
        let stored = self.store.versions()?.swap_remove(version);
        let prepared = self.build_and_prepare(&stored, &self.conditions_of_games()?, "rerun")?;
        prepared.map_err(|why| Error::Input(format!("{} cannot run: {}", stored.version.name(), why.explanation())))
    }

    /// This machine, with the sandbox and the packages that the stored games had.
    pub fn host_for_rerun(&self) -> Result<Host> {
        Hosts::new(self, &self.conditions_of_games()?, Workers::default()).usual()
    }

    /// An entrant's own version, for a game against that entrant, and the conditions to play it under.
    pub fn bot_for_its_entrant(&self, name: &str, entrant: &Untrusted) -> LadderResult<(PreparedBot, Conditions)> {
        let conditions = self.begin_change()?;
        let stored = self.find(name)?;
        if stored.version.bot != *entrant {
            return Err(Refusal::NotYours.into());
        }
        if !stored.version.has_passed {
            return Err(Refusal::NotPassed { version: stored.version.name() }.into());
        }
        if !conditions.sandbox {
            return Err(Refusal::NoSandbox.into());
        }
        let prepared = self.build_and_prepare(&stored, &conditions, "play")?;
        Ok((prepared.map_err(|why| Error::Failed(why.explanation().to_string()))?, conditions))
    }

    /// What the stored games were played under, or else what the first will be.
    pub(super) fn conditions_of_games(&self) -> Result<Conditions> {
        match self.store.conditions()? {
            Some(stored) => Ok(stored),
            None => self.file.conditions(),
        }
    }
}

/// A version as a bot to build or start. Its command's `dir` is from the top of its files.
pub(super) fn spec_of(stored: &StoredVersion) -> BotSpec {
    BotSpec::new(stored.version.name(), stored.program.clone().unwrap_or(Kind::Command(Default::default())))
}
