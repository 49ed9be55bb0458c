//! This machine, as it is to each version: with the languages that the version was checked with.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::folder::Ladder;
use crate::error::Result;
use crate::prepare::{self, Host};
use crate::spec::{LADDER_FILE, Languages, PerBot};
use crate::store::ladder::StoredVersion;

/// Looking at the machine takes a moment, so each host is kept.
pub(super) struct Hosts {
    is_sandboxed: bool,
    also_readable: Vec<PathBuf>,
    /// No bot may be able to read it.
    settings: PathBuf,
    /// Those that the referee was started with.
    pub(super) current: Languages,
    known: BTreeMap<Languages, Host>,
}

impl Hosts {
    pub(super) fn new(ladder: &Ladder, is_sandboxed: bool) -> Hosts {
        Hosts {
            is_sandboxed,
            also_readable: ladder.file.choices.sandbox_read.clone(),
            settings: ladder.dir.join(LADDER_FILE),
            current: prepare::current_languages(),
            known: BTreeMap::new(),
        }
    }

    pub(super) fn of(&mut self, stored: &StoredVersion) -> Result<Host> {
        self.with(&stored.languages.clone().unwrap_or_else(|| self.current.clone()))
    }

    pub(super) fn with(&mut self, languages: &Languages) -> Result<Host> {
        if let Some(host) = self.known.get(languages) {
            return Ok(host.clone());
        }
        let host = Host::with_languages(self.is_sandboxed, &self.also_readable, languages)?;
        prepare::check_layout(&host, &PerBot::new(), Some(&self.settings))?;
        self.known.insert(languages.clone(), host.clone());
        Ok(host)
    }
}
