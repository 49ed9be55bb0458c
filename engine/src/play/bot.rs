//! A bot's process as a [`Player`]: its clock, its retries, its log, and starting it again after a fault.

use std::time::Duration;

use referee_game::protocol::{
    self, End, FleetChoice, Hello, MAX_LINE_BYTES, Place, Reason, ReplyError, Request, Shoot, TimeLimits,
};
use referee_game::{Cell, Side};
use referee_process::{Allowance, Child, Ending, ExceededLimit, Failure, Launch, Scratch, StartError, wait_while_held};

use super::diagnosis::{self, Diagnosis};
use super::heat_reply::{self, HeatReply};
use super::job::MatchJob;
use super::log_buffer::LogBuffer;
use super::move_clock::MoveClock;
use super::player::{Player, Timed, TurnError};
use crate::error::{Error, Result};
use crate::prepare::{Instance, ran_out_of_heap};
use crate::record::{Fault, Heat, LogEntry, Message, Moment, Stream};
use crate::spec::{Conditions, Recording};
use crate::system::{Cancel, Pause};
use crate::text::{self, Untrusted};

/// How much of a request and of its reply a fault keeps.
const QUOTED_BYTES: usize = 2000;
const NO_LIMIT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

pub struct Bot<'a> {
    launch: &'a Launch,
    conditions: &'a Conditions,
    recording: Recording,
    /// The number of games in this match.
    games: u32,
    cancel: &'a Cancel,
    child: Option<Child>,
    /// Kept for the whole match, through restarts. It is declared after `child`, so it is dropped after it.
    scratch: Scratch,
    side: Side,
    log: LogBuffer,
    /// The last exchange. Both buffers are reused, so that a turn allocates nothing.
    sent: Vec<u8>,
    received: Vec<u8>,
    clock: MoveClock,
    /// What came with its last shot.
    heat: Option<Heat>,
    /// Whether its log says that a heat map of this game was ignored.
    has_heat_note: bool,
    shots: u32,
    retries_left: u64,
    /// How long to wait for our own signal if the bot ends as if the machine were shutting down.
    interrupt_wait: Duration,
    /// JSON members to append to every message, each after a comma. `check` uses them to send unknown fields.
    pub(crate) extra_members: &'a str,
}

impl<'a> Bot<'a> {
    /// The process starts with the first game.
    pub fn new(
        instance: &'a Instance,
        conditions: &'a Conditions,
        recording: Recording,
        cancel: &'a Cancel,
    ) -> Bot<'a> {
        Bot {
            launch: &instance.launch,
            conditions,
            recording,
            games: conditions.games,
            cancel,
            child: None,
            scratch: Scratch::default(),
            side: Side::First,
            log: LogBuffer::new(),
            sent: Vec::new(),
            received: Vec::new(),
            clock: MoveClock::new(&conditions.limits),
            heat: None,
            has_heat_note: false,
            shots: 0,
            retries_left: 0,
            interrupt_wait: Duration::from_secs(1),
            extra_members: "",
        }
    }

    pub fn in_match(instance: &'a Instance, job: &'a MatchJob, cancel: &'a Cancel) -> Bot<'a> {
        Bot { games: job.fixture.games, ..Bot::new(instance, &job.conditions, job.recording, cancel) }
    }

    /// Sends a running bot a message of any type, between games, and expects `{}`.
    pub fn ask_anything(&mut self, message: impl serde::Serialize) -> Timed<()> {
        self.begin_move(Message::End, false);
        self.compose(|out| serde_json::to_writer(out, &message))?;
        self.exchange(self.clock.allowance(), &mut (), protocol::parse_acknowledgement)
    }

    /// Sends a line as it is, with no clock, and starts the bot if it is not running. Returns the time that it took.
    pub(super) fn relay<T>(
        &mut self,
        moment: Moment,
        line: &[u8],
        parse: impl FnOnce(&[u8]) -> Result<T, ReplyError>,
    ) -> Timed<T> {
        self.log.moment = moment;
        self.compose(|out| {
            out.extend_from_slice(line);
            Ok(())
        })?;
        if self.child.is_none() {
            self.start_process()?;
        }
        self.clock.begin_move();
        self.exchange(Allowance { limit: NO_LIMIT, free: NO_LIMIT }, &mut (), parse)
    }

    fn start(&mut self, rival: &mut dyn Pause) -> Timed<()> {
        self.log.moment = Moment { message: Some(Message::Hello), shot: 0 };
        let hello = hello(self.conditions, self.games, self.recording.heat);
        self.compose(|out| Request::Hello(&hello).write_json(out))?;
        self.wait_if_held(rival)?;
        self.start_process()?;
        let limit = Duration::from_millis(self.conditions.limits.start_ms);
        self.exchange(Allowance { limit, free: limit }, rival, protocol::parse_acknowledgement)
    }

    fn start_process(&mut self) -> Result<(), TurnError> {
        match Child::start(self.launch, &mut self.scratch, MAX_LINE_BYTES, self.cancel) {
            Ok(child) => self.child = Some(child),
            Err(StartError::Program(cause)) => return Err(self.turn_error(diagnosis::of_failed_start(&cause))),
            Err(StartError::Referee(error)) => return Err(TurnError::Referee(error.into())),
        }
        Ok(())
    }

    /// No clock is running yet, so the wait is charged to nobody.
    fn wait_if_held(&mut self, rival: &mut dyn Pause) -> Result<(), TurnError> {
        if !self.cancel.is_held() {
            return Ok(());
        }
        wait_while_held(self.cancel, self, rival).map_err(|error| TurnError::Referee(error.into()))
    }

    /// Starts the clock for a new move, or lets it run on for a retry. Returns the `time_ms` to send.
    fn begin_move(&mut self, message: Message, is_retry: bool) -> u64 {
        if !is_retry {
            self.clock.begin_move();
            self.shots += u32::from(message == Message::Shoot);
            self.log.moment =
                Moment { message: Some(message), shot: if message == Message::Shoot { self.shots } else { 0 } };
        }
        self.clock.time_ms()
    }

    /// Returns the map if it can be used. Otherwise the log says why not, once a game.
    pub(super) fn accept_heat(&mut self, reply: HeatReply) -> Option<Heat> {
        match reply {
            HeatReply::Usable(heat) => return Some(heat),
            HeatReply::Unusable if !self.has_heat_note => {
                self.has_heat_note = true;
                let rows = self.conditions.rules.rows;
                let columns = self.conditions.rules.columns;
                let note = format!("`heat` was ignored: it must be a list of {rows} rows of {columns} finite numbers");
                self.log.line(Stream::Note, note.as_bytes());
            }
            HeatReply::Unusable | HeatReply::Absent => {}
        }
        None
    }

    fn ask<T>(
        &mut self,
        request: Request<'_>,
        rival: &mut dyn Pause,
        parse: impl FnOnce(&[u8]) -> Result<T, ReplyError>,
    ) -> Timed<T> {
        self.compose(|out| request.write_json(out))?;
        self.exchange(self.clock.allowance(), rival, parse)
    }

    fn compose(&mut self, write: impl FnOnce(&mut Vec<u8>) -> serde_json::Result<()>) -> Result<(), TurnError> {
        self.sent.clear();
        self.received.clear();
        write(&mut self.sent).map_err(|error| TurnError::Referee(Error::Failed(error.to_string())))?;
        // The extra members go before the closing brace.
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
        self.wait_if_held(rival)?;
        let Some(child) = &mut self.child else {
            return Err(TurnError::Referee(Error::Failed("a bot was asked to move before it was started".into())));
        };
        if self.recording.wire {
            self.log.line(Stream::Sent, &self.sent);
        }
        let outcome = child.ask(&self.sent, allowance, rival, &mut |bytes| self.log.stderr(bytes));
        let received = outcome.as_ref().map_or(child.unread_output().trim_ascii(), |answer| child.text(answer));
        self.received.extend_from_slice(received);
        if self.recording.wire && !self.received.is_empty() {
            self.log.line(Stream::Received, &self.received);
        }
        let diagnosis = match outcome {
            Ok(answer) => {
                let spent = self.clock.charge(answer.took);
                match parse(&self.received) {
                    Ok(value) => return Ok((value, spent)),
                    Err(ReplyError::Illegal(why)) => return Err(TurnError::Illegal(why)),
                    Err(ReplyError::Malformed(why)) => diagnosis::of_malformed(why, self.message(), &self.received),
                }
            }
            Err(mut failure) => {
                if let Failure::Ended(ending) = failure {
                    self.rule_out_the_machine(ending).map_err(TurnError::Referee)?;
                    // The heap was fitted to the limit, so filling it is the same fault as passing the limit.
                    if self.conditions.limits.memory_mb.is_some() && ran_out_of_heap(&self.log.tail()) {
                        failure = Failure::Memory;
                    }
                }
                diagnosis::of_failure(failure, self.message(), &self.conditions.limits).map_err(TurnError::Referee)?
            }
        };
        Err(self.turn_error(diagnosis))
    }

    /// Fails if the machine, and not the bot, may be why the bot has ended.
    fn rule_out_the_machine(&mut self, ending: Ending) -> Result<()> {
        if ending.is_interrupt() {
            // A shutdown or a job scheduler signals every process in turn. If ours is coming, this is no crash.
            // Later waits are short, or a bot that always ends this way would hold the run up.
            self.cancel.wait(std::mem::replace(&mut self.interrupt_wait, Duration::from_millis(100)))?;
        }
        match ending {
            Ending::Stopped(ExceededLimit::Disk { .. }) => {
                // With the same full folder, it would lose every later game too.
                self.stop();
                self.scratch = Scratch::default();
            }
            Ending::Stopped(_) => {}
            _ if self.launch.policy.is_some() => Scratch::check_room()?,
            _ => {}
        }
        Ok(())
    }

    fn message(&self) -> Message {
        self.log.moment.message.unwrap_or(Message::End)
    }

    fn turn_error(&mut self, diagnosis: Diagnosis) -> TurnError {
        TurnError::Fault(Box::new(self.fault(diagnosis)))
    }

    /// Describes a fault, and stops the bot so that no stale line reaches the next game.
    fn fault(&mut self, mut diagnosis: Diagnosis) -> Fault {
        self.stop();
        let stderr = if diagnosis.reason == Reason::Crash { self.log.both_ends() } else { String::new() };
        diagnosis::refine_hint(&mut diagnosis, self.launch, &self.conditions.python_packages, self.message(), &stderr);
        let Diagnosis { reason, detail, hint } = diagnosis;
        Fault {
            by: self.side,
            message: self.message(),
            reason,
            detail: detail.into(),
            asked: quote(self.sent.trim_ascii_end()),
            reply: quote(&self.received),
            hint: hint.into(),
            stderr: stderr.into(),
            predates_rerun: false,
        }
    }

    fn stop(&mut self) {
        if let Some(child) = self.child.take() {
            child.kill(&mut |bytes| self.log.stderr(bytes));
        }
    }
}

impl Player for Bot<'_> {
    fn prepare(&mut self, side: Side, rival: &mut dyn Pause) -> Timed<()> {
        let limits = &self.conditions.limits;
        self.side = side;
        self.shots = 0;
        self.has_heat_note = false;
        self.clock = MoveClock::new(limits);
        let started = if self.child.is_some() { ((), Duration::ZERO) } else { self.start(rival)? };
        // The time that starting took is not taken from the first move.
        self.clock = MoveClock::new(limits);
        self.retries_left = limits.retries;
        Ok(started)
    }

    fn place(&mut self, request: &mut Place, rival: &mut dyn Pause) -> Timed<FleetChoice> {
        request.time_ms = self.begin_move(Message::Place, request.error.is_some());
        let rules = &self.conditions.rules;
        self.ask(Request::Place(request), rival, |line| protocol::parse_fleet(line, rules))
    }

    fn shoot(&mut self, request: &mut Shoot, rival: &mut dyn Pause) -> Timed<Cell> {
        request.time_ms = self.begin_move(Message::Shoot, request.error.is_some());
        if !self.recording.heat {
            return self.ask(Request::Shoot(request), rival, protocol::parse_shot);
        }
        let rules = &self.conditions.rules;
        let ((cell, heat), took) = self.ask(Request::Shoot(request), rival, |line| heat_reply::parse(line, rules))?;
        self.heat = self.accept_heat(heat);
        Ok((cell, took))
    }

    fn take_heat(&mut self) -> Option<Heat> {
        self.heat.take()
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
        self.log.retry(why, self.clock.time_ms());
        None
    }

    fn latest_log(&self) -> Vec<LogEntry> {
        self.log.latest(self.side)
    }

    fn take_log(&mut self) -> Vec<LogEntry> {
        self.log.take(self.side)
    }

    fn dismiss(&mut self) {
        if let Some(child) = &mut self.child {
            child.close_stdin();
        }
    }

    fn await_exit(&mut self, limit: Duration) -> Result<Option<Ending>> {
        let Some(child) = &mut self.child else { return Ok(None) };
        self.log.moment = Moment { message: None, shot: 0 };
        let ending = child.await_exit(limit, &mut |bytes| self.log.stderr(bytes))?;
        if ending.is_none() {
            self.log.line(Stream::Note, b"it was still running a second after its stdin closed, and was killed");
        }
        self.stop();
        Ok(ending)
    }
}

impl Pause for Bot<'_> {
    fn pause(&mut self) {
        if let Some(child) = &mut self.child {
            child.pause();
        }
    }

    fn resume(&mut self) {
        if let Some(child) = &mut self.child {
            child.resume();
        }
    }
}

/// The first message to a bot in a match of this many games.
pub(super) fn hello(conditions: &Conditions, games: u32, wants_heat: bool) -> Hello {
    let limits = &conditions.limits;
    let time_limits = TimeLimits::new(limits.move_ms, limits.bank_ms, limits.retries as u32);
    let mut hello = Hello::new(games, &conditions.rules, time_limits);
    hello.want_heat = wants_heat;
    hello
}

fn quote(line: &[u8]) -> Untrusted {
    match line.get(..QUOTED_BYTES) {
        Some(start) => (text::from_bytes(start) + "...").into(),
        None => text::from_bytes(line).into(),
    }
}
