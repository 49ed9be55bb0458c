//! Setting the sandbox up, and refusing the layouts of folders that would defeat it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use referee_process::{Scratch, survey, sys};

use super::languages::LANGUAGES;
use crate::error::{Error, Result};
use crate::spec::{BotSpec, Sandbox, Settings};
use crate::system::RealPath;
use crate::text;

/// A sandbox that lets bots read the system, the languages on PATH, and `also_readable`.
pub fn sandbox_for_this_machine(also_readable: Vec<PathBuf>) -> Result<Sandbox> {
    let (readable, env) =
        survey(also_readable, &LANGUAGES.iter().map(|language| &language.runtime).collect::<Vec<_>>());
    Ok(Sandbox { landlock_abi: landlock_abi()?, readable, env })
}

/// The kernel's Landlock version, or an error if the kernel cannot enforce the sandbox.
fn landlock_abi() -> Result<u32> {
    let outcome = "No bot was run. The sandbox is never weakened to fit.";
    sys::sandbox_support().map_err(|why| Error::Input(format!("the sandbox cannot be enforced: {why}\n{outcome}")))
}

/// Refuses a layout in which a bot could read the tournament file, or another bot's folder or scratch.
pub fn check_layout(settings: &Settings) -> Result<()> {
    let Some(sandbox) = &settings.sandbox else { return Ok(()) };
    if let Some(file) = &settings.file {
        check_hidden(settings, file, "the tournament file", "")?;
    }
    check_hidden(settings, &Scratch::parent(), "the scratch folders in", ", or set TMPDIR to another place")?;
    let mut folders: Vec<(&Path, &BotSpec)> = folders(settings).collect();
    // Sorted, a folder comes just before those inside it.
    folders.sort_by_key(|&(folder, _)| folder);
    for (index, &(folder, bot)) in folders.iter().enumerate() {
        let name = &bot.name;
        let shared = sandbox.readable.iter().find(|path| path.starts_with(folder) || folder.starts_with(path));
        if let Some(shared) = shared {
            let problem = format!("every bot may read {}, which overlaps the folder of {name}", text::path(shared));
            return Err(exposed(&problem, "Move the bot, or take that path out of `sandbox_read` or PATH."));
        }
        // The organiser may enter one program twice.
        if let Some((_, inner)) = folders.get(index + 1).filter(|(next, _)| *next != folder && next.starts_with(folder))
        {
            let problem = format!("the folder of {name} holds that of {}", inner.name);
            return Err(exposed(&problem, "Put the two folders side by side."));
        }
    }
    Ok(())
}

/// Refuses a results path that a bot could read. The file need not exist yet.
/// It also checks the kernel, as a run may be resumed on another machine.
pub fn check_results_hidden(settings: &Settings, results: &Path) -> Result<()> {
    if settings.sandbox.is_none() {
        return Ok(());
    }
    landlock_abi()?;
    let results = Path::new(".").join(results);
    let real =
        results.ancestors().find_map(|known| Some(known.real_path().ok()?.join(results.strip_prefix(known).ok()?)));
    check_hidden(settings, &real.unwrap_or(results), "the results in", ", or keep the results elsewhere with --out")
}

fn check_hidden(settings: &Settings, secret: &Path, what: &str, other_hint: &str) -> Result<()> {
    let shown = text::path(&secret.components().collect::<PathBuf>());
    if let Some(shared) = settings.sandbox.as_ref().and_then(|sandbox| sandbox.readable_ancestor(secret)) {
        let problem = format!("every bot may read {}, and so {what} {shown}", text::path(shared));
        return Err(exposed(&problem, &format!("Move the contest out of that folder{other_hint}.")));
    }
    if let Some((folder, bot)) = folders(settings).find(|(folder, _)| secret.starts_with(folder)) {
        let problem = format!("{} may read its folder {}, and so {what} {shown}", bot.name, text::path(folder));
        return Err(exposed(&problem, &format!("Give the bot a folder of its own (`dir`){other_hint}.")));
    }
    Ok(())
}

fn folders(settings: &Settings) -> impl Iterator<Item = (&Path, &BotSpec)> {
    settings.bots.iter().filter_map(|bot| Some((bot.command()?.dir.as_path(), bot)))
}

fn exposed(problem: &str, hint: &str) -> Error {
    Error::Input(format!("the sandbox would not hold: {problem}\n{hint}"))
}

/// A warning about settings that are allowed, but seldom meant.
pub fn sandbox_warning(settings: &Settings) -> Option<&'static str> {
    let seed = settings.seed.raw();
    let is_guessable = seed.chars().count() < 20 || seed.chars().collect::<BTreeSet<_>>().len() < 6;
    match settings.sandbox {
        None if settings.bots.iter().any(BotSpec::is_entry) => {
            Some("the entries run with all your rights, and can read each other and the results; set sandbox = true")
        }
        Some(_) if folders(settings).any(|(folder, _)| sys::needs_root_to_reach(folder)) => Some(
            "the bots are in another user's private folder, where they cannot open their files; run this as that user",
        ),
        Some(_) if is_guessable => {
            Some("a bot that guesses this seed can work out its rivals' fleets; leave the seed out for a random one")
        }
        _ => None,
    }
}
