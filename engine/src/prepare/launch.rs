//! What is started for each bot and each build, with its limits and what the sandbox allows it.

use referee_bots::Builtin;
use referee_process::{Launch, Policy, Program};

use super::host::Host;
use super::languages::Language;
use super::program::locate_on;
use super::{heap, python_commands};
use crate::spec::{BotSpec, Command, Kind, Limits, Sandbox};

/// A compiler needs more than a bot does. Its disk space counts the bot's folder too.
const BUILD_MEMORY_BYTES: u64 = 4096 << 20;
const BUILD_TASKS: u64 = 2048;
const BUILD_DISK_BYTES: u64 = 2048 << 20;

/// In the sandbox, only a builtin that the referee has started may read this file.
const ONLY_FOR_BUILTINS: &str = "/proc/version";

/// Whether this referee was started by a bot in the sandbox, which would then pass a builtin off as its own work.
pub fn is_started_by_confined_bot() -> bool {
    let is_closed =
        |path| std::fs::File::open(path).is_err_and(|error| error.kind() == std::io::ErrorKind::PermissionDenied);
    is_closed(ONLY_FOR_BUILTINS) && is_closed("/")
}

pub(super) fn of_bot(bot: &BotSpec, host: &Host, limits: &Limits) -> Result<Launch, String> {
    let mut launch = match &bot.kind {
        Kind::Command(command) => {
            let command = command.with_params_filled_in();
            of_command(&command.argv, &command, host, limits)?
        }
        Kind::Fleets(_) => Launch::default(),
        Kind::Person => return Err("it is a person; start a new game with `referee play`".into()),
        Kind::OnSite(_) => return Err("its program is on the site that these games were pulled from".into()),
        Kind::Builtin(name) => {
            let builtin = Builtin::named(name).ok_or("this version has no such builtin")?;
            let mut policy = policy(host, limits);
            if let Some(policy) = &mut policy {
                policy.readable.push(ONLY_FOR_BUILTINS.into());
            }
            Launch { policy, ..builtin_launch(builtin.name) }
        }
    };
    match &mut launch.policy {
        Some(policy) => policy.readable.extend(bot.command().map(|command| command.top().to_owned())),
        None => launch.memory_bytes = limits.memory_mb.map(|megabytes| megabytes << 20),
    }
    if let (Some(command), Some(memory_mb)) = (bot.command(), limits.memory_mb) {
        heap::fit(&mut launch, command, memory_mb);
    }
    Ok(launch)
}

pub(super) fn of_build(argv: &[String], command: &Command, host: &Host, limits: &Limits) -> Result<Launch, String> {
    let launch = of_command(argv, command, host, limits)?;
    let policy = launch.policy.map(|of_bot| Policy {
        writable: vec![command.top().to_owned()],
        is_timed: false,
        memory_bytes: of_bot.memory_bytes.max(BUILD_MEMORY_BYTES),
        tasks: of_bot.tasks.max(BUILD_TASKS),
        disk_bytes: of_bot.disk_bytes.max(BUILD_DISK_BYTES),
        ..of_bot
    });
    Ok(Launch { policy, ..launch })
}

/// A builtin with no limits, outside the sandbox.
pub(super) fn builtin_launch(name: &str) -> Launch {
    let arguments = vec!["bot".into(), name.into()];
    Launch { program: Program::Referee, arguments, dir: "/".into(), ..Launch::default() }
}

fn of_command(argv: &[String], command: &Command, host: &Host, limits: &Limits) -> Result<Launch, String> {
    let argv = &python_commands::adapt(argv, command, host);
    let (env, unset) = host.changes_for(command);
    let program = locate_on(host, argv, command)?;
    let scratch_flag = Language::of_interpreter(&argv[0]).and_then(|language| language.scratch_flag).map(str::to_owned);
    Ok(Launch {
        program: Program::At(program),
        arguments: argv[1..].to_vec(),
        dir: command.dir.clone(),
        env,
        unset,
        memory_bytes: None,
        policy: policy(host, limits).map(|policy| Policy { scratch_flag, ..policy }),
    })
}

/// What the sandbox, if there is one, allows a program that has no folder of its own.
fn policy(host: &Host, limits: &Limits) -> Option<Policy> {
    let Sandbox { readable, env, landlock_abi } = host.sandbox()?.clone();
    Some(Policy {
        readable,
        writable: Vec::new(),
        env,
        scratch_flag: None,
        is_timed: true,
        landlock_abi,
        memory_bytes: limits.memory_mb.unwrap_or_default() << 20,
        tasks: limits.processes.unwrap_or_default(),
        disk_bytes: limits.scratch_mb.unwrap_or_default() << 20,
    })
}
