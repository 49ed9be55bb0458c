//! Sending a program one line, and timing the line that it sends back.
//!
//! An ordinary turn is a write and a read, with a poll between them unless the answer is there already.
//! Everything else here starts only once an answer is slow.

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::child::Child;
use crate::clock::{Allowance, SLICE, Stopwatch};
use crate::ending::Ending;
use crate::error::{Error, Result, shortage};
use crate::lines::Next;
use crate::pause::{Pause, PauseGuard};
use crate::pipes::Log;
use crate::reading::Reading;

/// Why no line came back.
#[derive(Debug)]
pub enum Failure {
    Timeout(Stall),
    Ended(Ending),
    /// A line, or a run of blank lines, passed the limit.
    Overflow,
    /// It passed its memory limit outside the sandbox.
    Memory,
    /// The referee itself failed, so the program is not to blame.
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
    /// It had time left, but other programs kept it from its core.
    Starved,
    /// Its children may end without being waited for, so it was charged real time.
    HidingChildren,
}

impl Stall {
    fn by_the_clock(watch: &Stopwatch) -> Option<Stall> {
        if watch.charges_real_time() {
            Some(Stall::HidingChildren)
        } else if watch.is_starved() {
            Some(Stall::Starved)
        } else {
            watch.was_busy().then_some(Stall::Computing)
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Referee(error)
    }
}

/// A line that came in time. It is valid until the next exchange.
pub struct Answer {
    line: Range<usize>,
    /// The time charged to the program.
    pub took: Duration,
}

fn cannot_measure(error: std::io::Error) -> Error {
    shortage("measure a bot's time", error)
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
        let mut started = Instant::now();
        if started - self.baseline_taken > allowance.resolution() {
            self.baseline = self.tree.read_baseline().map_err(cannot_measure)?;
            started = Instant::now();
            self.baseline_taken = started;
        }
        let mut watch = Stopwatch::new(allowance, self.hides_children);
        let line = self.await_line(message, started, &mut watch, PauseGuard::new(rival), log)?;
        self.check_memory(started + watch.elapsed)?;
        if !watch.is_quick() {
            let reading = self.read_usage()?;
            watch.record_last(&self.baseline, &reading);
            self.baseline = reading;
            self.baseline_taken = Instant::now();
            self.hides_children = watch.hides_children();
            if watch.is_overspent() {
                return Err(Failure::Timeout(Stall::by_the_clock(&watch).unwrap_or(Stall::Waiting)));
            }
        }
        Ok(Answer { line, took: watch.charge() })
    }

    pub fn text(&self, answer: &Answer) -> &[u8] {
        self.pipes.lines.get(answer.line.clone())
    }

    /// Output that is not yet part of any answer.
    pub fn unread_output(&self) -> &[u8] {
        self.pipes.lines.rest()
    }

    fn await_line(
        &mut self,
        mut unsent: &[u8],
        started: Instant,
        watch: &mut Stopwatch,
        mut rival_pause: PauseGuard<'_>,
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
                        return Err(Failure::Ended(self.find_ending(Ending::ClosedStdout, log)?));
                    }
                    Next::Incomplete => {}
                }
            }
            match verdict {
                Some(Failure::Ended(symptom)) => return Err(Failure::Ended(self.find_ending(symptom, log)?)),
                Some(failure) => return Err(failure),
                None => {}
            }
            if !watch.is_quick() {
                rival_pause.pause();
                verdict = self.inspect(watch)?;
            }
            // The answer may have come during the inspection, so a verdict waits for one more look at the pipe.
            let timeout = if verdict.is_some() { Duration::ZERO } else { watch.next_wait() };
            self.pipes.wait(timeout, !unsent.is_empty(), log).map_err(pipe_error)?;
            watch.tick(started.elapsed());
        }
    }

    /// Looks for a reason to stop waiting.
    fn inspect(&mut self, watch: &mut Stopwatch) -> Result<Option<Failure>, Failure> {
        self.check_memory(Instant::now())?;
        let ending = self.tree.ending();
        let has_closed_stdin = self.pipes.has_closed_stdin();
        if let Some(ending) = ending {
            return Ok(Some(Failure::Ended(ending)));
        }
        if has_closed_stdin {
            return Ok(Some(Failure::Ended(Ending::ClosedStdin)));
        }
        if !watch.wants_reading() {
            return Ok(None);
        }
        let reading = self.read_usage()?;
        watch.record(&self.baseline, &reading);
        if !watch.is_out_of_time() {
            return Ok(None);
        }
        // macOS does not tell whether a closed pipe had been read, so there this shows only now.
        if self.pipes.is_stdin_closed() {
            return Ok(Some(Failure::Ended(Ending::ClosedStdin)));
        }
        Ok(Some(Failure::Timeout(self.stall(watch))))
    }

    fn stall(&mut self, watch: &Stopwatch) -> Stall {
        if let Some(stall) = Stall::by_the_clock(watch) {
            stall
        } else if self.pipes.has_unread_input() {
            Stall::NotReading
        } else if !self.unread_output().trim_ascii().is_empty() {
            Stall::MidLine
        } else {
            Stall::Waiting
        }
    }

    fn read_usage(&mut self) -> Result<Reading> {
        self.tree.read_usage().map_err(cannot_measure)
    }

    fn check_memory(&mut self, now: Instant) -> Result<(), Failure> {
        let Some(limit) = self.memory_bytes else { return Ok(()) };
        if now - self.memory_checked < SLICE {
            return Ok(());
        }
        self.memory_checked = now;
        if self.tree.ending() == Some(Ending::SupervisorKilled) {
            // With no supervisor there is no tree to measure.
            return Err(Failure::Ended(Ending::SupervisorKilled));
        }
        let is_over = self.tree.exceeds_memory(limit).map_err(|error| shortage("measure a bot's memory", error))?;
        if is_over { Err(Failure::Memory) } else { Ok(()) }
    }
}
