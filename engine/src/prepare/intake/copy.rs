//! Writing a submission to the disk, where it can be built and run.

use std::path::{Path, PathBuf};
use std::{fs, io};

use referee_process::sys;

use super::built;
use super::files::Files;
use super::folder::{FolderReader, Ignored};
use super::submission::Submission;
use crate::error::{Error, Result, cause};
use crate::prepare::copies::{copy_folder, make_copies_folder};
use crate::spec::Command;
use crate::text::{self, Explanation, Untrusted};

/// Writes a copy into `copies`, and returns its top folder.
///
/// A copy is named after its content. So a later run finds it built, and a new version leaves the old one's runs alone.
pub fn copy_into(copies: &Path, name: &Untrusted, submission: &Submission) -> Result<PathBuf> {
    copy_files_into(copies, name, &submission.files)
}

/// The same for the files that a command has now, without those for which `is_private` holds.
/// The inner error says why they cannot be copied.
pub(in crate::prepare) fn copy_for_workers(
    copies: &Path,
    name: &Untrusted,
    command: &Command,
    is_private: fn(&Path) -> bool,
) -> Result<Result<PathBuf, Explanation>> {
    let mut files = Files::default();
    let read = FolderReader::new(command.top(), Ignored::Kept, &mut files);
    if let Err(why) = read.and_then(|reader| reader.without(is_private).read_all()) {
        return Ok(Err(why.into()));
    }
    if command.build.is_some() {
        built::leave_out(&mut files);
    }
    // A submission's copy may be built in place, so this one needs another name.
    let name = format!("sent-{}", name.raw()).into();
    copy_files_into(copies, &name, &files).map(Ok)
}

fn copy_files_into(copies: &Path, name: &Untrusted, files: &Files) -> Result<PathBuf> {
    let unique = blake3::keyed_hash(files.hash_from("").as_bytes(), name.raw().as_bytes());
    let copy = copies.join(format!("{}-{}", text::file_stem(name), &unique.to_hex()[..16]));
    write_once(&copy, name, |draft| write_files(draft, files))?;
    Ok(copy)
}

/// The same for a ladder's version, whose `source` is a folder that is named after its content.
pub fn copy_version(copies: &Path, name: &Untrusted, source: &Path) -> Result<PathBuf> {
    let unique = blake3::hash(source.as_os_str().as_encoded_bytes());
    let copy = copies.join(format!("{}-{}", text::file_stem(name), &unique.to_hex()[..16]));
    write_once(&copy, name, |draft| copy_folder(source, draft).map_err(io::Error::other))?;
    Ok(copy)
}

/// Has `fill` write the folder `copy`, unless it is there already.
pub(super) fn write_once(copy: &Path, name: &Untrusted, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    if copy.is_dir() {
        return Ok(());
    }
    let Some(copies) = copy.parent() else { return Ok(()) };
    let write = || {
        make_copies_folder(copies)?;
        // It gets its name only when it is whole, as a shard may be looking for it.
        let draft = tempfile::tempdir_in(copies)?;
        fill(draft.path())?;
        match fs::rename(draft.path(), copy) {
            // Another process has written the same copy meanwhile.
            Err(_) if copy.is_dir() => Ok(()),
            renamed => renamed,
        }
    };
    write().map_err(|error| {
        let copies = text::path(copies);
        let cause = cause(&error);
        Error::Input(format!("cannot copy {name} to {copies}: {cause}\nIt needs a writable folder with room."))
    })
}

fn write_files(folder: &Path, files: &Files) -> io::Result<()> {
    for inner in &files.folders {
        fs::create_dir(folder.join(inner))?;
    }
    for (path, file) in &files.by_path {
        let path = folder.join(path);
        fs::write(&path, &*file.bytes)?;
        if file.is_executable {
            sys::make_executable(&path)?;
        }
    }
    Ok(())
}
