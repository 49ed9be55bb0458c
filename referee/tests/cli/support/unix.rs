//! Signals and the list of processes, on Unix.

use std::os::unix::process::CommandExt;
use std::process::ExitStatus;

pub use rustix::process::{Pid, Signal};

use super::*;

/// Gives it a process group of its own, and the arena's user.
pub fn set_apart(command: &mut Command, arena: &Arena) {
    if let Some(user) = arena.1 {
        command.uid(user).gid(user).env("HOME", arena.0.path()).env("PATH", "/usr/bin:/bin");
    }
    command.process_group(0);
}

pub fn interruptible(command: &mut Command) -> &mut Command {
    command
}

pub fn pid_of(child: &Child) -> Pid {
    Pid::from_child(child)
}

pub fn send(pid: Pid, signal: Signal) {
    rustix::process::kill_process(pid, signal).unwrap();
}

pub fn exit_code(status: ExitStatus) -> Option<i32> {
    status.code()
}

/// The live processes that have this `NAME=value` in their environment.
pub fn processes_with(variable: &str) -> Vec<Pid> {
    let pids: Vec<String> = if cfg!(target_os = "linux") {
        let is_marked = |pid: &String| {
            let variables = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
            variables.split(|&byte| byte == 0).any(|own| own == variable.as_bytes())
        };
        fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .flat_map(|entry| entry.file_name().into_string())
            .filter(is_marked)
            .collect()
    } else {
        let list = Command::new("ps").args(["-axEww", "-o", "pid=,command="]).output().unwrap().stdout;
        let list = String::from_utf8_lossy(&list);
        let marked = list.lines().filter(|line| line.contains(variable));
        marked.filter_map(|line| line.split_whitespace().next()).map(str::to_owned).collect()
    };
    pids.iter().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)).collect()
}
