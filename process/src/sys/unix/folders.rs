//! Making, measuring, unlocking and removing a folder that a confined program writes to.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::names::unguessable_name;

/// Every file counts as at least this size, which limits the number of files.
const MIN_FILE_BYTES: u64 = 4096;

pub(crate) fn make_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}

/// Whether the folders hold at most `budget` bytes. A folder that cannot be measured counts as too large.
pub(super) fn fits(folders: &[PathBuf], mut budget: u64) -> bool {
    let mut unread = folders.to_vec();
    let is_gone = |error: &io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    while let Some(folder) = unread.pop() {
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error) if is_gone(&error) => continue,
            Err(_) => return false,
        };
        for entry in entries.flatten() {
            let file = match entry.metadata() {
                Ok(file) => file,
                Err(error) if is_gone(&error) => continue,
                Err(_) => return false,
            };
            let bytes = (file.blocks() * 512).max(MIN_FILE_BYTES);
            let Some(left) = budget.checked_sub(bytes) else { return false };
            budget = left;
            if file.is_dir() {
                unread.push(entry.path());
            }
        }
    }
    true
}

/// Lets the owner read and write all that is in a folder, and takes the set-id bits off its files. No link is followed,
/// and what cannot be changed is left. Nothing may be running in the tree.
pub fn unlock_tree(top: &Path) {
    let mut unvisited = vec![top.to_owned()];
    while let Some(path) = unvisited.pop() {
        let Ok(found) = path.symlink_metadata() else { continue };
        let mode = found.mode() & 0o7777;
        let wanted = if found.is_dir() { mode | 0o700 } else { mode & 0o777 | 0o600 };
        if wanted != mode && !found.is_symlink() {
            let _ = fs::set_permissions(&path, Permissions::from_mode(wanted));
        }
        if found.is_dir()
            && let Ok(entries) = fs::read_dir(&path)
        {
            unvisited.extend(entries.flatten().map(|entry| entry.path()));
        }
    }
}

/// Unlike `fs::remove_dir_all`, this copes with any depth and any modes: it moves each folder up to the top first.
/// Nothing may be running in the tree.
pub fn remove_tree(top: &Path) -> io::Result<()> {
    let unlock = |folder: &Path| fs::set_permissions(folder, Permissions::from_mode(0o700));
    unlock(top)?;
    let mut folders = vec![top.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            if !entry.file_type()?.is_dir() {
                fs::remove_file(entry.path())?;
                continue;
            }
            unlock(&entry.path())?;
            let moved = if folder == top { entry.path() } else { top.join(unguessable_name()) };
            fs::rename(entry.path(), &moved)?;
            folders.push(moved);
        }
        if folder != top {
            fs::remove_dir(folder)?;
        }
    }
    fs::remove_dir(top)
}

#[cfg(test)]
mod tests {
    use rustix::fs::{Mode, OFlags, mkdirat, openat};

    use super::*;
    use crate::Scratch;

    #[test]
    fn a_tree_too_deep_for_a_path_does_not_fit_and_is_removed_without_following_links() {
        let mut scratch = Scratch::default();
        let outside = tempfile::tempdir().unwrap();
        let top = scratch.path().unwrap().to_owned();
        fs::write(outside.path().join("kept"), "").unwrap();
        std::os::unix::fs::symlink(outside.path(), top.join("link")).unwrap();
        let folders = [top.clone()];
        assert!(fits(&folders, MIN_FILE_BYTES) && !fits(&folders, MIN_FILE_BYTES - 1));

        let mut folder = fs::File::open(&top).unwrap().into();
        for _ in 0..500 {
            mkdirat::<_, &std::os::fd::OwnedFd>(&folder, "a-long-name", Mode::RWXU).unwrap();
            folder = openat(&folder, "a-long-name", OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty()).unwrap();
        }
        mkdirat(&folder, "locked", Mode::empty()).unwrap();
        assert!(!fits(&folders, u64::MAX));
        drop(scratch);
        assert!(!top.exists() && outside.path().join("kept").exists());
    }
}
