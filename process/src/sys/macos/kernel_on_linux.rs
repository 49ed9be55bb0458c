//! What `kernel.rs` tells, and no more, from Linux's `/proc`. It exists so that the tests can run the rest of `macos`.

use std::os::fd::BorrowedFd;
use std::time::Duration;
use std::{fs, io};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::Pid;

use super::process::{Figures, Process};

/// The fields of a `stat` file, counted from the one after the name. `None` if the process has ended.
fn stat(folder: &str) -> Option<Vec<String>> {
    let text = fs::read_to_string(format!("{folder}/stat")).ok()?;
    let fields: Vec<String> = text.rsplit_once(')')?.1.split_whitespace().map(str::to_owned).collect();
    (fields.len() > 19 && fields[0] != "Z").then_some(fields)
}

pub(super) fn processes() -> io::Result<Vec<Process>> {
    let describe = |entry: fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = stat(&format!("/proc/{pid}"))?;
        Some(Process {
            pid,
            parent: stat[1].parse().ok()?,
            group: stat[2].parse().ok()?,
            started: stat[19].parse().ok()?,
        })
    };
    Ok(fs::read_dir("/proc")?.flatten().filter_map(describe).collect())
}

pub(super) fn figures(pid: Pid) -> Option<Figures> {
    let fields = stat(&format!("/proc/{pid}"))?;
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let time = |at: usize| {
        let ticks: u32 = fields[at..at + 2].iter().filter_map(|field| field.parse::<u32>().ok()).sum();
        Duration::from_secs(ticks.into()) / rustix::param::clock_ticks_per_second() as u32
    };
    let bytes = |key: &str| Some(status.split_once(key)?.1.split_whitespace().next()?.parse::<u64>().ok()? * 1024);
    let mut threads = fs::read_dir(format!("/proc/{pid}/task")).ok()?.flatten();
    Some(Figures {
        cpu: time(11),
        reaped_cpu: time(13),
        memory_bytes: bytes("RssAnon:")?,
        peak_memory_bytes: bytes("VmHWM:")?,
        is_runnable: threads.any(|thread| stat(&thread.path().to_string_lossy()).is_some_and(|stat| stat[0] == "R")),
    })
}

pub(super) fn environment(pid: Pid) -> Vec<u8> {
    let program = fs::read_link(format!("/proc/{pid}/exe")).unwrap_or_default();
    if program.starts_with("/usr/bin") || program.starts_with("/bin") {
        return Vec::new();
    }
    fs::read(format!("/proc/{pid}/environ")).unwrap_or_default()
}

pub fn unread_bytes(pipe: BorrowedFd<'_>) -> io::Result<u64> {
    let mut source = [PollFd::new(&pipe, PollFlags::OUT)];
    poll(&mut source, Some(&Timespec::default()))?;
    if source[0].revents().contains(PollFlags::ERR) { Ok(0) } else { Ok(rustix::io::ioctl_fionread(pipe)?) }
}
