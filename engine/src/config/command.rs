//! A bot's command: from a table's keys, from a `bot.toml`, or from what intake makes of a submission.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::source::{MAX_BOT_FILE_KIB, Source};
use super::table::{Field, Table};
use super::{keys, params};
use crate::error::{Error, Result, cause};
use crate::prepare::Reach;
use crate::prepare::intake::{self, COPIES_FOLDER, Original, Recipe, Submission};
use crate::spec::{BOT_FILE, Command, Values};
use crate::system::RealPath;
use crate::text::{self, Explanation, Untrusted};

/// Where submissions are copied to, and how they are run.
#[derive(Clone, Copy)]
pub(super) struct Intake<'a> {
    /// The folder in which the folder of copies is made.
    pub(super) beside: &'a Path,
    /// The organiser's `[entry]`.
    pub(super) given: Option<&'a Command>,
}

impl Intake<'_> {
    /// The command that runs a submission. Unless it is a folder with a `bot.toml`, it runs in a copy.
    ///
    /// The inner error says what is wrong with the submission. The outer error is a failure of the referee.
    pub(super) fn take(self, original: &Original, name: &Untrusted) -> Result<Result<Command, Explanation>> {
        let refusal = |error: Error| Explanation::from(error.to_string());
        if let Original::Alone(dir) | Original::InContext(dir) = original
            && dir.join(BOT_FILE).is_file()
            && !only_includes(&dir.join(BOT_FILE))
            // A path is stored as JSON, so a folder whose name is not UTF-8 plays from a copy.
            && dir.file_name().is_none_or(|name| name.to_str().is_some())
        {
            let command = absolute_folder(dir).and_then(|dir| read_bot_file(&dir));
            return Ok(command.and_then(|command| require_command(command, BOT_FILE)).map_err(refusal));
        }
        let submission = match Submission::read(original, self.given) {
            Ok(submission) => submission,
            Err(why) => return Ok(Err(why)),
        };
        let command = match of_submission(&submission, self.given) {
            Ok(command) => command,
            Err(error) => return Ok(Err(refusal(error))),
        };
        let copy = intake::copy_into(&self.beside.join(COPIES_FOLDER), name, &submission)?;
        Ok(Ok(command.inside(&copy)))
    }
}

fn only_includes(bot_file: &Path) -> bool {
    let is_short = bot_file.metadata().is_ok_and(|about| about.len() <= MAX_BOT_FILE_KIB << 10);
    is_short && std::fs::read(bot_file).is_ok_and(|bytes| intake::only_includes(&bytes))
}

/// A submission's command. Its `dir` is relative to the top of the submission.
pub(super) fn of_submission(submission: &Submission, given: Option<&Command>) -> Result<Command> {
    let dir = PathBuf::from(submission.folder());
    let command = match submission.recipe() {
        Recipe::BotFile(name) => {
            let source = Source::of_bytes(&dir.join(name), submission.file(name), MAX_BOT_FILE_KIB)?;
            require_command(of_bot_file(&dir, &source)?, name)?
        }
        Recipe::Given => Command { dir, ..given.cloned().unwrap_or_default() },
        Recipe::Recognised { build, argv } => {
            Command { argv: argv.clone(), build: build.clone(), dir, ..Command::default() }
        }
    };
    Ok(Command { chosen: describe_choice(submission), ..command })
}

/// How intake decided to run a submission, in words. A `bot.toml` at its top leaves nothing to decide.
fn describe_choice(submission: &Submission) -> Option<Untrusted> {
    let folder = submission.folder();
    let how = match submission.recipe() {
        Recipe::BotFile(name) if name == BOT_FILE && folder.is_empty() => return None,
        Recipe::BotFile(name) => format!("follows its {name}"),
        Recipe::Given => "follows [entry]".to_owned(),
        Recipe::Recognised { build, argv } => {
            let quoted = |words| format!("`{}`", text::shorten(&text::shell_command(words), 200));
            let built = build.as_deref().map(|build| format!("is built with {} and ", quoted(build)));
            let lacked = if submission.file(BOT_FILE).is_empty() { BOT_FILE } else { "`command`" };
            format!("has no {lacked}, so it {}runs {}", built.unwrap_or_default(), quoted(argv))
        }
    };
    let description = if folder.is_empty() { how } else { format!("{how} in {folder}") };
    Some(description.into())
}

/// Makes these values the defaults in a submission's `bot.toml`.
pub(super) fn set_defaults(submission: &mut Submission, values: &Values) -> Result<()> {
    if values.is_empty() {
        return Ok(());
    }
    let Recipe::BotFile(name) = submission.recipe().clone() else {
        return Err(Error::Input(format!("it has no {BOT_FILE}, so it has no parameters")));
    };
    let source = Source::of_bytes(Path::new(&name), submission.file(&name), MAX_BOT_FILE_KIB)?;
    let edited = params::with_defaults(&source, values)?;
    submission.replace_file(&name, edited.into());
    Ok(())
}

pub(super) fn absolute_folder(folder: &Path) -> Result<PathBuf> {
    let refuse = |why: &str| Error::Input(format!("cannot use the folder {}: {why}", text::path(folder)));
    let folder = Path::new(".").join(folder).real_path().map_err(|error| refuse(&cause(&error)))?;
    if folder.to_str().is_some() { Ok(folder) } else { Err(refuse("its path is not UTF-8\nRename it.")) }
}

/// What a folder's `bot.toml` says, if it has one.
pub(super) fn read_bot_file(dir: &Path) -> Result<Command> {
    let path = dir.join(BOT_FILE);
    if Reach::ANYWHERE.has_file(&path) {
        of_bot_file(dir, &Source::read(&path, MAX_BOT_FILE_KIB)?)
    } else {
        Ok(Command { dir: dir.to_owned(), ..Command::default() })
    }
}

fn of_bot_file(dir: &Path, source: &Source) -> Result<Command> {
    let mut command = Command { dir: dir.to_owned(), ..Command::default() };
    let parsed = source.parse()?;
    let table = Table::new(source, &parsed, keys::IN_BOT_FILE)?;
    apply_command_keys(&mut command, &table)?;
    command.is_env_own = true;
    table.read("include", check_includes)?;
    if let Some(field) = table.get("command") {
        params::check_placeholders(&command.params, &command.argv, field)?;
    }
    Ok(command)
}

/// Intake has read the list itself, as it decides which files there are.
fn check_includes(field: Field<'_>) -> Result<()> {
    let includes = field.texts("a list of files and folders, such as [\"weights.npz\"]")?;
    if includes.len() > intake::MAX_INCLUDES {
        let problem = format!("`include` has at most {} entries", intake::MAX_INCLUDES);
        return Err(field.error(&problem, "name their folder instead"));
    }
    for include in includes {
        intake::check_include(include.text()?).map_err(|(problem, advice)| include.error(problem, advice))?;
    }
    Ok(())
}

fn require_command(command: Command, file: &str) -> Result<Command> {
    if command.argv.is_empty() {
        let advice = "It needs a line such as: command = \"python3 bot.py\"";
        return Err(Error::Input(format!("{} has no `command`\n{advice}", text::path(&command.dir.join(file)))));
    }
    Ok(command)
}

/// Reads the organiser's `[entry]`.
pub(super) fn read_entry(field: Field<'_>) -> Result<Command> {
    let mut command = Command::default();
    apply_command_keys(&mut command, &field.table(keys::ENTRY)?)?;
    if command.argv.is_empty() {
        return Err(field.error("[entry] has no `command`", "add a line: command = \"python3 bot.py\""));
    }
    Ok(command)
}

pub(super) fn apply_command_keys(command: &mut Command, table: &Table<'_>) -> Result<()> {
    if let Some(field) = table.get("command") {
        command.argv = read_argv(field)?;
    }
    if let Some(field) = table.get("build") {
        command.build = Some(read_argv(field)?);
    }
    for variable in table.read("env", |env| env.pairs())?.unwrap_or_default() {
        if variable.key.is_empty() || variable.key.contains(['=', '\0']) {
            return Err(variable.error(&format!("{:?} cannot name an environment variable", variable.key), ""));
        }
        command.is_env_own = false;
        command.env.insert(variable.key.to_owned(), variable.scalar()?);
    }
    if let Some(field) = table.get("params") {
        params::apply(&mut command.params, field)?;
    }
    Ok(())
}

fn read_argv(field: Field<'_>) -> Result<Vec<String>> {
    let argv = if field.is_text() {
        split(field.text()?).map_err(|(problem, advice)| field.error(&problem, advice))?
    } else {
        field.list("a command in quotes, or a list of its words")?.iter().map(Field::scalar).collect::<Result<_>>()?
    };
    if argv.first().is_none_or(String::is_empty) {
        return Err(field.error("the command is empty", ""));
    }
    Ok(argv)
}

/// For a command that is given as a flag's value. The error has the problem and advice.
pub fn split_command(command: &str) -> Result<Vec<String>, String> {
    split(command).map_err(|(problem, advice)| format!("{}: {advice}", text::escape(&problem)))
}

/// Splits as a shell would, and refuses what only a shell could run. The error is a problem and advice.
pub(super) fn split(command: &str) -> Result<Vec<String>, (String, &'static str)> {
    let unclosed = || ("the command has an unclosed quote".into(), "close it, or put a backslash before it");
    let words = if cfg!(windows) { split_keeping_backslashes(command) } else { shlex::split(command) };
    let words = words.ok_or_else(unclosed)?;
    let unquoted: HashSet<&str> = command.split_whitespace().collect();
    let is_operator = |word: &str| {
        let is_redirection = word.trim_start_matches(['1', '2', '&']).starts_with(['<', '>']);
        (is_redirection || matches!(word, "|" | "||" | "&" | "&&" | ";")) && unquoted.contains(word)
    };
    if let Some(operator) = words.iter().find(|word| is_operator(word)) {
        let problem = format!("commands run without a shell, so `{operator}` would not work");
        let advice = if cfg!(windows) { "put the command in a .cmd file" } else { "wrap the command in sh -c '...'" };
        return Err((problem, advice));
    }
    if words.iter().any(|word| word.starts_with(['“', '‘', '„'])) {
        return Err(("the command has curly quotes".into(), "retype them as straight ones"));
    }
    if command.contains('\u{a0}') {
        return Err(("the command has a non-breaking space".into(), "retype its spaces"));
    }
    Ok(words)
}

/// As on Windows, a backslash is part of a path unless it stands before a double quote.
fn split_keeping_backslashes(command: &str) -> Option<Vec<String>> {
    // No argument can hold a NUL, so it stands in for the backslash while the words are split.
    let hidden = command.replace('\\', "\0").replace("\0\"", "\\\"");
    Some(shlex::split(&hidden)?.iter().map(|word| word.replace('\0', "\\")).collect())
}
