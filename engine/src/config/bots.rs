//! Bots as people name them: a `[[bot]]` table, a folder's `bot.toml`, or a command-line argument.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use referee_bots::Builtin;
use unicode_normalization::UnicodeNormalization;

use super::settings::MAX_BOTS;
use super::source::Source;
use super::table::{Field, Table};
use super::{BotSpec, Command, Kind};
use crate::error::{Error, Result, cause};
use crate::text;

pub const BOT_FILE: &str = "bot.toml";
pub(super) const KEYS: &[&str] = &["name", "builtin", "command", "dir", "build", "env"];
const BOT_FILE_KEYS: &[&str] = &["command", "build", "env"];
const MAX_NAME_CHARS: usize = 100;

pub(super) fn read_all(tables: &[Field<'_>], folder: &Path) -> Result<Vec<BotSpec>> {
    if let Some(extra) = tables.get(MAX_BOTS) {
        return Err(one_too_many(*extra));
    }
    let mut names = HashSet::new();
    let read = |field: &Field<'_>| {
        let table = field.table(KEYS)?;
        let bot = read_bot(field, &table, folder)?;
        if !names.insert(bot.name.clone()) {
            let problem = format!("two bots are named {}", bot.name);
            return Err(table.get("name").unwrap_or(*field).error(&problem, "give each bot its own `name`"));
        }
        Ok(bot)
    };
    tables.iter().map(read).collect()
}

/// Each is a builtin's name, else a folder with a `bot.toml`, else a command. Equal names get `-2`, `-3`, ...
pub fn from_arguments(arguments: &[String]) -> Result<Vec<BotSpec>> {
    let here = absolute(Path::new(""))?;
    let mut bots: Vec<BotSpec> = Vec::new();
    for argument in arguments {
        let kind = from_argument(argument, &here)?;
        let base = default_name(&kind, here.join(argument).is_dir());
        let mut names = std::iter::once(base.clone()).chain((2..).map(|number| format!("{base}-{number}")));
        let name = names.find(|name| bots.iter().all(|bot| bot.name != *name)).unwrap_or_default();
        bots.push(BotSpec { name, kind });
    }
    Ok(bots)
}

/// Names that look alike are alike, however their accents were typed.
pub fn tidy_name(name: &str) -> String {
    name.trim().nfc().collect()
}

pub(super) fn read_name(field: Field<'_>) -> Result<String> {
    let name = tidy_name(field.text()?);
    check_name(&name).map_err(|rule| field.error(&rule, ""))?;
    Ok(name)
}

/// The error is the rule that the name breaks.
pub(super) fn check_name(name: &str) -> Result<(), String> {
    match name.chars().count() {
        1..=MAX_NAME_CHARS => Ok(()),
        _ => Err(format!("a name has 1 to {MAX_NAME_CHARS} characters")),
    }
}

pub(super) fn one_too_many(field: Field<'_>) -> Error {
    let problem = format!("a tournament has at most {}", text::count(MAX_BOTS as u64, "bot"));
    field.error(&problem, "split the field into groups")
}

pub(super) fn absolute(folder: &Path) -> Result<PathBuf> {
    let refuse = |why: &str| Error::Input(format!("cannot use the folder {}: {why}", text::path(folder)));
    let folder = Path::new(".").join(folder).canonicalize().map_err(|error| refuse(&cause(&error)))?;
    if folder.to_str().is_some() { Ok(folder) } else { Err(refuse("its path is not UTF-8\nRename it.")) }
}

fn read_bot(field: &Field<'_>, table: &Table<'_>, folder: &Path) -> Result<BotSpec> {
    let builtins: Vec<(&str, &str)> = Builtin::ALL.iter().map(|builtin| (builtin.name, builtin.name)).collect();
    let kind = match table.choice("builtin", &builtins)? {
        Some(builtin) => match ["command", "dir", "build", "env"].into_iter().find_map(|key| table.get(key)) {
            Some(extra) => {
                let advice = "remove it, or remove `builtin`; is a [[bot]] line missing?";
                return Err(extra.error(&format!("a builtin takes no `{}`", extra.key), advice));
            }
            None => Kind::Builtin(builtin.to_owned()),
        },
        None => {
            let mut command = match table.get("dir") {
                Some(dir) => read_folder(&read_dir(dir, folder)?)?,
                None => Command { dir: folder.to_owned(), ..Command::default() },
            };
            overlay(&mut command, table)?;
            if command.argv.is_empty() {
                return Err(field.error(
                    "this bot has nothing to run",
                    "give it a `builtin`, a `command`, or a `dir` whose bot.toml has one",
                ));
            }
            Kind::Command(command)
        }
    };
    let name = table.get("name").map(read_name).transpose()?;
    Ok(BotSpec { name: name.unwrap_or_else(|| default_name(&kind, table.get("dir").is_some())), kind })
}

fn read_dir(field: Field<'_>, folder: &Path) -> Result<PathBuf> {
    let written = field.text()?;
    let dir = [written, written.trim()].map(|dir| folder.join(dir)).into_iter().find(|dir| dir.is_dir());
    absolute(&dir.ok_or_else(|| {
        let advice =
            if written.contains('\\') { "write paths with /" } else { "paths are relative to the tournament file" };
        field.error(&format!("there is no folder {}", folder.join(written).display()), advice)
    })?)
}

/// What a folder's `bot.toml` says, if it has one.
fn read_folder(dir: &Path) -> Result<Command> {
    let mut command = Command { dir: dir.to_owned(), ..Command::default() };
    let path = dir.join(BOT_FILE);
    // Reading a named pipe would hang.
    if path.is_file() {
        let source = Source::read(&path)?;
        overlay(&mut command, &Table::new(&source, &source.parse()?, BOT_FILE_KEYS)?)?;
    }
    Ok(command)
}

/// A folder that must say by itself how to run its bot.
pub(super) fn read_bot_folder(dir: &Path) -> Result<Command> {
    let command = read_folder(&absolute(dir)?)?;
    if command.argv.is_empty() {
        let path = dir.join(BOT_FILE);
        let problem = if path.is_file() { "has no `command`" } else { "is missing" };
        return Err(Error::Input(format!(
            "{} {problem}\nIt needs a line such as: command = \"python3 bot.py\"",
            text::path(&path)
        )));
    }
    Ok(command)
}

fn overlay(command: &mut Command, table: &Table<'_>) -> Result<()> {
    if let Some(field) = table.get("command") {
        command.argv = read_argv(field)?;
    }
    if let Some(field) = table.get("build") {
        command.build = Some(read_argv(field)?);
    }
    for variable in table.get("env").map(|env| env.pairs()).transpose()?.unwrap_or_default() {
        if variable.key.is_empty() || variable.key.contains(['=', '\0']) {
            return Err(variable.error(&format!("{:?} cannot name an environment variable", variable.key), ""));
        }
        command.env.insert(variable.key.to_owned(), variable.scalar()?);
    }
    Ok(())
}

fn read_argv(field: Field<'_>) -> Result<Vec<String>> {
    let argv = if field.is_text() {
        split(field.text()?).map_err(|(problem, advice)| field.error(&problem, advice))?
    } else {
        field.list("a command in quotes, or a list of its words")?.iter().map(Field::scalar).collect::<Result<_>>()?
    };
    if argv.first().is_none_or(String::is_empty) { Err(field.error("the command is empty", "")) } else { Ok(argv) }
}

/// Splits as a shell would, and refuses what only a shell could run. The error is a problem and advice.
fn split(command: &str) -> Result<Vec<String>, (String, &'static str)> {
    let unclosed = || ("the command has an unclosed quote".into(), "close it, or put a backslash before it");
    let words = shlex::split(command).ok_or_else(unclosed)?;
    let is_operator = |word: &str| {
        let is_redirection = word.trim_start_matches(['1', '2', '&']).starts_with(['<', '>']);
        (is_redirection || matches!(word, "|" | "||" | "&" | "&&" | ";"))
            && command.split_whitespace().any(|bare| bare == word)
    };
    if let Some(operator) = words.iter().find(|word| is_operator(word)) {
        return Err((
            format!("commands run without a shell, so `{operator}` would not work"),
            "wrap the command in sh -c '...'",
        ));
    }
    if words.iter().any(|word| word.starts_with(['“', '‘', '„'])) {
        return Err(("the command has curly quotes".into(), "retype them as straight ones"));
    }
    if command.contains('\u{a0}') {
        return Err(("the command has a non-breaking space".into(), "retype its spaces"));
    }
    Ok(words)
}

fn from_argument(argument: &str, here: &Path) -> Result<Kind> {
    let path = Path::new(argument);
    if let Some(builtin) = Builtin::named(argument) {
        return Ok(Kind::Builtin(builtin.name.into()));
    }
    if path.is_dir() {
        return read_bot_folder(path).map(Kind::Command);
    }
    let argv = match path.is_file() {
        true => vec![argument.to_owned()],
        false => {
            split(argument).map_err(|(problem, advice)| Error::Input(format!("{}: {advice}", text::inert(&problem))))?
        }
    };
    let command = Command { argv, dir: here.to_owned(), ..Command::default() };
    let is_one_word = command.argv.len() <= 1 && !argument.contains('/') && !path.exists();
    if is_one_word && crate::process::locate(&command.argv, here, &command.env).is_err() {
        let builtins = || Builtin::ALL.iter().map(|builtin| builtin.name);
        let guess =
            text::closest(argument, builtins()).map(|name| format!("Did you mean {name}? ")).unwrap_or_default();
        return Err(Error::Input(format!(
            "`{}` is not a builtin, a folder in {} or a program on PATH\n{guess}A builtin is {}.",
            text::inert(argument),
            text::path(here),
            text::alternatives(builtins())
        )));
    }
    Ok(Kind::Command(command))
}

/// The builtin's name, the folder's, or the script's.
fn default_name(kind: &Kind, has_own_folder: bool) -> String {
    let name = match kind {
        Kind::Builtin(name) => return name.clone(),
        Kind::Person => None,
        Kind::Command(command) if has_own_folder => command.dir.file_name(),
        Kind::Command(Command { argv, dir, .. }) => {
            let script = argv.iter().take(3).rfind(|word| dir.join(word).is_file());
            script.or(argv.first()).and_then(|word| Path::new(word).file_stem())
        }
    };
    let name = tidy_name(&name.unwrap_or_default().to_string_lossy());
    if name.is_empty() { "bot".into() } else { name }
}
