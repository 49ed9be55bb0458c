//! The bots that a worker has been sent. Each is fetched once, and built once.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::Serialize;

use super::channel::Channel;
use super::once::OnceEach;
use crate::error::{Error, Result, cause};
use crate::prepare::sent::{BotOrder, OrderedCommand, OrderedProgram};
use crate::prepare::{self, Builder, Host, HostOrder, NotReady, PreparedBot, copy_folder, remove_folder};
use crate::remote::messages::Unable;
use crate::spec::{BotSpec, PerBot};
use crate::system::Cancel;
use crate::text::{self, Explanation, Untrusted};

/// Why a task ends without its answer.
pub(super) enum Setback {
    Unable(Unable),
    Failed(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Setback {
        Setback::Failed(error)
    }
}

pub(super) struct KeptBot {
    pub(super) prepared: PreparedBot,
    /// It has got through a game here without a crash.
    pub(super) is_proven: AtomicBool,
}

pub(super) struct Bots {
    folder: PathBuf,
    hosts: OnceEach<HostOrder, Host>,
    /// Each of these is by a hash of all that decides it.
    sources: OnceEach<String, PathBuf>,
    builds: OnceEach<String, ()>,
    ready: OnceEach<String, Arc<KeptBot>>,
}

impl Bots {
    pub(super) fn new(folder: &Path) -> Bots {
        Bots {
            folder: folder.to_owned(),
            hosts: OnceEach::default(),
            sources: OnceEach::default(),
            builds: OnceEach::default(),
            ready: OnceEach::default(),
        }
    }

    pub(super) fn host(&self, order: &HostOrder, cancel: &Cancel) -> Result<Host> {
        self.hosts.get_or_make(order.clone(), cancel, || {
            let host = Host::as_ordered(order, &self.folder)?;
            prepare::check_layout(&host, &PerBot::new(), None)?;
            Ok(host)
        })
    }

    /// `index` is the bot's among those of the task.
    pub(super) fn ready(&self, order: &BotOrder, index: usize, channel: &mut Channel) -> Result<Arc<KeptBot>, Setback> {
        let host = self.host(&order.host, &channel.cancel)?;
        let spec = order.program.spec();
        let unable = |why: NotReady| {
            Setback::Unable(Unable {
                bot: index,
                findings: why.findings(&spec),
                missing_program: missing_program(&spec),
            })
        };
        // It holds the built files, and any copies that the bot plays in.
        let mut home = self.folder.clone();
        if let OrderedProgram::Command(command) = &order.program {
            let key = hash_of(&(&command.files, &command.dir, &command.build, &command.env, &order.host, order.limits));
            home.push(&key);
            channel.rename_folders_in(&home, &command.shown_folder);
            self.builds.get_or_make(key, &channel.cancel, || {
                let built = self.build(order, command, &home.join("files"), &host, channel)?;
                built.map_err(|why| unable(NotReady::Build(why)))
            })?;
        }
        self.ready.get_or_make(hash_of(order), &channel.cancel, || {
            let prepared = PreparedBot::protected(spec.clone(), &home.join("files"), &home, &host, &order.limits);
            Ok(Arc::new(KeptBot { prepared: prepared.map_err(unable)?, is_proven: false.into() }))
        })
    }

    /// Copies its source to `top`, and runs its build there if it has one. The inner error is the build's own failure.
    fn build(
        &self,
        order: &BotOrder,
        ordered: &OrderedCommand,
        top: &Path,
        host: &Host,
        channel: &Channel,
    ) -> Result<Result<(), Explanation>> {
        copy_folder(&self.source(&ordered.files, channel)?, top)?;
        let spec = order.program.spec().inside(top);
        let Some(command) = spec.command().filter(|command| command.build.is_some()) else { return Ok(Ok(())) };
        let built = Builder { host, limits: &order.limits, cancel: &channel.cancel }.build(command)?;
        if built.is_err() {
            // What cannot be removed only takes room.
            let _ = remove_folder(top);
        }
        // The command that would repeat the build is of no use on another machine.
        Ok(built.map(drop).map_err(|why| Explanation { command: None, ..why }))
    }

    fn source(&self, hash: &str, channel: &Channel) -> Result<PathBuf> {
        self.sources.get_or_make(hash.to_owned(), &channel.cancel, || {
            let folder = self.folder.join(format!("source-{}", hash_of(&hash)));
            let made = remove_folder(&folder).and_then(|()| fs::create_dir(&folder));
            made.map_err(|error| Error::Failed(format!("cannot make {}: {}", text::path(&folder), cause(&error))))?;
            channel.fetch(hash, &folder)?;
            Ok(folder)
        })
    }
}

fn missing_program(bot: &BotSpec) -> Option<Untrusted> {
    let command = bot.command()?;
    let programs = command.build.iter().chain([&command.argv]).filter_map(|argv| argv.first());
    let mut on_path = programs.filter(|program| !program.contains(['/', '\\']));
    on_path.find(|program| which::which(program).is_err()).map(|program| program.as_str().into())
}

fn hash_of(value: &impl Serialize) -> String {
    blake3::hash(&serde_json::to_vec(value).unwrap_or_default()).to_hex()[..32].to_owned()
}
