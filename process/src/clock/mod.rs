//! The fair clock: which part of the real time that an answer took is the program's own.
//!
//! This file only does arithmetic on the times and readings that it is given, so its tests
//! need no real clock. `docs/clock.md` states the rule.

use std::collections::HashMap;
use std::time::Duration;

use crate::reading::{Reading, Reaping};

/// The longest single wait.
pub(super) const SLICE: Duration = Duration::from_millis(10);
/// If a wait took longer than this, the referee was suspended or could not get a core.
const MAX_COUNTED_PER_WAIT: Duration = Duration::from_millis(20);
/// An answer is late at this many times its limit, unless the program is provably just waiting for a core.
const HARD_LIMIT_FACTOR: u32 = 10;
/// Even then, the referee waits no longer than this.
const MAX_WAIT_FOR_A_CORE: Duration = Duration::from_secs(30);
/// Ended processes' user and system time are each rounded down to 10 ms, so a difference may be this much too high.
const ROUNDING: Duration = Duration::from_millis(20);
/// One sign of a child that nobody waited for may be a race with the reading.
const SIGNS_OF_HIDING: u32 = 2;

/// The time that one answer may take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allowance {
    /// Past this the answer is late.
    pub limit: Duration,
    /// The part of `limit` that is not taken from the time bank.
    pub free: Duration,
}

impl Allowance {
    /// How old a reading may grow. This bounds the clock's error.
    pub(super) fn resolution(self) -> Duration {
        (self.free.min(self.limit) / 20).max(Duration::from_millis(1))
    }
}

/// Times one answer.
#[derive(Default)]
pub(super) struct Stopwatch {
    allowance: Allowance,
    /// Real time since the message was sent.
    pub(super) elapsed: Duration,
    /// Real time without suspensions.
    counted: Duration,
    /// CPU time that the program has certainly used.
    cpu: Duration,
    /// The CPU time that each process was seen to use, which is kept when the process ends.
    seen_cpu: HashMap<i32, Duration>,
    /// The last reading that missed no process.
    previous: Option<Reading>,
    /// How often a child has ended without being waited for.
    lost_children: u32,
    reaping: Reaping,
    /// Whether a process has started or ended. Until then, `cpu` is exact.
    has_changed_processes: bool,
    is_runnable: bool,
    /// Kept by thread, so that what a thread waited is not lost when it ends.
    queued: HashMap<i32, Duration>,
    referee_queued: Duration,
    /// An estimate, for systems that do not tell `queued`. It sums the stretches between readings that ended with
    /// a thread ready to run, less their CPU time.
    estimated_queued: Duration,
    /// `counted` at the last reading.
    counted_at_reading: Duration,
    /// Stretches through which the whole tree provably slept.
    slept: Duration,
    /// `elapsed` at the last reading.
    last_reading: Duration,
    /// `counted` and the tree's CPU time at the last reading, if nothing was active then.
    idle_since: Option<(Duration, Duration)>,
}

impl Stopwatch {
    /// `hides_children` is what an earlier move of the same program showed.
    pub(super) fn new(allowance: Allowance, hides_children: bool) -> Stopwatch {
        let lost_children = if hides_children { SIGNS_OF_HIDING } else { 0 };
        Stopwatch { allowance, lost_children, ..Stopwatch::default() }
    }

    /// Call after every wait.
    pub(super) fn tick(&mut self, elapsed: Duration) {
        self.counted += elapsed.saturating_sub(self.elapsed).min(MAX_COUNTED_PER_WAIT);
        self.elapsed = elapsed;
    }

    /// Whether the answer is so quick that no reading is needed, as on nearly every turn.
    pub(super) fn is_quick(&self) -> bool {
        self.elapsed < SLICE.min(self.allowance.free).min(self.allowance.limit)
    }

    pub(super) fn next_wait(&self) -> Duration {
        match self.allowance.limit.checked_sub(self.elapsed) {
            Some(left) => left.clamp(Duration::from_millis(1), SLICE),
            None => self.allowance.resolution().min(SLICE),
        }
    }

    pub(super) fn wants_reading(&self) -> bool {
        let interval = if self.is_past_limit() { self.next_wait() } else { self.allowance.resolution() };
        self.elapsed.saturating_sub(self.last_reading) >= interval
    }

    pub(super) fn record(&mut self, baseline: &Reading, reading: &Reading) {
        if !reading.is_active
            && let Some((since, cpu)) = self.idle_since
            && cpu == reading.cpu()
        {
            self.slept += self.counted - since;
        }
        let cpu_before = self.cpu;
        self.record_cpu(baseline, reading);
        if reading.lacks_details && reading.is_runnable {
            let stretch = self.counted - self.counted_at_reading;
            self.estimated_queued = (self.estimated_queued + stretch).saturating_sub(self.cpu - cpu_before);
        }
        self.counted_at_reading = self.counted;
        self.idle_since = if reading.is_active { None } else { Some((self.counted, reading.cpu())) };
        self.is_runnable = reading.is_runnable;
        self.reaping = reading.reaping;
        self.last_reading = self.elapsed;
        self.referee_queued = reading.referee_queued.saturating_sub(baseline.referee_queued);
        for (thread, &queued) in &reading.queued {
            let before = baseline.queued.get(thread).copied().unwrap_or_default();
            self.queued.insert(*thread, queued.saturating_sub(before));
        }
    }

    /// Records the reading after the answer. If the program slept since the last one, it had already answered,
    /// so that sleep is not charged.
    pub(super) fn record_last(&mut self, baseline: &Reading, reading: &Reading) {
        self.idle_since = None;
        self.record(baseline, reading);
    }

    fn record_cpu(&mut self, baseline: &Reading, reading: &Reading) {
        for (pid, usage) in &reading.processes {
            let before = baseline.processes.get(pid).map_or(Duration::ZERO, |usage| usage.cpu);
            self.seen_cpu.insert(*pid, usage.cpu.saturating_sub(before));
        }
        // The first is exact but misses short-lived processes, and the second has them all but is rounded.
        let rounding = reading.reaped.cpu.saturating_sub(baseline.reaped.cpu).min(ROUNDING);
        let by_process: Duration = self.seen_cpu.values().sum();
        let by_total = reading.cpu().saturating_sub(baseline.cpu() + rounding);
        self.cpu = self.cpu.max(by_process).max(by_total);

        let previous = self.previous.as_ref().unwrap_or(baseline);
        // The baseline of a program's first move is from before it started.
        let has_just_started = previous.processes.is_empty() && reading.processes.len() == 1;
        let has_same_processes = previous.processes.len() == reading.processes.len()
            && reading.processes.keys().all(|pid| previous.processes.contains_key(pid));
        let is_same_tree = has_just_started || has_same_processes;
        self.has_changed_processes |= !is_same_tree || reading.reaped != previous.reaped;
        if !reading.is_incomplete {
            if !previous.is_incomplete && reading.has_lost_usage_since(previous) {
                self.lost_children += 1;
            }
            self.previous = Some(reading.clone());
        }
    }

    /// Whether its children end without being waited for. Their time cannot be measured, so it is charged real time.
    pub(super) fn hides_children(&self) -> bool {
        self.lost_children >= SIGNS_OF_HIDING || self.reaping == Reaping::Automatic
    }

    /// A program that only may be hiding its children is charged so for the moves in which they come or go.
    pub(super) fn charges_real_time(&self) -> bool {
        self.hides_children() || self.reaping == Reaping::Doubtful && self.has_changed_processes
    }

    /// Whether the program has certainly had more than its time, so that even an answer that has arrived is late.
    pub(super) fn is_overspent(&self) -> bool {
        self.is_past_limit() && self.certainly_used() > self.allowance.limit
    }

    /// Whether to stop waiting, judging by the latest reading.
    pub(super) fn is_out_of_time(&self) -> bool {
        let is_idle_past_limit = self.idle_since.is_some() && self.unqueued() > self.allowance.limit;
        let may_wait_on = self.is_starved() && !self.has_changed_processes && self.counted < MAX_WAIT_FOR_A_CORE;
        let is_past_hard_limit = self.counted > self.allowance.limit * HARD_LIMIT_FACTOR && !may_wait_on;
        self.is_overspent() || is_idle_past_limit || is_past_hard_limit
    }

    /// Whether it has time left, and is only waiting for a core.
    pub(super) fn is_starved(&self) -> bool {
        self.is_runnable && !self.is_overspent()
    }

    /// The time to charge for an answer that was accepted.
    pub(super) fn charge(&self) -> Duration {
        if self.is_quick() {
            return self.elapsed;
        }
        let own = self.certainly_used().max(self.unqueued().saturating_sub(self.referee_queued));
        own.min(self.elapsed).min(self.allowance.limit)
    }

    /// Whether the time went on computing rather than waiting.
    pub(super) fn was_busy(&self) -> bool {
        self.cpu > self.allowance.limit / 2
    }

    fn certainly_used(&self) -> Duration {
        if self.charges_real_time() { self.counted } else { self.cpu + self.slept }
    }

    fn is_past_limit(&self) -> bool {
        self.elapsed > self.allowance.limit
    }

    fn unqueued(&self) -> Duration {
        self.counted.saturating_sub(self.queued.values().sum::<Duration>() + self.estimated_queued)
    }
}

#[cfg(test)]
mod tests;
