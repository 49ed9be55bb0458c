//! A bot and its program.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Number;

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
}

impl From<Kind> for StoredKind {
    fn from(kind: Kind) -> StoredKind {
        match kind {
            Kind::Builtin(name) => StoredKind::Builtin(name),
            Kind::Command(command) => StoredKind::Command(command.into()),
            Kind::Person => StoredKind::Person,
            Kind::Fleets(style) => StoredKind::Fleets(style),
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
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(in crate::store) struct StoredCommand {
    argv: Vec<String>,
    dir: PathBuf,
    env: BTreeMap<String, String>,
    build: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    params: BTreeMap<String, StoredParam>,
    is_entry: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    chosen: Option<Untrusted>,
}

impl From<Command> for StoredCommand {
    fn from(command: Command) -> StoredCommand {
        let Command { argv, dir, env, build, params, is_entry, chosen } = command;
        let params = params.into_iter().map(|(name, param)| (name, param.into())).collect();
        StoredCommand { argv, dir, env, build, params, is_entry, chosen }
    }
}

impl From<StoredCommand> for Command {
    fn from(stored: StoredCommand) -> Command {
        let StoredCommand { argv, dir, env, build, params, is_entry, chosen } = stored;
        let params = params.into_iter().map(|(name, param)| (name, param.into())).collect();
        Command { argv, dir, env, build, params, is_entry, chosen }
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
