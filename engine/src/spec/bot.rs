//! A bot's name, and how it is built and started.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::params::{Params, Values};
use crate::text::{Explanation, Untrusted};

pub const BOT_FILE: &str = "bot.toml";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BotSpec {
    pub name: Untrusted,
    pub kind: Kind,
    /// How it was given on the command line. It is kept only to tell apart bots that would have had the same name.
    pub argument: Option<Untrusted>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Builtin(String),
    Command(Command),
    /// A human player, who appears only in the results of `referee play`.
    Person,
    /// No program: the referee draws fleets of this style, for a bot to sink.
    Fleets(String),
    /// A version on a site, which appears only in the results of `referee pull`. This is its bot's name, with no number.
    OnSite(Untrusted),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    pub argv: Vec<String>,
    /// In a run it is absolute, so that the run resumes from any folder.
    pub dir: PathBuf,
    /// How many folders `dir` lies below the top of its submission, all of which it may use.
    pub depth: usize,
    pub env: BTreeMap<String, String>,
    /// Whether all of `env` comes from its own `bot.toml`. What an organiser sets may be a secret.
    pub is_env_own: bool,
    pub build: Option<Vec<String>>,
    pub params: Params,
    /// Whether it was found through `entries`. If such a bot cannot run, the tournament goes on without it.
    pub is_entry: bool,
    /// What intake decided for it, if it had no `bot.toml` at its top.
    pub chosen: Option<Untrusted>,
    /// What a copy of its files leaves out, where that has been looked at.
    pub left_out: Option<Box<Explanation>>,
}

impl Command {
    /// For a command whose `dir` is relative: the same command in a copy of its files at `top`.
    pub fn inside(&self, top: &Path) -> Command {
        Command { dir: top.join(&self.dir).components().collect(), depth: self.dir.iter().count(), ..self.clone() }
    }

    /// The folder that holds all its files.
    pub fn top(&self) -> &Path {
        self.dir.ancestors().nth(self.depth).unwrap_or(&self.dir)
    }

    /// The command as it is started: each parameter is in the environment, and replaces its `{NAME}`.
    pub fn with_params_filled_in(&self) -> Command {
        let mut command = self.clone();
        for (name, param) in &self.params {
            let value = param.value.to_string();
            for word in &mut command.argv {
                *word = word.replace(&format!("{{{name}}}"), &value);
            }
            command.env.insert(name.clone(), value);
        }
        command
    }
}

impl BotSpec {
    pub fn new(name: Untrusted, kind: Kind) -> BotSpec {
        BotSpec { name, kind, argument: None }
    }

    pub fn builtin(name: &str) -> BotSpec {
        BotSpec::new(name.into(), Kind::Builtin(name.into()))
    }

    pub fn drawn_fleets(style: &str) -> BotSpec {
        BotSpec::new(style.into(), Kind::Fleets(style.into()))
    }

    pub fn command(&self) -> Option<&Command> {
        match &self.kind {
            Kind::Command(command) => Some(command),
            Kind::Builtin(_) | Kind::Person | Kind::Fleets(_) | Kind::OnSite(_) => None,
        }
    }

    /// For a bot whose command's `dir` is relative: the same bot, run from its files at `top`.
    pub fn inside(&self, top: &Path) -> BotSpec {
        match self.command() {
            Some(command) => BotSpec::new(self.name.clone(), Kind::Command(command.inside(top))),
            None => self.clone(),
        }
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
