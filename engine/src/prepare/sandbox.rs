//! The `sandbox` keys and flags, and the layouts that would defeat the sandbox.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::table::{Field, Table};
use super::{BotSpec, LimitChoices, Limits, Settings};
use crate::error::{Error, Result, cause};
use crate::process::{Sandbox, Scratch};
use crate::text;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct SandboxChoices {
    /// Confine each bot and build to its own folder, with no network (Linux 6.2 or later)
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    sandbox: Option<bool>,
    /// A file or folder that every bot in the sandbox may also read; may be repeated
    #[arg(long, value_name = "PATH", value_parser = |text: &str| real_path(Path::new(text)))]
    sandbox_read: Vec<PathBuf>,
}

impl SandboxChoices {
    pub(super) fn read(top: &Table<'_>, folder: &Path) -> Result<SandboxChoices> {
        let paths = top.get("sandbox_read").map(|field| field.texts("a list of paths")).transpose()?;
        let read = |field: &Field<'_>| {
            real_path(&folder.join(field.text()?))
                .map_err(|why| field.error(&why, "paths are relative to the tournament file"))
        };
        let sandbox_read = paths.iter().flatten().map(read).collect::<Result<_>>()?;
        Ok(SandboxChoices { sandbox: top.flag("sandbox")?, sandbox_read })
    }

    pub(super) fn or(self, base: SandboxChoices) -> SandboxChoices {
        SandboxChoices {
            sandbox: self.sandbox.or(base.sandbox),
            sandbox_read: [self.sandbox_read, base.sandbox_read].concat(),
        }
    }

    pub(super) fn is_on(&self) -> bool {
        self.sandbox == Some(true)
    }

    pub(super) fn resolve(self, choices: LimitChoices) -> Result<(Option<Sandbox>, Limits)> {
        if self.is_on() {
            let sandbox = Sandbox::for_this_machine(self.sandbox_read).map_err(sandbox_missing)?;
            return Ok((Some(sandbox), choices.bounded().resolve()));
        }
        let limits = choices.resolve();
        let given = [
            ("sandbox_read", !self.sandbox_read.is_empty()),
            ("processes", limits.processes.is_some()),
            ("scratch_mb", limits.scratch_mb.is_some()),
        ];
        match given.into_iter().find(|&(_, is_given)| is_given && self.sandbox.is_none()) {
            Some((key, _)) => Err(Error::Input(format!(
                "`{key}` applies only in the sandbox\nSet sandbox = true or give --sandbox, or else remove it."
            ))),
            None => Ok((None, Limits { processes: None, scratch_mb: None, ..limits })),
        }
    }
}

fn sandbox_missing(why: String) -> Error {
    Error::Input(format!(
        "the sandbox cannot be enforced: {why}\nNo bot was run. The sandbox is never weakened to fit."
    ))
}

fn real_path(path: &Path) -> Result<PathBuf, String> {
    path.canonicalize().map_err(|error| format!("cannot use {}: {}", text::path(path), cause(&error)))
}

/// Refuses a layout in which a bot could read the tournament file, or another bot's folder or scratch.
pub(super) fn check_layout(settings: &Settings) -> Result<()> {
    let Some(sandbox) = &settings.sandbox else { return Ok(()) };
    if let Some(file) = &settings.file {
        check_hidden(settings, file, "the tournament file", "")?;
    }
    check_hidden(settings, &Scratch::parent(), "the scratch folders in", ", or set TMPDIR to another place")?;
    let mut folders: Vec<(&Path, &BotSpec)> = folders(settings).collect();
    // Sorted, a folder comes just before those inside it.
    folders.sort_by_key(|&(folder, _)| folder);
    for (index, &(folder, bot)) in folders.iter().enumerate() {
        let name = text::inert(&bot.name);
        let shared = sandbox.readable.iter().find(|path| path.starts_with(folder) || folder.starts_with(path));
        if let Some(shared) = shared {
            let problem = format!("every bot may read {}, which overlaps the folder of {name}", text::path(shared));
            return Err(exposed(&problem, "Move the bot, or take that path out of `sandbox_read` or PATH."));
        }
        // The organiser may enter one program twice.
        if let Some((_, inner)) = folders.get(index + 1).filter(|(next, _)| *next != folder && next.starts_with(folder))
        {
            let problem = format!("the folder of {name} holds that of {}", text::inert(&inner.name));
            return Err(exposed(&problem, "Put the two folders side by side."));
        }
    }
    Ok(())
}

/// Also checks the kernel, as a run may be resumed on another machine. The file need not exist yet.
pub fn check_results_hidden(settings: &Settings, results: &Path) -> Result<()> {
    if settings.sandbox.is_none() {
        return Ok(());
    }
    crate::process::os::sandbox_support().map_err(sandbox_missing)?;
    let results = Path::new(".").join(results);
    let real =
        results.ancestors().find_map(|known| Some(known.canonicalize().ok()?.join(results.strip_prefix(known).ok()?)));
    check_hidden(settings, &real.unwrap_or(results), "the results in", ", or keep the results elsewhere with --out")
}

fn check_hidden(settings: &Settings, secret: &Path, what: &str, other_mend: &str) -> Result<()> {
    let shown = text::path(&secret.components().collect::<PathBuf>());
    if let Some(shared) = settings.sandbox.as_ref().and_then(|sandbox| sandbox.exposure(secret)) {
        let problem = format!("every bot may read {}, and so {what} {shown}", text::path(shared));
        return Err(exposed(&problem, &format!("Move the contest out of that folder{other_mend}.")));
    }
    match folders(settings).find(|(folder, _)| secret.starts_with(folder)) {
        Some((folder, bot)) => {
            let (name, folder) = (text::inert(&bot.name), text::path(folder));
            let problem = format!("{name} may read its folder {folder}, and so {what} {shown}");
            Err(exposed(&problem, &format!("Give the bot a folder of its own (`dir`){other_mend}.")))
        }
        None => Ok(()),
    }
}

fn folders(settings: &Settings) -> impl Iterator<Item = (&Path, &BotSpec)> {
    settings.bots.iter().filter_map(|bot| Some((bot.command()?.dir.as_path(), bot)))
}

fn exposed(problem: &str, mend: &str) -> Error {
    Error::Input(format!("the sandbox would not hold: {problem}\n{mend}"))
}

/// What is allowed, but is seldom meant.
pub fn sandbox_warning(settings: &Settings) -> Option<&'static str> {
    let seed = &settings.seed;
    let is_guessable = seed.chars().count() < 20 || seed.chars().collect::<BTreeSet<_>>().len() < 6;
    match settings.sandbox {
        None if settings.bots.iter().any(BotSpec::is_entry) => {
            Some("the entries run with all your rights, and can read each other and the results; set sandbox = true")
        }
        Some(_) if is_guessable => {
            Some("a bot that guesses this seed can work out its rivals' fleets; leave the seed out for a random one")
        }
        _ => None,
    }
}
