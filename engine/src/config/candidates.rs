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
use super::{bots, matching, roster};
use crate::error::{Error, Result, cause};
use crate::prepare::Language;
use crate::prepare::intake::{self, Original, Submission};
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
    /// With the command that applies if it has no `bot.toml`, and whether that applies even if it has.
    Files {
        original: Original,
        given: Option<Command>,
        is_forced: bool,
    },
    /// A submission in whose `bot.toml` these values become the defaults.
    Variant(Original, Values),
    /// It becomes a rejected version, so that the marks have the reason.
    Unusable(Explanation),
    /// It cannot become a version under this name.
    Refused(Explanation),
}

impl Content {
    /// Reads a submission as a ladder keeps it. The command's `dir` is from the top of the submission.
    pub fn read(
        original: &Original,
        given: Option<&Command>,
        is_forced: bool,
    ) -> Result<(Submission, Command), Explanation> {
        Content::with_command(Submission::read(original, given)?, given, is_forced)
    }

    pub fn read_variant(original: &Original, values: &Values) -> Result<(Submission, Command), Explanation> {
        let mut submission = Submission::read(original, None)?;
        set_defaults(&mut submission, values).map_err(|error| error.to_string())?;
        Content::with_command(submission, None, false)
    }

    fn with_command(
        mut submission: Submission,
        given: Option<&Command>,
        is_forced: bool,
    ) -> Result<(Submission, Command), Explanation> {
        let command = match given.filter(|_| is_forced) {
            Some(given) => given.clone(),
            None => of_submission(&submission, given).map_err(|error| error.to_string())?,
        };
        if command.build.is_some() {
            submission.drop_build_products();
        }
        Ok((submission, command))
    }
}

/// `name` is for a single argument, which is then never taken for several bots. `skip` hears of what is no submission.
pub fn candidates(
    arguments: &[String],
    name: Option<&str>,
    file: &LadderFile,
    skip: &dyn Fn(&Path, &str),
) -> Result<Vec<Candidate>> {
    let (mut all, mut paths, mut found) = (Vec::new(), Vec::new(), Vec::new());
    for argument in arguments {
        let path = Path::new(argument);
        let path = path
            .parent()
            .filter(|_| path.ends_with(BOT_FILE) && path.is_file())
            .map_or(path.to_owned(), |folder| Path::new(".").join(folder));
        match Builtin::named(argument) {
            Some(builtin) => all.push(Candidate { name: builtin.name.into(), content: Content::Builtin(builtin) }),
            None if let Some(Variant { path, name, values, .. }) = Variant::parse(argument)? => {
                all.push(Candidate { name, content: Content::Variant(Original::InContext(path), values) });
            }
            None if !path.exists() => all.push(of_command(argument)?),
            None if let Some(inside) = submissions_inside(&path).filter(|_| name.is_none()) => found.extend(inside),
            None if path.is_dir() => paths.push(absolute_folder(&path)?),
            None => paths.push(path),
        }
    }
    for mut named in classify_all(&paths) {
        // What is named alone is tried, whatever it looks like.
        if matches!(named.original, Ok(Original::Alone(_))) && named.canvas_student().is_none()
            || arguments.len() == 1 && named.original.is_err()
        {
            named.original = Ok(Original::InContext(named.path.clone()));
        }
        found.push(named);
    }
    found.iter_mut().for_each(|found| found.name = found.canvas_student().unwrap_or(found.name.clone()));
    if let Some(path) = file.roster.as_ref().filter(|_| name.is_none()) {
        all.extend(apply_roster(&roster::read(path, &[])?, &mut found));
    }
    for Found { path, name, original } in found {
        match original {
            Ok(original) => all.push(Candidate {
                name,
                content: Content::Files { original, given: file.entry.clone(), is_forced: false },
            }),
            Err(why) => skip(&path, &why),
        }
    }
    match (&mut all[..], name) {
        ([only], Some(name)) => only.name = Untrusted::name(name),
        (_, Some(_)) => return Err(Error::Input("--name is for one bot\nAdd the others on their own.".into())),
        ([], _) => {
            return Err(Error::Input(
                "none of these is a submission\nName a bot's folder, archive or source file.".into(),
            ));
        }
        _ => {}
    }
    refuse_bad_names(&mut all);
    Ok(all)
}

/// Gives the submissions their public names. Those that the roster leaves in doubt are taken out, and returned.
fn apply_roster(roster: &RosterFile, found: &mut Vec<Found>) -> Vec<Candidate> {
    let mut doubtful = Vec::new();
    for Member { bot, values, problem } in matching::apply(roster, found).members {
        let Some(problem) = problem else { continue };
        let own = Vec::from_iter(found.extract_if(.., |found| found.name == bot && found.original.is_ok()));
        let why = || format!("{problem}\nAdd the right file alone, with --name.").into();
        if values.is_empty() {
            let refuse =
                |found: &Found| Candidate { name: intake::name_of(&found.path), content: Content::Refused(why()) };
            doubtful.extend(own.iter().map(refuse));
        } else if roster.rows.iter().any(|row| row.name == bot) {
            doubtful.push(Candidate { name: bot, content: Content::Unusable(why()) });
        }
    }
    doubtful
}

/// The error says what is wrong with it.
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
    all.iter().for_each(|candidate| *counts.entry(candidate.name.clone()).or_default() += 1);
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
    let is_whole_bot = |found: &&Found| {
        let is_loose_code = found.path.is_file() && Language::of_file(&found.path).is_some();
        let is_part = ["src", "test", "tests", "lib", "bin", "old", "backup"].contains(&found.name.raw());
        let is_bot = |original| Submission::read(original, None).is_ok_and(|submission| submission.is_certain());
        !is_loose_code && !is_part && (found.path.join(BOT_FILE).is_file() || found.original.as_ref().is_ok_and(is_bot))
    };
    let is_class = || inside.iter().any(Found::is_from_course) || inside.iter().filter(is_whole_bot).nth(1).is_some();
    (!folder.join(BOT_FILE).exists() && is_class()).then_some(inside)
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
