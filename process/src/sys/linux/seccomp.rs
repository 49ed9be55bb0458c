//! The system calls that a confined program may make.
//!
//! A call that is not listed here fails as if the kernel lacked it. So calls that later kernels add are
//! blocked too, and C libraries fall back to older ones.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::*;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, TargetArch,
};

use super::calls::F_SETOWN_EX;
use super::chmod;

/// Each of these affects only the program itself, or is checked by Landlock or by [`refusals`].
#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Files and pipes.
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_preadv2,
    SYS_pwritev2, SYS_lseek, SYS_openat, SYS_openat2, SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_mkdirat, SYS_mknodat, SYS_unlinkat, SYS_renameat2,
    SYS_linkat, SYS_symlinkat, SYS_truncate, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_flock, SYS_umask,
    SYS_copy_file_range, SYS_splice, SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr,
    SYS_flistxattr,
    // Socket pairs.
    SYS_sendto, SYS_recvfrom, SYS_sendmsg, SYS_recvmsg, SYS_shutdown, SYS_getsockname, SYS_getpeername,
    SYS_getsockopt, SYS_setsockopt,
    // Memory.
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_membarrier,
    // Waiting and time.
    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_epoll_pwait2, SYS_eventfd2,
    SYS_futex, SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_times,
    SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_gettime, SYS_timer_getoverrun,
    SYS_timer_delete, SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime, SYS_sched_yield,
    SYS_restart_syscall,
    // Processes and threads.
    SYS_execve, SYS_execveat, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_set_tid_address,
    SYS_set_robust_list, SYS_rseq, SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid,
    SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_setuid, SYS_setgid,
    SYS_setresuid, SYS_setresgid, SYS_getrusage, SYS_getpriority, SYS_sched_getaffinity, SYS_sched_getparam,
    SYS_sched_getscheduler, SYS_sched_get_priority_min, SYS_sched_get_priority_max, SYS_getcpu, SYS_uname,
    SYS_sysinfo, SYS_getrandom,
    // Signals.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_signalfd4, SYS_kill, SYS_tkill, SYS_tgkill,
];

#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_ON_THIS_ARCH: &[c_long] = &[
    SYS_open, SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_mkdir, SYS_rmdir,
    SYS_unlink, SYS_rename, SYS_renameat, SYS_link, SYS_symlink, SYS_pipe, SYS_dup2, SYS_poll, SYS_select,
    SYS_epoll_create, SYS_epoll_wait, SYS_eventfd, SYS_fork, SYS_vfork, SYS_arch_prctl, SYS_alarm, SYS_pause, SYS_time,
    SYS_getpgrp, SYS_getrlimit, SYS_setrlimit, SYS_sendfile, SYS_fadvise64,
];
#[cfg(target_arch = "aarch64")]
const ALLOWED_ON_THIS_ARCH: &[c_long] = &[SYS_renameat];
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
const ALLOWED_ON_THIS_ARCH: &[c_long] = &[];

/// Landlock does not guard a file's owner and times. Build tools stop if they cannot set them, so these do nothing.
#[cfg(target_arch = "x86_64")]
const IGNORED: &[c_long] =
    &[SYS_utimensat, SYS_fchown, SYS_fchownat, SYS_utime, SYS_utimes, SYS_futimesat, SYS_chown, SYS_lchown];
#[cfg(not(target_arch = "x86_64"))]
const IGNORED: &[c_long] = &[SYS_utimensat, SYS_fchown, SYS_fchownat];

/// Mono sets the priority of each thread that it starts, and stops if it cannot. So these do nothing either:
/// a filter cannot tell whose thread is meant, and a bot that lowered its priority would get its waiting time for free.
const IGNORED_PRIORITIES: &[c_long] = &[SYS_sched_setscheduler, SYS_sched_setparam, SYS_setpriority, SYS_ioprio_set];

/// An argument's position, and how it compares with a value.
type Condition = (u8, SeccompCmpOp, u64);

/// A system call, and the conditions that must all hold for the rule to apply.
type Rule = (c_long, Vec<Condition>);

/// A call is refused if any of its rules applies.
fn refusals(with_signals: bool) -> Vec<Rule> {
    let socket_type = |kind: c_int| (1, MaskedEq(0xf), kind as u64);
    let harmless_ioctls = [TCGETS, TCGETS2, TIOCGWINSZ, TIOCGPGRP, FIONBIO, FIONREAD, FIOCLEX, FIONCLEX];
    let mut refused = vec![
        (SYS_socket, vec![]),
        (SYS_socketpair, none_of(0, &[AF_UNIX as u64])),
        // A datagram pair could send to any address. A raw one is a datagram one.
        (SYS_socketpair, vec![socket_type(SOCK_DGRAM)]),
        (SYS_socketpair, vec![socket_type(SOCK_RAW)]),
        // Outside its group, a process could not be paused.
        (SYS_setsid, vec![]),
        (SYS_setpgid, vec![]),
        (SYS_sched_setaffinity, vec![]),
        (SYS_setpriority, none_of(1, &[0, std::process::id().into()])),
        (SYS_prlimit64, none_of(0, &[0])),
        (SYS_ioctl, none_of(1, &harmless_ioctls.map(|request| u64::from(request as u32)))),
        // A lease on a shared file would hold up whoever opens it.
        (SYS_fcntl, vec![(1, Eq, F_SETLEASE as u64)]),
        // These would hide disk space from the supervisor.
        (SYS_fallocate, none_of(1, &[0])),
        (SYS_prctl, vec![(0, Eq, PR_SET_DUMPABLE as u64)]),
        (SYS_clone, vec![(0, MaskedEq((CLONE_THREAD | CLONE_FILES) as u64), CLONE_THREAD as u64)]),
        (SYS_close_range, vec![(2, MaskedEq(CLOSE_RANGE_UNSHARE.into()), CLOSE_RANGE_UNSHARE.into())]),
        // Every other namespace needs a capability, which a new user namespace would give.
        (SYS_clone, vec![(0, MaskedEq(CLONE_NEWUSER as u64), CLONE_NEWUSER as u64)]),
    ];
    if with_signals {
        refused.extend([(SYS_fcntl, vec![(1, Eq, F_SETOWN as u64)]), (SYS_fcntl, vec![(1, Eq, F_SETOWN_EX as u64)])]);
    }
    refused
}

/// Signals to anything but the first process or its group.
fn signals_to_others() -> Vec<Rule> {
    let own = std::process::id();
    vec![
        (SYS_kill, none_of(0, &[0, own.into(), own.wrapping_neg().into()])),
        (SYS_tgkill, none_of(0, &[own.into()])),
        (SYS_tkill, none_of(0, &[own.into()])),
    ]
}

fn none_of(argument: u8, values: &[u64]) -> Vec<Condition> {
    values.iter().map(|&value| (argument, Ne, value)).collect()
}

#[expect(unsafe_code)]
pub(super) fn check_support() -> Result<(), String> {
    architecture().map_err(|_| format!("seccomp filters are not written for {}", std::env::consts::ARCH))?;
    let action: u32 = SECCOMP_RET_USER_NOTIF;
    // SAFETY: the call only reads the action.
    if unsafe { syscall(SYS_seccomp, SECCOMP_GET_ACTION_AVAIL, 0, &action) } != 0 {
        return Err("seccomp filters are missing from this kernel, or a container blocks them".into());
    }
    Ok(())
}

/// Filters the calling thread. Of several filters' answers, the kernel takes the strictest, and of two
/// error numbers, that of the later filter.
pub(super) fn filter(with_signals: bool, is_timed: bool) -> io::Result<Option<OwnedFd>> {
    let always = |calls: &[c_long]| calls.iter().map(|&call| (call, Vec::new())).collect::<Vec<_>>();
    let mut refused = refusals(with_signals);
    let allow = || SeccompAction::Allow;
    let mut known = [ALLOWED, ALLOWED_ON_THIS_ARCH, IGNORED, IGNORED_PRIORITIES, chmod::CALLS].concat();
    known.extend(refused.iter().map(|(call, _)| call));

    let signals = if with_signals { signals_to_others() } else { Vec::new() };
    let shared = (MAP_SHARED | MAP_ANONYMOUS) as u64;
    let mut asked = always(chmod::CALLS);
    asked.push((SYS_mmap, vec![(3, MaskedEq(shared), shared)]));
    asked.extend(signals.clone());
    if is_timed {
        asked.push((SYS_rt_sigaction, vec![(0, Eq, SIGCHLD as u64)]));
    }
    // The compiler has no action for asking the supervisor, so another one stands in for it.
    let mut asking = compile(asked, SeccompAction::Trace(0), allow())?;
    for step in &mut asking {
        if step.k == SECCOMP_RET_TRACE {
            step.k = SECCOMP_RET_USER_NOTIF;
        }
    }
    let listener = install(&asking, true).unwrap_or(None);
    let mut ignored = always(&[IGNORED, IGNORED_PRIORITIES].concat());
    // A process may have only one listener, and WSL2 and some containers have taken it.
    if listener.is_none() {
        ignored.extend(always(chmod::CALLS));
        refused.extend(signals);
    }
    install(&compile(ignored, SeccompAction::Errno(0), allow())?, false)?;
    install(&compile(refused, SeccompAction::Errno(EPERM as u32), allow())?, false)?;
    install(&compile(always(&known), allow(), SeccompAction::Errno(ENOSYS as u32))?, false)?;
    Ok(listener)
}

fn compile(calls: Vec<Rule>, named: SeccompAction, others: SeccompAction) -> io::Result<BpfProgram> {
    let program = || {
        let mut rules: BTreeMap<i64, Vec<SeccompRule>> = BTreeMap::new();
        for (call, conditions) in calls {
            // The kernel reads only the low half of each of these arguments.
            let condition = |(argument, op, value)| SeccompCondition::new(argument, SeccompCmpArgLen::Dword, op, value);
            let conditions = conditions.into_iter().map(condition).collect::<Result<Vec<_>, _>>()?;
            // A call with an empty list of rules always matches.
            let rules_of_call = rules.entry(call).or_default();
            if !conditions.is_empty() {
                rules_of_call.push(SeccompRule::new(conditions)?);
            }
        }
        SeccompFilter::new(rules, others, named, architecture()?)?.try_into()
    };
    program().map_err(|error: BackendError| io::Error::other(error))
}

fn architecture() -> Result<TargetArch, BackendError> {
    std::env::consts::ARCH.try_into()
}

#[expect(unsafe_code)]
fn install(program: &BpfProgram, with_listener: bool) -> io::Result<Option<OwnedFd>> {
    // Some kernels would otherwise slow every filtered program, to guard it against its own code.
    let mut flags = SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    if with_listener {
        flags |= SECCOMP_FILTER_FLAG_NEW_LISTENER;
    }
    let program = sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut().cast() };
    // SAFETY: both `sock_filter`s have the kernel's layout, and the kernel copies the program.
    match unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) } {
        ..0 => Err(io::Error::last_os_error()),
        // SAFETY: with that flag, the result is a new descriptor that nothing else owns.
        descriptor => Ok(with_listener.then(|| unsafe { OwnedFd::from_raw_fd(descriptor as c_int) })),
    }
}
