//! What `referee ladder add` is given: builtins, submissions, commands, and whole folders of submissions.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use referee_bots::Builtin;

use super::arguments::read_command;
use super::command::{absolute_folder, of_submission, set_defaults};
use super::ladder_file::LadderFile;
use super::roster::RosterFile;
use super::search::{Found, classify_all};
use super::variant::Variant;
use super::{bots, matching};
use crate::error::{Error, Result, cause};
use crate::prepare::Language;
use crate::prepare::intake::{self, Ignored, Original, Submission};
use crate::spec::{BOT_FILE, Command, Member, Values};
use crate::system::RealPath;
use crate::text::{self, Explanation, Untrusted};

/// A bot that is to be added. Its files have not been read yet.
pub struct Candidate {
    pub name: Untrusted,
    pub content: Content,
}

pub enum Content {
    Builtin(Builtin),
    Files {
        original: Original,
        /// The command to use if the files have no `bot.toml`.
        given: Option<Command>,
        /// Whether `given` is used even if they have one.
        is_forced: bool,
    },
    /// A submission in whose `bot.toml` these values become the defaults.
    Variant(Original, Values),
    /// It becomes a rejected version, so that the marks can show why.
    Unusable(Explanation),
    /// It cannot become a version under this name.
    Refused(Explanation),
}

impl Content {
    /// Reads a submission as a ladder keeps it. The command's `dir` is relative to the top of the submission.
    pub fn read(
        original: &Original,
        given: Option<&Command>,
        is_forced: bool,
    ) -> Result<(Submission, Command), Explanation> {
        Content::with_command(Submission::read(original, given)?, given, is_forced)
    }

    pub fn read_variant(original: &Original, values: &Values) -> Result<(Submission, Command), Explanation> {
        Content::with_values(Submission::read(original, None)?, values)
    }

    /// Reads a BOT as `submit` sends it: as a ladder keeps it, and also without what git ignores.
    /// `is_own` is false if its folder may be a stranger's. The outer error is about the argument itself.
    pub fn read_to_send(argument: &str, is_own: bool) -> Result<Result<Submission, Explanation>> {
        let by_git = Ignored::LeftOut { is_own };
        let (path, values, ignored) = match Variant::parse(argument)? {
            // All that is in a commit is tracked.
            Some(Variant { path, values, suffix, .. }) if suffix.starts_with('@') => (path, values, Ignored::Kept),
            Some(Variant { path, values, .. }) => (path, values, by_git),
            None => (path_of(argument), Values::new(), by_git),
        };
        if !path.exists() {
            return Ok(Err("there is no such file or folder\nName a bot's folder, archive or source file.".into()));
        }
        let read = Submission::read_with(&Original::InContext(path), None, ignored);
        Ok(read.and_then(|submission| Content::with_values(submission, &values)).map(|(submission, _)| submission))
    }

    fn with_values(mut submission: Submission, values: &Values) -> Result<(Submission, Command), Explanation> {
        set_defaults(&mut submission, values).map_err(|error| error.to_string())?;
        Content::with_command(submission, None, false)
    }

    fn with_command(
        mut submission: Submission,
        given: Option<&Command>,
        is_forced: bool,
    ) -> Result<(Submission, Command), Explanation> {
        let command = match given {
            Some(given) if is_forced => given.clone(),
            _ => of_submission(&submission, given).map_err(|error| error.to_string())?,
        };
        if command.build.is_some() {
            submission.drop_build_products();
        }
        let left_out = submission.left_out_that_may_matter().map(Box::new);
        Ok((submission, Command { left_out, ..command }))
    }
}

/// The bots that the arguments stand for, and whether they are a whole class.
///
/// With a `name`, there must be just one, and a folder is never taken for a whole class.
/// `skip` is called with each path that is no submission, and the reason.
pub fn candidates(
    arguments: &[String],
    name: Option<&str>,
    file: &LadderFile,
    roster: Option<&RosterFile>,
    skip: &dyn Fn(&Path, &str),
) -> Result<(Vec<Candidate>, bool)> {
    let mut all = Vec::new();
    let mut named_paths = Vec::new();
    let mut found = Vec::new();
    for argument in arguments {
        let path = path_of(argument);
        if let Some(builtin) = Builtin::named(argument) {
            all.push(Candidate { name: builtin.name.into(), content: Content::Builtin(builtin) });
        } else if let Some(Variant { path, name, values, .. }) = Variant::parse(argument)? {
            all.push(Candidate { name, content: Content::Variant(Original::InContext(path), values) });
        } else if !path.exists() {
            all.push(of_command(argument)?);
        } else if name.is_none()
            && let Some(inside) = submissions_inside(&path)
        {
            found.extend(inside);
        } else if path.is_dir() {
            named_paths.push(absolute_folder(&path)?);
        } else {
            named_paths.push(path);
        }
    }
    let has_folder_of_many = !found.is_empty() || is_listing_of_folder(arguments);
    found.extend(classify_named(&named_paths, arguments.len() == 1));
    let is_class = has_folder_of_many || found.iter().any(|found| found.platform().is_some());
    for submission in &mut found {
        if let Some(platform) = submission.platform() {
            submission.name = platform.lasting_name;
        }
    }
    if name.is_none()
        && let Some((roster, setting)) = roster.zip(file.roster.as_ref())
    {
        all.extend(apply_roster(roster, &setting.file, &mut found));
    }
    for Found { path, name, original } in found {
        match original {
            Ok(original) => {
                let content = Content::Files { original, given: file.entry.clone(), is_forced: false };
                all.push(Candidate { name, content });
            }
            Err(why) => skip(&path, &why),
        }
    }
    if let Some(name) = name {
        let [only] = &mut all[..] else {
            return Err(Error::Input("--name is for one bot\nAdd the others on their own.".into()));
        };
        only.name = Untrusted::name(name);
    }
    if all.is_empty() {
        return Err(Error::Input("none of these is a submission\nName a bot's folder, archive or source file.".into()));
    }
    refuse_bad_names(&mut all);
    Ok((all, is_class))
}

/// An argument as a path. A `bot.toml` stands for its folder.
fn path_of(argument: &str) -> PathBuf {
    let path = Path::new(argument);
    match path.parent() {
        Some(folder) if path.ends_with(BOT_FILE) && path.is_file() => Path::new(".").join(folder),
        _ => path.to_owned(),
    }
}

/// Whether the arguments are what a shell makes of `submissions/*`.
fn is_listing_of_folder(arguments: &[String]) -> bool {
    const FEWEST: usize = 3;
    let folder_of = |argument| Path::new(argument).parent().filter(|folder| folder.file_name().is_some());
    let first = arguments.first().and_then(folder_of);
    arguments.len() >= FEWEST && first.is_some() && arguments.iter().all(|argument| folder_of(argument) == first)
}

/// Classifies paths that were named one by one. A file among them brings along what it uses from its folder.
fn classify_named(paths: &[PathBuf], is_only_argument: bool) -> Vec<Found> {
    let mut found = classify_all(paths);
    for named in &mut found {
        let is_read_in_context = match named.original {
            // A platform's file lies among the files of other students.
            Ok(Original::Alone(_)) => named.platform().is_none(),
            Ok(_) => false,
            // The only argument is tried, whatever it looks like.
            Err(_) => is_only_argument,
        };
        if is_read_in_context {
            named.original = Ok(Original::InContext(named.path.clone()));
        }
    }
    found
}

/// Gives the submissions their public names. Those that the roster leaves in doubt are taken out, and returned.
fn apply_roster(roster: &RosterFile, path: &Path, found: &mut Vec<Found>) -> Vec<Candidate> {
    let mut doubtful = Vec::new();
    for Member { bot, values, problem } in matching::apply(roster, found).members {
        let Some(problem) = problem else { continue };
        let own: Vec<Found> = found.extract_if(.., |found| found.name == bot && found.original.is_ok()).collect();
        let has_no_row = values.is_empty();
        let add_row =
            if has_no_row { format!("Put the row right in {}, or add", text::path(path)) } else { "Add".into() };
        let why = || format!("{problem}\n{add_row} the right file alone, with --name.").into();
        if has_no_row {
            for submission in own {
                doubtful.push(Candidate { name: intake::name_of(&submission.path), content: Content::Refused(why()) });
            }
        } else if roster.rows.iter().any(|row| row.name == bot)
            && doubtful.iter().all(|other: &Candidate| other.name != bot)
        {
            doubtful.push(Candidate { name: bot, content: Content::Unusable(why()) });
        }
    }
    doubtful
}

/// Checks that a bot on a ladder can have this name. The error says why not.
pub fn check_bot_name(name: &Untrusted) -> Result<(), String> {
    bots::check_name(name)?;
    if name.raw().trim_matches('.').is_empty() || name.raw().contains(['/', '\\']) {
        Err("a name on a ladder is a part of an address, so it cannot have a slash or be only dots".into())
    } else if name.raw().contains('@') {
        Err("a name on a ladder cannot have an @, which marks a version".into())
    } else {
        Ok(())
    }
}

fn refuse_bad_names(all: &mut [Candidate]) {
    let mut counts: BTreeMap<Untrusted, usize> = BTreeMap::new();
    for candidate in all.iter() {
        *counts.entry(candidate.name.clone()).or_default() += 1;
    }
    for candidate in all {
        let twice = (counts[&candidate.name] > 1).then(|| "several of these have this name".to_owned());
        if let Some(why) = check_bot_name(&candidate.name).err().or(twice) {
            candidate.content = Content::Refused(format!("{why}\nAdd it alone, with --name.").into());
        }
    }
}

/// What is in a folder, if that is a whole class and not one bot with an old version or a backup beside it.
fn submissions_inside(folder: &Path) -> Option<Vec<Found>> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let inside = classify_all(&paths);
    if folder.join(BOT_FILE).exists() {
        return None;
    }
    let has_two_bots = || inside.iter().filter(|found| is_whole_bot(found)).nth(1).is_some();
    let is_class = inside.iter().any(|found| found.platform().is_some()) || has_two_bots();
    is_class.then_some(inside)
}

/// Whether it is a bot in its own right, and not a part of the bot in the folder above.
fn is_whole_bot(found: &Found) -> bool {
    let is_loose_code = found.path.is_file() && Language::of_file(&found.path).is_some();
    let is_part = ["src", "test", "tests", "lib", "bin", "old", "backup"].contains(&found.name.raw());
    if is_loose_code || is_part {
        return false;
    }
    let is_bot = |original| Submission::read(original, None).is_ok_and(|submission| submission.is_certain());
    found.path.join(BOT_FILE).is_file() || found.original.as_ref().is_ok_and(is_bot)
}

/// A command is kept with a copy of its script or program, and of the files beside it that this uses.
fn of_command(argument: &str) -> Result<Candidate> {
    let mut command = read_command(argument, &absolute_folder(Path::new(""))?)?;
    let name = bots::default_name(&command);
    let is_own = |word: &String| Path::new(word).is_file() && Language::of_interpreter(word).is_none();
    let Some(word) = command.argv.iter_mut().find(|word| is_own(word)) else {
        let advice = "Give the bot's folder, archive or source file.";
        return Err(Error::Input(format!(
            "`{}` names no file that a ladder could keep\n{advice}",
            text::escape(argument)
        )));
    };
    let path = Path::new(word).real_path();
    let path = path.map_err(|error| Error::Input(format!("cannot read {}: {}", text::escape(word), cause(&error))))?;
    *word = format!("./{}", path.file_name().unwrap_or_default().to_string_lossy());
    let given = Some(Command { dir: PathBuf::new(), ..command });
    Ok(Candidate { name, content: Content::Files { original: Original::InContext(path), given, is_forced: true } })
}
