//! The actions that need Unix calls.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Signal, getpid, getppid, kill_process, setsid};
use rustix::time::{ClockId, clock_gettime};

#[expect(unsafe_code)]
pub fn perform(action: &str, value: &str) -> io::Result<()> {
    match action {
        "setsid" => {
            setsid()?;
        }
        // SAFETY: the standard library treats a closed stdin, stdout or stderr as empty.
        "close" => unsafe { rustix::io::close(value.parse().expect("a number")) },
        "signal-self" => signal(Some(getpid()), value)?,
        "signal-parent" => signal(getppid(), value)?,
        #[cfg(target_os = "linux")]
        _ => crate::linux::perform(action, value)?,
        #[cfg(not(target_os = "linux"))]
        _ => panic!("there is no action {action}"),
    }
    Ok(())
}

/// Takes a child out of our process group. One that calls `setsid` leaves it by itself.
pub fn detach(command: &mut Command, calls_setsid: bool) -> &mut Command {
    if calls_setsid { command } else { command.process_group(0) }
}

/// Uses this much CPU time, however long that takes.
pub fn spin(time: Duration) {
    let used = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).expect("a time");
    let end = used() + time;
    while used() < end {}
}

fn signal(pid: Option<Pid>, name: &str) -> io::Result<()> {
    let signal = match name {
        "KILL" => Signal::KILL,
        "STOP" => Signal::STOP,
        _ => Signal::TERM,
    };
    Ok(kill_process(pid.expect("a process"), signal)?)
}
