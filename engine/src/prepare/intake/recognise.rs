//! Deciding which of a submission's files is the bot. Where the evidence leaves several, it names them.

use std::collections::BTreeSet;

use super::files::{Files, Refusal, ancestors, file_name, has_suffix, listed, parent, relative, shown, stem};
use super::recipe::{Choice, Recipe, argument, command, program};
use super::{archive, java, mains, project, source};
use crate::prepare::binary;
use crate::spec::{BOT_FILE, Command};

/// How many archives may lie one inside the other.
const MAX_NESTING: usize = 3;
/// How many archives that lie side by side are opened.
const MAX_ARCHIVES: usize = 4;
const ADD_BOT_FILE: &str = "add a bot.toml that says how to run it, as in: command = \"PROGRAM FILE\"";

/// `given` is the organiser's command for submissions that have no `bot.toml`.
pub(super) fn choose(files: &mut Files, given: Option<&Command>) -> Result<Choice, Refusal> {
    unpack_inner_archives(files)?;
    java::repair(files);
    let choice = match (find_bot_file(files)?, given) {
        (Some(choice), _) => choice,
        (None, Some(_)) if files.own().next().is_none() => return Err(nothing_to_run(files)),
        (None, Some(given)) => Choice { folder: folder_for(files, given)?, recipe: Recipe::Given },
        (None, None) => recognise(files)?,
    };
    project::detach_from_workspace(files, &choice.folder);
    Ok(choice)
}

/// An archive is opened only if no bot lies beside it, as it may be a backup or data.
fn unpack_inner_archives(files: &mut Files) -> Result<(), Refusal> {
    for depth in 0.. {
        let archives: Vec<String> = files.own().filter(|path| archive::is_archive(path)).map(str::to_owned).collect();
        if archives.is_empty() || files.own().any(is_bot_file) || !sure_bots(files).is_empty() {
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

/// The programs that are surely bots: they read their input, and the code around them mentions the protocol's `shot`.
fn sure_bots(files: &Files) -> Vec<String> {
    let found = mains::find(files);
    if !found.read_input {
        return Vec::new();
    }
    let knows_protocol = |main: &String| {
        let mut code = files.inside(parent(main)).filter(|path| source::language(path).is_some());
        code.any(|path| files.text(path).contains("shot"))
    };
    found.paths.into_iter().take(MAX_ARCHIVES).filter(knows_protocol).collect()
}

/// `Bot.toml.txt` counts too, as Notepad adds a hidden `.txt` and Windows ignores letter case.
fn is_bot_file(path: &str) -> bool {
    file_name(path).to_lowercase().trim_end_matches(".txt") == BOT_FILE
}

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
    // A starter that was left in a subfolder must not play instead of the student's own bot.
    let folder = parent(path);
    for other in sure_bots(files) {
        if relative(&other, folder).is_none() && files.text(&other).contains("shot") {
            return Err(several_bots(&[path, &other]));
        }
    }
    Ok(Some(Choice { folder: folder.into(), recipe: Recipe::BotFile(file_name(path).into()) }))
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

fn recognise(files: &mut Files) -> Result<Choice, Refusal> {
    let is_project_file = |path: &&str| !project::programs(files, path).is_empty();
    let projects = outermost(files.own().filter(is_project_file).collect());
    let mut programs: Vec<(String, Choice)> = projects.iter().flat_map(|path| project::programs(files, path)).collect();
    if programs.is_empty() {
        let mains = mains::find(files).paths;
        if mains.len() > 1 {
            return Err(several_candidates(&mains));
        }
        if let [main] = &mains[..]
            && let Some(choice) = mains::choice(files, main)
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
        None => Err(nothing_to_run(files)),
    }
}

/// A jar, a script with a `#!` line, or a binary for this system.
fn ready_to_run(files: &Files, path: &str) -> Option<Choice> {
    let bytes = &files.by_path[path].bytes;
    let folder = parent(path);
    if has_suffix(path, &["jar"]) {
        return Some(Choice::runs(folder, None, command("java -jar", [argument(path, folder)])));
    }
    let is_library = has_suffix(path, &["o", "so", "dll", "pyd", "dylib"]);
    let is_binary = binary::is_native(bytes) && !is_library && binary::foreign(bytes).is_none();
    let can_run = is_binary || bytes.starts_with(b"#!");
    can_run.then(|| Choice::runs(folder, None, vec![program(file_name(path))]))
}

fn several_bots(paths: &[&str]) -> Refusal {
    format!("it holds several bots: {}\nHand in only one.", listed(paths))
}

fn several_candidates(names: &[String]) -> Refusal {
    format!("several programs could be the bot: {}\nRemove the others, or {ADD_BOT_FILE}", listed(names))
}

/// Says what was found instead of a bot.
fn nothing_to_run(files: &Files) -> Refusal {
    let find = |is_wanted: &dyn Fn(&str) -> bool| files.own().find(|path| is_wanted(path)).map(shown);
    let foreign = files.own().find_map(|path| Some((shown(path), binary::foreign(&files.by_path[path].bytes)?)));
    if let Some(path) = find(&|path| has_suffix(path, &["ipynb"])) {
        format!("{path} is a notebook, which cannot run as a bot\nExport it as a script (.py), and hand that in.")
    } else if let Some(path) = find(&is_source_saved_as_text) {
        format!("{path} has an extra suffix, perhaps from an editor\nRename it, so that it ends as source code does.")
    } else if let Some((path, system)) = foreign {
        format!("{path} {}", binary::explain(system))
    } else if let Some(path) = find(&|path| has_suffix(path, &["c", "cpp", "cc", "cxx", "java", "rs"])) {
        format!("no file has a `main` function, not even {path}\nHand in the whole program.")
    } else if let Some(path) = find(&|path| source::language(path).is_some()) {
        format!("{path} is empty, or in a language that needs a bot.toml\nCheck it, or {ADD_BOT_FILE}")
    } else if files.own().next().is_some() {
        format!("it holds no program, only {}\nHand in the bot's source code.", listed(files.own()))
    } else {
        "it is empty\nHand in the bot's source code.".into()
    }
}

/// Such as `bot.py.txt`.
pub(super) fn is_source_saved_as_text(path: &str) -> bool {
    has_suffix(path, &["txt", "rtf"]) && source::language(&path[..path.len() - ".txt".len()]).is_some()
}
