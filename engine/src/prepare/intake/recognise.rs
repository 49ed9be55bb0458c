//! Deciding which of a submission's files is the bot. Where the evidence leaves several, it names them.

use std::collections::BTreeSet;

use referee_bots::starters::Starter;

use super::files::Files;
use super::no_bot::{nothing_to_run, several_bots, several_candidates};
use super::paths::{ancestors, depth, file_name, has_suffix, is_bot_file, parent, relative, stem};
use super::recipe::{Choice, Recipe, argument, command, program};
use super::refusal::{Refusal, listed, shown};
use super::sources::{PROJECT_FILES, Sources};
use super::{archive, java, mains, project, source};
use crate::prepare::binary;
use crate::spec::{BOT_FILE, Command};

/// How many archives may lie one inside the other.
const MAX_NESTING: usize = 3;
/// How many archives that lie side by side are opened.
const MAX_ARCHIVES: usize = 4;
/// How many project files are looked into, those nearest the top first.
const MAX_PROJECT_FILES: usize = 8;
/// Scripts of these names, whatever their suffix, build or test a program.
const TOOL_SCRIPTS: &[&str] =
    &["gradlew", "gradle-wrapper", "mvnw", "configure", "build", "compile", "install", "setup", "test", "clean"];

/// `given` is the organiser's command for submissions that have no `bot.toml`.
pub(super) fn choose(files: &mut Files, given: Option<&Command>) -> Result<Choice, Refusal> {
    unpack_inner_archives(files)?;
    let choice = match find_bot_file(files)? {
        Some(choice) => choice,
        None => {
            let sources = java::repair(files, Sources::of(files));
            match given {
                Some(_) if files.own().next().is_none() => return Err(nothing_to_run(files, &sources)),
                Some(given) => Choice { folder: folder_for(files, given)?, recipe: Recipe::Given },
                None => recognise(files, &sources)?,
            }
        }
    };
    project::detach_from_workspace(files, &choice.folder);
    Ok(choice)
}

/// An archive is opened only if no bot lies beside it, as it may be a backup or data.
fn unpack_inner_archives(files: &mut Files) -> Result<(), Refusal> {
    for depth in 0.. {
        let archives: Vec<String> = files.own().filter(|path| archive::is_archive(path)).map(str::to_owned).collect();
        if archives.is_empty() || files.own().any(is_bot_file) || has_sure_bot(files) {
            break;
        }
        if archives.len() > MAX_ARCHIVES {
            return Err(format!("it holds many archives: {}\nHand in only one.", listed(&archives)));
        }
        if depth == MAX_NESTING {
            return Err(format!("its archives are nested over {MAX_NESTING} deep\nPack the bot's folder only once."));
        }
        for path in &archives {
            let bytes = files.by_path.remove(path).map(|file| file.bytes).unwrap_or_default();
            // Several archives each get a folder, so that none overwrites another's files.
            let folder = if archives.len() == 1 { parent(path) } else { path };
            archive::unpack(&bytes, folder, files).map_err(|why| format!("{}: {why}", shown(path)))?;
        }
    }
    Ok(())
}

/// Whether a program is surely a bot: it reads its input, and the code around it mentions the protocol's `shot`.
fn has_sure_bot(files: &Files) -> bool {
    let sources = Sources::of(files);
    let found = mains::find(files, &sources);
    let knowing: Vec<&str> = sources.paths().filter(|path| sources.text(path).contains("shot")).collect();
    let knows_protocol = |main: &String| knowing.iter().any(|path| relative(path, parent(main)).is_some());
    found.read_input && found.paths.iter().any(knows_protocol)
}

/// No source is read for this.
fn find_bot_file(files: &Files) -> Result<Option<Choice>, Refusal> {
    let mut found = outermost(files.own().filter(|path| is_bot_file(path)).collect());
    if found.iter().any(|path| file_name(path) == BOT_FILE) {
        found.retain(|path| file_name(path) == BOT_FILE);
    }
    let path = match found[..] {
        [] => return Ok(None),
        [path] => path,
        _ => return Err(several_bots(&found)),
    };
    let folder = parent(path);
    if let Some(other) = second_bot(files, folder) {
        return Err(several_bots(&[path, other]));
    }
    if let Some(written) = files.selection.unmet_include(folder, files.inside(folder)) {
        return Err(format!(
            "its {BOT_FILE} includes `{}`, but there is no such file\nAdd the file, or take it out of `include`.",
            shown(written)
        ));
    }
    if file_name(path) == BOT_FILE && super::selection::only_includes(files.bytes(path)) {
        return Ok(None);
    }
    Ok(Some(Choice { folder: folder.into(), recipe: Recipe::BotFile(file_name(path).into()) }))
}

/// A file outside the folder of the `bot.toml` that seems to be the real bot.
/// A starter that was left in a subfolder must not play instead of the student's own work.
fn second_bot<'a>(files: &'a Files, folder: &str) -> Option<&'a str> {
    let code = || files.own().filter(|path| mains::can_be_recognised(path));
    let inside = || code().filter(|path| relative(path, folder).is_some());
    let is_starter = |path| Starter::ALL.iter().any(|starter| starter.files[0].1.as_bytes() == files.bytes(path));
    let holds_starter = inside().any(is_starter);
    let names: BTreeSet<&str> = inside().map(file_name).collect();
    let seems_bot = |path: &&str| {
        let is_named_so = stem(path).to_lowercase().ends_with("bot") || names.contains(file_name(path));
        (holds_starter || is_named_so) && !source::is_test(path) && !file_name(path).starts_with("__")
    };
    code().filter(|path| relative(path, folder).is_none()).find(seems_bot)
}

/// Leaves out the files that lie in a folder below one of the others.
fn outermost(mut paths: Vec<&str>) -> Vec<&str> {
    let folders: BTreeSet<&str> = paths.iter().map(|path| parent(path)).collect();
    paths.retain(|path| !ancestors(parent(path)).skip(1).any(|above| folders.contains(above)));
    paths
}

/// The folder that holds the source file which the organiser's command names, or else the folder that holds it all.
fn folder_for(files: &mut Files, given: &Command) -> Result<String, Refusal> {
    let mut words = given.build.iter().flatten().chain(&given.argv).map(|word| word.trim_start_matches("./"));
    let Some(named) = words.find(|word| source::language(word).is_some()) else {
        return Ok(common_folder(files));
    };
    // A single file in the right language is the bot, whatever its name.
    let own: Vec<String> = files.own().map(str::to_owned).collect();
    let language_of = |path: &str| source::language(path).map(|language| language.names);
    if let [only] = &own[..]
        && language_of(only) == language_of(named)
    {
        files.rename(only, named);
    }
    let is_named = |path: &&str| path.strip_suffix(named).is_some_and(|above| above.is_empty() || above.ends_with('/'));
    let found = outermost(files.own().filter(is_named).collect());
    match found[..] {
        [] => Ok(common_folder(files)),
        [path] => Ok(path[..path.len() - named.len()].trim_end_matches('/').to_owned()),
        _ => Err(several_bots(&found)),
    }
}

/// The deepest folder that holds all the code.
fn common_folder(files: &Files) -> String {
    let is_code = |path: &&str| {
        source::language(path).is_some()
            || stem(path).eq_ignore_ascii_case("makefile")
            || has_suffix(path, &["toml", "json", "xml"])
    };
    let mut folder = files.own().find(is_code).map_or("", parent);
    for path in files.own().filter(is_code) {
        while relative(path, folder).is_none() {
            folder = parent(folder);
        }
    }
    folder.to_owned()
}

fn recognise(files: &mut Files, sources: &Sources) -> Result<Choice, Refusal> {
    let mut project_files: Vec<&str> =
        sources.paths().filter(|path| PROJECT_FILES.contains(&file_name(path))).collect();
    project_files.sort_by_key(|path| depth(path));
    project_files.truncate(MAX_PROJECT_FILES);
    let mut projects: Vec<_> =
        project_files.iter().map(|&path| (path, project::programs(files, sources, path))).collect();
    projects.retain(|(_, programs)| !programs.is_empty());
    let chosen = outermost(projects.iter().map(|(path, _)| *path).collect());
    projects.retain(|(path, _)| chosen.contains(path));

    let mut programs: Vec<(String, Choice)> = projects.into_iter().flat_map(|(_, programs)| programs).collect();
    if programs.is_empty() {
        let mains = mains::find(files, sources).paths;
        if mains.len() > 1 {
            return Err(several_candidates(&mains));
        }
        if let [main] = &mains[..]
            && let Some(choice) = mains::choice(files, sources, main)
        {
            programs.push((main.clone(), choice));
        }
    }
    if programs.is_empty() {
        programs.extend(files.own().filter_map(|path| Some((path.to_owned(), ready_to_run(files, path)?))));
    }
    if programs.len() > 1 {
        let names: Vec<String> = programs.into_iter().map(|(name, _)| name).collect();
        return Err(several_candidates(&names));
    }
    match programs.pop() {
        Some((_, choice)) => Ok(choice),
        None => Err(nothing_to_run(files, sources)),
    }
}

/// A jar, a script with a `#!` line, or a binary for this system.
fn ready_to_run(files: &Files, path: &str) -> Option<Choice> {
    let bytes = files.bytes(path);
    let folder = parent(path);
    // Bun's lock file begins with a `#!` line.
    if TOOL_SCRIPTS.contains(&stem(path)) || has_suffix(path, &["lock", "lockb"]) {
        return None;
    }
    if has_suffix(path, &["jar"]) {
        return Some(Choice::runs(folder, None, command("java -jar", [argument(path, folder)])));
    }
    let is_library = has_suffix(path, &["o", "so", "dll", "pyd", "dylib"]);
    let is_binary = binary::is_native(bytes) && !is_library && binary::foreign(bytes).is_none();
    let can_run = is_binary || binary::is_script(bytes);
    can_run.then(|| Choice::runs(folder, None, vec![program(file_name(path))]))
}
