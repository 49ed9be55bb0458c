//! Signals: interrupts, job control, and what a parent may leave behind.

use std::io;
use std::process::Child;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGSTOP, SIGTERM, SIGTTIN, SIGTTOU, SIGXFSZ};

pub const INTERRUPTS: [i32; 3] = [SIGINT, SIGTERM, SIGHUP];

/// How long the referee may take to stop by itself after SIGTERM or SIGHUP.
const STOP_MICROSECONDS: libc::suseconds_t = 800_000;

/// These stop a background job that uses the terminal.
const TERMINAL_STOPS: [i32; 2] = [SIGTTIN, SIGTTOU];

/// How long such a stop is put off, so that an interrupt which another thread has taken is seen first.
const STOP_DELAY: Duration = Duration::from_millis(100);

/// From here on, an interrupt sets the flag instead of ending the referee. If SIGTERM or SIGHUP does not end it soon
/// enough, it prints the message and exits, and the supervisors and SQLite clean up as they do after a kill.
#[expect(unsafe_code)]
pub fn flag_interrupts(flag: &Arc<AtomicBool>, exit_message: &'static OnceLock<String>) -> io::Result<()> {
    static IS_TIMER_SET: AtomicBool = AtomicBool::new(false);
    let set_timer = || {
        if !IS_TIMER_SET.swap(true, Ordering::Relaxed) {
            // SAFETY: zeroes are a valid timer, which the call only reads.
            unsafe {
                let mut timer: libc::itimerval = std::mem::zeroed();
                timer.it_value.tv_usec = STOP_MICROSECONDS;
                libc::setitimer(libc::ITIMER_REAL, &timer, std::ptr::null_mut());
            }
        }
    };
    let exit = || {
        let stderr = rustix::stdio::stderr();
        // Stderr may be the very pipe that the referee is stuck on.
        let has_room = poll(&mut [PollFd::new(&stderr, PollFlags::OUT)], Some(&Timespec::default())) == Ok(1);
        if has_room && let Some(message) = exit_message.get() {
            let _ = rustix::io::write(stderr, message.as_bytes());
        }
        signal_hook::low_level::exit(130);
    };
    // SAFETY: the handlers only read atomics and make system calls, with no lock and no allocation.
    unsafe {
        signal_hook::low_level::register(SIGALRM, exit)?;
        // Under `nohup`, a hang-up is meant to be survived.
        for signal in INTERRUPTS.into_iter().filter(|&signal| signal != SIGHUP || !is_ignored(signal)) {
            signal_hook::flag::register(signal, flag.clone())?;
            signal_hook::low_level::register(signal, ignore_terminal_stops)?;
            if signal != SIGINT {
                signal_hook::low_level::register(signal, set_timer)?;
            }
        }
        for signal in TERMINAL_STOPS.into_iter().filter(|&signal| !is_ignored(signal)) {
            let flag = flag.clone();
            signal_hook::low_level::register(signal, move || stop_unless_interrupted(&flag))?;
        }
    }
    // A file that reaches its size limit then fails to write, as on a full disk.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    reset_inherited();
    Ok(())
}

/// A background job would otherwise stop again on its way out, when it gives the terminal back.
#[expect(unsafe_code)]
fn ignore_terminal_stops() {
    for signal in TERMINAL_STOPS {
        // SAFETY: no handler is installed.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
}

/// A stopped job is ended by an interrupt and then SIGCONT, on which one thread goes straight back to the terminal.
/// The kernel's own stop would often come before another thread had handled the interrupt.
fn stop_unless_interrupted(is_interrupted: &AtomicBool) {
    static IS_STOPPING: AtomicBool = AtomicBool::new(false);
    let is_first = !IS_STOPPING.swap(true, Ordering::SeqCst);
    std::thread::sleep(STOP_DELAY);
    if is_first {
        if !is_interrupted.load(Ordering::SeqCst) && !is_in_foreground() {
            let _ = signal_hook::low_level::raise(SIGSTOP);
        }
        IS_STOPPING.store(false, Ordering::SeqCst);
    }
}

#[expect(unsafe_code)]
fn is_in_foreground() -> bool {
    // SAFETY: neither call touches memory.
    (libc::STDIN_FILENO..=libc::STDERR_FILENO).any(|stream| unsafe { libc::tcgetpgrp(stream) == libc::getpgrp() })
}

pub fn signal_name(signal: i32) -> String {
    signal_hook::low_level::signal_name(signal).map_or_else(|| format!("signal {signal}"), str::to_owned)
}

/// What Ctrl-Z does outside raw mode. Returns once the referee is continued.
pub fn suspend_self() -> io::Result<()> {
    signal_hook::low_level::raise(signal_hook::consts::SIGTSTP)
}

/// Undoes what a parent may leave behind: with SIGCHLD ignored or blocked, children cannot be waited for.
#[expect(unsafe_code)]
fn reset_inherited() {
    // SAFETY: the set is initialised before it is read, and no handler is installed.
    unsafe {
        if is_ignored(SIGCHLD) {
            libc::signal(SIGCHLD, libc::SIG_DFL);
        }
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::pthread_sigmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
    }
}

#[expect(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: with no new action, sigaction only fills in the struct, for which zeroes are valid.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Errors are ignored, as the process may have exited already.
pub fn kill(pid: Pid) {
    let _ = kill_process(pid, Signal::KILL);
}

/// The child must not have been waited for, or its id could be another's by now.
pub fn ask_to_end(child: &mut Child) {
    let _ = kill_process(Pid::from_child(child), Signal::TERM);
}
