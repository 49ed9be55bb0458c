//! Entering the sandbox. Landlock decides what may be opened and signalled, and seccomp which calls may be made.

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope,
    path_beneath_rules,
};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use super::syscalls;

/// From Linux 6.2. Before it, any file could be truncated.
const FILES_ABI: u32 = 3;
/// From Linux 6.12. Before it, seccomp stands in, and is stricter.
const SIGNALS_ABI: u32 = 6;
const MOST_OPEN_FILES: u64 = 1024;

/// The kernel's Landlock version, or what it lacks.
#[expect(unsafe_code)]
pub fn sandbox_support() -> Result<u32, String> {
    const ASK_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call reads no memory and makes no ruleset.
    let abi = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, std::ptr::null::<u8>(), 0usize, ASK_VERSION) };
    match u32::try_from(abi) {
        Ok(abi @ FILES_ABI..) => syscalls::check_support().map(|()| abi),
        Ok(abi) => Err(format!(
            "this kernel's Landlock (version {abi}) cannot stop a file being emptied; use Linux 6.2 or later"
        )),
        Err(_) if io::Error::last_os_error().raw_os_error() == Some(libc::EOPNOTSUPP) => {
            Err("Landlock is switched off; add `landlock` to the kernel's `lsm=` boot parameter".into())
        }
        Err(_) => Err("Landlock is missing from this kernel, or a container blocks it; use Linux 6.2 or later".into()),
    }
}

/// The walls around one program.
#[derive(Clone)]
pub struct Walls {
    pub landlock_abi: u32,
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    pub largest_file: u64,
}

impl Walls {
    /// Confines the calling thread for good, just before it becomes the program. Nothing is best effort.
    /// Returns where its requests to change a file's mode arrive, for [`super::answer_chmod`].
    pub fn enter(&self) -> io::Result<Option<OwnedFd>> {
        self.restrict_files().map_err(io::Error::other)?;
        for (resource, most) in
            [(Resource::Core, 0), (Resource::Fsize, self.largest_file), (Resource::Nofile, MOST_OPEN_FILES)]
        {
            let most = Some(most.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
            setrlimit(resource, Rlimit { current: most, maximum: most })?;
        }
        // Landlock has set no_new_privs, so not even root gets these back at exec.
        let none = CapabilitySet::empty();
        set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
        close_inherited()?;
        syscalls::filter(self.landlock_abi < SIGNALS_ABI)
    }

    fn restrict_files(&self) -> Result<(), RulesetError> {
        let (read, all) = (AccessFs::from_read(ABI::V3), AccessFs::from_all(ABI::V3));
        let mut ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(all)?;
        if self.landlock_abi >= SIGNALS_ABI {
            ruleset = ruleset.scope(Scope::Signal)?;
        }
        // A path that is gone gets no rule, and so stays closed.
        ruleset
            .create()?
            .add_rules(path_beneath_rules(&self.readable, read))?
            .add_rules(path_beneath_rules(&self.writable, all & !(AccessFs::MakeChar | AccessFs::MakeBlock)))?
            .add_rules(path_beneath_rules(["/dev/null"], all))?
            .restrict_self()
            .map(drop)
    }
}

/// Whatever started the referee may have left it open files, which Landlock would not check.
#[expect(unsafe_code)]
fn close_inherited() -> io::Result<()> {
    // SAFETY: with this flag the descriptors stay open until exec.
    let result = unsafe { libc::syscall(libc::SYS_close_range, 3u32, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    #[expect(unsafe_code)]
    fn seccomp_stops_signals_on_a_kernel_whose_landlock_cannot() {
        if sandbox_support().is_err() && std::env::var_os("CI").is_none() {
            return;
        }
        let succeeds = |script: &str, is_confined: bool| {
            let walls =
                Walls { landlock_abi: FILES_ABI, readable: vec!["/".into()], writable: vec![], largest_file: 0 };
            let mut command = Command::new("sh");
            // SAFETY: glibc's allocator works after a fork.
            unsafe { command.pre_exec(move || if is_confined { walls.enter().map(drop) } else { Ok(()) }) };
            command.args(["-c", script]).process_group(0).stderr(Stdio::null()).status().unwrap().success()
        };
        assert!(succeeds("kill -0 $PPID", false) && !succeeds("kill -0 $PPID", true));
        assert!(succeeds("kill -0 $$ && kill -0 0", true));
    }
}
