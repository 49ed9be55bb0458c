//! The memory and the deleted files that a process tree holds.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::{fs, io};

use rustix::process::Pid;

use super::procfs::{empty_if_gone, parse_pid, read, threads};

/// Memory of a process's own that its resident size leaves out.
const NOT_RESIDENT: [&str; 3] = ["VmSwap:", "VmPTE:", "HugetlbPages:"];

/// A process that still has its memory.
struct Process {
    pid: Pid,
    /// A living thread. Once the main thread has exited, its files in `/proc` are empty.
    thread: Pid,
    status: String,
}

impl Process {
    /// `None` if it has ended.
    fn find(pid: Pid) -> io::Result<Option<Process>> {
        // A thread may start the next one and exit before it is read, so the threads are listed until nothing changes.
        let mut candidates = vec![pid];
        let mut tried = Vec::new();
        while candidates != tried {
            for &thread in &candidates {
                let status = read(&format!("/proc/{pid}/task/{thread}/status"))?;
                if field(&status, "VmRSS:").is_some() {
                    return Ok(Some(Process { pid, thread, status }));
                }
            }
            tried = candidates;
            candidates = threads(pid)?;
        }
        Ok(None)
    }

    /// `None` if the file is closed to us, or has become empty.
    fn read(&self, file: &str) -> io::Result<Option<String>> {
        match read(&format!("/proc/{}/{file}", self.thread)) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(None),
            Err(error) => Err(error),
            Ok(text) if text.is_empty() => Ok(None),
            Ok(text) => Ok(Some(text)),
        }
    }

    /// Adds the size of each shared anonymous mapping, by inode. Its pages need not be resident in any process.
    /// Returns whether it has any.
    fn add_shared(&self, sizes: &mut HashMap<u64, SharedSize>) -> io::Result<bool> {
        let maps = self.read("maps")?.unwrap_or_default();
        let is_shared = |line: &&str| line.ends_with(" /dev/zero (deleted)") || line.contains(" [anon_shmem:");
        let mut has_any = false;
        for line in maps.lines().filter(is_shared) {
            let [range, _, offset, _, inode, ..] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
            let hex = |text| u64::from_str_radix(text, 16).unwrap_or(0);
            let (start, end) = range.split_once('-').map_or((0, 0), |(start, end)| (hex(start), hex(end)));
            let size = sizes.entry(inode.parse().unwrap_or(0)).or_default();
            size.mapped = size.mapped.max(hex(offset) + end - start);
            // Only root may look at the mapping itself.
            let file = fs::metadata(format!("/proc/{}/map_files/{start:x}-{end:x}", self.thread));
            size.used = size.used.or(file.ok().map(|file| file.blocks() * 512));
            has_any = true;
        }
        Ok(has_any)
    }

    /// A child from `vfork` uses its parent's memory until it starts its own program.
    #[expect(unsafe_code)]
    fn shares_memory_with(&self, other: &Process) -> bool {
        const KCMP_VM: libc::c_int = 1;
        let ours = self.thread.as_raw_pid();
        let theirs = other.thread.as_raw_pid();
        // SAFETY: the call takes only numbers.
        match unsafe { libc::syscall(libc::SYS_kcmp, ours, theirs, KCMP_VM, 0usize, 0usize) } {
            // Some containers block the call.
            -1 => ["VmSize:", "RssAnon:", "RssFile:"]
                .iter()
                .all(|key| field(&self.status, key) == field(&other.status, key)),
            order => order == 0,
        }
    }
}

/// Whether any of the `others` uses this process's memory.
pub(super) fn is_memory_shared(pid: Pid, others: &[Pid]) -> io::Result<bool> {
    let Some(process) = Process::find(pid)? else { return Ok(false) };
    for &other in others.iter().filter(|&&other| other != pid) {
        if Process::find(other)?.is_some_and(|other| process.shares_memory_with(&other)) {
            return Ok(true);
        }
    }
    Ok(false)
}

#[derive(Default)]
struct SharedSize {
    mapped: u64,
    used: Option<u64>,
}

/// Whether these processes hold more than `limit` bytes, or one of them ever did.
///
/// `shared_requests` has the lengths of the shared mappings that they asked for, longest first, where those are known.
pub fn exceeds_memory(tree: &[Pid], limit: u64, shared_requests: &[u64]) -> io::Result<bool> {
    // Processes that end during a count leave larger shares to the others, so a second count must confirm it.
    Ok(count_exceeds(tree, limit, shared_requests)? && count_exceeds(tree, limit, shared_requests)?)
}

fn count_exceeds(tree: &[Pid], limit: u64, shared_requests: &[u64]) -> io::Result<bool> {
    let mut processes = Vec::new();
    let mut shared = HashMap::new();
    for &pid in tree {
        let Some(process) = Process::find(pid)? else { continue };
        if bytes(&process.status, "VmHWM:") > limit {
            return Ok(true);
        }
        // The resident part of a shared mapping must not count a second time.
        let counted = if process.add_shared(&mut shared)? { bytes(&process.status, "RssShmem:") } else { 0 };
        processes.push((process, counted));
    }
    let not_resident = |process: &Process| NOT_RESIDENT.iter().map(|key| bytes(&process.status, key)).sum::<u64>();
    let resident = |(process, counted): &(Process, u64)| bytes(&process.status, "VmRSS:").saturating_sub(*counted);
    let mut total = shared_bytes(shared.into_values().collect(), shared_requests);
    let quick_sum: u64 = processes.iter().map(|entry| resident(entry) + not_resident(&entry.0)).sum();
    if total + quick_sum <= limit {
        return Ok(false);
    }
    // Forked processes share pages, which the quick sum counts once for each.
    for entry @ (process, counted) in &processes {
        let parent = field(&process.status, "PPid:").and_then(parse_pid);
        if processes.iter().any(|(other, _)| Some(other.pid) == parent && process.shares_memory_with(other)) {
            continue;
        }
        // The status is read again, as a child of `vfork` may have started its own program by now.
        let Some(current) = Process::find(process.pid)? else { continue };
        total += not_resident(&current);
        total += match current.read("smaps_rollup")? {
            Some(shares) if *counted > 0 => bytes(&shares, "Pss:").saturating_sub(bytes(&shares, "Pss_Shmem:")),
            Some(shares) => bytes(&shares, "Pss:"),
            None if Process::find(process.pid)?.is_none() => 0,
            None => resident(entry),
        };
    }
    Ok(total > limit)
}

/// Unmapping a part of a mapping frees nothing. So one that cannot be looked at counts as the longest it could be.
fn shared_bytes(mut sizes: Vec<SharedSize>, requests: &[u64]) -> u64 {
    sizes.sort_by_key(|size| Reverse(size.mapped));
    let requests = requests.iter().copied().chain(std::iter::repeat(0));
    sizes.iter().zip(requests).map(|(size, requested)| size.used.unwrap_or(size.mapped.max(requested))).sum()
}

/// The disk space of files that these processes hold open, and that no folder shows any more.
/// `None` if a process has closed its files in `/proc` to us, as it does by running a program that it cannot read.
pub fn deleted_file_bytes(tree: &[Pid]) -> io::Result<Option<u64>> {
    let mut sizes = HashMap::new();
    for &pid in tree {
        let Some(process) = Process::find(pid)? else { continue };
        let entries = fs::read_dir(format!("/proc/{}/fd", process.thread)).map(|entries| entries.flatten().collect());
        let descriptors: Vec<fs::DirEntry> = match empty_if_gone(entries) {
            // The files of a thread that is exiting are closed to us too.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => match Process::find(pid)? {
                Some(again) if again.thread == process.thread => return Ok(None),
                _ => continue,
            },
            descriptors => descriptors?,
        };
        let files = descriptors.iter().flat_map(|entry| fs::metadata(entry.path())).filter(|file| file.nlink() == 0);
        sizes.extend(files.map(|file| (file.ino(), file.blocks() * 512)));
    }
    Ok(Some(sizes.values().sum()))
}

fn field<'a>(table: &'a str, key: &str) -> Option<&'a str> {
    table.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()
}

/// A kernel leaves out the fields of features that it lacks, so those are 0.
fn bytes(table: &str, key: &str) -> u64 {
    field(table, key).and_then(|kilobytes| kilobytes.parse::<u64>().ok()).unwrap_or(0) * 1024
}
