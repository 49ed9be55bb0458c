//! Finding what the patterns of `entries` match, and telling submissions from other files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::pattern::matching_paths;
use super::platforms::{PlatformName, without_canvas_ending};
use super::table::Field;
use crate::error::Result;
use crate::prepare::Language;
use crate::prepare::intake::{self, COPIES_FOLDER, Original};
use crate::spec::BOT_FILE;
use crate::text::{self, Untrusted};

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
    /// What its name says, if it is from a learning platform's download.
    pub(super) fn platform(&self) -> Option<PlatformName> {
        PlatformName::of(self.file_name().raw(), self.path.is_dir())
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
    group_students_files(&mut found);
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

/// A platform may put every uploaded file into one folder. A student's files belong together, apart from documents.
fn group_students_files(found: &mut Vec<Found>) {
    let mut by_student: BTreeMap<PathBuf, Vec<(usize, String)>> = BTreeMap::new();
    for (index, item) in found.iter().enumerate().filter(|(_, item)| item.path.is_file() && !item.path.is_symlink()) {
        if let Some(platform) = item.platform()
            && let Some(name) = platform.file.clone().filter(|name| !is_document(name))
        {
            by_student.entry(item.path.with_file_name(platform.group())).or_default().push((index, name));
        }
    }
    let mut joined = BTreeSet::new();
    for (student, files) in by_student.into_iter().filter(|(_, files)| files.len() > 1) {
        let mut parts: Vec<(String, PathBuf)> =
            files.iter().map(|(index, name)| (name.clone(), found[*index].path.clone())).collect();
        if found[files[0].0].platform().is_some_and(|platform| platform.is_canvas) {
            restore_canvas_names(&mut parts);
        }
        let names_differ = BTreeSet::from_iter(parts.iter().map(|(name, _)| name)).len() == parts.len();
        if names_differ && files.iter().any(|(index, _)| found[*index].original.is_ok()) {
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

/// A student's own `weights-1.json` looks as if Canvas had numbered it. So a name stays if their code has it.
fn restore_canvas_names(parts: &mut [(String, PathBuf)]) {
    const MAX_FILES: usize = 20;
    const MAX_BYTES: u64 = 256 * 1024;
    let code = parts.iter().filter(|(name, _)| Language::of_file(Path::new(name)).is_some() || name.ends_with(".toml"));
    let texts: Vec<String> =
        code.take(MAX_FILES).filter_map(|(_, path)| text::read_file(path, MAX_BYTES).ok()).collect();
    for (name, _) in parts {
        if let Some(plain) = without_canvas_ending(name).filter(|_| !texts.iter().any(|text| text.contains(&*name))) {
            *name = plain;
        }
    }
}

fn is_document(name: &str) -> bool {
    DOCUMENTS.iter().any(|suffix| name.to_lowercase().ends_with(suffix))
}
