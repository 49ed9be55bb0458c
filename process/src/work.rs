//! Waiting for a program that does one piece of work, such as a build, which may be held and may fall idle.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::child::Child;
use crate::ending::Ending;
use crate::error::Result;
use crate::pause::wait_while_held;
use crate::pipes::Log;

/// How often the program's CPU time is read.
const INTERVAL: Duration = Duration::from_millis(25);
/// A program is idle if it has used less than `IDLE_CPU` in the last `IDLE_SPAN`.
const IDLE_SPAN: Duration = Duration::from_millis(200);
const IDLE_CPU: Duration = Duration::from_millis(10);

impl Child {
    /// Waits for the program to exit, and passes on its output. `None` after `limit` of real time in which it was not held.
    /// Its `Cancel` says meanwhile whether it is idle.
    pub fn await_work(&mut self, limit: Duration, stdout: Log<'_>, stderr: Log<'_>) -> Result<Option<Ending>> {
        let ending = self.watch_work(limit, stdout, stderr);
        self.cancel.set_idle(false);
        ending
    }

    fn watch_work(&mut self, limit: Duration, stdout: Log<'_>, stderr: Log<'_>) -> Result<Option<Ending>> {
        let cancel = self.cancel.clone();
        let mut worked = Duration::ZERO;
        let mut recent = RecentCpu::default();
        while worked < limit {
            if cancel.is_held() {
                wait_while_held(&cancel, self, &mut ())?;
            }
            let began = Instant::now();
            if self.await_end(began + INTERVAL.min(limit - worked), stdout, stderr)? {
                break;
            }
            // A reading that fails only leaves the last answer standing.
            if let Ok(reading) = self.tree.read_usage() {
                let is_quiet = recent.is_quiet(worked + began.elapsed(), reading.cpu());
                // One that is waiting for a core has not fallen idle.
                cancel.set_idle(is_quiet && (cancel.is_idle() || !reading.is_runnable));
            }
            worked += began.elapsed();
        }
        Ok(self.tree.ending())
    }
}

/// Pairs of the time worked and the CPU time used by then, which just cover `IDLE_SPAN`.
#[derive(Default)]
struct RecentCpu(VecDeque<(Duration, Duration)>);

impl RecentCpu {
    /// Takes a reading, and returns whether the span up to it had next to no CPU time.
    fn is_quiet(&mut self, now: Duration, cpu: Duration) -> bool {
        self.0.push_back((now, cpu));
        while self.0.get(1).is_some_and(|&(then, _)| now - then >= IDLE_SPAN) {
            self.0.pop_front();
        }
        let (then, cpu_then) = self.0[0];
        now - then >= IDLE_SPAN && cpu.saturating_sub(cpu_then) < IDLE_CPU
    }
}
