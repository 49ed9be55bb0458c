//! Files: free space, the execute bit, links, locks, and the limit on how many are open.

use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Whether two names that differ only in letter case are usually one file.
pub const IGNORES_CASE: bool = cfg!(target_os = "macos");

/// Whether a file can have this name, which has no slash and no zero byte.
pub fn allows_name(_name: &str) -> bool {
    true
}

/// Raises the limit on open files to allow `wanted` more, if it can. Returns how many of them may be opened.
pub fn reserve_descriptors(wanted: u64) -> u64 {
    let open = fs::read_dir("/dev/fd").map_or(3, |entries| entries.count() as u64);
    let limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < open + wanted) {
        let raised = (open + wanted).min(limit.maximum.unwrap_or(u64::MAX));
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(raised), ..limit });
    }
    getrlimit(Resource::Nofile).current.map_or(wanted, |current| current.saturating_sub(open).min(wanted))
}

/// Whether the folder's filesystem has under a megabyte left, or no room for another file.
pub fn is_full(folder: &Path) -> bool {
    let is_full = |disk: rustix::fs::StatVfs| {
        // A filesystem with no fixed size reports totals of 0.
        (disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < 1 << 20)
            || (disk.f_files > 0 && disk.f_favail == 0)
    };
    rustix::fs::statvfs(folder).is_ok_and(is_full)
}

/// The room left on the folder's filesystem, if that has a fixed size.
pub fn free_bytes(folder: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize))
}

pub fn is_executable(file: &Metadata) -> bool {
    file.permissions().mode() & 0o111 != 0
}

/// Whether the kernel hands such a binary to an emulator, as WSL does with Windows programs. Only Linux can.
pub fn has_handler_for(binary: &[u8]) -> bool {
    let magic: String = binary.iter().take(2).map(|byte| format!("{byte:02x}")).collect();
    let Ok(entries) = fs::read_dir("/proc/sys/fs/binfmt_misc") else { return false };
    let mut handlers = entries.flatten().filter_map(|entry| fs::read_to_string(entry.path()).ok());
    handlers.any(|handler| handler.starts_with("enabled") && handler.contains(&format!("magic {magic}")))
}

pub fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    let mode = path.metadata()?.permissions().mode() & 0o777;
    fs::set_permissions(path, Permissions::from_mode(mode | 0o111))
}

/// Locks a file for as long as it stays open. Returns false if it is locked already.
///
/// The lock is on the first byte, which SQLite never locks, and belongs to the open file, so SQLite's unlocking
/// leaves it alone. An `flock` would cover SQLite's bytes too on NFS, and shut readers out.
#[expect(unsafe_code)]
pub fn try_lock(file: &File) -> io::Result<bool> {
    // SAFETY: zeroes are a valid `flock`, which outlives the call, as does the descriptor.
    let result = unsafe {
        let mut lock: libc::flock = std::mem::zeroed();
        lock.l_type = libc::F_WRLCK as _;
        lock.l_len = 1;
        libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLK, &lock)
    };
    if result == 0 {
        return Ok(true);
    }
    let error = io::Error::last_os_error();
    match error.raw_os_error() {
        Some(libc::EAGAIN | libc::EACCES) => Ok(false),
        _ => Err(error),
    }
}

/// Whether this process has the file open, and there is a lock on it.
/// Closing any descriptor of a file drops the locks that SQLite holds on it, so such a file must not be opened again.
#[expect(unsafe_code)]
pub fn is_locked_here(path: &Path) -> bool {
    let Ok(file) = rustix::fs::stat(path) else { return false };
    let Ok(entries) = fs::read_dir("/dev/fd") else { return false };
    let mut descriptors = entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    // SAFETY: zeroes are valid for both structs. The calls only fill them in, whatever the number has come to stand for.
    descriptors.any(|descriptor| unsafe {
        let mut open: libc::stat = std::mem::zeroed();
        let mut lock: libc::flock = std::mem::zeroed();
        lock.l_type = libc::F_WRLCK as _;
        libc::fstat(descriptor, &raw mut open) == 0
            && (open.st_dev, open.st_ino) == (file.st_dev, file.st_ino)
            && libc::fcntl(descriptor, libc::F_OFD_GETLK, &raw mut lock) == 0
            && lock.l_type != libc::F_UNLCK as libc::c_short
    })
}

/// Asks about a lock without taking one.
#[expect(unsafe_code)]
pub fn has_locks(file: &File) -> bool {
    // SAFETY: zeroes are a valid `flock`, which outlives the call, as does the descriptor.
    let result = unsafe {
        let mut lock: libc::flock = std::mem::zeroed();
        lock.l_type = libc::F_RDLCK as _;
        libc::fcntl(file.as_raw_fd(), libc::F_GETLK, &raw mut lock)
    };
    result == 0
        || !matches!(io::Error::last_os_error().raw_os_error(), Some(libc::ENOLCK | libc::ENOSYS | libc::EOPNOTSUPP))
}

/// Whether we are root, and can reach this folder only through root's powers, which a sandboxed bot does not keep.
pub fn needs_root_to_reach(folder: &Path) -> bool {
    let is_closed = |above: Metadata| {
        let search_bit = if above.gid() == 0 { 0o010 } else { 0o001 };
        above.uid() != 0 && above.mode() & search_bit == 0
    };
    rustix::process::geteuid().is_root() && folder.ancestors().any(|above| above.metadata().is_ok_and(is_closed))
}
