//! Saying why no bot was found in a submission, or more than one.

use super::files::Files;
use super::paths::{depth, has_suffix, stem};
use super::refusal::{Refusal, listed, shown};
use super::source;
use super::sources::Sources;
use crate::prepare::binary;

const ADD_BOT_FILE: &str = "add a bot.toml that says how to run it, as in: command = \"PROGRAM FILE\"";

pub(super) fn several_bots(paths: &[&str]) -> Refusal {
    format!("it holds several bots: {}\nHand in only one.", listed(paths))
}

pub(super) fn several_candidates(names: &[String]) -> Refusal {
    format!("several programs could be the bot: {}\nRemove the others, or {ADD_BOT_FILE}", listed(names))
}

/// Says what was found instead of a bot.
pub(super) fn nothing_to_run(files: &Files, sources: &Sources) -> Refusal {
    let find = |is_wanted: &dyn Fn(&str) -> bool| files.own().find(|path| is_wanted(path)).map(shown);
    let foreign = files.own().find_map(|path| Some((shown(path), binary::foreign(files.bytes(path))?)));
    if let Some(path) = find(&|path| has_suffix(path, &["ipynb"])) {
        format!("{path} is a notebook, which cannot run as a bot\nExport it as a script (.py), and hand that in.")
    } else if let Some(path) = find(&is_source_saved_as_text) {
        format!("{path} has an extra suffix, perhaps from an editor\nRename it, so that it ends as source code does.")
    } else if let Some(refusal) = needs_bot_file(files) {
        refusal
    } else if let Some((path, system)) = foreign {
        format!("{path} {}", binary::explain(system))
    } else if sources.is_partial() {
        format!("it has too much source code to search for the bot\nTo name the bot, {ADD_BOT_FILE}")
    } else if let Some(path) = find(&|path| has_suffix(path, &["c", "cpp", "cc", "cxx", "java", "rs", "go"])) {
        format!("no file has a `main` function, not even {path}\nHand in the whole program.")
    } else if let Some(path) = find(&|path| sources.has(path) && sources.text(path).trim().is_empty()) {
        format!("{path} is empty\nHand in the bot's source code.")
    } else if files.own().next().is_some() {
        format!("it holds no program, only {}\nHand in the bot's source code, or {ADD_BOT_FILE}", listed(files.own()))
    } else {
        "it is empty\nHand in the bot's source code.".into()
    }
}

/// Names the language, and shows a `bot.toml` for its likeliest file.
fn needs_bot_file(files: &Files) -> Option<Refusal> {
    let with_example = |path| Some((path, source::language(path)?, source::language(path)?.example?));
    let code = files.own().filter(|path| source::is_code(path)).filter_map(with_example);
    let (path, language, example) = code.min_by_key(|&(path, language, _)| {
        let is_for_building = language.names[0] == "shell" || path.ends_with(".gradle.kts");
        let is_named_as_main = ["bot", "main", "program", "index"].contains(&stem(path).to_lowercase().as_str());
        (is_for_building, source::is_test(path), !is_named_as_main, depth(path))
    })?;
    let example = example.replace("STEM", &shown(stem(path))).replace("FILE", &shown(path));
    let lines: Vec<String> = example.lines().map(|line| format!("  {line}")).collect();
    Some(format!(
        "it is written in {}, which needs a bot.toml\nPut one at its top that says how to run it, such as:\n{}",
        language.title,
        lines.join("\n")
    ))
}

/// Such as `bot.py.txt`.
pub(super) fn is_source_saved_as_text(path: &str) -> bool {
    has_suffix(path, &["txt", "rtf"]) && source::language(&path[..path.len() - ".txt".len()]).is_some()
}
