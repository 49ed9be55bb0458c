//! The system calls that a confined program makes through its supervisor, as a seccomp filter alone cannot judge them.

use std::mem;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;

use rustix::process::{Pid, getpgid};

use super::chmod::change_mode;
use super::reaping;
use crate::reading::Reaping;

/// Only this many of the longest shared mappings are remembered. A process can hold about as many.
const MAX_REMEMBERED: usize = 65_536;

pub struct Listener {
    /// It is readable when a call is waiting.
    pub descriptor: OwnedFd,
    /// The lengths of the shared anonymous mappings that were asked for, longest first.
    pub shared_requests: Vec<u64>,
    /// The worst that was asked for.
    pub reaping: Reaping,
}

impl Listener {
    /// Answers the call that is waiting. If its caller has gone meanwhile, there is nothing to do.
    #[expect(unsafe_code)]
    pub fn answer(&mut self, group: Pid, writable: &[PathBuf]) {
        // SAFETY: zeroes are valid for the request.
        let mut request: libc::seccomp_notif = unsafe { mem::zeroed() };
        // SAFETY: the kernel only fills the request in.
        if unsafe { libc::ioctl(self.descriptor.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut request) } != 0 {
            return;
        }
        // A call may go ahead only if it was judged by its numbers. Another thread could change what they point to.
        let go_ahead = (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32);
        let [first, second, ..] = request.data.args;
        let (errno, flags) = match libc::c_long::from(request.data.nr) {
            libc::SYS_mmap => {
                let length = second;
                let index = self.shared_requests.partition_point(|&other| other >= length);
                self.shared_requests.insert(index, length);
                self.shared_requests.truncate(MAX_REMEMBERED);
                go_ahead
            }
            libc::SYS_rt_sigaction => {
                // It always goes ahead. What it asks for only decides how the program is timed.
                if let Some(caller) = Pid::from_raw(request.pid as i32) {
                    self.reaping = self.reaping.max(reaping::judge(caller, second));
                }
                go_ahead
            }
            libc::SYS_kill | libc::SYS_tkill | libc::SYS_tgkill => {
                // No process can leave the group, and no other can join it.
                let pid = first as i32;
                let target = if pid > 0 { Pid::from_raw(pid) } else { None };
                match target.map(|pid| getpgid(Some(pid))) {
                    Some(Ok(its_group)) if its_group == group => go_ahead,
                    Some(Err(error)) => (error.raw_os_error(), 0),
                    _ => (libc::EPERM, 0),
                }
            }
            _ => match change_mode(&request, writable) {
                Ok(()) => (0, 0),
                Err(error) => (error.raw_os_error().unwrap_or(libc::EPERM), 0),
            },
        };
        let mut response = libc::seccomp_notif_resp { id: request.id, val: 0, error: -errno, flags };
        // SAFETY: the kernel only reads the response.
        unsafe { libc::ioctl(self.descriptor.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) };
    }
}
