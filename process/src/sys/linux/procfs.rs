//! Finding a process tree in `/proc`. Any process may end while it is being read.

use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use rustix::process::Pid;

/// Fields of `stat` are counted from the one after the name.
const PARENT: usize = 1;

pub fn children(parent: Pid) -> io::Result<Vec<Pid>> {
    children_by_thread(parent, &threads(parent)?)
}

pub fn descendants(root: Pid) -> io::Result<Vec<Pid>> {
    descendants_within(root, u64::MAX).map(Option::unwrap_or_default)
}

/// Returns `None` as soon as the descendants have more than `max_threads` threads in all.
pub fn descendants_within(root: Pid, max_threads: u64) -> io::Result<Option<Vec<Pid>>> {
    let mut found = children(root)?;
    let mut next = 0;
    let mut count = 0;
    while let Some(&parent) = found.get(next) {
        let threads = threads(parent)?;
        count += threads.len();
        next += 1;
        found.extend(children_by_thread(parent, &threads)?);
        // Each process that is still to be visited has at least one thread.
        let unvisited = found.len() - next;
        if (count + unvisited) as u64 > max_threads {
            return Ok(None);
        }
    }
    Ok(Some(found))
}

pub(super) fn threads(pid: Pid) -> io::Result<Vec<Pid>> {
    numbered_entries(&format!("/proc/{pid}/task"))
}

fn children_by_thread(parent: Pid, threads: &[Pid]) -> io::Result<Vec<Pid>> {
    static KERNEL_LISTS_CHILDREN: LazyLock<bool> = LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    if !*KERNEL_LISTS_CHILDREN {
        return searched_children(parent);
    }
    let mut children = Vec::new();
    for thread in threads {
        let list = read(&format!("/proc/{parent}/task/{thread}/children"))?;
        children.extend(list.split_whitespace().filter_map(parse_pid));
    }
    Ok(children)
}

fn searched_children(parent: Pid) -> io::Result<Vec<Pid>> {
    let parent_of = |pid: Pid| {
        let stat = read(&format!("/proc/{pid}/stat")).ok()?;
        parse_pid(stat_field(&stat, PARENT)?)
    };
    Ok(numbered_entries("/proc")?.into_iter().filter(|&pid| parent_of(pid) == Some(parent)).collect())
}

/// Counts from the last bracket, as a process's name may itself hold spaces and brackets.
pub(super) fn stat_field(stat: &str, index: usize) -> Option<&str> {
    let (_, after_name) = stat.rsplit_once(')')?;
    after_name.split_whitespace().nth(index)
}

pub(super) fn parse_pid(text: &str) -> Option<Pid> {
    let number: i32 = text.parse().ok()?;
    if number > 0 { Pid::from_raw(number) } else { None }
}

fn numbered_entries(folder: &str) -> io::Result<Vec<Pid>> {
    let list =
        |entries: fs::ReadDir| entries.flatten().filter_map(|entry| parse_pid(entry.file_name().to_str()?)).collect();
    empty_if_gone(fs::read_dir(folder).map(list))
}

pub(super) fn read(path: &str) -> io::Result<String> {
    // Through `take`, the standard library does not first ask for a size that /proc does not know.
    let mut text = Vec::with_capacity(2048);
    let read = fs::File::open(path).and_then(|file| file.take(u64::MAX).read_to_end(&mut text));
    empty_if_gone(read.map(|_| String::from_utf8_lossy(&text).into_owned()))
}

/// A process that has ended uses nothing. Any other error is passed on, or the program would look idle.
pub(super) fn empty_if_gone<T: Default>(result: io::Result<T>) -> io::Result<T> {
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
        let me = rustix::process::getpid();
        let pid = Pid::from_child(&child);
        assert!(searched_children(me).unwrap().contains(&pid));
        assert!(children(me).unwrap().contains(&pid));
        child.wait().unwrap();
    }

    #[test]
    fn a_name_cannot_forge_a_state() {
        assert_eq!(stat_field("7 (x) R 1 (y) S 5 7", 0), Some("S"));
    }
}
