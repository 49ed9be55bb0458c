//! Putting a bot through the protocol, step by step, against sparring partners.

use std::time::{Duration, Instant};

use referee_game::protocol::Reason;
use referee_game::{Announce, BySide, Cell, Fleet, Preset, Rules, Side, Touching};

use super::bot::{Bot, GRACE};
use super::build::{Readiness, Unready};
use super::game::play_game;
use super::launch;
use super::player::Player;
use super::pool::{Report, Workers};
use super::seeds::Seeds;
use super::tournament::Observer;
use crate::config::{Kind, LimitChoices, Limits, Settings};
use crate::error::Result;
use crate::process::{Cancel, Ending, Launch};
use crate::record::{Fault, Finding, Fixture, GameRecord, Grade, LogEntry, Message, Step, Stream};
use crate::text;

/// A weak partner lets a bot play its games out and win; a strong one has it lose.
const PARTNERS: [&str; 2] = ["random", "parity"];
const UNKNOWN_MEMBERS: &str = r#","future":{"text":"a later version may add fields","list":[1.5,null,true]}"#;
/// Of the log before a fault.
const CONTEXT_ENTRIES: usize = 4;

/// Each bot's findings, in the order of the steps. They end at a failure that the later steps would only repeat.
pub fn examine_all(
    settings: &Settings,
    bots: &[Readiness],
    with_other_rules: bool,
    workers: Workers,
    observer: &mut dyn Observer,
) -> Result<Vec<Vec<Finding>>> {
    let (cancel, mut examined, mut games) = (Cancel::default(), vec![Vec::new(); bots.len()], 0);
    let examine = |bot: usize| -> Result<_> {
        let has_build = matches!(&settings.bots[bot].kind, Kind::Command(command) if command.build.is_some());
        let mut findings = vec![Finding::new(Step::Build, Grade::Passed, if has_build { "" } else { "none needed" })];
        match &bots[bot] {
            Err(Unready::Build(why)) => findings = vec![Finding::new(Step::Build, Grade::Failed, why)],
            Err(Unready::Program(why)) => findings.push(Finding::new(Step::Start, Grade::Failed, why)),
            Ok(launch) => findings.extend(Exam { settings, launch, cancel: &cancel }.sit(with_other_rules)?),
        }
        Ok(findings)
    };
    workers.run(
        0..bots.len(),
        &cancel,
        |&bot, report| report((bot, examine(bot)?)),
        |report| {
            match report {
                Report::Event((bot, findings)) => {
                    (examined[bot], games) = (findings, games + u64::from(settings.games))
                }
                Report::Slowed(warning) => observer.warn(&warning),
                Report::Idle => {}
            }
            observer.progress(games);
            Ok(())
        },
    )?;
    Ok(examined)
}

#[derive(Clone, Copy)]
struct Exam<'a> {
    settings: &'a Settings,
    launch: &'a Launch,
    cancel: &'a Cancel,
}

/// The examined bot's part in one game.
struct Sparring {
    side: Side,
    game: GameRecord,
}

/// The games up to the bot's first fault, and that fault with the lines before it.
type Sparred = (Vec<Sparring>, Option<(Fault, Vec<LogEntry>)>);

impl<'a> Exam<'a> {
    fn sit(self, with_other_rules: bool) -> Result<Vec<Finding>> {
        let mut bot = self.bot();
        let (games, fault) = self.spar(&mut bot, self.settings.games)?;
        let start_time = games.first().map_or(Duration::ZERO, |first| first.game.overhead[first.side].start);
        let mut findings = vec![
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
            let place = format!("game {}, at {}", games.len(), fault.message);
            findings.retain(|finding| finding.step < step);
            findings.push(faulted(step, Grade::Failed, &place, (fault, log)));
            return Ok(findings);
        }
        findings.push(passed(Step::WholeGames, format!("{} without a fault", text::count(games.len() as u64, "game"))));
        findings.push(end_of_input(&mut bot)?);
        findings.extend([self.unknown_message()?, self.unknown_fields()?, self.determinism(&games)?]);
        findings.push(time(&games, start_time, &self.settings.limits));
        findings.extend(with_other_rules.then(|| self.other_rules()).transpose()?);
        findings.sort_by_key(|finding| finding.step);
        Ok(findings)
    }

    fn bot(self) -> Bot<'a> {
        Bot::new(self.launch, self.settings, self.settings.games, self.cancel)
    }

    fn spar(self, bot: &mut Bot<'_>, games: u32) -> Result<Sparred> {
        // The partners are not on trial, so tight limits are not theirs.
        let lenient = Settings { limits: LimitChoices::default().resolve(), wire: false, ..self.settings.clone() };
        let launches = PARTNERS.map(launch::of_builtin);
        let mut partners = launches.each_ref().map(|launch| Bot::new(launch, &lenient, games, self.cancel));
        let seeds = Seeds::new(&self.settings.seed, 1, ["check", ""]);
        let (fixture, mut played) = (Fixture { id: 1, round: 1, bots: [0, 1], games, first_game: 1 }, Vec::new());
        for number in 1..=games {
            let record = GameRecord::unplayed(&fixture, number);
            let side = if record.bots[Side::First] == 0 { Side::First } else { Side::Second };
            let mut players = BySide::<&mut dyn Player>::new(bot, &mut partners[number as usize / 2 % 2]);
            players.0.swap(0, side.index());
            let mut game = play_game(record, players, &self.settings.rules, &seeds, &mut |_, _| Ok(()))?;
            let log = std::mem::take(&mut game.log).into_iter().filter(|entry| entry.by == side).collect();
            let fault = game.faults.iter().find(|fault| fault.by == side).cloned();
            played.push(Sparring { side, game });
            if let Some(fault) = fault {
                return Ok((played, Some((fault, log))));
            }
        }
        Ok((played, None))
    }

    fn unknown_message(self) -> Result<Finding> {
        let mut bot = self.bot();
        let asked =
            bot.prepare(Side::First, &mut ()).and_then(|_| bot.ask_anything(serde_json::json!({"type": "future"})));
        let fault = match asked {
            Err(setback) => Some((setback.into_fault()?, bot.take_log())),
            // A second line in answer shows only at the next message.
            Ok(_) => self.spar(&mut bot, 1)?.1,
        };
        Ok(with_mend(Step::UnknownMessage, fault, "Answer a message whose type you do not know with {}."))
    }

    fn unknown_fields(self) -> Result<Finding> {
        let (_, fault) = self.spar(&mut self.bot().with_extra_members(UNKNOWN_MEMBERS), 1)?;
        Ok(with_mend(Step::UnknownFields, fault, "Ignore fields that you do not know: later versions add some."))
    }

    fn determinism(self, first_time: &[Sparring]) -> Result<Finding> {
        let (again, _) = self.spar(&mut self.bot(), self.settings.games.min(2))?;
        Ok(match first_time.iter().zip(&again).position(|(before, now)| before.moves() != now.moves()) {
            None => passed(Step::Determinism, "one seed gave the same moves twice"),
            Some(index) => {
                let mend = "Seed your generator from `seed` in each place message, so that a run can be repeated.";
                let detail = format!("game {} went differently with the same seed\n{mend}", index + 1);
                Finding::new(Step::Determinism, Grade::Warning, detail)
            }
        })
    }

    fn other_rules(self) -> Result<Finding> {
        let others = other_rules();
        for (flags, rules) in &others {
            let settings = Settings { rules: rules.clone(), ..self.settings.clone() };
            let exam = Exam { settings: &settings, ..self };
            if let (_, Some(fault)) = exam.spar(&mut exam.bot(), 1)? {
                return Ok(faulted(Step::OtherRules, Grade::Warning, &format!("with {flags}"), fault));
            }
        }
        Ok(passed(Step::OtherRules, format!("{} without a fault", text::count(others.len() as u64, "rule set"))))
    }
}

impl Sparring {
    fn moves(&self) -> (&Option<Fleet>, Vec<Cell>) {
        (&self.game.fleets[self.side], self.game.shots_by(self.side).map(|shot| shot.cell).collect())
    }

    fn slowest_move(&self) -> Duration {
        let overhead = self.game.overhead[self.side];
        self.game.shots_by(self.side).map(|shot| shot.took).fold(overhead.place.max(overhead.end), Duration::max)
    }
}

fn end_of_input(bot: &mut Bot<'_>) -> Result<Finding> {
    bot.dismiss();
    let (grade, what) = match bot.finish(Instant::now() + GRACE)? {
        Some(Ending::Exited(status)) if status.success() => return Ok(passed(Step::EndOfInput, "it exited")),
        Some(ending) => (Grade::Warning, format!("it {ending}")),
        None => (Grade::Failed, "it was still running a second after its stdin closed".into()),
    };
    let detail = format!("{what}\nWhen stdin ends, leave the loop and exit with status 0.");
    let log = bot.take_log().into_iter().filter(|entry| entry.stream == Stream::Stderr).collect();
    Ok(Finding { log, ..Finding::new(Step::EndOfInput, grade, detail) })
}

/// Over half of a limit is a warning, as the machine that counts may be slower than this one.
fn time(games: &[Sparring], start: Duration, limits: &Limits) -> Finding {
    let slowest = games.iter().map(Sparring::slowest_move).max().unwrap_or_default();
    let uses = [("its slowest move", slowest, limits.move_ms), ("starting", start, limits.start_ms)];
    let close = uses.into_iter().find(|&(_, took, limit_ms)| took > Duration::from_millis(limit_ms) / 2);
    let (what, took, limit_ms) = close.unwrap_or(uses[0]);
    let detail = format!("{what} took {}, of {} ms", text::duration(took), text::thousands(limit_ms));
    match close {
        None => passed(Step::Time, detail),
        Some(_) => Finding::new(Step::Time, Grade::Warning, detail + "\nOn a slower machine it may time out."),
    }
}

/// Between them they have every value of every rule. Each comes with the flags that give it.
fn other_rules() -> Vec<(&'static str, Rules)> {
    let varied = |rows, columns, announce, touching| {
        let mut draft = Preset::Classic.draft(rows, columns);
        (draft.announce, draft.touching) = (announce, touching);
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

fn passed(step: Step, detail: impl Into<String>) -> Finding {
    Finding::new(step, Grade::Passed, detail)
}

fn with_mend(step: Step, fault: Option<(Fault, Vec<LogEntry>)>, mend: &str) -> Finding {
    match fault {
        Some((fault, log)) => faulted(step, Grade::Failed, "", (Fault { hint: mend.into(), ..fault }, log)),
        None => passed(step, ""),
    }
}

fn faulted(step: Step, grade: Grade, place: &str, (fault, mut log): (Fault, Vec<LogEntry>)) -> Finding {
    let place = if place.is_empty() { String::new() } else { format!(" ({place})") };
    let detail = format!("{}{place}", text::inert(&fault.detail));
    // The fault itself quotes the last exchange.
    log.truncate(log.iter().rposition(|entry| entry.stream == Stream::Sent).unwrap_or(0));
    log.drain(..log.len().saturating_sub(CONTEXT_ENTRIES));
    Finding { step, grade, detail, fault: Some(fault), log }
}
