//! A submission that has been read and understood.

use std::path::{Path, PathBuf};

use super::files::{self, Files};
use super::folder::{self, FolderReader, Ignored};
use super::paths::{has_suffix, join};
use super::recipe::{Choice, Recipe};
use super::refusal::Refusal;
use super::sources::Sources;
use super::{archive, built, mains, no_bot, recognise, source};
use crate::prepare::binary;
use crate::prepare::reach::Reach;
use crate::spec::Command;
use crate::text::{Explanation, Untrusted};

/// What was handed in.
#[derive(Clone, Debug)]
pub enum Original {
    /// A folder, an archive, or a file that stands alone.
    Alone(PathBuf),
    /// The same, but a source file brings along what it uses from its own folder.
    InContext(PathBuf),
    /// Files that were handed in one by one, each with the name that its author gave it.
    Loose(Vec<(String, PathBuf)>),
}

pub struct Submission {
    pub(super) files: Files,
    pub(super) choice: Choice,
}

impl Submission {
    /// `given` is the command for a submission that has no `bot.toml`, in place of what would be recognised.
    pub fn read(original: &Original, given: Option<&Command>) -> Result<Submission, Explanation> {
        Submission::read_with(original, given, Ignored::Kept)
    }

    pub fn read_with(
        original: &Original,
        given: Option<&Command>,
        ignored: Ignored,
    ) -> Result<Submission, Explanation> {
        let mut files = read_files(original, ignored)?;
        // A file that was asked for by name is the bot, whatever neighbours it has brought along.
        if let Original::InContext(path) = original
            && given.is_none()
            && path.is_file()
            && files.by_path.len() > 1
            && files.has(&file_name(path))
        {
            let sources = Sources::of(&files);
            if let Some(choice) = mains::choice(&mut files, &sources, &file_name(path)) {
                return Ok(Submission { files, choice });
            }
        }
        match recognise::choose(&mut files, given) {
            Ok(choice) => Ok(Submission { files, choice }),
            Err(why) => {
                let mut why = Explanation::from(why);
                why.details.extend(files.left_out.in_words().map(|words| format!("Note that {}.", words.summary)));
                Err(why)
            }
        }
    }

    /// For a fuzzer: what would be made of these files.
    #[cfg(feature = "testing")]
    pub fn recognise(tree: &[(&str, &[u8])]) -> Result<Recipe, String> {
        let mut files = Files::default();
        for (path, bytes) in tree {
            files.add(path, *bytes, 0, false)?;
        }
        Ok(recognise::choose(&mut files, None)?.recipe)
    }

    pub fn recipe(&self) -> &Recipe {
        &self.choice.recipe
    }

    /// The bot's own folder, relative to the top of the submission.
    pub fn folder(&self) -> &str {
        &self.choice.folder
    }

    /// The bytes of a file in the bot's own folder.
    pub fn file(&self, name: &str) -> &[u8] {
        self.files.bytes(&join(self.folder(), name))
    }

    pub fn replace_file(&mut self, name: &str, bytes: Vec<u8>) {
        self.files.set(&join(&self.choice.folder, name), bytes);
    }

    /// The path and the length of each file.
    pub fn listing(&self) -> impl Iterator<Item = (&str, u64)> {
        self.files.by_path.iter().map(|(path, file)| (path.as_str(), file.bytes.len() as u64))
    }

    /// What was there and is no part of it, and how to keep such a file.
    pub fn left_out(&self) -> Option<Explanation> {
        self.files.left_out.in_words()
    }

    /// The same, unless it is only what no bot needs, such as `.git`.
    pub fn left_out_that_may_matter(&self) -> Option<Explanation> {
        self.left_out().filter(|_| self.files.left_out.may_matter())
    }

    pub fn to_zip(&self) -> std::io::Result<Vec<u8>> {
        archive::pack_zip(
            self.files.by_path.iter().map(|(path, file)| (path.clone(), &file.bytes[..], file.is_executable)),
        )
    }

    /// What a copy of it would take on a disk.
    pub fn disk_bytes(&self) -> u64 {
        let of_files: u64 = self.files.by_path.values().map(|file| files::disk_bytes(file.bytes.len() as u64)).sum();
        let of_folders = self.files.folders.len() as u64 * files::disk_bytes(0);
        of_files + of_folders
    }

    /// Whether it is surely a bot, and not merely something that can be run.
    pub fn is_certain(&self) -> bool {
        matches!(self.recipe(), Recipe::BotFile(_)) || mains::find(&self.files, &Sources::of(&self.files)).read_input
    }

    /// Leaves out what a build would make again, so that it does not count as a change.
    pub fn drop_build_products(&mut self) {
        built::leave_out(&mut self.files);
    }

    /// The same for one bot however it was packed, and whatever its outer folders are called.
    pub fn content_hash(&self) -> blake3::Hash {
        self.files.hash_from(self.folder())
    }
}

fn read_files(original: &Original, ignored: Ignored) -> Result<Files, Refusal> {
    let mut files = Files::default();
    match original {
        Original::Loose(parts) => {
            for (name, path) in parts {
                folder::read_file(path, name, &mut files)?;
            }
        }
        Original::Alone(path) | Original::InContext(path) if path.is_dir() => {
            FolderReader::new(path, ignored, &mut files)?.read_all()?;
        }
        Original::Alone(path) | Original::InContext(path) if archive::is_archive(&file_name(path)) => {
            folder::read_archive(path, &mut files)?;
        }
        Original::Alone(path) => {
            // A downloaded file is named after its author, and a stack trace would publish that name.
            let mut name = file_name(path);
            if source::language(&name).is_some()
                && let Some((_, suffix)) = name.rsplit_once('.')
            {
                name = format!("bot.{}", suffix.to_lowercase());
            }
            folder::read_file(path, &name, &mut files)?;
        }
        Original::InContext(path) => {
            folder::read_file(path, &file_name(path), &mut files)?;
            FolderReader::new(path.parent().unwrap_or(Path::new("")), ignored, &mut files)?.read_neighbours()?;
        }
    }
    Ok(files)
}

/// Whether a file is meant as a bot, even one that cannot run. A report or a list is not.
pub fn is_submission(file: &Path) -> bool {
    let name = file_name(file);
    archive::is_archive(&name)
        || source::language(&name).is_some()
        || has_suffix(&name, &["ipynb"])
        || no_bot::is_source_saved_as_text(&name)
        || binary::is_program(&Reach::ANYWHERE.first_bytes(file))
}

/// A folder's name, or a file's without its suffix.
pub fn name_of(path: &Path) -> Untrusted {
    if path.is_dir() {
        return Untrusted::name(&file_name(path));
    }
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    Untrusted::name(stem.strip_suffix(".tar").unwrap_or(&stem))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
