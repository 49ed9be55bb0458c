//! What a site says that a bot must fit. Scripts depend on these fields: add, but never rename or remove.

use jiff::Timestamp;
use referee_game::Rules;
use serde::{Deserialize, Serialize};

use crate::prepare::{Installed, InstalledLanguage};
use crate::spec::{Conditions, Limits};
use crate::text::Untrusted;

#[derive(Serialize, Deserialize)]
pub struct RulesJson {
    pub rules: Rules,
    pub limits: Limits,
    /// In each match.
    pub games: u32,
    pub sandbox: bool,
    /// In UTC, as in RFC 3339.
    pub closes: Option<String>,
    pub languages: Vec<InstalledLanguage>,
    /// As the organiser listed them.
    pub python_packages: Vec<Untrusted>,
    /// The exact version of each, and of each package that they need.
    pub python_packages_installed: Vec<Untrusted>,
}

impl RulesJson {
    pub fn new(conditions: &Conditions, closes: Option<Timestamp>, installed: Installed) -> RulesJson {
        RulesJson {
            rules: conditions.rules.clone(),
            limits: conditions.limits,
            games: conditions.games,
            sandbox: conditions.sandbox,
            closes: closes.map(|time| time.to_string()),
            languages: installed.languages,
            python_packages: conditions.python_packages.iter().map(|package| package.as_str().into()).collect(),
            python_packages_installed: installed.python_packages.into_iter().map(Untrusted::from).collect(),
        }
    }
}
