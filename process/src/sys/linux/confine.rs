//! Entering the sandbox. Landlock decides what may be opened and signalled, and seccomp which calls may be made.

use std::io;
use std::os::fd::OwnedFd;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope,
    path_beneath_rules,
};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use super::seccomp;
use crate::launch::Policy;

/// The Landlock version of Linux 6.2. Older ones cannot stop a file from being truncated.
const FILES_ABI: u32 = 3;
/// The Landlock version of Linux 6.12. With older ones, seccomp restricts signals instead, more strictly.
const SIGNALS_ABI: u32 = 6;
const MAX_OPEN_FILES: u64 = 1024;

/// The kernel's Landlock version, or what it lacks.
#[expect(unsafe_code)]
pub fn sandbox_support() -> Result<u32, String> {
    const ASK_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call reads no memory and makes no ruleset.
    let abi = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, std::ptr::null::<u8>(), 0usize, ASK_VERSION) };
    match u32::try_from(abi) {
        // Some RHEL 9 kernels report this version without having its limits on signals.
        Ok(SIGNALS_ABI..) if !can_scope_signals() => seccomp::check_support().map(|()| SIGNALS_ABI - 1),
        Ok(abi @ FILES_ABI..) => seccomp::check_support().map(|()| abi),
        Ok(abi) => Err(format!(
            "this kernel's Landlock (version {abi}) cannot stop a file being emptied; use Linux 6.2 or later"
        )),
        Err(_) if io::Error::last_os_error().raw_os_error() == Some(libc::EOPNOTSUPP) => {
            Err("Landlock is switched off; add `landlock` to the kernel's `lsm=` boot parameter".into())
        }
        Err(_) => Err("Landlock is missing from this kernel, or a container blocks it; use Linux 6.2 or later".into()),
    }
}

fn can_scope_signals() -> bool {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    ruleset.scope(Scope::Signal).and_then(Ruleset::create).is_ok()
}

/// Confines the calling thread for good, just before it becomes the program. If any step fails, the whole does.
/// Returns the descriptor for its [`Listener`](super::Listener), if it can have one.
pub fn confine(policy: &Policy, landlock_abi: u32) -> io::Result<Option<OwnedFd>> {
    restrict_files(policy, landlock_abi).map_err(io::Error::other)?;
    let limits = [(Resource::Core, 0), (Resource::Fsize, policy.disk_bytes), (Resource::Nofile, MAX_OPEN_FILES)];
    for (resource, limit) in limits {
        let limit = Some(limit.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
        setrlimit(resource, Rlimit { current: limit, maximum: limit })?;
    }
    // Landlock has set no_new_privs, so not even root gets these back at exec.
    let none = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
    close_inherited()?;
    seccomp::filter(landlock_abi < SIGNALS_ABI, policy.is_timed)
}

fn restrict_files(policy: &Policy, landlock_abi: u32) -> Result<(), RulesetError> {
    let read = AccessFs::from_read(ABI::V3);
    let all = AccessFs::from_all(ABI::V3);
    let mut ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(all)?;
    if landlock_abi >= SIGNALS_ABI {
        ruleset = ruleset.scope(Scope::Signal)?;
    }
    // A path that is gone gets no rule, and so stays closed.
    ruleset
        .create()?
        .add_rules(path_beneath_rules(&policy.readable, read))?
        .add_rules(path_beneath_rules(&policy.writable, all & !(AccessFs::MakeChar | AccessFs::MakeBlock)))?
        .add_rules(path_beneath_rules(["/dev/null"], all))?
        .restrict_self()?;
    Ok(())
}

/// Whatever started the referee may have left it open files, which Landlock would not check.
#[expect(unsafe_code)]
fn close_inherited() -> io::Result<()> {
    // SAFETY: with this flag the descriptors stay open until exec.
    let result = unsafe { libc::syscall(libc::SYS_close_range, 3u32, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
