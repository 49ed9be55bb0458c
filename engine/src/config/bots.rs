//! The `[[bot]]` tables of a tournament file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use referee_bots::Builtin;

use super::command::{Intake, absolute_folder, apply_command_keys, read_bot_file};
use super::keys;
use super::table::{Field, Table};
use crate::error::{Error, Result};
use crate::prepare::Language;
use crate::prepare::intake::{self, Original};
use crate::spec::{BOT_FILE, BotSpec, Command, Kind, MAX_BOTS, Values, values_text};
use crate::system::RealPath;
use crate::text::{self, Untrusted};

const MAX_WORDS_BEFORE_SCRIPT: usize = 3;
const MAX_NAME_CHARS: usize = 100;

/// A bot that has a `[[bot]]` table.
pub(super) struct ListedBot {
    pub(super) spec: BotSpec,
    /// The folder or file that its `dir` names.
    pub(super) origin: Option<PathBuf>,
    /// Whether its table gives a `name`.
    pub(super) is_named: bool,
}

pub(super) fn read_all(tables: &[Field<'_>], folder: &Path) -> Result<Vec<ListedBot>> {
    if let Some(extra) = tables.get(MAX_BOTS) {
        return Err(too_many_bots(*extra));
    }
    let read = |field: &Field<'_>| read_bot(field, &field.table(keys::BOT)?, folder);
    let mut bots: Vec<ListedBot> = tables.iter().map(read).collect::<Result<_>>()?;
    let first_names: Vec<Untrusted> = bots.iter().map(|bot| bot.spec.name.clone()).collect();
    let mut names = BTreeSet::new();
    for (bot, field) in bots.iter_mut().zip(tables) {
        // Bots that run one script on different data files are named after those files.
        let has_namesake = first_names.iter().filter(|name| **name == bot.spec.name).count() > 1;
        let is_named_after_command = !bot.is_named && bot.origin.is_none();
        if has_namesake
            && is_named_after_command
            && let Some(file) = bot.spec.command().and_then(last_named_file).cloned()
        {
            bot.spec.name = name_after(Some(&file));
        }
        if !names.insert(bot.spec.name.clone()) {
            let problem = format!("two bots are named {}", bot.spec.name);
            let blamed = field.table(keys::BOT)?.get("name").unwrap_or(*field);
            return Err(blamed.error(&problem, "give each bot its own `name`"));
        }
    }
    Ok(bots)
}

pub(super) fn read_name(field: Field<'_>) -> Result<Untrusted> {
    let name = Untrusted::name(field.text()?);
    check_name(&name).map_err(|rule| field.error(&rule, ""))?;
    Ok(name)
}

/// Checks the length of a name. The error states the rule that it breaks.
pub(super) fn check_name(name: &Untrusted) -> Result<(), String> {
    match name.raw().chars().count() {
        1..=MAX_NAME_CHARS => Ok(()),
        _ => Err(format!("a name has 1 to {MAX_NAME_CHARS} characters")),
    }
}

pub(super) fn too_many_bots(field: Field<'_>) -> Error {
    let problem = format!("a tournament has at most {}", text::count(MAX_BOTS as u64, "bot"));
    field.error(&problem, "split the field into groups")
}

fn read_bot(field: &Field<'_>, table: &Table<'_>, folder: &Path) -> Result<ListedBot> {
    let mut bot = match read_builtin(table)? {
        Some(builtin) => ListedBot { spec: BotSpec::builtin(builtin), origin: None, is_named: false },
        None => read_program(field, table, folder)?,
    };
    let given_name = table.read("name", read_name)?;
    let values = given_values(table)?;
    if let Some(name) = given_name {
        bot.spec.name = name;
        bot.is_named = true;
    } else if !values.is_empty() {
        bot.spec.name = format!("{}:{}", bot.spec.name.raw(), values_text(&values)).into();
    }
    Ok(bot)
}

/// The name of the builtin that the table chooses, if it chooses one.
fn read_builtin(table: &Table<'_>) -> Result<Option<&'static str>> {
    let builtins: Vec<(&str, &str)> = Builtin::ALL.iter().map(|builtin| (builtin.name, builtin.name)).collect();
    let Some(builtin) = table.choice("builtin", &builtins)? else { return Ok(None) };
    for key in ["command", "dir", "root", "build", "env", "params"] {
        if let Some(extra) = table.get(key) {
            let advice = "remove it, or remove `builtin`; is a [[bot]] line missing?";
            return Err(extra.error(&format!("a builtin takes no `{key}`"), advice));
        }
    }
    Ok(Some(builtin))
}

/// Reads a bot that is no builtin, and names it after its `dir` or its command.
fn read_program(field: &Field<'_>, table: &Table<'_>, folder: &Path) -> Result<ListedBot> {
    let origin = table.read("dir", |dir| read_dir(dir, folder))?;
    let command = read_command(field, table, origin.as_deref(), folder)?;
    let name = match &origin {
        Some(origin) => name_or_bot(intake::name_of(origin)),
        None => default_name(&command),
    };
    Ok(ListedBot { spec: BotSpec::new(name, Kind::Command(command)), origin, is_named: false })
}

/// The parameters that the table sets to a plain number.
fn given_values(table: &Table<'_>) -> Result<Values> {
    let mut values = Values::new();
    for entry in table.read("params", |params| params.pairs())?.unwrap_or_default() {
        if let Ok(number) = entry.any_number() {
            values.insert(entry.key.to_owned(), number);
        }
    }
    Ok(values)
}

fn read_command(field: &Field<'_>, table: &Table<'_>, origin: Option<&Path>, folder: &Path) -> Result<Command> {
    let mut own = Command { dir: folder.to_owned(), ..Command::default() };
    apply_command_keys(&mut own, table)?;
    // The table is applied again below, once it is known which parameters the bot declares.
    own.params.clear();
    let given = if own.argv.is_empty() { None } else { Some(&own) };
    let mut command = match origin {
        None => own,
        Some(dir) if dir.is_dir() && (given.is_some() || dir.join(BOT_FILE).is_file()) => read_bot_file(dir)?,
        Some(origin) => {
            let original = Original::InContext(origin.into());
            let taken = Intake { beside: folder, given }.take(&original, &intake::name_of(origin))?;
            let mut command = taken
                .map_err(|why| field.error(&format!("this bot cannot run: {}", why.summary), &why.details.join(" ")))?;
            if given.is_some() {
                // The table gave the command, so intake had nothing to decide.
                command.chosen = None;
            }
            command
        }
    };
    apply_command_keys(&mut command, table)?;
    if let Some(field) = table.get("root") {
        let root = read_dir(field, folder)?;
        let depth = command.dir.ancestors().position(|above| above == root);
        command.depth =
            depth.ok_or_else(|| field.error("the bot is not inside this folder", "name one above its `dir`"))?;
    }
    if command.argv.is_empty() {
        let advice = "give it a `builtin`, a `command`, or a `dir` whose bot.toml has one";
        return Err(field.error("this bot has nothing to run", advice));
    }
    Ok(command)
}

fn read_dir(field: Field<'_>, folder: &Path) -> Result<PathBuf> {
    let written = field.text()?;
    if let Some(dir) = [folder.join(written), folder.join(written.trim())].iter().find(|dir| dir.is_dir()) {
        return absolute_folder(dir);
    }
    if let Ok(file) = folder.join(written).real_path()
        && intake::is_submission(&file)
    {
        return Ok(file);
    }
    let advice = if written.contains('\\') {
        "write paths with /"
    } else if written.starts_with(['~', '$']) {
        "no shell expands this: write the path out"
    } else {
        "paths are relative to the tournament file"
    };
    Err(field.error(&format!("there is no folder {}", folder.join(written).display()), advice))
}

/// The name of the script that an interpreter runs, or else of the program.
pub(super) fn default_name(command: &Command) -> Untrusted {
    let source = named_files(command).rfind(|word| Language::of_file(Path::new(word)).is_some());
    let script = source.or_else(|| named_files(command).find(|word| Language::of_interpreter(word).is_none()));
    name_after(script.or(command.argv.first()))
}

/// The files among a command's first words.
fn named_files(Command { argv, dir, .. }: &Command) -> impl DoubleEndedIterator<Item = &String> {
    argv.iter().take(MAX_WORDS_BEFORE_SCRIPT).filter(|word| dir.join(word).is_file())
}

fn last_named_file(command: &Command) -> Option<&String> {
    named_files(command).next_back()
}

fn name_after(file: Option<&String>) -> Untrusted {
    let stem = file.and_then(|file| Path::new(file).file_stem()).unwrap_or_default();
    name_or_bot(Untrusted::name(&stem.to_string_lossy()))
}

/// The name, or `bot` if it is empty.
pub(super) fn name_or_bot(name: Untrusted) -> Untrusted {
    if name.is_empty() { "bot".into() } else { name }
}
