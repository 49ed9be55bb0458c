//! A bot's process as a [`Player`]: its clock, its retries, its log, and starting it again after a fault.

use std::time::{Duration, Instant};

use referee_game::protocol::{
    self, End, FleetChoice, Hello, MAX_LINE_BYTES, Place, Reason, ReplyError, Request, Shoot, TimeLimits,
};
use referee_game::{Cell, Side};

use super::diagnosis::{self, Diagnosis};
use super::journal::Journal;
use super::player::{Player, Setback, Timed};
use crate::config::Settings;
use crate::error::{Error, Result};
use crate::process::{Allowance, Cancel, Child, Ending, Excess, Failure, Launch, Pause, Scratch, StartError};
use crate::record::{Fault, LogEntry, Message, Moment, Stream};
use crate::text;

/// How long a bot may take to exit once its stdin is closed.
pub const GRACE: Duration = Duration::from_secs(1);
/// How much of a request and of its reply a fault keeps.
const QUOTED_BYTES: usize = 2000;

pub struct Bot<'a> {
    launch: &'a Launch,
    settings: &'a Settings,
    /// In this match.
    games: u32,
    cancel: &'a Cancel,
    child: Option<Child>,
    /// It lasts the match, through restarts, and is dropped after the child.
    scratch: Scratch,
    side: Side,
    journal: Journal,
    /// The last exchange. Both buffers are reused, so that a turn allocates nothing.
    sent: Vec<u8>,
    received: Vec<u8>,
    /// The bank as it stood when this move began, and the move's time so far.
    bank: Duration,
    spent: Duration,
    shots: u32,
    retries_left: u32,
    /// Members to add at the end of every message, each with a comma before it.
    extra_members: &'a str,
}

impl<'a> Bot<'a> {
    /// The process starts with the first game.
    pub fn new(launch: &'a Launch, settings: &'a Settings, games: u32, cancel: &'a Cancel) -> Bot<'a> {
        Bot {
            launch,
            settings,
            games,
            cancel,
            child: None,
            scratch: Scratch::default(),
            side: Side::First,
            journal: Journal::new(),
            sent: Vec::new(),
            received: Vec::new(),
            bank: Duration::ZERO,
            spent: Duration::ZERO,
            shots: 0,
            retries_left: 0,
            extra_members: "",
        }
    }

    /// For seeing whether it ignores fields that it does not know.
    pub fn with_extra_members(self, extra_members: &'a str) -> Bot<'a> {
        Bot { extra_members, ..self }
    }

    /// Sends a running bot a message of any type, between games, and expects `{}`.
    pub fn ask_anything(&mut self, message: impl serde::Serialize) -> Timed<()> {
        self.begin_move(Message::End, false);
        self.compose(|out| serde_json::to_writer(out, &message))?;
        self.exchange(self.allowance(), &mut (), protocol::parse_acknowledgement)
    }

    /// Closes stdin, which tells the bot that the match is over.
    pub fn dismiss(&mut self) {
        self.child.iter_mut().for_each(Child::dismiss);
    }

    /// Waits until the deadline for a dismissed bot to exit, then kills what is left.
    /// Returns how it ended, if it did so by itself.
    pub fn finish(&mut self, deadline: Instant) -> Result<Option<Ending>> {
        let Some(child) = &mut self.child else { return Ok(None) };
        self.journal.moment = Moment { message: None, shot: 0 };
        let ending = child.await_exit(deadline, &mut |_| {}, &mut |bytes| self.journal.stderr(bytes))?;
        if ending.is_none() {
            self.journal.line(Stream::Note, b"it was still running a second after its stdin closed, and was killed");
        }
        self.stop();
        Ok(ending)
    }

    fn start(&mut self, rival: &mut dyn Pause) -> Timed<()> {
        let limits = &self.settings.limits;
        self.journal.moment = Moment { message: Some(Message::Hello), shot: 0 };
        let hello = Hello::new(
            self.games,
            &self.settings.rules,
            TimeLimits::new(limits.move_ms, limits.bank_ms, limits.retries),
        );
        self.compose(|out| Request::Hello(&hello).write_json(out))?;
        match Child::start(self.launch, &mut self.scratch, MAX_LINE_BYTES, self.cancel) {
            Ok(child) => self.child = Some(child),
            Err(StartError::Program(cause)) => return Err(self.setback(diagnosis::of_failed_start(&cause))),
            Err(StartError::Referee(error)) => return Err(Setback::Referee(error)),
        }
        let limit = Duration::from_millis(limits.start_ms);
        self.exchange(Allowance { limit, free: limit }, rival, protocol::parse_acknowledgement)
    }

    /// Starts a move's clock, or lets it run on for a retry. Returns `time_ms`.
    fn begin_move(&mut self, message: Message, is_retry: bool) -> u64 {
        if !is_retry {
            self.bank = self.bank.saturating_sub(self.spent.saturating_sub(self.move_time()));
            self.spent = Duration::ZERO;
            self.shots += u32::from(message == Message::Shoot);
            self.journal.moment =
                Moment { message: Some(message), shot: if message == Message::Shoot { self.shots } else { 0 } };
        }
        self.allowance().limit.as_millis() as u64
    }

    fn move_time(&self) -> Duration {
        Duration::from_millis(self.settings.limits.move_ms)
    }

    fn allowance(&self) -> Allowance {
        Allowance {
            limit: (self.move_time() + self.bank).saturating_sub(self.spent),
            free: self.move_time().saturating_sub(self.spent),
        }
    }

    fn ask<T>(
        &mut self,
        request: Request<'_>,
        rival: &mut dyn Pause,
        parse: impl FnOnce(&[u8]) -> Result<T, ReplyError>,
    ) -> Timed<T> {
        self.compose(|out| request.write_json(out))?;
        self.exchange(self.allowance(), rival, parse)
    }

    fn compose(&mut self, write: impl FnOnce(&mut Vec<u8>) -> serde_json::Result<()>) -> Result<(), Setback> {
        self.sent.clear();
        self.received.clear();
        write(&mut self.sent).map_err(|error| Setback::Referee(Error::Failed(error.to_string())))?;
        self.sent.pop();
        self.sent.extend_from_slice(self.extra_members.as_bytes());
        self.sent.extend_from_slice(b"}\n");
        Ok(())
    }

    fn exchange<T>(
        &mut self,
        allowance: Allowance,
        rival: &mut dyn Pause,
        parse: impl FnOnce(&[u8]) -> Result<T, ReplyError>,
    ) -> Timed<T> {
        let Some(child) = &mut self.child else {
            return Err(Setback::Referee(Error::Failed("a bot was asked to move before it was started".into())));
        };
        if self.settings.wire {
            self.journal.line(Stream::Sent, &self.sent);
        }
        let outcome = child.ask(&self.sent, allowance, rival, &mut |bytes| self.journal.stderr(bytes));
        self.received.extend_from_slice(
            outcome.as_ref().map_or(child.unclaimed_output().trim_ascii(), |answer| child.text(answer)),
        );
        if self.settings.wire && !self.received.is_empty() {
            self.journal.line(Stream::Received, &self.received);
        }
        let diagnosis = match outcome {
            Ok(answer) => {
                self.spent += answer.took;
                match parse(&self.received) {
                    Ok(value) => return Ok((value, self.spent)),
                    Err(ReplyError::Illegal(why)) => return Err(Setback::Illegal(why)),
                    Err(ReplyError::Malformed(why)) => diagnosis::of_malformed(why, self.message(), &self.received),
                }
            }
            Err(failure) => {
                if let Failure::Ended(Ending::Stopped(Excess::Disk { .. })) = failure {
                    // With the same full folder, it would lose every later game too.
                    self.stop();
                    self.scratch = Scratch::default();
                }
                diagnosis::of_failure(failure, self.message(), &self.settings.limits).map_err(Setback::Referee)?
            }
        };
        Err(self.setback(diagnosis))
    }

    fn message(&self) -> Message {
        self.journal.moment.message.unwrap_or(Message::End)
    }

    fn setback(&mut self, diagnosis: Diagnosis) -> Setback {
        Setback::Fault(Box::new(self.fault(diagnosis)))
    }

    /// Stops the bot, so that no stale line reaches the next game.
    fn fault(&mut self, Diagnosis { reason, detail, hint }: Diagnosis) -> Fault {
        self.stop();
        let stderr = if reason == Reason::Crash { self.journal.last_lines() } else { String::new() };
        let (asked, reply) = (quote(self.sent.trim_ascii_end()), quote(&self.received));
        Fault { by: self.side, message: self.message(), reason, detail, asked, reply, hint, stderr }
    }

    fn stop(&mut self) {
        if let Some(child) = self.child.take() {
            child.kill(&mut |bytes| self.journal.stderr(bytes));
        }
    }
}

impl Player for Bot<'_> {
    fn prepare(&mut self, side: Side, rival: &mut dyn Pause) -> Timed<()> {
        (self.side, self.shots, self.spent) = (side, 0, Duration::ZERO);
        let started = if self.child.is_some() { ((), Duration::ZERO) } else { self.start(rival)? };
        let limits = &self.settings.limits;
        (self.bank, self.spent, self.retries_left) =
            (Duration::from_millis(limits.bank_ms), Duration::ZERO, limits.retries);
        Ok(started)
    }

    fn place(&mut self, request: &mut Place, rival: &mut dyn Pause) -> Timed<FleetChoice> {
        request.time_ms = self.begin_move(Message::Place, request.error.is_some());
        let rules = &self.settings.rules;
        self.ask(Request::Place(request), rival, |line| protocol::parse_fleet(line, rules))
    }

    fn shoot(&mut self, request: &mut Shoot, rival: &mut dyn Pause) -> Timed<Cell> {
        request.time_ms = self.begin_move(Message::Shoot, request.error.is_some());
        self.ask(Request::Shoot(request), rival, protocol::parse_shot)
    }

    fn end(&mut self, request: &mut End, rival: &mut dyn Pause) -> Timed<()> {
        request.time_ms = self.begin_move(Message::End, false);
        self.ask(Request::End(request), rival, protocol::parse_acknowledgement)
    }

    fn reject(&mut self, why: &str) -> Option<Fault> {
        let Some(left) = self.retries_left.checked_sub(1) else {
            return Some(self.fault(diagnosis::of_illegal(why, self.message())));
        };
        self.retries_left = left;
        self.journal.line(Stream::Note, format!("asked again: {why}").as_bytes());
        None
    }

    fn latest_log(&self) -> Vec<LogEntry> {
        self.journal.latest(self.side)
    }

    fn take_log(&mut self) -> Vec<LogEntry> {
        self.journal.take(self.side)
    }
}

impl Pause for Bot<'_> {
    fn pause(&mut self) {
        self.child.iter_mut().for_each(Child::pause);
    }

    fn resume(&mut self) {
        self.child.iter_mut().for_each(Child::resume);
    }
}

fn quote(line: &[u8]) -> String {
    match line.get(..QUOTED_BYTES) {
        Some(start) => text::from_bytes(start) + "...",
        None => text::from_bytes(line),
    }
}
