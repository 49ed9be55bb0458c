//! Finding what the patterns of `entries` match, and telling submissions from other files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::pattern::matching_paths;
use super::table::Field;
use crate::error::Result;
use crate::prepare::intake::{self, COPIES_FOLDER, Original};
use crate::spec::BOT_FILE;
use crate::text::Untrusted;

/// The endings of documents, which no bot needs.
const DOCUMENTS: [&str; 5] = [".pdf", ".doc", ".docx", ".odt", ".pptx"];
/// Moodle has this in the name of every student's folder.
const MOODLE: &str = "_assignsubmission_";

/// Something that a pattern matches.
pub(super) struct Found {
    pub(super) path: PathBuf,
    pub(super) name: Untrusted,
    /// The submission, or why this is none.
    pub(super) original: Result<Original, String>,
}

impl Found {
    /// The student, if it is a file from Canvas. Unlike the file's name, that stays the same from week to week.
    pub(super) fn canvas_student(&self) -> Option<Untrusted> {
        let (student, _) = split_canvas_name(self.file_name().raw())?;
        self.path.is_file().then(|| student.into())
    }

    pub(super) fn is_from_course(&self) -> bool {
        self.canvas_student().is_some() || self.file_name().raw().contains(MOODLE)
    }

    pub(super) fn file_name(&self) -> Untrusted {
        Untrusted::name(&self.path.file_name().unwrap_or_default().to_string_lossy())
    }
}

/// What one pattern matches, in the order of the names.
pub(super) fn search(field: Field<'_>, folder: &Path) -> Result<Vec<Found>> {
    let written = field.text()?.trim();
    let mut paths = matching_paths(folder, written).map_err(|(problem, advice)| field.error(&problem, advice))?;
    paths.retain(|path| !path.starts_with(folder.join(COPIES_FOLDER)));
    let found = classify_all(&paths);
    if let [only] = &found[..]
        && !written.contains(['*', '?', '['])
        && holds_several(only)
    {
        let advice = format!("for the submissions inside it, write \"{}/*\"", written.trim_end_matches('/'));
        return Err(field.error("this folder has no bot.toml, and is not one bot", &advice));
    }
    if found.iter().all(|found| found.original.is_err()) {
        return Err(field.error("no submission matches", "patterns are relative to the tournament file, and use /"));
    }
    Ok(found)
}

/// A whole class, named without `/*`, would otherwise be taken for one untidy submission.
fn holds_several(found: &Found) -> bool {
    let is_refused = |original| intake::Submission::read(original, None).is_err();
    !found.path.join(BOT_FILE).exists() && found.original.as_ref().is_ok_and(is_refused) && found.path.is_dir()
}

pub(super) fn classify_all(paths: &[PathBuf]) -> Vec<Found> {
    let folders: BTreeSet<&Path> = paths.iter().map(PathBuf::as_path).filter(|path| path.is_dir()).collect();
    let mut found: Vec<Found> = paths.iter().map(|path| classify(path, &folders)).collect();
    group_canvas_files(&mut found);
    found
}

fn classify(path: &Path, folders: &BTreeSet<&Path>) -> Found {
    let name = intake::name_of(path);
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let alone = Original::Alone(path.to_owned());
    let original = if file_name.starts_with('.') {
        Err("it is hidden".into())
    } else if ["__MACOSX", "__pycache__"].contains(&&*file_name) {
        Err("an archiver or a tool left it behind".into())
    } else if file_name.contains(&format!("{MOODLE}onlinetext")) && !path.join(BOT_FILE).exists() {
        Err("it is text that was typed into Moodle".into())
    } else if path.is_dir() {
        Ok(alone)
    } else if !path.exists() {
        Err("it is a link that leads nowhere".into())
    } else if !intake::is_submission(path) {
        Err("it is no folder, archive or program".into())
    } else if folders.contains(&*path.with_file_name(name.raw())) {
        Err(format!("the folder {name} beside it is taken instead"))
    } else {
        Ok(alone)
    };
    Found { path: path.to_owned(), name, original }
}

/// Canvas puts every uploaded file into one folder. A student's files belong together, apart from documents.
fn group_canvas_files(found: &mut Vec<Found>) {
    let mut by_student: BTreeMap<PathBuf, Vec<(usize, String)>> = BTreeMap::new();
    for (index, item) in found.iter().enumerate() {
        if item.path.is_file()
            && !item.path.is_symlink()
            && let Some((student, name)) = split_canvas_name(item.file_name().raw())
            && !is_document(&name)
        {
            by_student.entry(item.path.with_file_name(student)).or_default().push((index, name));
        }
    }
    let mut joined = BTreeSet::new();
    for (student, files) in by_student {
        let names: BTreeSet<&String> = files.iter().map(|(_, name)| name).collect();
        let names_differ = names.len() == files.len();
        let has_submission = files.iter().any(|(index, _)| found[*index].original.is_ok());
        if files.len() > 1 && names_differ && has_submission {
            let parts = files.iter().map(|(index, name)| (name.clone(), found[*index].path.clone())).collect();
            let first = &mut found[files[0].0];
            first.name = Untrusted::name(&student.file_name().unwrap_or_default().to_string_lossy());
            first.original = Ok(Original::Loose(parts));
            joined.extend(files[1..].iter().map(|(index, _)| *index));
        }
    }
    for index in joined.into_iter().rev() {
        found.remove(index);
    }
}

fn is_document(name: &str) -> bool {
    DOCUMENTS.iter().any(|suffix| name.to_lowercase().ends_with(suffix))
}

/// Splits `ada_LATE_123_4567_bot-1.py` into the student, `ada_123`, and the name that she gave the file, `bot.py`.
fn split_canvas_name(name: &str) -> Option<(String, String)> {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let name = name.replacen("_LATE_", "_", 1).replacen("_late_", "_", 1);
    let parts: Vec<&str> = name.splitn(4, '_').collect();
    let [student, user, upload, file] = parts[..] else { return None };
    if !is_number(user) || !is_number(upload) {
        return None;
    }
    let (stem, suffix) = file.split_at(file.rfind('.').unwrap_or(file.len()));
    // Canvas numbers a file that is handed in again.
    let stem = match stem.rsplit_once('-') {
        Some((unnumbered, number)) if is_number(number) => unnumbered,
        _ => stem,
    };
    Some((format!("{student}_{user}"), format!("{stem}{suffix}")))
}
