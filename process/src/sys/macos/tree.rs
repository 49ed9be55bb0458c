//! Finding, measuring and killing what runs under a supervisor.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{io, thread};

use rustix::process::{Pid, getpid};

use super::kernel;
use super::process::{Figures, Process};
use crate::reading::{Reading, Usage};
use crate::sys;

/// Every program inherits this variable, set to its supervisor's id. It shows where an orphan belongs.
const MARK: &str = "REFEREE_SUPERVISOR";
/// A process of another user cannot be killed, so the attempts have to end.
const MAX_KILL_ROUNDS: usize = 1000;

/// The supervisor that each process was last found under, by the process's id and its start. The mark alone is not
/// enough, as the variables of the system's own programs cannot be read.
static SEEN: Mutex<BTreeMap<(i32, u64), i32>> = Mutex::new(BTreeMap::new());

/// The variable that a supervisor gives its program.
pub fn mark_of_descendants() -> Option<(&'static str, String)> {
    Some((MARK, getpid().to_string()))
}

/// A process belongs if its parent or the leader of its group does, if it carries the mark, or if it once belonged.
/// The supervisor may be dead already.
pub fn descendants(supervisor: Pid) -> io::Result<Vec<Pid>> {
    let mut rest = kernel::processes()?;
    let own = rest.iter().find(|process| process.pid == getpid());
    let own_start = own.ok_or_else(|| io::Error::other("the system does not list the referee's own process"))?.started;
    rest.retain(|process| process.started >= own_start && process.pid != supervisor && process.pid != getpid());

    // Reading an environment is slow, so it is done only where the parent is older than we are, as an orphan's is.
    let newer: HashSet<i32> = rest.iter().map(|process| process.pid.as_raw_pid()).collect();
    let mark = format!("{MARK}={supervisor}");
    let has_mark = |pid| kernel::environment(pid).split(|&byte| byte == 0).any(|variable| variable == mark.as_bytes());
    let is_orphan = |process: &Process| !newer.contains(&process.parent) && process.parent != getpid().as_raw_pid();
    let mut seen = SEEN.lock().unwrap_or_else(PoisonError::into_inner);
    let was_seen =
        |process: &Process| seen.get(&(process.pid.as_raw_pid(), process.started)) == Some(&supervisor.as_raw_pid());
    let belongs = |process: &mut Process| was_seen(process) || (is_orphan(process) && has_mark(process.pid));
    let mut found: Vec<Process> = rest.extract_if(.., belongs).collect();
    loop {
        let ids: HashSet<i32> =
            found.iter().map(|process| process.pid).chain([supervisor]).map(Pid::as_raw_pid).collect();
        let count = found.len();
        found.extend(rest.extract_if(.., |process| ids.contains(&process.parent) || ids.contains(&process.group)));
        if found.len() == count {
            seen.retain(|_, owner| *owner != supervisor.as_raw_pid());
            seen.extend(
                found.iter().map(|process| ((process.pid.as_raw_pid(), process.started), supervisor.as_raw_pid())),
            );
            return Ok(found.into_iter().map(|process| process.pid).collect());
        }
    }
}

pub fn note_descendants(supervisor: Pid) {
    let _ = descendants(supervisor);
}

/// Kills all that is under a supervisor. A process may fork before it is killed, so the search is repeated.
pub fn kill_unadopted(supervisor: Pid) {
    for _ in 0..MAX_KILL_ROUNDS {
        let left = descendants(supervisor).unwrap_or_default();
        if left.is_empty() {
            return;
        }
        for pid in left {
            sys::kill(pid);
        }
        thread::sleep(Duration::from_millis(1));
    }
}

pub fn read_usage(supervisor: Pid) -> io::Result<Reading> {
    let mut reading = Reading { lacks_details: true, ..Reading::default() };
    let tree = descendants(supervisor)?;
    reading.reaped.cpu = kernel::figures(supervisor).map_or(Duration::ZERO, |figures| figures.reaped_cpu);
    for pid in tree {
        let Some(figures) = kernel::figures(pid) else {
            reading.is_incomplete = true;
            continue;
        };
        reading.processes.insert(pid.as_raw_pid(), Usage { cpu: figures.cpu, page_faults: 0 });
        reading.reaped.cpu += figures.reaped_cpu;
        reading.is_runnable |= figures.is_runnable;
    }
    reading.is_active = reading.is_runnable;
    Ok(reading)
}

/// Whether these processes hold more than `limit` bytes, or one of them ever did.
pub fn exceeds_memory(tree: &[Pid], limit: u64, _shared_requests: &[u64]) -> io::Result<bool> {
    let all: Vec<Figures> = tree.iter().filter_map(|&pid| kernel::figures(pid)).collect();
    let total: u64 = all.iter().map(|figures| figures.memory_bytes).sum();
    Ok(total > limit || all.iter().any(|figures| figures.peak_memory_bytes > limit))
}
