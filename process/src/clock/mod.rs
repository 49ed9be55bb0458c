//! The fair clock: which part of the real time that an answer took is the program's own.
//!
//! This file is arithmetic on times and readings that it is handed, so its tests
//! race nothing. `docs/clock.md` states the rule.

use std::collections::HashMap;
use std::time::{Duration, Instant};

/// The longest single wait.
pub(super) const SLICE: Duration = Duration::from_millis(10);
/// A wait that took longer than this was a suspension, or a starved referee.
const MOST_COUNTED_PER_WAIT: Duration = Duration::from_millis(20);
/// Whatever the excuse, an answer is late at this many times its limit.
const HARD_LIMIT_FACTOR: u32 = 10;

/// The time that one answer may take.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// Past this the answer is late.
    pub limit: Duration,
    /// The part that costs nothing; the rest of `limit` is a bank.
    pub free: Duration,
}

impl Allowance {
    /// How old a reading may grow. This bounds the clock's error.
    pub(super) fn resolution(self) -> Duration {
        (self.free.min(self.limit) / 20).max(Duration::from_millis(1))
    }
}

/// What the kernel says of a process tree at one moment.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// CPU time of the whole tree, ended processes included.
    pub cpu: Duration,
    /// For each thread, the time that it has been ready to run with no core free.
    pub queued: HashMap<i32, Duration>,
    /// The same for the referee's own thread, which can be late to notice an answer.
    pub referee_queued: Duration,
    /// Whether any thread is running, ready to run or waiting for the disk.
    pub is_active: bool,
}

/// A reading from shortly before a move.
pub(super) struct Baseline {
    pub(super) reading: Reading,
    pub(super) taken: Instant,
}

/// Times one answer.
pub(super) struct Stopwatch {
    allowance: Allowance,
    started: Instant,
    now: Instant,
    /// Real time without suspensions.
    counted: Duration,
    cpu: Duration,
    /// Kept by thread, so that what a thread waited is not lost when it ends.
    queued: HashMap<i32, Duration>,
    referee_queued: Duration,
    /// Stretches through which the whole tree provably slept.
    slept: Duration,
    last_reading: Instant,
    /// `counted` at the last reading, if nothing was active then.
    idle_since: Option<Duration>,
}

impl Stopwatch {
    pub(super) fn start(allowance: Allowance, now: Instant) -> Stopwatch {
        Stopwatch {
            allowance,
            started: now,
            now,
            counted: Duration::ZERO,
            cpu: Duration::ZERO,
            queued: HashMap::new(),
            referee_queued: Duration::ZERO,
            slept: Duration::ZERO,
            last_reading: now,
            idle_since: None,
        }
    }

    /// Call after every wait.
    pub(super) fn tick(&mut self, now: Instant) {
        self.counted += (now - self.now).min(MOST_COUNTED_PER_WAIT);
        self.now = now;
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.now - self.started
    }

    /// Whether real time alone settles the matter, as it does on nearly every turn.
    pub(super) fn is_quick(&self) -> bool {
        self.elapsed() < SLICE.min(self.allowance.free).min(self.allowance.limit)
    }

    pub(super) fn next_wait(&self) -> Duration {
        match self.allowance.limit.checked_sub(self.elapsed()) {
            Some(left) => left.clamp(Duration::from_millis(1), SLICE),
            None => self.allowance.resolution().min(SLICE),
        }
    }

    pub(super) fn wants_reading(&self) -> bool {
        let interval = if self.is_past_limit() { self.next_wait() } else { self.allowance.resolution() };
        self.now - self.last_reading >= interval
    }

    pub(super) fn record(&mut self, baseline: &Reading, reading: &Reading) {
        let cpu = reading.cpu.saturating_sub(baseline.cpu);
        if let (Some(since), false) = (self.idle_since, reading.is_active)
            && cpu == self.cpu
        {
            self.slept += self.counted - since;
        }
        self.cpu = cpu;
        self.idle_since = (!reading.is_active).then_some(self.counted);
        self.last_reading = self.now;
        self.referee_queued = reading.referee_queued.saturating_sub(baseline.referee_queued);
        for (thread, &queued) in &reading.queued {
            self.queued
                .insert(*thread, queued.saturating_sub(baseline.queued.get(thread).copied().unwrap_or_default()));
        }
    }

    /// Whether the program has certainly had more than its time, so that even an answer in hand is late.
    pub(super) fn is_overspent(&self) -> bool {
        self.is_past_limit() && self.cpu + self.slept > self.allowance.limit
    }

    /// Whether to stop waiting, by the latest reading.
    pub(super) fn is_out_of_time(&self) -> bool {
        let dawdles = self.idle_since.is_some() && self.unqueued() > self.allowance.limit;
        self.is_overspent() || dawdles || self.counted > self.allowance.limit * HARD_LIMIT_FACTOR
    }

    /// The time to charge for an answer that was accepted.
    pub(super) fn charge(&self) -> Duration {
        if self.is_quick() {
            return self.elapsed();
        }
        let own = (self.cpu + self.slept).max(self.unqueued().saturating_sub(self.referee_queued));
        own.min(self.elapsed()).min(self.allowance.limit)
    }

    /// Whether the time went on computing rather than waiting.
    pub(super) fn was_busy(&self) -> bool {
        self.cpu > self.allowance.limit / 2
    }

    fn is_past_limit(&self) -> bool {
        self.elapsed() > self.allowance.limit
    }

    fn unqueued(&self) -> Duration {
        self.counted.saturating_sub(self.queued.values().sum())
    }
}

#[cfg(test)]
mod tests {
    use Doing::*;

    use super::*;

    #[derive(Clone, Copy, PartialEq)]
    enum Doing {
        Computing,
        ComputingOnFourCores,
        Sleeping,
        /// Ready to run. The kernel reports this wait only once it is over.
        Queued,
        /// The referee is stopped too.
        Suspended,
    }

    /// Plays a move with a limit of 100 ms, millisecond by millisecond.
    /// Returns the charge in ms, or the real time at which the move was lost.
    fn judge(script: &[(Doing, u64)]) -> Result<u128, u128> {
        let (limit, tick) = (Duration::from_millis(100), Duration::from_millis(1));
        let (baseline, mut reading) = (Reading::default(), Reading::default());
        let mut now = Instant::now();
        let mut watch = Stopwatch::start(Allowance { limit, free: limit }, now);
        let (mut wake, mut unreported) = (now + watch.next_wait(), Duration::ZERO);
        for doing in script.iter().flat_map(|&(doing, ms)| (0..ms).map(move |_| doing)) {
            now += tick;
            match doing {
                Computing => reading.cpu += tick,
                ComputingOnFourCores => reading.cpu += 4 * tick,
                Queued => unreported += tick,
                Sleeping | Suspended => {}
            }
            if doing != Queued {
                *reading.queued.entry(1).or_default() += std::mem::take(&mut unreported);
            }
            reading.is_active = doing != Sleeping;
            if now >= wake && doing != Suspended {
                watch.tick(now);
                if watch.wants_reading() {
                    watch.record(&baseline, &reading);
                    if watch.is_out_of_time() {
                        return Err(watch.elapsed().as_millis());
                    }
                }
                wake = now + watch.next_wait();
            }
        }
        watch.tick(now);
        watch.record(&baseline, &reading);
        if watch.is_overspent() { Err(watch.elapsed().as_millis()) } else { Ok(watch.charge().as_millis()) }
    }

    #[test]
    fn an_answer_within_the_limit_is_charged_what_it_took() {
        assert_eq!(judge(&[(Computing, 3)]), Ok(3));
        assert_eq!(judge(&[(Computing, 99)]), Ok(99));
        assert_eq!(judge(&[(Sleeping, 45)]), Ok(45));
        assert_eq!(judge(&[(ComputingOnFourCores, 90)]), Ok(90));
    }

    #[test]
    fn computing_or_sleeping_past_the_limit_is_caught_at_once() {
        assert_eq!(judge(&[(Computing, 150)]), Err(106));
        assert_eq!(judge(&[(Sleeping, 150)]), Err(106));
    }

    #[test]
    fn sleeping_and_computing_add_up() {
        assert!(judge(&[(Sleeping, 90), (Computing, 60)]).is_err());
        assert!(judge(&[(Computing, 60), (Sleeping, 90)]).is_err());
    }

    #[test]
    fn waiting_for_a_core_is_free() {
        assert_eq!(judge(&[[(Queued, 40), (Computing, 5)]; 10].concat()), Ok(50));
        assert_eq!(judge(&[(Queued, 300), (Sleeping, 49), (Queued, 300), (Computing, 1)]), Ok(50));
    }

    #[test]
    fn a_suspension_costs_one_wait_at_most() {
        assert_eq!(judge(&[(Sleeping, 20), (Suspended, 60_000), (Sleeping, 30)]), Ok(69));
        assert_eq!(judge(&[(Computing, 20), (Suspended, 60_000), (Computing, 30)]), Ok(69));
    }

    #[test]
    fn starving_itself_gains_a_program_no_cpu_time() {
        assert!(judge(&[[(Queued, 20), (Computing, 10)]; 11].concat()).is_err());
    }

    #[test]
    fn no_excuse_holds_past_ten_times_the_limit() {
        assert_eq!(judge(&[(Queued, 5000)]), Err(1001));
    }
}
