//! Everything that decides a run, fully resolved. It is stored with the results, so fields may only be added.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use referee_game::Rules;
use serde::{Deserialize, Serialize};

use super::ladder::{LadderView, Version};
use super::limits::Limits;
use super::measurement::{BenchPlan, Objective, SequentialTest, TuningPlan};
use super::params::{Params, Values};
use super::roster::Roster;
use super::shard::Shard;
use crate::text::{self, Explanation, Untrusted};

pub const BOT_FILE: &str = "bot.toml";
pub const MAX_BOTS: usize = 2_000;
pub const MAX_GAMES: u32 = 10_000_000;
pub const MAX_ROUNDS: u32 = 1_000_000;
pub const MAX_STAGES: u32 = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub name: Untrusted,
    pub schedule: ScheduleKind,
    /// The number of games in each match.
    pub games: u32,
    pub rounds: u32,
    /// The number of Swiss stages. With `None`, it follows from the number of bots.
    pub stages: Option<u32>,
    /// The names on a gauntlet's panel; with none, it is every bot but the first.
    pub panel: Vec<Untrusted>,
    pub seed: Untrusted,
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
    /// The bot whose Elo is 0. Without one, the mean is 0.
    pub anchor: Option<Untrusted>,
    /// Whether bots may use every core. It changes how much they can do in their time, so `resume` keeps it.
    #[serde(default)]
    pub no_pin: bool,
    /// What matched `entries` and is no submission.
    #[serde(default)]
    pub skipped: Vec<Skipped>,
    pub roster: Option<Roster>,
    /// Whether the bots are asked for heat maps.
    #[serde(default)]
    pub heat: bool,
    pub bench: Option<BenchPlan>,
    pub tuning: Option<TuningPlan>,
    /// Set when the results are a ladder's. Each of `bots` is then one version, named like `ada@3`.
    #[serde(skip)]
    pub ladder: Option<LadderView>,
}

/// What the sandbox allows every program of a run. No bot has a say in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sandbox {
    /// The Landlock version of the kernel that the run began on.
    pub landlock_abi: u32,
    /// Files and folders, with their links resolved.
    pub readable: Vec<PathBuf>,
    /// The environment that bots get instead of the organiser's.
    pub env: BTreeMap<String, String>,
}

impl Settings {
    /// The index of a bot. On a ladder, the name may be a version's or a bot's.
    pub fn find(&self, name: &Untrusted) -> Option<usize> {
        self.ladder
            .as_ref()
            .map_or_else(|| self.bots.iter().position(|bot| bot.name == *name), |ladder| ladder.find(name))
    }

    /// Whether in this match the first bot only sinks the other's fleets, and is never shot at.
    pub fn is_solo(&self, match_id: u64) -> bool {
        let counts_shots = |plan: TuningPlan| plan.objective == Objective::Shots && match_id <= plan.search_matches;
        self.bench.is_some() || self.tuning.is_some_and(counts_shots)
    }

    pub fn version(&self, bot: usize) -> Option<&Version> {
        self.ladder.as_ref()?.versions.get(bot)
    }

    /// A bot's name, without the number that it has on a ladder.
    pub fn plain_name(&self, bot: usize) -> &Untrusted {
        self.version(bot).map_or(&self.bots[bot].name, |version| &version.bot)
    }

    /// The known name that a misspelt one most likely means.
    pub fn closest_name(&self, name: &str) -> Option<&str> {
        let bots = (0..self.bots.len()).map(|bot| self.plain_name(bot));
        text::closest(name, bots.chain(self.excluded.iter().map(|entry| &entry.name)).map(Untrusted::raw))
    }

    /// Makes this bot the anchor. It may be an excluded entry, which then anchors nothing. The error is advice.
    pub fn set_anchor(&mut self, name: &str) -> Result<(), String> {
        let name = Untrusted::name(name);
        if self.find(&name).is_some() || self.excluded.iter().any(|entry| entry.name == name) {
            self.anchor = Some(name);
            return Ok(());
        }
        Err(match self.closest_name(name.raw()) {
            Some(meant) => format!("did you mean {}?", text::escape(meant)),
            None => "the anchor must be one of the bots that play".into(),
        })
    }
}

impl Sandbox {
    /// The readable path that contains `path`, if there is one.
    pub fn readable_ancestor(&self, path: &Path) -> Option<&Path> {
        self.readable.iter().map(PathBuf::as_path).find(|readable| path.starts_with(readable))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exclusion {
    pub name: Untrusted,
    pub reason: Explanation,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    /// From the tournament file's folder.
    pub path: Untrusted,
    pub reason: Explanation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScheduleKind {
    #[default]
    RoundRobin,
    Gauntlet,
    Swiss,
    Knockout,
}

impl ScheduleKind {
    pub const NAMED: &[(&str, ScheduleKind)] = &[
        ("round-robin", ScheduleKind::RoundRobin),
        ("gauntlet", ScheduleKind::Gauntlet),
        ("swiss", ScheduleKind::Swiss),
        ("knockout", ScheduleKind::Knockout),
    ];

    /// Whether its pairings depend on the results of earlier matches.
    pub fn depends_on_results(self) -> bool {
        matches!(self, ScheduleKind::Swiss | ScheduleKind::Knockout)
    }
}

impl fmt::Display for ScheduleKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BotSpec {
    pub name: Untrusted,
    #[serde(flatten)]
    pub kind: Kind,
    /// How it was given on the command line. This is kept only if it had to be numbered, or another like it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument: Option<Untrusted>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Builtin(String),
    Command(Command),
    /// A human player, who appears only in the results of `referee play`.
    Person,
    /// No program: the referee draws fleets of this style, for a bot to sink.
    Fleets(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    pub argv: Vec<String>,
    /// Absolute, so that a run resumes from any folder.
    pub dir: PathBuf,
    pub env: BTreeMap<String, String>,
    pub build: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Params::is_empty")]
    pub params: Params,
    /// Whether it was found through `entries`. If such a bot cannot run, the tournament goes on without it.
    pub is_entry: bool,
    /// What intake decided for it, if it had no `bot.toml` in the usual place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chosen: Option<Untrusted>,
}

impl Command {
    /// For a command whose `dir` is relative: the same command in a copy of its files at `top`.
    pub fn inside(&self, top: &Path) -> Command {
        Command { dir: top.join(&self.dir).components().collect(), ..self.clone() }
    }

    /// The command as it is started: each parameter is in the environment, and in place of its `{NAME}`.
    pub fn with_params_filled_in(&self) -> Command {
        let mut command = self.clone();
        for (name, param) in &self.params {
            let value = param.value.to_string();
            command.argv.iter_mut().for_each(|word| *word = word.replace(&format!("{{{name}}}"), &value));
            command.env.insert(name.clone(), value);
        }
        command
    }
}

impl BotSpec {
    pub fn new(name: Untrusted, kind: Kind) -> BotSpec {
        BotSpec { name, kind, argument: None }
    }

    pub fn drawn_fleets(style: &str) -> BotSpec {
        BotSpec::new(style.into(), Kind::Fleets(style.into()))
    }

    pub fn command(&self) -> Option<&Command> {
        if let Kind::Command(command) = &self.kind { Some(command) } else { None }
    }

    /// The same bot, with other values for these parameters.
    pub fn with_values(&self, values: &Values) -> BotSpec {
        let mut bot = self.clone();
        if let Kind::Command(command) = &mut bot.kind {
            for (name, param) in &mut command.params {
                param.value = values.get(name).unwrap_or(&param.value).clone();
            }
        }
        bot
    }

    pub fn is_entry(&self) -> bool {
        self.command().is_some_and(|command| command.is_entry)
    }
}
