//! Refusing the layouts of folders that would defeat the sandbox, and warning of doubtful settings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use referee_process::{Scratch, sys};

use super::host::{Host, landlock_abi};
use crate::error::{Error, Result};
use crate::spec::{BotSpec, PerBot, Sandbox};
use crate::system::RealPath;
use crate::text::{self, Untrusted};

/// Refuses a layout in which a bot could read the tournament file, or another bot's folder or scratch.
pub fn check_layout(host: &Host, bots: &PerBot<BotSpec>, file: Option<&Path>) -> Result<()> {
    let Some(sandbox) = host.sandbox() else { return Ok(()) };
    if let Some(file) = file {
        check_hidden(sandbox, bots, file, "the tournament file", "")?;
    }
    check_hidden(sandbox, bots, &Scratch::parent(), "the scratch folders in", ", or set TMPDIR to another place")?;
    let mut folders: Vec<(&Path, &BotSpec)> = folders(bots).collect();
    // Sorted, a folder comes just before those inside it.
    folders.sort_by_key(|&(folder, _)| folder);
    for (index, &(folder, bot)) in folders.iter().enumerate() {
        let name = &bot.name;
        let shared = sandbox.readable.iter().find(|path| path.starts_with(folder) || folder.starts_with(path));
        if let Some(shared) = shared {
            let problem = format!("every bot may read {}, which overlaps the folder of {name}", text::path(shared));
            return Err(exposed(&problem, "Move the bot, or take that path out of `sandbox_read` or PATH."));
        }
        // The same folder twice is allowed, as the organiser may enter one program twice.
        if let Some((next, inner)) = folders.get(index + 1)
            && *next != folder
            && next.starts_with(folder)
        {
            let problem = format!("the folder of {name} holds that of {}", inner.name);
            return Err(exposed(&problem, "Put the two folders side by side."));
        }
    }
    Ok(())
}

/// Refuses a results path that a bot could read. The file need not exist yet.
/// It also checks the kernel, as a run may be resumed on another machine.
pub fn check_results_hidden(host: &Host, bots: &PerBot<BotSpec>, results: &Path) -> Result<()> {
    let Some(sandbox) = host.sandbox() else { return Ok(()) };
    landlock_abi()?;
    let results = Path::new(".").join(results);
    let resolve_from = |existing: &Path| Some(existing.real_path().ok()?.join(results.strip_prefix(existing).ok()?));
    let real = results.ancestors().find_map(resolve_from).unwrap_or_else(|| results.clone());
    check_hidden(sandbox, bots, &real, "the results in", ", or keep the results elsewhere with --out")
}

fn check_hidden(sandbox: &Sandbox, bots: &PerBot<BotSpec>, secret: &Path, what: &str, other_hint: &str) -> Result<()> {
    let shown = text::path(&secret.components().collect::<PathBuf>());
    if let Some(shared) = sandbox.readable_ancestor(secret) {
        let problem = format!("every bot may read {}, and so {what} {shown}", text::path(shared));
        return Err(exposed(&problem, &format!("Move the contest out of that folder{other_hint}.")));
    }
    if let Some((folder, bot)) = folders(bots).find(|(folder, _)| secret.starts_with(folder)) {
        let problem = format!("{} may read its folder {}, and so {what} {shown}", bot.name, text::path(folder));
        return Err(exposed(&problem, &format!("Give the bot a folder of its own (`dir`){other_hint}.")));
    }
    Ok(())
}

fn folders(bots: &PerBot<BotSpec>) -> impl Iterator<Item = (&Path, &BotSpec)> {
    bots.iter().filter_map(|bot| Some((bot.command()?.top(), bot)))
}

fn exposed(problem: &str, hint: &str) -> Error {
    Error::Input(format!("the sandbox would not hold: {problem}\n{hint}"))
}

/// Warns of bots that are allowed to run in this way, although that is seldom meant.
pub fn warn_of_bots(host: &Host, bots: &PerBot<BotSpec>) {
    if !host.is_sandboxed() && bots.iter().any(BotSpec::is_entry) {
        log::warn!("the entries run with all your rights, and can read each other and the results; set sandbox = true");
    }
    if host.is_sandboxed() && folders(bots).any(|(folder, _)| sys::needs_root_to_reach(folder)) {
        log::warn!(
            "the bots are in another user's private folder, where they cannot open their files; run this as that user"
        );
    }
}

/// Warns of a seed that a stranger's bot could guess.
pub fn warn_of_seed(host: &Host, seed: &Untrusted) {
    let different: BTreeSet<char> = seed.raw().chars().collect();
    let is_guessable = seed.raw().chars().count() < 20 || different.len() < 6;
    if host.is_sandboxed() && is_guessable {
        log::warn!("a bot that guesses this seed can work out its rivals' fleets; leave the seed out for a random one");
    }
}
