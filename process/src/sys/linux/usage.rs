//! The CPU time of a process tree, and how long it has waited for a core.

use std::time::Duration;
use std::{io, mem};

use rustix::process::{Pid, test_kill_process};

use super::procfs::{descendants, read, stat_field, threads};
use crate::reading::{Reading, Usage};

/// Fields of `stat`.
const STATE: usize = 0;
const FAULTS: usize = 7;
const REAPED_FAULTS: usize = 8;
const REAPED_USER_TICKS: usize = 13;
const REAPED_SYSTEM_TICKS: usize = 14;

/// The usage of everything under a supervisor.
pub fn read_usage(supervisor: Pid) -> io::Result<Reading> {
    // The tree is listed first, so that a process that is missing from it is already in its parent's figures.
    let tree = descendants(supervisor)?;
    let root = read(&format!("/proc/{supervisor}/stat"))?;
    if root.is_empty() && test_kill_process(supervisor).is_ok() {
        return Err(io::Error::other("/proc does not show the referee's own processes"));
    }
    let referee_queued = queue_wait(&read("/proc/thread-self/schedstat")?);
    let mut reading = Reading { referee_queued, ..Reading::default() };
    add_reaped(&mut reading.reaped, &root);
    for pid in tree {
        for thread in threads(pid)? {
            let stat = read(&format!("/proc/{pid}/task/{thread}/stat"))?;
            reading.is_runnable |= stat_field(&stat, STATE) == Some("R");
            reading.is_active |= matches!(stat_field(&stat, STATE), Some("R" | "D"));
            if thread == pid && !stat.is_empty() {
                add_reaped(&mut reading.reaped, &stat);
                let usage = Usage { cpu: own_cpu(pid), page_faults: number(&stat, FAULTS) };
                reading.processes.insert(pid.as_raw_pid(), usage);
            }
            let schedstat = read(&format!("/proc/{pid}/task/{thread}/schedstat"))?;
            if !schedstat.is_empty() {
                reading.queued.insert(thread.as_raw_pid(), queue_wait(&schedstat));
            }
        }
        reading.is_incomplete |= !reading.processes.contains_key(&pid.as_raw_pid());
    }
    Ok(reading)
}

fn add_reaped(total: &mut Usage, stat: &str) {
    let ticks = number(stat, REAPED_USER_TICKS) + number(stat, REAPED_SYSTEM_TICKS);
    total.cpu += Duration::from_micros(ticks * 1_000_000 / rustix::param::clock_ticks_per_second());
    total.page_faults += number(stat, REAPED_FAULTS);
}

fn number(stat: &str, index: usize) -> u64 {
    stat_field(stat, index).and_then(|field| field.parse().ok()).unwrap_or(0)
}

/// A process's CPU time in nanoseconds, with its ended threads. `stat` has only 10 ms ticks.
#[expect(unsafe_code)]
fn own_cpu(pid: Pid) -> Duration {
    // SAFETY: both calls only write to the values given, for which zeroes are valid.
    let time = unsafe {
        let mut clock: libc::clockid_t = 0;
        let mut time: libc::timespec = mem::zeroed();
        if libc::clock_getcpuclockid(pid.as_raw_pid(), &mut clock) == 0 {
            libc::clock_gettime(clock, &mut time);
        }
        time
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn queue_wait(schedstat: &str) -> Duration {
    Duration::from_nanos(schedstat.split(' ').nth(1).and_then(|field| field.parse().ok()).unwrap_or(0))
}
