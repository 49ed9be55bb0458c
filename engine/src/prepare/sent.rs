//! A bot that is built and run by workers, and how it is described to them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::host::{Host, HostOrder};
use crate::error::{Error, Result};
use crate::record::Finding;
use crate::remote::messages::TaskKind;
use crate::remote::{Effort, Remote, SentBot, SentFolder};
use crate::spec::{BotSpec, Command, Kind, Limits, Param, Values};
use crate::system::Cancel;
use crate::text::Explanation;

/// All that a worker needs to run a bot, but for its files. It does not have the bot's name.
#[derive(Serialize, Deserialize)]
pub(crate) struct BotOrder {
    pub(crate) program: OrderedProgram,
    pub(crate) host: HostOrder,
    pub(crate) limits: Limits,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum OrderedProgram {
    Builtin(String),
    Fleets(String),
    Command(OrderedCommand),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct OrderedCommand {
    /// The hash of its files.
    pub(crate) files: String,
    /// What to call their folder in logs and faults, so that those read the same wherever it runs.
    pub(crate) shown_folder: String,
    /// The names on the way from the top of its files to its own folder.
    pub(crate) dir: Vec<String>,
    pub(crate) argv: Vec<String>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) build: Option<Vec<String>>,
    pub(crate) values: Values,
}

pub(crate) struct Sent {
    pub(crate) remote: &'static Remote,
    pub(crate) bot: SentBot,
    /// Its command's `dir` is from the top of its files.
    kind: Kind,
    shown_folder: PathBuf,
    host: HostOrder,
    limits: Limits,
}

impl Sent {
    /// Its files are at `top`, and must never change. The spec's `dir` is from there.
    pub(super) fn new(remote: &'static Remote, spec: &BotSpec, top: &Path, host: &Host, limits: &Limits) -> Sent {
        Sent {
            remote,
            bot: SentBot::new(spec.command().map(|_| SentFolder::new(top))),
            kind: spec.kind.clone(),
            shown_folder: top.to_owned(),
            host: host.order(),
            limits: *limits,
        }
    }

    /// For files that are a copy of those at `original`.
    pub(super) fn copied_from(self, original: &Path) -> Sent {
        Sent { shown_folder: original.to_owned(), ..self }
    }

    pub(crate) fn order(&self) -> Result<BotOrder> {
        let program = match (&self.kind, &self.bot.files) {
            (Kind::Builtin(name), _) => OrderedProgram::Builtin(name.clone()),
            (Kind::Fleets(style), _) => OrderedProgram::Fleets(style.clone()),
            (Kind::Command(command), Some(files)) => OrderedProgram::Command(OrderedCommand {
                files: files.hash()?.to_owned(),
                shown_folder: self.shown_folder.to_string_lossy().into_owned(),
                dir: command.dir.iter().map(|name| name.to_string_lossy().into_owned()).collect(),
                argv: command.argv.clone(),
                env: command.env.clone(),
                build: command.build.clone(),
                values: command.params.iter().map(|(name, param)| (name.clone(), param.value.clone())).collect(),
            }),
            _ => return Err(Error::Input("these games have a player that is no program".into())),
        };
        Ok(BotOrder { program, host: self.host.clone(), limits: self.limits })
    }

    /// Has a worker build it and find its program. Returns why none can, if so.
    pub(super) fn build(&self, cancel: &Cancel) -> Result<Option<Explanation>> {
        let order = self.order()?;
        let built = self.remote.run(&[&self.bot], Effort::EachKindOfWorker, cancel, |seat| {
            seat.start(TaskKind::Build, &order)?;
            seat.answer::<()>()
        })?;
        Ok(built.err().and_then(|findings| Finding::failure_among(&findings)))
    }
}

impl OrderedProgram {
    /// A command's `dir` is from the top of its files.
    pub(crate) fn spec(&self) -> BotSpec {
        match self {
            OrderedProgram::Builtin(name) => BotSpec::builtin(name),
            OrderedProgram::Fleets(style) => BotSpec::drawn_fleets(style),
            OrderedProgram::Command(ordered) => {
                let params = ordered.values.iter().map(|(name, value)| (name.clone(), Param::fixed(value.clone())));
                let command = Command {
                    argv: ordered.argv.clone(),
                    dir: ordered.dir.iter().collect(),
                    env: ordered.env.clone(),
                    build: ordered.build.clone(),
                    params: params.collect(),
                    ..Command::default()
                };
                BotSpec::new("the bot".into(), Kind::Command(command))
            }
        }
    }
}
