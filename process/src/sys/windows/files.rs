//! Files: free space, links and locks. Windows has no execute bit.

use std::fs::{self, File, Metadata};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::{io, iter, ptr};

use windows_sys::Win32::Foundation::ERROR_LOCK_VIOLATION;
use windows_sys::Win32::Storage::FileSystem::{GetDiskFreeSpaceExW, LockFile};

use super::check;

/// A lock keeps others from reading, so it is on a byte far past the end of any results file.
const LOCKED_OFFSET_HIGH: u32 = 1 << 30;

/// Whether two names that differ only in letter case are usually one file.
pub const IGNORES_CASE: bool = true;

/// Whether a file can have this name. With a colon it could lead to another drive, and some names are devices.
pub fn allows_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_port =
        |kind| stem.strip_prefix(kind).is_some_and(|it| it.chars().count() == 1 && it.starts_with(char::is_numeric));
    let is_device =
        ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem) || is_port("COM") || is_port("LPT");
    !is_device && !name.ends_with(['.', ' ']) && !name.contains(|it| it < ' ' || r#"<>:"|?*"#.contains(it))
}

/// Whether the folder's disk has under a megabyte left.
pub fn is_full(folder: &Path) -> bool {
    free_bytes(folder).is_some_and(|free| free < 1 << 20)
}

/// The room left on the folder's disk, within the user's quota.
pub fn free_bytes(folder: &Path) -> Option<u64> {
    let name: Vec<u16> = folder.as_os_str().encode_wide().chain(iter::once(0)).collect();
    let mut free = 0;
    // SAFETY: the name ends in a zero, and the other two figures may be left out.
    let result = unsafe { GetDiskFreeSpaceExW(name.as_ptr(), &mut free, ptr::null_mut(), ptr::null_mut()) };
    (result != 0).then_some(free)
}

pub fn is_executable(_file: &Metadata) -> bool {
    false
}

pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    if link.with_file_name(target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}

/// A lock belongs to its handle, so opening the file again does no harm.
pub fn is_locked_here(_path: &Path) -> bool {
    false
}

pub fn has_locks(_file: &File) -> bool {
    true
}

/// Locks a file for as long as it stays open. Returns false if it is locked already.
pub fn try_lock(file: &File) -> io::Result<bool> {
    // SAFETY: the handle outlives the call, which takes only numbers besides.
    match check(unsafe { LockFile(file.as_raw_handle(), 0, LOCKED_OFFSET_HIGH, 1, 0) }) {
        Err(error) if error.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32) => Ok(false),
        result => result.map(|()| true),
    }
}

/// The folder for temporary files is the user's own.
pub(crate) fn make_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)
}

/// A read-only file can still be copied and removed.
pub fn unlock_tree(_top: &Path) {}

pub fn remove_tree(top: &Path) -> io::Result<()> {
    fs::remove_dir_all(top)
}
