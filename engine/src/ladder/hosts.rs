//! This machine, as it is to each version: with the languages that the version was checked with.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::folder::Ladder;
use crate::error::Result;
use crate::pool::Workers;
use crate::prepare::{self, Host};
use crate::spec::{Conditions, LADDER_FILE, Languages, PerBot};
use crate::store::ladder::StoredVersion;

/// Looking at the machine takes a moment, so each host is kept.
pub(super) struct Hosts {
    is_sandboxed: bool,
    also_readable: Vec<PathBuf>,
    python_packages: Vec<String>,
    /// No bot may be able to read it.
    settings: PathBuf,
    /// Those that the referee was started with.
    pub(super) current: Languages,
    known: BTreeMap<Languages, Host>,
    pub(super) workers: Workers,
}

impl Hosts {
    pub(super) fn new(ladder: &Ladder, conditions: &Conditions, workers: Workers) -> Hosts {
        Hosts {
            is_sandboxed: conditions.sandbox,
            python_packages: conditions.python_packages.clone(),
            also_readable: ladder.file.choices.sandbox_read.clone(),
            settings: ladder.dir.join(LADDER_FILE),
            current: prepare::current_languages(),
            known: BTreeMap::new(),
            workers,
        }
    }

    pub(super) fn of(&mut self, stored: &StoredVersion) -> Result<Host> {
        self.with(&stored.languages.clone().unwrap_or_else(|| self.current.clone()))
    }

    /// With the languages that the referee was started with.
    pub(super) fn usual(&mut self) -> Result<Host> {
        self.with(&self.current.clone())
    }

    pub(super) fn with(&mut self, languages: &Languages) -> Result<Host> {
        // A remote worker has languages of its own.
        let languages = if self.workers.remote.is_some() { &self.current } else { languages };
        if let Some(host) = self.known.get(languages) {
            return Ok(host.clone());
        }
        let host = Host::with_languages(self.is_sandboxed, &self.also_readable, languages)?;
        let host = host.with_python_packages(&self.python_packages, Some(&self.settings))?.on(self.workers);
        prepare::check_layout(&host, &PerBot::new(), Some(&self.settings))?;
        self.known.insert(languages.clone(), host.clone());
        Ok(host)
    }
}
