//! What a turn costs with no referee: bare pipes to two children in turn, all on one core.

use std::io::{stdin, stdout};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{read, write};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

/// As long as a classic `shoot`.
const MESSAGE: [u8; 300] = [b'.'; 300];

#[derive(Clone, Copy, PartialEq)]
pub enum Pipes {
    /// Write, poll and read: the floor.
    Plain,
    /// With the referee's own tuning: the children have short time slices, and there is no poll.
    Tuned,
}

pub fn turns_a_second(pipes: Pipes, cores: usize, turns_each: usize) -> f64 {
    let allowed = sched_getaffinity(None).unwrap();
    let began = Instant::now();
    thread::scope(|scope| {
        for core in (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).take(cores) {
            scope.spawn(move || alternate(pipes, core, turns_each));
        }
    });
    (cores * turns_each) as f64 / began.elapsed().as_secs_f64()
}

fn alternate(pipes: Pipes, core: usize, turns: usize) {
    let mut only = CpuSet::new();
    only.set(core);
    sched_setaffinity(None, &only).unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg("as-echo").stdin(Stdio::piped()).stdout(Stdio::piped());
    let children = [command.spawn(), command.spawn()].map(Result::unwrap);
    let mut answer = [0; 64];
    if pipes == Pipes::Tuned {
        for child in &children {
            shorten_slices(child);
        }
    }
    for child in children.iter().cycle().take(turns) {
        let input = child.stdin.as_ref().unwrap();
        let output = child.stdout.as_ref().unwrap();
        write(input, &MESSAGE).unwrap();
        if pipes == Pipes::Plain {
            poll(&mut [PollFd::new(output, PollFlags::IN)], Some(&Timespec { tv_sec: 1, tv_nsec: 0 })).unwrap();
        }
        assert!(read(output, &mut answer).unwrap() > 0);
    }
    for mut child in children {
        child.wait().unwrap();
    }
}

#[expect(unsafe_code)]
fn shorten_slices(child: &Child) {
    // SAFETY: zeroes are a valid `sched_attr`, of the first version's size, and it outlives the call.
    let status = unsafe {
        let settings = libc::sched_attr { sched_runtime: 100_000, ..std::mem::zeroed() };
        libc::syscall(libc::SYS_sched_setattr, child.id(), &raw const settings, 0)
    };
    assert_eq!(status, 0, "is the benchmark running under `nice`?");
}

/// Answers without looking.
pub fn echo() {
    let input = stdin();
    let output = stdout();
    let mut message = [0; 4096];
    while read(&input, &mut message).unwrap() > 0 {
        write(&output, b"{\"shot\":\"B3\"}\n").unwrap();
    }
}
