//! Where results go, and which are the newest.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::{Error, Result, cause};
use crate::text::{self, Untrusted};

pub const FOLDER: &str = "results";

/// The most recently written file in `results/`.
pub fn newest() -> Result<PathBuf> {
    let entries = fs::read_dir(FOLDER).into_iter().flatten().flatten();
    let files = entries.map(|entry| entry.path()).filter_map(|path| Some((time_of_results(&path)?, path)));
    let Some((_, path)) = files.max() else {
        let advice = "Name a results file, or play first: referee match parity hunt";
        return Err(Error::Input(format!("there are no results in {FOLDER}/\n{advice}")));
    };
    Ok(path)
}

/// When a file was last written, if it is a `.db` file with something in it.
fn time_of_results(path: &Path) -> Option<SystemTime> {
    let metadata = path.metadata().ok()?;
    if path.extension()? != "db" || metadata.len() == 0 {
        return None;
    }
    metadata.modified().ok()
}

/// A shell leaves the `~` of `--out=~/a` as it is, and a folder named `~` is dangerous to remove.
pub fn check_no_tilde(out: &Path) -> Result<()> {
    if out.starts_with("~") && !Path::new("~").exists() {
        let advice = "Write --out ~/... with a space instead of =, or write the path out.";
        return Err(refusal(out, &format!("the shell did not expand its ~\n{advice}")));
    }
    Ok(())
}

/// A new, empty file. It is made before any work starts, so that a bad path costs nothing,
/// and it is removed again unless results are written to it.
pub struct Destination {
    path: PathBuf,
    file: File,
    is_kept: bool,
}

impl Destination {
    /// Creates `out`, which must not exist yet, or else a file with a fresh name under `results/`.
    pub fn create(out: Option<&Path>, run_name: &Untrusted) -> Result<Destination> {
        if let Some(out) = out {
            check_no_tilde(out)?;
        }
        let now = jiff::ZonedDateTime::now();
        let stem = format!("{}-{}", text::file_stem(run_name), now.strftime("%Y%m%d-%H%M%S"));
        let mut path = out.map_or_else(|| Path::new(FOLDER).join(format!("{stem}.db")), Path::to_owned);
        fs::create_dir_all(path.parent().unwrap_or(Path::new(""))).map_err(|error| unwritable(&path, error))?;
        let mut attempt = 1;
        loop {
            match File::options().read(true).write(true).create_new(true).open(&path) {
                Ok(file) => return Ok(Destination { path, file, is_kept: false }),
                Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(unwritable(&path, error)),
                Err(_) if out.is_some() => {
                    let why = "it already exists, and results are never overwritten\n\
                               Choose another --out, or delete that file. If it is of an interrupted run, `referee resume` carries on.";
                    return Err(refusal(&path, why));
                }
                Err(_) => attempt += 1,
            }
            path.set_file_name(format!("{stem}-{attempt}.db"));
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn file(&self) -> Result<File> {
        let file = self.file.try_clone();
        file.map_err(|error| Error::Shortage(format!("cannot open {}: {}", text::path(&self.path), cause(&error))))
    }

    pub(super) fn keep(mut self) {
        self.is_kept = true;
    }
}

fn refusal(path: &Path, why: &str) -> Error {
    Error::Input(format!("cannot write {}: {why}", text::path(path)))
}

fn unwritable(path: &Path, error: io::Error) -> Error {
    refusal(path, &format!("{}\nChoose another place with --out.", cause(&error)))
}

impl Drop for Destination {
    fn drop(&mut self) {
        if !self.is_kept {
            let _ = fs::remove_file(&self.path);
        }
    }
}
