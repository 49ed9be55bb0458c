//! Getting a run's bots ready for workers: copying their files as they are now, and having each built once.

use std::path::{Path, PathBuf};

use super::copies::COPIES_FOLDER;
use super::fingerprint::Hasher;
use super::host::Host;
use super::intake;
use super::prepared::{NotReady, PreparedBot, Readiness};
use super::reach::Reach;
use super::sent::Sent;
use crate::error::Result;
use crate::pool::{GO_ON, Update};
use crate::remote::Remote;
use crate::spec::{BOT_FILE, BotSpec, Command, Kind, LADDER_FILE, Limits, PerBot};
use crate::system::{Cancel, RealPath};
use crate::text::Explanation;
use crate::{store, text};

/// `host` has the workers. `file` is the tournament file, if any.
pub(super) fn prepare_all(
    remote: &'static Remote,
    host: &Host,
    limits: &Limits,
    bots: &PerBot<BotSpec>,
    file: Option<&Path>,
) -> Result<PerBot<Readiness>> {
    let mut hasher = Hasher::default();
    let mut prepared = PerBot::new();
    for bot in bots {
        Cancel::default().check()?;
        let sent = match bot.command() {
            None => Ok(Sent::new(remote, bot, Path::new(""), host, limits)),
            Some(command) => copy_files(bot, command, file)?
                .map(|(spec, copy)| Sent::new(remote, &spec, &copy, host, limits).copied_from(command.top())),
        };
        prepared.push(match sent {
            Ok(sent) => Ok(PreparedBot::sent(bot, sent, host, limits, &mut hasher)?),
            Err(why) => {
                let summary = format!("it cannot be sent to a worker: {}", why.summary);
                Err(NotReady::Program(Explanation { summary, ..why }))
            }
        });
    }
    build_all(host, prepared)
}

/// Returns the bot with a `dir` from the top of its files, and the copy of those.
fn copy_files(
    bot: &BotSpec,
    command: &Command,
    file: Option<&Path>,
) -> Result<Result<(BotSpec, PathBuf), Explanation>> {
    let top = command.top();
    let holds = |path: &Path| path.real_path().is_ok_and(|real| top.real_path().is_ok_and(|top| real.starts_with(top)));
    if file.is_some_and(holds) || (holds(Path::new(".")) && !command.dir.join(BOT_FILE).is_file()) {
        return Ok(Err(format!(
            "it has no folder of its own, and all of {} would go with it\n\
             Put it in a folder of its own, and name that as the bot or as its `dir`.",
            text::path(top)
        )
        .into()));
    }
    let copies = file.and_then(Path::parent).unwrap_or(Path::new("")).join(COPIES_FOLDER);
    let copy = intake::copy_for_workers(&copies, &bot.name, command, is_private)?;
    let dir = command.dir.strip_prefix(top).unwrap_or(Path::new("")).to_owned();
    let spec = BotSpec::new(bot.name.clone(), Kind::Command(Command { dir, ..command.clone() }));
    Ok(copy.map(|copy| (spec, copy)))
}

/// An author may keep results and a ladder in the bot's folder. Those hold seeds, and are no part of the bot.
fn is_private(path: &Path) -> bool {
    if path.is_dir() {
        return path.join(LADDER_FILE).exists();
    }
    // The results that are being written read as empty, as they are not opened again.
    let is_results = || store::could_begin_results(&Reach::ANYWHERE.first_bytes(path));
    path.extension().is_some_and(|ending| ending == "db-journal" || (ending == "db" && is_results()))
}

fn build_all(host: &Host, mut bots: PerBot<Readiness>) -> Result<PerBot<Readiness>> {
    let cancel = Cancel::default();
    let mut failures = Vec::new();
    let ready = bots.iter_enumerated().filter_map(|(id, bot)| Some((id, bot.as_ref().ok()?)));
    host.workers().run(
        ready.filter(|(_, bot)| bot.spec().command().is_some()),
        &cancel,
        |&(id, bot), send| {
            if bot.spec().command().is_some_and(|command| command.build.is_some()) {
                log::info!("Building {}", bot.spec().name);
            }
            let failure = bot.as_sent().map(|sent| sent.build(&cancel)).transpose()?.flatten();
            failure.map_or(Ok(()), |why| send((id, why)))
        },
        |update| {
            if let Update::Event(failure) = update {
                failures.push(failure);
            }
            GO_ON
        },
    )?;
    for (id, why) in failures {
        bots[id] = Err(NotReady::Build(why));
    }
    Ok(bots)
}
