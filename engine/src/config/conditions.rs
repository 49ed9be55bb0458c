//! The match length, rules, limits and sandbox, as a file and flags choose them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use referee_game::Rules;

use super::keys;
use super::rules::RuleChoices;
use super::table::{Field, Table};
use crate::error::{Error, Result, cause};
use crate::prepare::Host;
use crate::spec::{Conditions, LIMITS, Limit, Limits, Scope};
use crate::system::RealPath;
use crate::text;

const DEFAULT_GAMES: u32 = 100;

/// The limits that a file or the flags give, by key.
pub type LimitChoices = BTreeMap<&'static str, u64>;

/// Whatever is not chosen gets its default.
#[derive(Clone, Debug, Default)]
pub struct ConditionChoices {
    pub games: Option<u32>,
    pub rules: RuleChoices,
    pub limits: LimitChoices,
    pub sandbox: Option<bool>,
    /// What every bot in the sandbox may read, besides the system and the languages.
    pub sandbox_read: Vec<PathBuf>,
    pub python_packages: Vec<String>,
}

impl ConditionChoices {
    /// Takes from a file whatever the flags have not chosen. The paths in `sandbox_read` come from both.
    pub(super) fn fill_from(mut self, top: &Table<'_>, folder: &Path, max_games: u32) -> Result<ConditionChoices> {
        self.games = self.games.or(top.number("games", 1..=max_games.into())?);
        self.rules = self.rules.fill_from_file(top)?;
        let limit_keys = keys::of_limits();
        let limits = top.table("limits", &limit_keys)?;
        for limit in LIMITS {
            if let Some(value) = limits.number(limit.key, limit.range.clone())? {
                self.limits.entry(limit.key).or_insert(value);
            }
        }
        for field in top.read("sandbox_read", |field| field.texts("a list of paths"))?.unwrap_or_default() {
            let path = real_path(&folder.join(field.text()?));
            self.sandbox_read.push(path.map_err(|why| field.error(&why, "paths are relative to the tournament file"))?);
        }
        self.python_packages = top.read("python_packages", read_packages)?.unwrap_or_default();
        // A class's code is strangers' code.
        let has_class = top.get("entries").is_some() || top.get("roster").is_some();
        self.sandbox = self.sandbox.or(top.flag("sandbox")?).or(has_class.then_some(true));
        Ok(self)
    }

    pub(super) fn is_sandboxed(&self) -> bool {
        self.sandbox == Some(true)
    }

    pub fn conditions(&self) -> Result<Conditions> {
        Ok(Conditions {
            games: self.games.unwrap_or(DEFAULT_GAMES),
            sandbox: self.is_sandboxed(),
            rules: self.rules.resolve().map_err(|error| Error::Input(error.to_string()))?,
            limits: Limits::new(self.is_sandboxed(), |key| self.limits.get(key).copied()),
            python_packages: self.python_packages.clone(),
        })
    }

    /// Takes the rules and limits of other games, wherever nothing else has been chosen.
    pub fn like(mut self, rules: &Rules, limits: &Limits) -> ConditionChoices {
        self.rules = self.rules.like(rules);
        let by_key = serde_json::json!(limits);
        let applies = |limit: &&Limit| limit.scope != Scope::SandboxOnly || self.sandbox == Some(true);
        for limit in LIMITS.iter().filter(applies) {
            if let Some(value) = by_key[limit.key].as_u64() {
                self.limits.entry(limit.key).or_insert(value.clamp(*limit.range.start(), *limit.range.end()));
            }
        }
        self
    }

    /// This machine, with the sandbox and the packages that were chosen. `file` is where they were, if anywhere.
    pub fn host(&self, file: Option<&Path>) -> Result<Host> {
        self.host_without_packages()?.with_python_packages(&self.python_packages, file)
    }

    /// It fails if the machine cannot enforce a sandbox that was chosen.
    pub fn host_without_packages(&self) -> Result<Host> {
        if self.sandbox.is_none()
            && let Some(key) = self.key_that_needs_sandbox()
        {
            return Err(Error::Input(format!(
                "`{key}` applies only in the sandbox\nSet sandbox = true or give --sandbox, or else remove it."
            )));
        }
        Host::survey(self.is_sandboxed(), &self.sandbox_read)
    }

    fn key_that_needs_sandbox(&self) -> Option<&'static str> {
        if !self.sandbox_read.is_empty() {
            return Some("sandbox_read");
        }
        let chosen =
            LIMITS.iter().find(|limit| limit.scope == Scope::SandboxOnly && self.limits.contains_key(limit.key));
        chosen.map(|limit| limit.key)
    }
}

/// Only names and versions are taken, as every entrant may read the list. Pip's own settings say where they come from.
fn read_packages(field: Field<'_>) -> Result<Vec<String>> {
    let mut packages = BTreeSet::new();
    for package in field.texts("a list of packages, such as [\"numpy==2.4.6\"]")? {
        let written = package.text()?.trim();
        let is_allowed = |character: char| character.is_ascii_alphanumeric() || " ._-[],=<>!~*+".contains(character);
        if !written.starts_with(|first: char| first.is_ascii_alphanumeric()) || !written.chars().all(is_allowed) {
            let advice = "write it like \"numpy==2.4.6\"; for another source, set PIP_INDEX_URL or PIP_FIND_LINKS";
            return Err(package.error("this is no package's name and version", advice));
        }
        packages.insert(written.to_owned());
    }
    Ok(packages.into_iter().collect())
}

pub fn real_path(path: &Path) -> Result<PathBuf, String> {
    path.real_path().map_err(|error| format!("cannot use {}: {}", text::path(path), cause(&error)))
}
