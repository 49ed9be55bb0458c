//! Checking a confined program's memory, processes and disk space, from its supervisor.

use std::io;
use std::time::{Duration, Instant};

use rustix::process::getpid;

use crate::ending::ExceededLimit;
use crate::launch::Policy;
use crate::sys;
use crate::sys::unix::folders;

/// How often the limits are checked, whether or not it is the program's turn.
const INTERVAL: Duration = Duration::from_millis(20);

pub(crate) struct LimitMonitor<'a> {
    policy: &'a Policy,
    next_check: Instant,
    next_disk_check: Instant,
}

impl<'a> LimitMonitor<'a> {
    pub(crate) fn new(policy: &'a Policy) -> LimitMonitor<'a> {
        let next_check = Instant::now() + INTERVAL;
        LimitMonitor { policy, next_check, next_disk_check: next_check }
    }

    pub(crate) fn time_to_next_check(&self) -> Duration {
        self.next_check.saturating_duration_since(Instant::now())
    }

    pub(crate) fn check(&mut self, shared_requests: &[u64]) -> io::Result<Option<ExceededLimit>> {
        let now = Instant::now();
        let Policy { memory_bytes, tasks, disk_bytes, .. } = *self.policy;
        if now < self.next_check {
            return Ok(None);
        }
        self.next_check = now + INTERVAL;
        let Some(tree) = sys::descendants_within(getpid(), tasks)? else {
            return Ok(Some(ExceededLimit::Tasks { max: tasks }));
        };
        if sys::exceeds_memory(&tree, memory_bytes, shared_requests)? {
            return Ok(Some(ExceededLimit::Memory { megabytes: memory_bytes >> 20 }));
        }
        if now >= self.next_disk_check {
            let began = Instant::now();
            let Some(deleted) = sys::deleted_file_bytes(&tree)? else { return Ok(Some(ExceededLimit::Unreadable)) };
            if !disk_bytes.checked_sub(deleted).is_some_and(|left| folders::fits(&self.policy.writable, left)) {
                return Ok(Some(ExceededLimit::Disk { megabytes: disk_bytes >> 20 }));
            }
            // Slow counts are spaced out, or a program could make many files to use up its rival's CPU time.
            self.next_disk_check = Instant::now() + (began.elapsed() * 20).min(Duration::from_secs(1));
        }
        Ok(None)
    }
}
