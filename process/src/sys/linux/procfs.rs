//! What `/proc` says of a process tree. Any process may end while it is being read.

use std::collections::HashMap;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;
use std::{fs, mem};

use rustix::process::Pid;

use crate::process::clock::Reading;

/// Fields of `stat`, counted from the one after the name.
const STATE: usize = 0;
const PARENT: usize = 1;
const REAPED_USER_TICKS: usize = 13;
const REAPED_SYSTEM_TICKS: usize = 14;

pub fn children(parent: Pid) -> io::Result<Vec<Pid>> {
    children_by_thread(parent, &threads(parent)?)
}

pub fn descendants(root: Pid) -> io::Result<Vec<Pid>> {
    descendants_within(root, u64::MAX).map(Option::unwrap_or_default)
}

/// `None` as soon as they have more than `most_threads` between them.
pub fn descendants_within(root: Pid, most_threads: u64) -> io::Result<Option<Vec<Pid>>> {
    let (mut found, mut next, mut count) = (children(root)?, 0, 0);
    while let Some(&parent) = found.get(next) {
        let threads = threads(parent)?;
        (count, next) = (count + threads.len(), next + 1);
        found.extend(children_by_thread(parent, &threads)?);
        if (count + found.len() - next) as u64 > most_threads {
            return Ok(None);
        }
    }
    Ok(Some(found))
}

/// The disk space of files that these processes hold open, and that no folder shows any more.
pub fn deleted_file_bytes(processes: &[Pid]) -> u64 {
    let descriptors = processes.iter().flat_map(|pid| fs::read_dir(format!("/proc/{pid}/fd"))).flatten().flatten();
    let files = descriptors.flat_map(|entry| fs::metadata(entry.path())).filter(|file| file.nlink() == 0);
    files.map(|file| (file.ino(), file.blocks() * 512)).collect::<HashMap<_, _>>().values().sum()
}

/// The usage of everything under a keeper.
pub fn read_usage(keeper: Pid) -> io::Result<Reading> {
    let mut reading = Reading {
        cpu: reaped_cpu(&read(&format!("/proc/{keeper}/stat"))?),
        referee_queued: queue_wait(&read("/proc/thread-self/schedstat")?),
        ..Reading::default()
    };
    for pid in descendants(keeper)? {
        for thread in threads(pid)? {
            let stat = read(&format!("/proc/{pid}/task/{thread}/stat"))?;
            reading.is_active |= matches!(stat_field(&stat, STATE), Some("R" | "D"));
            if thread == pid {
                reading.cpu += reaped_cpu(&stat) + own_cpu(pid);
            }
            let schedstat = read(&format!("/proc/{pid}/task/{thread}/schedstat"))?;
            if !schedstat.is_empty() {
                reading.queued.insert(thread.as_raw_pid(), queue_wait(&schedstat));
            }
        }
    }
    Ok(reading)
}

/// Whether these processes hold more than `limit` bytes, or one of them ever did.
pub fn exceed_memory(tree: &[Pid], limit: u64) -> io::Result<bool> {
    let mut resident = Vec::new();
    for pid in tree {
        let status = read(&format!("/proc/{pid}/status"))?;
        if bytes(&status, "VmHWM:") > Some(limit) {
            return Ok(true);
        }
        resident.push(bytes(&status, "VmRSS:").unwrap_or(0));
    }
    if resident.iter().sum::<u64>() <= limit {
        return Ok(false);
    }
    // Forked processes share pages, which the quick sum counts once for each.
    let mut shares = 0;
    for (pid, resident) in tree.iter().zip(resident) {
        shares += match read(&format!("/proc/{pid}/smaps_rollup")) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => resident,
            rollup => bytes(&rollup?, "Pss:").unwrap_or(0),
        };
    }
    Ok(shares > limit)
}

fn threads(pid: Pid) -> io::Result<Vec<Pid>> {
    numbered_entries(&format!("/proc/{pid}/task"))
}

fn children_by_thread(parent: Pid, threads: &[Pid]) -> io::Result<Vec<Pid>> {
    static KERNEL_LISTS_CHILDREN: LazyLock<bool> = LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    if !*KERNEL_LISTS_CHILDREN {
        return searched_children(parent);
    }
    let mut children = Vec::new();
    for thread in threads {
        children
            .extend(read(&format!("/proc/{parent}/task/{thread}/children"))?.split_whitespace().filter_map(parse_pid));
    }
    Ok(children)
}

fn searched_children(parent: Pid) -> io::Result<Vec<Pid>> {
    let is_child = |pid: &Pid| {
        read(&format!("/proc/{pid}/stat"))
            .is_ok_and(|stat| stat_field(&stat, PARENT).and_then(parse_pid) == Some(parent))
    };
    Ok(numbered_entries("/proc")?.into_iter().filter(is_child).collect())
}

/// To the nanosecond, and with the threads that have ended; `stat` has only 10 ms ticks.
#[expect(unsafe_code)]
fn own_cpu(pid: Pid) -> Duration {
    // SAFETY: both calls only write to the values given, for which zeroes are valid.
    let time = unsafe {
        let (mut clock, mut time): (libc::clockid_t, libc::timespec) = (0, mem::zeroed());
        if libc::clock_getcpuclockid(pid.as_raw_pid(), &mut clock) == 0 {
            libc::clock_gettime(clock, &mut time);
        }
        time
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn reaped_cpu(stat: &str) -> Duration {
    let ticks = |index| stat_field(stat, index).and_then(|field| field.parse::<u64>().ok()).unwrap_or(0);
    let ticks = ticks(REAPED_USER_TICKS) + ticks(REAPED_SYSTEM_TICKS);
    Duration::from_micros(ticks * 1_000_000 / rustix::param::clock_ticks_per_second())
}

fn queue_wait(schedstat: &str) -> Duration {
    Duration::from_nanos(schedstat.split(' ').nth(1).and_then(|field| field.parse().ok()).unwrap_or(0))
}

/// A process chooses its own name, which may hold spaces and brackets.
fn stat_field(stat: &str, index: usize) -> Option<&str> {
    stat.rsplit_once(')')?.1.split_whitespace().nth(index)
}

fn bytes(table: &str, key: &str) -> Option<u64> {
    let value = table.lines().find_map(|line| line.strip_prefix(key))?;
    Some(value.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

fn parse_pid(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok().filter(|&number| number > 0)?)
}

fn numbered_entries(folder: &str) -> io::Result<Vec<Pid>> {
    let list =
        |entries: fs::ReadDir| entries.flatten().filter_map(|entry| parse_pid(entry.file_name().to_str()?)).collect();
    empty_if_gone(fs::read_dir(folder).map(list))
}

fn read(path: &str) -> io::Result<String> {
    // Through `take`, the standard library does not first ask for a size that /proc does not know.
    let mut text = Vec::with_capacity(2048);
    let read = fs::File::open(path).and_then(|file| file.take(u64::MAX).read_to_end(&mut text));
    empty_if_gone(read.map(|_| String::from_utf8_lossy(&text).into_owned()))
}

/// A process that has ended uses nothing. Any other error is the referee's, and must not pass for idleness.
fn empty_if_gone<T: Default>(result: io::Result<T>) -> io::Result<T> {
    match result {
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ESRCH)) => Ok(T::default()),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_child_is_found_with_or_without_the_kernels_list() {
        let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let (me, pid) = (rustix::process::getpid(), Pid::from_child(&child));
        assert!(searched_children(me).unwrap().contains(&pid));
        assert!(children(me).unwrap().contains(&pid));
        child.wait().unwrap();
    }

    #[test]
    fn a_name_cannot_forge_a_state() {
        assert_eq!(stat_field("7 (x) R 1 (y) S 5 7", STATE), Some("S"));
    }
}
