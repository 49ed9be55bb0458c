//! One line out, one line back, against the clock.
//!
//! An ordinary turn is a write and a read, with a poll between them unless the answer is there already.
//! Everything else here starts only once an answer is slow.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::clock::{Baseline, Reading, SLICE, Stopwatch};
use super::lines::Next;
use super::pipes::Log;
use super::{Allowance, Child, Ending, Pause, os, shortage};
use crate::error::{Error, Result};

/// Why no line came back.
#[derive(Debug)]
pub enum Failure {
    Timeout(Stall),
    Ended(Ending),
    /// A line, or a run of blank lines, passed the limit.
    Overflow,
    Memory,
    /// Not the program's doing.
    Referee(Error),
}

/// What a program was doing when its time ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stall {
    Computing,
    /// It had not read the message.
    NotReading,
    /// It had written part of a line.
    MidLine,
    /// It had read the message, and was waiting for something.
    Waiting,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Referee(error)
    }
}

/// A line that came in time. It holds until the next exchange.
pub struct Answer {
    line: Range<usize>,
    /// The program's own time.
    pub took: Duration,
}

impl Child {
    /// Sends a message, which ends in a newline, and waits for the next line that is not blank.
    pub fn ask(
        &mut self,
        message: &[u8],
        allowance: Allowance,
        rival: &mut dyn Pause,
        log: Log<'_>,
    ) -> Result<Answer, Failure> {
        let mut now = Instant::now();
        if now - self.baseline.taken > allowance.resolution() {
            let reading = self.read_usage()?;
            now = Instant::now();
            self.baseline = Baseline { reading, taken: now };
        }
        let mut watch = Stopwatch::start(allowance, now);
        let line = self.await_line(message, &mut watch, Hush { rival, is_paused: false }, log)?;
        self.check_memory(now + watch.elapsed())?;
        if !watch.is_quick() {
            let reading = self.read_usage()?;
            watch.record(&self.baseline.reading, &reading);
            self.baseline = Baseline { reading, taken: Instant::now() };
            if watch.is_overspent() {
                return Err(Failure::Timeout(if watch.was_busy() { Stall::Computing } else { Stall::Waiting }));
            }
        }
        Ok(Answer { line, took: watch.charge() })
    }

    pub fn text(&self, answer: &Answer) -> &[u8] {
        self.pipes.lines.get(answer.line.clone())
    }

    /// Output that is not yet part of any answer.
    pub fn unclaimed_output(&self) -> &[u8] {
        self.pipes.lines.rest()
    }

    fn await_line(
        &mut self,
        mut unsent: &[u8],
        watch: &mut Stopwatch,
        mut hush: Hush<'_>,
        log: Log<'_>,
    ) -> Result<Range<usize>, Failure> {
        let pipe_error = |error| shortage("talk to a bot", error);
        let mut verdict = None;
        loop {
            self.cancel.check()?;
            if !unsent.is_empty() {
                self.pipes.send(&mut unsent).map_err(pipe_error)?;
            }
            if unsent.is_empty() {
                match self.pipes.lines.next() {
                    Next::Line(line) => return Ok(line),
                    Next::Overflow => return Err(Failure::Overflow),
                    Next::Incomplete if self.pipes.stdout_ended => {
                        return Err(Failure::Ended(self.explain(Ending::ClosedStdout, log)?));
                    }
                    Next::Incomplete => {}
                }
            }
            match verdict {
                Some(Failure::Ended(symptom)) => return Err(Failure::Ended(self.explain(symptom, log)?)),
                Some(failure) => return Err(failure),
                None => {}
            }
            if !watch.is_quick() {
                hush.pause();
                verdict = self.inspect(watch)?;
            }
            // The answer may have come during the inspection, so a verdict waits for one more look at the pipe.
            let patience = if verdict.is_some() { Duration::ZERO } else { watch.next_wait() };
            self.pipes.wait(patience, !unsent.is_empty(), log).map_err(pipe_error)?;
            watch.tick(Instant::now());
        }
    }

    /// Looks for a reason to stop waiting.
    fn inspect(&mut self, watch: &mut Stopwatch) -> Result<Option<Failure>, Failure> {
        self.check_memory(Instant::now())?;
        if let Some(ending) = self.keeper.ending().or(self.pipes.is_deaf().then_some(Ending::ClosedStdin)) {
            return Ok(Some(Failure::Ended(ending)));
        }
        if !watch.wants_reading() {
            return Ok(None);
        }
        watch.record(&self.baseline.reading, &self.read_usage()?);
        Ok(watch.is_out_of_time().then(|| Failure::Timeout(self.stall(watch))))
    }

    fn stall(&self, watch: &Stopwatch) -> Stall {
        if watch.was_busy() {
            Stall::Computing
        } else if self.pipes.has_unread_input() {
            Stall::NotReading
        } else if !self.unclaimed_output().trim_ascii().is_empty() {
            Stall::MidLine
        } else {
            Stall::Waiting
        }
    }

    fn read_usage(&self) -> Result<Reading> {
        os::read_usage(self.keeper.pid()).map_err(|error| shortage("measure a bot's time", error))
    }

    fn check_memory(&mut self, now: Instant) -> Result<(), Failure> {
        let Some(limit) = self.memory_bytes.filter(|_| now - self.memory_checked >= SLICE) else { return Ok(()) };
        self.memory_checked = now;
        if self.keeper.ending() == Some(Ending::KeeperKilled) {
            // With no keeper there is no tree to measure.
            return Err(Failure::Ended(Ending::KeeperKilled));
        }
        let is_over = os::descendants(self.keeper.pid()).and_then(|tree| os::exceed_memory(&tree, limit));
        if is_over.map_err(|error| shortage("measure a bot's memory", error))? { Err(Failure::Memory) } else { Ok(()) }
    }
}

/// Keeps the rival paused from the moment an answer is slow until the move ends.
/// Pausing it on every move would double the cost of a quick turn.
struct Hush<'a> {
    rival: &'a mut dyn Pause,
    is_paused: bool,
}

impl Hush<'_> {
    fn pause(&mut self) {
        if !std::mem::replace(&mut self.is_paused, true) {
            self.rival.pause();
        }
    }
}

impl Drop for Hush<'_> {
    fn drop(&mut self) {
        if self.is_paused {
            self.rival.resume();
        }
    }
}
