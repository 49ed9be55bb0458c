//! A bot and its program.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Number;

use super::explanation::StoredExplanation;
use crate::spec::{BotSpec, Command, Kind, Param};
use crate::text::Untrusted;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredBot {
    name: Untrusted,
    #[serde(flatten)]
    kind: StoredKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    argument: Option<Untrusted>,
}

impl From<BotSpec> for StoredBot {
    fn from(bot: BotSpec) -> StoredBot {
        StoredBot { name: bot.name, kind: bot.kind.into(), argument: bot.argument }
    }
}

impl From<StoredBot> for BotSpec {
    fn from(stored: StoredBot) -> BotSpec {
        BotSpec { name: stored.name, kind: stored.kind.into(), argument: stored.argument }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::store) enum StoredKind {
    Builtin(String),
    Command(StoredCommand),
    Person,
    Fleets(String),
    #[serde(rename = "on_site")]
    OnSite(Untrusted),
}

impl From<Kind> for StoredKind {
    fn from(kind: Kind) -> StoredKind {
        match kind {
            Kind::Builtin(name) => StoredKind::Builtin(name),
            Kind::Command(command) => StoredKind::Command(command.into()),
            Kind::Person => StoredKind::Person,
            Kind::Fleets(style) => StoredKind::Fleets(style),
            Kind::OnSite(bot) => StoredKind::OnSite(bot),
        }
    }
}

impl From<StoredKind> for Kind {
    fn from(stored: StoredKind) -> Kind {
        match stored {
            StoredKind::Builtin(name) => Kind::Builtin(name),
            StoredKind::Command(command) => Kind::Command(command.into()),
            StoredKind::Person => Kind::Person,
            StoredKind::Fleets(style) => Kind::Fleets(style),
            StoredKind::OnSite(bot) => Kind::OnSite(bot),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(in crate::store) struct StoredCommand {
    argv: Vec<String>,
    dir: PathBuf,
    #[serde(default)]
    depth: usize,
    env: BTreeMap<String, String>,
    #[serde(default)]
    is_env_own: bool,
    build: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    params: BTreeMap<String, StoredParam>,
    is_entry: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    chosen: Option<Untrusted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out: Option<Box<StoredExplanation>>,
}

impl From<Command> for StoredCommand {
    fn from(command: Command) -> StoredCommand {
        let Command { argv, dir, depth, env, is_env_own, build, params, is_entry, chosen, left_out } = command;
        let params = params.into_iter().map(|(name, param)| (name, param.into())).collect();
        let left_out = left_out.map(|why| Box::new((*why).into()));
        StoredCommand { argv, dir, depth, env, is_env_own, build, params, is_entry, chosen, left_out }
    }
}

impl From<StoredCommand> for Command {
    fn from(stored: StoredCommand) -> Command {
        let StoredCommand { argv, dir, depth, env, is_env_own, build, params, is_entry, chosen, left_out } = stored;
        let params = params.into_iter().map(|(name, param)| (name, param.into())).collect();
        let left_out = left_out.map(|why| Box::new((*why).into()));
        Command { argv, dir, depth, env, is_env_own, build, params, is_entry, chosen, left_out }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredParam {
    value: Number,
    range: Option<[Number; 2]>,
    is_log: bool,
}

impl From<Param> for StoredParam {
    fn from(param: Param) -> StoredParam {
        StoredParam { value: param.value, range: param.range, is_log: param.is_log }
    }
}

impl From<StoredParam> for Param {
    fn from(stored: StoredParam) -> Param {
        Param { value: stored.value, range: stored.range, is_log: stored.is_log }
    }
}
