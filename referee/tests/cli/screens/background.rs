//! A background job stops when it uses the terminal, and an interrupt must still end it.

use std::fs;
use std::io::{Read, Write};
use std::process::Child;

use pty_process::Size;
use pty_process::blocking::{Command, Pty, open};
use rustix::process::{Pid, Signal, kill_process};
use rustix::termios::{LocalModes, tcgetattr};

use crate::support::{Arena, REFEREE, eventually};

/// Each command, and something that it shows once it has the terminal.
const COMMANDS: [(&str, &str); 4] = [
    ("replay run.db", "parity"),
    ("play hunt --seed 1", "hunt"),
    ("play hunt --seed 1 --plain", "hunt"),
    ("match hunt parity --seed 1 --games 2 --watch", "parity"),
];

/// The referee as a job of a shell that has job control.
struct Job {
    pty: Pty,
    shell: Child,
    pid: Pid,
    output: Vec<u8>,
}

impl Job {
    /// `then` follows the command in the shell's script.
    fn start(arena: &Arena, arguments: &str, then: &str) -> Job {
        arena.ok("match hunt parity --seed 1 --games 1 --out run.db");
        let (pty, pts) = open().unwrap();
        pty.resize(Size::new(24, 80)).unwrap();
        rustix::io::ioctl_fionbio(&pty, true).unwrap();
        // The shell becomes `sleep`, which waits for no child, so the job's exit status stays in /proc.
        let script =
            format!(r#"set -m; sh -c 'echo $$ > new; mv new pid; exec "$0" {arguments}' "$0" {then} exec sleep 120"#);
        let command = Command::new("sh").args(["-c", &script, REFEREE]).current_dir(arena.path(""));
        let shell = command.env("TERM", "xterm").spawn(pts).unwrap();
        arena.await_file("pid");
        let pid = Pid::from_raw(fs::read_to_string(arena.path("pid")).unwrap().trim().parse().unwrap()).unwrap();
        Job { pty, shell, pid, output: Vec::new() }
    }

    fn has_shown(&mut self, words: &str) -> bool {
        // It ends on an error, as there is no more for now.
        let _ = self.pty.read_to_end(&mut self.output);
        String::from_utf8_lossy(&self.output).contains(words)
    }

    /// Waits for this state in /proc, and returns the wait status.
    #[track_caller]
    fn await_state(&mut self, state: char) -> i32 {
        let mut line = String::new();
        eventually(&format!("the job's state is {state}"), || {
            // A job whose output is not read would block.
            let _ = self.pty.read_to_end(&mut self.output);
            line = fs::read_to_string(format!("/proc/{}/stat", self.pid)).unwrap();
            line.contains(&format!(") {state} "))
        });
        line.split_whitespace().last().unwrap().parse().unwrap()
    }

    /// Does what `kill` in a shell and `timeout` do to a stopped job.
    #[track_caller]
    fn ends_on(&mut self, signal: Signal) {
        self.await_state('T');
        kill_process(self.pid, signal).and_then(|()| kill_process(self.pid, Signal::CONT)).unwrap();
        let status = self.await_state('Z');
        assert_eq!(status, 130 << 8, "{}", String::from_utf8_lossy(&self.output));
        assert!(tcgetattr(&self.pty).unwrap().local_modes.contains(LocalModes::ICANON | LocalModes::ECHO));
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        let _ = kill_process(self.pid, Signal::KILL);
        let _ = self.shell.kill();
        let _ = self.shell.wait();
    }
}

#[test]
fn a_job_started_in_the_background_ends_on_an_interrupt() {
    for (arguments, _) in COMMANDS {
        for signal in [Signal::TERM, Signal::INT] {
            Job::start(&Arena::new(), arguments, "&").ends_on(signal);
        }
    }
}

#[test]
fn a_job_sent_to_the_background_ends_on_an_interrupt() {
    for (arguments, words) in COMMANDS {
        let arena = Arena::new();
        let mut job = Job::start(&arena, arguments, "; bg; : > continued;");
        eventually("the job has the terminal", || job.has_shown(words));
        job.pty.write_all(b"\x1a").unwrap();
        eventually("the shell continues the job", || job.has_shown("") && arena.path("continued").exists());
        job.ends_on(Signal::TERM);
    }
}

#[test]
fn a_job_that_has_stopped_for_the_terminal_goes_on_in_the_foreground() {
    let arena = Arena::new();
    let mut job = Job::start(&arena, "replay run.db", "& read line; fg && : > ended;");
    job.await_state('T');
    job.pty.write_all(b"\n").unwrap();
    eventually("the job has the terminal", || job.has_shown("parity"));
    job.pty.write_all(b"q").unwrap();
    eventually("the job ends", || job.has_shown("") && arena.path("ended").exists());
}
