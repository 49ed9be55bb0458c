//! The least that a turn can cost: write, poll and read on bare pipes, to two children in turn, all on one core.

use std::io::{stdin, stdout};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{read, write};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

/// As long as a classic `shoot`.
const MESSAGE: [u8; 300] = [b'.'; 300];

pub fn turns_a_second(cores: usize, turns_each: usize) -> f64 {
    let (allowed, began) = (sched_getaffinity(None).unwrap(), Instant::now());
    thread::scope(|scope| {
        for core in (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).take(cores) {
            scope.spawn(move || alternate(core, turns_each));
        }
    });
    (cores * turns_each) as f64 / began.elapsed().as_secs_f64()
}

fn alternate(core: usize, turns: usize) {
    let mut only = CpuSet::new();
    only.set(core);
    sched_setaffinity(None, &only).unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg("as-echo").stdin(Stdio::piped()).stdout(Stdio::piped());
    let (children, mut answer) = ([command.spawn(), command.spawn()].map(Result::unwrap), [0; 64]);
    for child in children.iter().cycle().take(turns) {
        let (input, output) = (child.stdin.as_ref().unwrap(), child.stdout.as_ref().unwrap());
        write(input, &MESSAGE).unwrap();
        poll(&mut [PollFd::new(output, PollFlags::IN)], Some(&Timespec { tv_sec: 1, tv_nsec: 0 })).unwrap();
        assert!(read(output, &mut answer).unwrap() > 0);
    }
    for mut child in children {
        child.wait().unwrap();
    }
}

/// Answers without looking.
pub fn echo() {
    let (input, output, mut message) = (stdin(), stdout(), [0; 4096]);
    while read(&input, &mut message).unwrap() > 0 {
        write(&output, b"{\"shot\":\"B3\"}\n").unwrap();
    }
}
