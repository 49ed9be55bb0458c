//! A submission that has been read and understood.

use std::path::{Path, PathBuf};

use super::files::{self, Files, Refusal, has_suffix, join};
use super::recipe::{Choice, Recipe};
use super::{archive, folder, mains, recognise, source};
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
        let mut files = read_files(original)?;
        // A file that was asked for by name is the bot, whatever neighbours it has brought along.
        if let Original::InContext(path) = original
            && given.is_none()
            && path.is_file()
            && files.by_path.len() > 1
            && files.has(&file_name(path))
            && let Some(choice) = mains::choice(&mut files, &file_name(path))
        {
            return Ok(Submission { files, choice });
        }
        let choice = recognise::choose(&mut files, given)?;
        Ok(Submission { files, choice })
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
        self.files.by_path.get(&join(self.folder(), name)).map_or(&[], |file| &file.bytes)
    }

    pub fn replace_file(&mut self, name: &str, bytes: Vec<u8>) {
        if let Some(file) = self.files.by_path.get_mut(&join(&self.choice.folder, name)) {
            file.bytes = bytes;
        }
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
        matches!(self.recipe(), Recipe::BotFile(_)) || mains::find(&self.files).read_input
    }

    /// Leaves out what a build would make again, so that it does not count as a change.
    pub fn drop_build_products(&mut self) {
        self.files.by_path.retain(|path, file| {
            let is_program = binary::is_binary(&file.bytes)
                && (!files::file_name(path).contains('.') || has_suffix(path, &["out", "exe"]));
            !is_program && !has_suffix(path, &["o", "obj", "class", "pyc"])
        });
    }

    /// The same for one bot however it was packed, and whatever its outer folders are called.
    pub fn content_hash(&self) -> blake3::Hash {
        self.hash_from(self.folder())
    }

    /// The same for two submissions only if they have the same files.
    pub(super) fn hash(&self) -> blake3::Hash {
        self.hash_from("")
    }

    fn hash_from(&self, folder: &str) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        for (path, file) in &self.files.by_path {
            let path = files::relative(path, folder).unwrap_or(path);
            hasher.update(format!("{path}\0{}\0{}\0", file.is_executable, file.bytes.len()).as_bytes());
            hasher.update(&file.bytes);
        }
        hasher.finalize()
    }
}

fn read_files(original: &Original) -> Result<Files, Refusal> {
    let mut files = Files::default();
    match original {
        Original::Loose(parts) => {
            for (name, path) in parts {
                folder::read_file(path, name, &mut files)?;
            }
        }
        Original::Alone(path) | Original::InContext(path) if path.is_dir() => {
            folder::read_folder(path, "", &mut files)?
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
            folder::read_neighbours(path.parent().unwrap_or(Path::new("")), &mut files)?;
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
        || recognise::is_source_saved_as_text(&name)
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
