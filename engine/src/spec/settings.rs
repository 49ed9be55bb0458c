//! Everything that decides a run, fully resolved. It is stored with the results, so fields may only be added.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use referee_game::Rules;
use serde::{Deserialize, Serialize};

use super::Limits;
use crate::process::Sandbox;
use crate::schedule::{SequentialTest, Shard};

pub const MAX_BOTS: usize = 2_000;
pub const MAX_GAMES: u32 = 10_000_000;
pub const MAX_ROUNDS: u32 = 1_000_000;
pub const MAX_STAGES: u32 = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub name: String,
    pub schedule: Format,
    /// In each match.
    pub games: u32,
    pub rounds: u32,
    /// Of a Swiss; `None` leaves it to the size of the field.
    pub stages: Option<u32>,
    /// The names on a gauntlet's panel; with none, it is every bot but the first.
    pub panel: Vec<String>,
    pub seed: String,
    pub rules: Rules,
    pub limits: Limits,
    pub bots: Vec<BotSpec>,
    /// Whether every line to and from the bots is logged.
    pub wire: bool,
    /// The tournament file, which the sandbox must hide.
    pub file: Option<PathBuf>,
    pub sandbox: Option<Sandbox>,
    /// The entries that do not play.
    pub excluded: Vec<Exclusion>,
    pub shard: Option<Shard>,
    /// Ends the run as soon as it has a verdict on the first bot against the second.
    pub test: Option<SequentialTest>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exclusion {
    pub name: String,
    /// Inert lines, of which the first stands alone. The rest may be a build's output.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    #[default]
    RoundRobin,
    Gauntlet,
    Swiss,
    Knockout,
}

impl Format {
    pub const NAMED: &[(&str, Format)] = &[
        ("round-robin", Format::RoundRobin),
        ("gauntlet", Format::Gauntlet),
        ("swiss", Format::Swiss),
        ("knockout", Format::Knockout),
    ];
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BotSpec {
    /// As its author wrote it: make it inert before showing it.
    pub name: String,
    #[serde(flatten)]
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Builtin(String),
    Command(Command),
    /// Only in the results of `referee play`.
    Person,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    pub argv: Vec<String>,
    /// Absolute, so that a run resumes from any folder.
    pub dir: PathBuf,
    pub env: BTreeMap<String, String>,
    pub build: Option<Vec<String>>,
    /// Found through `entries`: if it cannot run, the tournament goes on without it.
    pub is_entry: bool,
}

impl BotSpec {
    pub fn command(&self) -> Option<&Command> {
        if let Kind::Command(command) = &self.kind { Some(command) } else { None }
    }

    pub fn is_entry(&self) -> bool {
        self.command().is_some_and(|command| command.is_entry)
    }
}
