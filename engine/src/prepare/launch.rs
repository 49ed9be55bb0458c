//! From the settings to what is started: each bot and each build, with its limits and its place in the sandbox.

use std::collections::BTreeMap;

use referee_bots::Builtin;

use crate::config::{BotSpec, Command, Kind, Settings};
use crate::process::{Confinement, Launch, OwnFolder, Program, locate};
use crate::text;

/// A compiler needs more than a bot does. Its disk space counts the bot's folder too.
const BUILD_MEMORY_BYTES: u64 = 4096 << 20;
const BUILD_TASKS: u64 = 2048;
const BUILD_DISK_BYTES: u64 = 2048 << 20;

pub(super) fn of_bot(bot: &BotSpec, settings: &Settings) -> Result<Launch, String> {
    let (launch, own_folder) = match &bot.kind {
        Kind::Command(command) => (of_command(&command.argv, command, settings)?, OwnFolder::Read),
        Kind::Person => return Err("it is a person; start a new game with `referee play`".into()),
        Kind::Builtin(name) => {
            (of_builtin(Builtin::named(name).ok_or("this version has no such builtin")?.name), OwnFolder::Nothing)
        }
    };
    let confinement = confinement(settings, own_folder);
    let memory_bytes = settings.limits.memory_mb.filter(|_| confinement.is_none()).map(|megabytes| megabytes << 20);
    Ok(Launch { memory_bytes, confinement, ..launch })
}

pub(super) fn of_build(argv: &[String], command: &Command, settings: &Settings) -> Result<Launch, String> {
    let confinement = confinement(settings, OwnFolder::Write).map(|of_bot| Confinement {
        memory_bytes: of_bot.memory_bytes.max(BUILD_MEMORY_BYTES),
        tasks: of_bot.tasks.max(BUILD_TASKS),
        disk_bytes: of_bot.disk_bytes.max(BUILD_DISK_BYTES),
        ..of_bot
    });
    Ok(Launch { confinement, ..of_command(argv, command, settings)? })
}

/// With no limits.
pub(super) fn of_builtin(name: &str) -> Launch {
    Launch {
        program: Program::Referee,
        arguments: vec!["bot".into(), name.into()],
        dir: "/".into(),
        env: BTreeMap::new(),
        memory_bytes: None,
        confinement: None,
    }
}

fn of_command(argv: &[String], command: &Command, settings: &Settings) -> Result<Launch, String> {
    let mut visible = settings.sandbox.as_ref().map(|sandbox| sandbox.env.clone()).unwrap_or_default();
    visible.extend(command.env.clone());
    let program =
        locate(argv, &command.dir, &visible).map_err(|why| match locate(argv, &command.dir, &command.env) {
            Ok(hidden) => out_of_reach(&hidden),
            Err(_) => why,
        })?;
    let real = program.canonicalize().unwrap_or_else(|_| program.clone());
    if settings
        .sandbox
        .as_ref()
        .is_some_and(|sandbox| sandbox.exposure(&real).is_none() && !real.starts_with(&command.dir))
    {
        return Err(out_of_reach(&real));
    }
    Ok(Launch {
        program: Program::At(program),
        arguments: argv[1..].to_vec(),
        dir: command.dir.clone(),
        env: command.env.clone(),
        memory_bytes: None,
        confinement: None,
    })
}

fn out_of_reach(program: &std::path::Path) -> String {
    format!(
        "{} is outside the sandbox\nPut it in the bot's folder, or have the organiser add its folder to `sandbox_read`.",
        text::path(program)
    )
}

fn confinement(settings: &Settings, own_folder: OwnFolder) -> Option<Confinement> {
    let limits = &settings.limits;
    Some(Confinement {
        sandbox: settings.sandbox.clone()?,
        own_folder,
        memory_bytes: limits.memory_mb.unwrap_or_default() << 20,
        tasks: limits.processes.unwrap_or_default(),
        disk_bytes: limits.scratch_mb.unwrap_or_default() << 20,
    })
}
