//! What a bot may use: the `[limits]` table and the `sandbox` keys.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::table::Table;
use crate::error::{Error, Result, cause};
use crate::spec::{LIMITS, Limits, Sandbox, Scope};
use crate::system::RealPath;
use crate::{prepare, text};

/// The limits that a file or the flags give, by key.
#[derive(Clone, Debug, Default)]
pub struct LimitChoices(pub BTreeMap<&'static str, u64>);

impl LimitChoices {
    /// Takes from the table whatever the flags have not chosen.
    pub(super) fn fill_from(mut self, table: &Table<'_>) -> Result<LimitChoices> {
        for limit in LIMITS {
            if let Some(value) = table.number(limit.key, limit.range.clone())? {
                self.0.entry(limit.key).or_insert(value);
            }
        }
        Ok(self)
    }
}

#[derive(Clone, Debug, Default)]
pub struct SandboxChoices {
    pub sandbox: Option<bool>,
    pub sandbox_read: Vec<PathBuf>,
}

impl SandboxChoices {
    /// Adds the file's paths to those of the flags. A flag that turns the sandbox on or off overrides the file.
    pub(super) fn fill_from(mut self, top: &Table<'_>, folder: &Path) -> Result<SandboxChoices> {
        for field in top.read("sandbox_read", |field| field.texts("a list of paths"))?.unwrap_or_default() {
            let path = real_path(&folder.join(field.text()?));
            self.sandbox_read.push(path.map_err(|why| field.error(&why, "paths are relative to the tournament file"))?);
        }
        self.sandbox = self.sandbox.or(top.flag("sandbox")?);
        Ok(self)
    }

    pub(super) fn is_on(&self) -> bool {
        self.sandbox == Some(true)
    }

    pub(super) fn resolve(self, LimitChoices(chosen): LimitChoices) -> Result<(Option<Sandbox>, Limits)> {
        let limits = Limits::new(self.is_on(), |key| chosen.get(key).copied());
        if self.is_on() {
            return Ok((Some(prepare::sandbox_for_this_machine(self.sandbox_read)?), limits));
        }
        let given = LIMITS.iter().find(|limit| limit.scope == Scope::SandboxOnly && chosen.contains_key(limit.key));
        let given = (!self.sandbox_read.is_empty()).then_some("sandbox_read").or(given.map(|limit| limit.key));
        match (given, self.sandbox) {
            (Some(key), None) => Err(Error::Input(format!(
                "`{key}` applies only in the sandbox\nSet sandbox = true or give --sandbox, or else remove it."
            ))),
            _ => Ok((None, limits)),
        }
    }
}

pub fn real_path(path: &Path) -> Result<PathBuf, String> {
    path.real_path().map_err(|error| format!("cannot use {}: {}", text::path(path), cause(&error)))
}
