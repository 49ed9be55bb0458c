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
    let (first_names, mut names) = (Vec::from_iter(bots.iter().map(|bot| bot.spec.name.clone())), BTreeSet::new());
    for (bot, field) in bots.iter_mut().zip(tables) {
        // Bots that run one script on different data files are told apart by those.
        let has_namesake = first_names.iter().filter(|name| **name == bot.spec.name).count() > 1;
        let command = bot.spec.command().filter(|_| has_namesake && !bot.is_named && bot.origin.is_none());
        if let Some(file) = command.and_then(|command| named_files(command).next_back()) {
            bot.spec.name = name_after(Some(file));
        }
        if !names.insert(bot.spec.name.clone()) {
            let (problem, name) =
                (format!("two bots are named {}", bot.spec.name), field.table(keys::BOT)?.get("name"));
            return Err(name.unwrap_or(*field).error(&problem, "give each bot its own `name`"));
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
    let builtins: Vec<(&str, &str)> = Builtin::ALL.iter().map(|builtin| (builtin.name, builtin.name)).collect();
    let (default, kind, origin) = match table.choice("builtin", &builtins)? {
        Some(builtin) => {
            if let Some(extra) = ["command", "dir", "build", "env", "params"].into_iter().find_map(|key| table.get(key))
            {
                let advice = "remove it, or remove `builtin`; is a [[bot]] line missing?";
                return Err(extra.error(&format!("a builtin takes no `{}`", extra.key), advice));
            }
            (builtin.into(), Kind::Builtin(builtin.to_owned()), None)
        }
        None => {
            let origin = table.read("dir", |dir| read_dir(dir, folder))?;
            let command = read_command(field, table, origin.as_deref(), folder)?;
            (origin.as_deref().map_or_else(|| default_name(&command), intake::name_of), Kind::Command(command), origin)
        }
    };
    let name = table.read("name", read_name)?;
    let mut default = if default.is_empty() { "bot".into() } else { default };
    let entries = table.read("params", |params| params.pairs())?.unwrap_or_default();
    let values: Values = entries.iter().filter_map(|it| Some((it.key.to_owned(), it.any_number().ok()?))).collect();
    if !values.is_empty() {
        default = format!("{}:{}", default.raw(), values_text(&values)).into();
    }
    Ok(ListedBot { is_named: name.is_some(), spec: BotSpec::new(name.unwrap_or(default), kind), origin })
}

fn read_command(field: &Field<'_>, table: &Table<'_>, origin: Option<&Path>, folder: &Path) -> Result<Command> {
    let mut own = Command { dir: folder.to_owned(), ..Command::default() };
    apply_command_keys(&mut own, table)?;
    // The table is applied again below, once it is known which parameters the bot declares.
    own.params.clear();
    let given = Some(&own).filter(|own| !own.argv.is_empty());
    let mut command = match origin {
        None => own,
        Some(dir) if dir.is_dir() && (given.is_some() || dir.join(BOT_FILE).is_file()) => read_bot_file(dir)?,
        Some(origin) => {
            let taken =
                Intake { beside: folder, given }.take(&Original::InContext(origin.into()), &intake::name_of(origin))?;
            let mut command = taken
                .map_err(|why| field.error(&format!("this bot cannot run: {}", why.summary), &why.details.join(" ")))?;
            command.chosen.take_if(|_| given.is_some());
            command
        }
    };
    apply_command_keys(&mut command, table)?;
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
    if let Some(file) = folder.join(written).real_path().ok().filter(|file| intake::is_submission(file)) {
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

fn name_after(file: Option<&String>) -> Untrusted {
    let name =
        Untrusted::name(&file.and_then(|file| Path::new(file).file_stem()).unwrap_or_default().to_string_lossy());
    if name.is_empty() { "bot".into() } else { name }
}
