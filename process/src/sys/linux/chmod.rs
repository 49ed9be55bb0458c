//! Changing a file's mode on behalf of a confined program.
//!
//! Landlock does not guard modes and seccomp cannot read a path, yet a linker must make its output executable. So
//! the kernel hands each such call to the supervisor, which does it itself if the file is the program's to write.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags, open};

#[cfg(target_arch = "x86_64")]
pub(super) const CALLS: &[libc::c_long] = &[libc::SYS_fchmod, libc::SYS_fchmodat, libc::SYS_chmod];
#[cfg(not(target_arch = "x86_64"))]
pub(super) const CALLS: &[libc::c_long] = &[libc::SYS_fchmod, libc::SYS_fchmodat];

pub(super) fn change_mode(request: &libc::seccomp_notif, writable: &[PathBuf]) -> io::Result<()> {
    let caller = PathBuf::from(format!("/proc/{}", request.pid));
    let [first, second, third, ..] = request.data.args;
    let descriptor = |number: u64| match number as i32 {
        libc::AT_FDCWD => caller.join("cwd"),
        number => caller.join(format!("fd/{number}")),
    };
    let (path, mode) = match libc::c_long::from(request.data.nr) {
        libc::SYS_fchmod => (descriptor(first), second),
        libc::SYS_fchmodat => (descriptor(first).join(read_path(&caller, second)?), third),
        _ => (caller.join("cwd").join(read_path(&caller, first)?), second),
    };
    // Once the file is open, the caller cannot swap it for another.
    let file = open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    let held = format!("/proc/self/fd/{}", file.as_raw_fd());
    let real = fs::read_link(&held)?;
    if !writable.iter().any(|folder| real.starts_with(folder) && real != *folder) {
        return Err(io::Error::from_raw_os_error(libc::EPERM));
    }
    // The mask drops the set-user-id, set-group-id and sticky bits.
    fs::set_permissions(held, Permissions::from_mode(mode as u32 & 0o777))
}

fn read_path(caller: &Path, address: u64) -> io::Result<PathBuf> {
    let mut bytes = [0; libc::PATH_MAX as usize];
    let length = File::open(caller.join("mem"))?.read_at(&mut bytes, address)?;
    let text = CStr::from_bytes_until_nul(&bytes[..length]).map_err(io::Error::other)?;
    let path = Path::new(OsStr::from_bytes(text.to_bytes()));
    // The C library names an open file through `/proc/self`, which here must mean the caller.
    Ok(path.strip_prefix("/proc/self").map_or_else(|_| path.to_owned(), |rest| caller.join(rest)))
}
