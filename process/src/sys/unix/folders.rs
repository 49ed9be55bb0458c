//! A confined program's private folder: making it, measuring it, and removing whatever was built in it.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rand::RngExt;

/// What even an empty file counts as, which bounds their number.
const LEAST_BYTES: u64 = 4096;

/// It is made when a confined program first needs it, and removed on drop.
#[derive(Default)]
pub struct Scratch(Option<PathBuf>);

impl Scratch {
    /// Where all scratch folders lie.
    pub fn parent() -> PathBuf {
        let folder = std::env::temp_dir();
        folder.canonicalize().unwrap_or(folder)
    }

    pub(in crate::process) fn path(&mut self) -> io::Result<&Path> {
        if self.0.is_none() {
            let path = Scratch::parent().join(format!("referee-{}", unguessable_name()));
            DirBuilder::new().mode(0o700).create(&path)?;
            self.0 = Some(path);
        }
        self.0.as_deref().ok_or(ErrorKind::NotFound.into())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.0.iter().for_each(|path| drop(remove_tree(path)));
    }
}

/// Whether the folders hold at most `room` bytes. One that is made so that it cannot be measured does not fit.
pub(super) fn fits(folders: &[PathBuf], mut room: u64) -> bool {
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
            let Some(left) = room.checked_sub((file.blocks() * 512).max(LEAST_BYTES)) else { return false };
            room = left;
            unread.extend(file.is_dir().then(|| entry.path()));
        }
    }
    true
}

/// Unlike `fs::remove_dir_all`, this copes with any depth and any modes: it moves each folder up to the top first.
/// Nothing may be running in the tree.
pub(in crate::process) fn remove_tree(top: &Path) -> io::Result<()> {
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

fn unguessable_name() -> String {
    format!("{:016x}", rand::rng().random::<u64>())
}

#[cfg(test)]
mod tests {
    use rustix::fs::{Mode, OFlags, mkdirat, openat};

    use super::*;

    #[test]
    fn a_tree_too_deep_for_a_path_does_not_fit_and_is_removed_without_following_links() {
        let (mut scratch, outside) = (Scratch::default(), tempfile::tempdir().unwrap());
        let top = scratch.path().unwrap().to_owned();
        fs::write(outside.path().join("kept"), "").unwrap();
        std::os::unix::fs::symlink(outside.path(), top.join("link")).unwrap();
        assert!(fits(std::slice::from_ref(&top), LEAST_BYTES) && !fits(std::slice::from_ref(&top), LEAST_BYTES - 1));

        let mut folder = fs::File::open(&top).unwrap().into();
        for _ in 0..500 {
            mkdirat::<_, &std::os::fd::OwnedFd>(&folder, "a-long-name", Mode::RWXU).unwrap();
            folder = openat(&folder, "a-long-name", OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty()).unwrap();
        }
        mkdirat(&folder, "locked", Mode::empty()).unwrap();
        assert!(!fits(std::slice::from_ref(&top), u64::MAX));
        drop(scratch);
        assert!(!top.exists() && outside.path().join("kept").exists());
    }
}
