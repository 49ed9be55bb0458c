//! Bots as they are given on the command line.

use std::path::{self, Path};

use referee_bots::Builtin;

use super::bots::{default_name, name_or_bot};
use super::command::{Intake, absolute_folder, split_command};
use super::params;
use super::variant::{Variant, parse_values};
use crate::error::{Error, Result};
use crate::prepare;
use crate::prepare::intake::{self, Original};
use crate::spec::{BOT_FILE, BotSpec, Command, Kind, Values};
use crate::text::{self, Untrusted};

/// Reads each argument as a builtin, a submission or a command, in that order. Repeated names get `-2`, `-3`, ...
/// `read_first` may know an argument as something else.
pub(crate) fn bots_from_arguments(
    arguments: &[String],
    read_first: &mut dyn FnMut(&str) -> Result<Option<BotSpec>>,
) -> Result<Vec<BotSpec>> {
    let here = absolute_folder(Path::new(""))?;
    let mut unnumbered = Vec::new();
    for argument in arguments {
        unnumbered.push(read_first(argument)?.map_or_else(|| read(argument, &here), Ok)?);
    }
    let mut bots: Vec<BotSpec> = Vec::new();
    for (bot, argument) in unnumbered.iter().zip(arguments) {
        let has_namesake = unnumbered.iter().any(|other| other.name == bot.name && other.kind != bot.kind);
        let argument = has_namesake.then(|| argument.as_str().into());
        add_bot(&mut bots, BotSpec { argument, ..bot.clone() });
    }
    Ok(bots)
}

/// Adds a bot, with a number after its name if that is taken.
pub fn add_bot(bots: &mut Vec<BotSpec>, bot: BotSpec) {
    let mut name = bot.name.clone();
    let mut number = 2;
    while bots.iter().any(|other| other.name == name) {
        name = format!("{}-{number}", bot.name.raw()).into();
        number += 1;
    }
    bots.push(BotSpec { name, ..bot });
}

fn read(argument: &str, here: &Path) -> Result<BotSpec> {
    if let Some(builtin) = Builtin::named(argument) {
        return Ok(BotSpec::builtin(builtin.name));
    }
    if let Some(Variant { path, name, suffix, values, checkout }) = Variant::parse(argument)? {
        let mut command = take(&path, &name, here)?;
        let refuse = |why: String| Error::Input(format!("{}: {why}", text::escape(argument)));
        set_each(&mut command, &values).map_err(refuse)?;
        if let Some(checkout) = checkout {
            checkout.keep_from_working_tree(&mut command).map_err(refuse)?;
        }
        return Ok(BotSpec::new(Untrusted::name(&format!("{}{suffix}", name.raw())), Kind::Command(command)));
    }
    let mut path = Path::new(argument);
    if path.ends_with(BOT_FILE) && path.is_file() {
        path = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    }
    // A file that can be run as it stands is a command.
    let is_program = || prepare::locate(&[argument.to_owned()], here, &Default::default()).is_ok();
    if path.is_dir() || (path.is_file() && intake::is_submission(path) && !is_program()) {
        // `.` and `..` have a name only once they are resolved.
        let resolved = if path.is_dir() { absolute_folder(path)? } else { path.to_owned() };
        let name = name_or_bot(intake::name_of(&resolved));
        let command = take(path, &name, here)?;
        return Ok(BotSpec::new(name, Kind::Command(command)));
    }
    let command = read_command(argument, here)?;
    Ok(BotSpec::new(default_name(&command), Kind::Command(command)))
}

/// Sets parameters from a list such as `HIT=5,GAP=0.2`.
pub(crate) fn set_values(command: &mut Command, list: &str) -> Result<()> {
    let refuse = |why: String| Error::Input(format!("{}: {why}", text::escape(list)));
    set_each(command, &parse_values(list).map_err(refuse)?).map_err(refuse)
}

fn set_each(command: &mut Command, values: &Values) -> Result<(), String> {
    for (parameter, value) in values {
        params::set(&mut command.params, parameter, value)
            .map_err(|(problem, advice)| format!("{problem}; {advice}"))?;
    }
    Ok(())
}

fn take(path: &Path, name: &Untrusted, here: &Path) -> Result<Command> {
    let taken = Intake { beside: here, given: None }.take(&Original::InContext(path.to_owned()), name)?;
    taken.map_err(|why| Error::Input(format!("{} cannot run: {why}", text::path(path))))
}

pub(super) fn read_command(argument: &str, here: &Path) -> Result<Command> {
    let path = Path::new(argument);
    let argv =
        if path.is_file() { vec![argument.to_owned()] } else { split_command(argument).map_err(Error::Input)? };
    let command = Command { argv, dir: here.to_owned(), ..Command::default() };
    let is_one_word = command.argv.len() <= 1 && !argument.contains(path::is_separator) && !path.exists();
    if is_one_word && prepare::locate(&command.argv, here, &command.env).is_err() {
        return Err(unknown_bot(argument, here));
    }
    Ok(command)
}

fn unknown_bot(argument: &str, here: &Path) -> Error {
    let builtins = || Builtin::ALL.iter().map(|builtin| builtin.name);
    let guess = text::closest(argument, builtins()).map(|name| format!("Did you mean {name}? ")).unwrap_or_default();
    Error::Input(format!(
        "`{}` is not a builtin, a file or folder in {}, or a program on PATH\n{guess}A builtin is {}.",
        text::escape(argument),
        text::path(here),
        text::alternatives(builtins())
    ))
}
