//! Putting a bot through the protocol, step by step, against two builtins.

use std::ops::ControlFlow;
use std::time::Duration;

use referee_game::protocol::Reason;
use referee_game::{Announce, Cell, Fleet, Preset, Rules, Side, Touching};
use referee_process::Ending;
use serde::{Deserialize, Serialize};

use super::check_opponents::{Alternating, OPPONENTS};
use crate::error::Result;
use crate::play::{Bot, EXIT_TIMEOUT, Match, MatchJob, MatchSeeds, Player};
use crate::prepare::{Instance, PreparedBot};
use crate::record::{Fault, Finding, Fixture, GameRecord, Grade, LogEntry, Message, Step, Stream};
use crate::spec::{BotId, Conditions, Limits, Recording};
use crate::system::Cancel;
use crate::text::{self, Explanation};

const UNKNOWN_MEMBERS: &str = r#","future":{"text":"a later version may add fields","list":[1.5,null,true]}"#;
/// How many log entries to show before a fault.
const CONTEXT_ENTRIES: usize = 4;

/// The findings quote the lines that were exchanged before a fault.
const WITH_WIRE: Recording = Recording { wire: true, heat: false };

/// A check as plain data, with its own seeds, for a bot that has been built.
#[derive(Serialize, Deserialize)]
pub(crate) struct Steps {
    /// Its `games` is the number of whole games.
    pub(crate) conditions: Conditions,
    pub(crate) seeds: MatchSeeds,
    pub(crate) extent: Extent,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Extent {
    /// There is a finding only if the bot makes a fault in it.
    FirstGame,
    TheseRules,
    OtherRulesToo,
}

impl Steps {
    pub(crate) fn run(&self, bot: &PreparedBot, cancel: &Cancel) -> Result<Vec<Finding>> {
        let instance = bot.instance()?;
        let checker = Checker { conditions: &self.conditions, seeds: &self.seeds, instance: &instance, cancel };
        if self.extent != Extent::FirstGame {
            return checker.run(Finding::of_build(bot.spec()), self.extent == Extent::OtherRulesToo);
        }
        let (_, fault) = checker.play_games(&mut checker.bot(), 1)?;
        let finding = |(fault, log): (Fault, _)| {
            faulted(Step::WholeGames, Grade::Failed, &format!("at {}", fault.message), (fault, log))
        };
        Ok(fault.map(finding).into_iter().collect())
    }
}

#[derive(Clone, Copy)]
struct Checker<'a> {
    conditions: &'a Conditions,
    seeds: &'a MatchSeeds,
    instance: &'a Instance,
    cancel: &'a Cancel,
}

/// The games up to the bot's first fault, and that fault with the lines before it.
type TestGames = (Vec<GameRecord>, Option<(Fault, Vec<LogEntry>)>);

impl<'a> Checker<'a> {
    fn run(self, built: Finding, with_other_rules: bool) -> Result<Vec<Finding>> {
        let mut bot = self.bot();
        let (games, fault) = self.play_games(&mut bot, self.conditions.games)?;
        let start_time = games.first().map_or(Duration::ZERO, |first| first.overhead[first.home()].start);
        let mut findings = vec![
            built,
            passed(Step::Start, ""),
            passed(Step::Hello, format!("answered in {}", text::duration(start_time))),
            passed(Step::Placement, ""),
        ];
        if let Some((fault, log)) = fault {
            let step = match (fault.message, fault.reason) {
                (Message::Hello, Reason::Crash) => Step::Start,
                (Message::Hello, _) => Step::Hello,
                (Message::Place, _) => Step::Placement,
                (Message::Shoot | Message::End, _) => Step::WholeGames,
            };
            let context = format!("game {}, at {}", games.len(), fault.message);
            findings.retain(|finding| finding.step < step);
            findings.push(faulted(step, Grade::Failed, &context, (fault, log)));
            return Ok(findings);
        }
        findings.push(passed(Step::WholeGames, format!("{} without a fault", text::count(games.len() as u64, "game"))));
        findings.push(end_of_input(&mut bot)?);
        findings.extend([self.unknown_message()?, self.unknown_fields()?, self.determinism(&games)?]);
        findings.push(time_finding(&games, start_time, &self.conditions.limits));
        if with_other_rules {
            findings.push(self.other_rules()?);
        }
        findings.sort_by_key(|finding| finding.step);
        Ok(findings)
    }

    fn bot(self) -> Bot<'a> {
        Bot::new(self.instance, self.conditions, WITH_WIRE, self.cancel)
    }

    fn play_games(self, bot: &mut Bot<'_>, games: u32) -> Result<TestGames> {
        // The opponents are not being checked, so they get the default limits.
        let lenient = Conditions { games, limits: Limits::new(false, |_| None), ..self.conditions.clone() };
        let instances = OPPONENTS.map(Instance::of_builtin);
        let mut opponents = Alternating::new(&instances, &lenient, self.cancel);
        let fixture = Fixture::single([BotId(0), BotId(1)], games);
        let job = MatchJob::with_seeds(fixture, self.conditions.clone(), self.seeds.clone()).without_strikes();
        let mut series = Match::new(&job, [bot, &mut opponents]);
        let mut played = Vec::new();
        let mut fault = None;
        series.play(self.cancel, &mut |mut game: GameRecord| {
            let log = std::mem::take(&mut game.log);
            fault = game.fault_by(game.home()).map(|fault| (fault.clone(), log));
            played.push(game);
            let is_last = fault.is_some() || played.len() == games as usize;
            Ok(if is_last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok((played, fault))
    }

    fn unknown_message(self) -> Result<Finding> {
        let mut bot = self.bot();
        let asked =
            bot.prepare(Side::First, &mut ()).and_then(|_| bot.ask_anything(serde_json::json!({"type": "future"})));
        let fault = match asked {
            Err(turn_error) => Some((turn_error.into_fault()?, bot.take_log())),
            // If the bot answered with two lines, that shows only at the next message.
            Ok(_) => self.play_games(&mut bot, 1)?.1,
        };
        Ok(with_hint(Step::UnknownMessage, fault, "Answer a message whose type you do not know with {}."))
    }

    fn unknown_fields(self) -> Result<Finding> {
        let mut bot = self.bot();
        bot.extra_members = UNKNOWN_MEMBERS;
        let (_, fault) = self.play_games(&mut bot, 1)?;
        Ok(with_hint(Step::UnknownFields, fault, "Ignore fields that you do not know: later versions add some."))
    }

    fn determinism(self, first_time: &[GameRecord]) -> Result<Finding> {
        let (again, _) = self.play_games(&mut self.bot(), self.conditions.games.min(2))?;
        Ok(match first_time.iter().zip(&again).position(|(before, now)| moves(before) != moves(now)) {
            None => passed(Step::Determinism, "one seed gave the same moves twice"),
            Some(index) => {
                let hint = "Seed your generator from `seed` in each place message, so that a run can be repeated.";
                let detail = format!("game {} went differently with the same seed\n{hint}", index + 1);
                Finding::new(Step::Determinism, Grade::Warning, detail)
            }
        })
    }

    fn other_rules(self) -> Result<Finding> {
        let others = other_rules();
        for (flags, rules) in &others {
            let conditions = Conditions { rules: rules.clone(), ..self.conditions.clone() };
            let checker = Checker { conditions: &conditions, ..self };
            if let (_, Some(fault)) = checker.play_games(&mut checker.bot(), 1)? {
                return Ok(faulted(Step::OtherRules, Grade::Warning, &format!("with {flags}"), fault));
            }
        }
        Ok(passed(Step::OtherRules, format!("{} without a fault", text::count(others.len() as u64, "rule set"))))
    }
}

/// The fleet and the shots of the bot being checked, which is always the home bot.
fn moves(game: &GameRecord) -> (&Option<Fleet>, Vec<Cell>) {
    (&game.fleets[game.home()], game.shots_by(game.home()).map(|shot| shot.cell).collect())
}

fn slowest_move(game: &GameRecord) -> Duration {
    let overhead = game.overhead[game.home()];
    game.shots_by(game.home()).map(|shot| shot.took).fold(overhead.place.max(overhead.end), Duration::max)
}

fn end_of_input(bot: &mut Bot<'_>) -> Result<Finding> {
    bot.dismiss();
    let (grade, what) = match bot.await_exit(EXIT_TIMEOUT)? {
        Some(Ending::SUCCESS) => return Ok(passed(Step::EndOfInput, "it exited")),
        Some(ending) => (Grade::Warning, format!("it {ending}")),
        None => (Grade::Failed, "it was still running a second after its stdin closed".into()),
    };
    let detail = format!("{what}\nWhen stdin ends, leave the loop and exit with status 0.");
    let log = bot.take_log().into_iter().filter(|entry| entry.stream == Stream::Stderr).collect();
    Ok(Finding { log, ..Finding::new(Step::EndOfInput, grade, detail) })
}

/// Using over half of a limit is a warning, as the tournament may run on a slower machine.
fn time_finding(games: &[GameRecord], start: Duration, limits: &Limits) -> Finding {
    let slowest = games.iter().map(slowest_move).max().unwrap_or_default();
    let uses = [("its slowest move", slowest, limits.move_ms), ("starting", start, limits.start_ms)];
    let close = uses.into_iter().find(|&(_, took, limit_ms)| took > Duration::from_millis(limit_ms) / 2);
    let (what, took, limit_ms) = close.unwrap_or(uses[0]);
    let detail = format!("{what} took {}, of {} ms", text::duration(took), text::thousands(limit_ms));
    match close {
        None => passed(Step::Time, detail),
        Some(_) => Finding::new(Step::Time, Grade::Warning, detail + "\nOn a slower machine it may time out."),
    }
}

/// Rule sets that together cover every value of every rule, each with the flags that select it.
fn other_rules() -> Vec<(&'static str, Rules)> {
    let varied = |rows, columns, announce, touching| {
        let mut draft = Preset::Classic.draft(rows, columns);
        draft.announce = announce;
        draft.touching = touching;
        draft
    };
    let mut hidden = varied(10, 10, Announce::None, Touching::Allowed);
    hidden.reveal_fleets = false;
    let drafts = [
        ("--preset salvo", Preset::Salvo.draft(10, 10)),
        ("--preset russian", Preset::Russian.draft(10, 10)),
        ("--size 5", Preset::Scaled.draft(5, 5)),
        ("--rows 6 --columns 13 --announce wreck", varied(6, 13, Announce::Wreck, Touching::Allowed)),
        ("--rows 13 --columns 6 --announce hits --touching corners", varied(13, 6, Announce::Hits, Touching::Corners)),
        ("--announce none --reveal-fleets=false", hidden),
    ];
    drafts.into_iter().filter_map(|(flags, draft)| Some((flags, draft.validate().ok()?))).collect()
}

fn passed(step: Step, detail: impl Into<Explanation>) -> Finding {
    Finding::new(step, Grade::Passed, detail)
}

fn with_hint(step: Step, fault: Option<(Fault, Vec<LogEntry>)>, hint: &str) -> Finding {
    match fault {
        Some((fault, log)) => faulted(step, Grade::Failed, "", (Fault { hint: hint.into(), ..fault }, log)),
        None => passed(step, ""),
    }
}

fn faulted(step: Step, grade: Grade, context: &str, (fault, mut log): (Fault, Vec<LogEntry>)) -> Finding {
    let context = if context.is_empty() { String::new() } else { format!(" ({context})") };
    let detail = format!("{}{context}", fault.detail).into();
    // The fault itself quotes the last exchange.
    log.truncate(log.iter().rposition(|entry| entry.stream == Stream::Sent).unwrap_or(0));
    log.drain(..log.len().saturating_sub(CONTEXT_ENTRIES));
    Finding { step, grade, detail, fault: Some(fault), log }
}
