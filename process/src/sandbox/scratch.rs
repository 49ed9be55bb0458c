//! A confined program's private folder: making it, measuring it, and removing whatever was built in it.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::names::unguessable_name;
use crate::sys;

/// A temporary folder, made when a confined program first needs it and removed on drop.
#[derive(Default)]
pub struct Scratch(Option<PathBuf>);

impl Scratch {
    /// The folder that holds all scratch folders.
    pub fn parent() -> PathBuf {
        let folder = std::env::temp_dir();
        folder.canonicalize().unwrap_or(folder)
    }

    /// Call when a program has failed. If TMPDIR is full, the machine may be to blame and not the program.
    pub fn check_room() -> Result<()> {
        let folder = Scratch::parent();
        if sys::is_full(&folder) {
            return Err(Error::Shortage(format!("the disk of {folder:?} is full; make room there, or set TMPDIR")));
        }
        Ok(())
    }

    pub(crate) fn path(&mut self) -> io::Result<&Path> {
        if self.0.is_none() {
            self.0 = Some(make_private_folder_in(&Scratch::parent(), "referee-")?);
        }
        self.0.as_deref().ok_or(ErrorKind::NotFound.into())
    }
}

/// Makes a folder that no other user can open, and whose name cannot be guessed.
pub fn make_private_folder_in(parent: &Path, prefix: &str) -> io::Result<PathBuf> {
    let path = parent.join(format!("{prefix}{}", unguessable_name()));
    sys::make_private_folder(&path)?;
    Ok(path)
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some(path) = &self.0 {
            let _ = sys::remove_tree(path);
        }
    }
}
