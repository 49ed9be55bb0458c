//! The embedded games. `script/data.js` describes their fields.

use std::fmt;

use referee_game::protocol::Reason;
use referee_game::{BySide, Placement, ShotResult, Side};
use serde::Serialize;

use super::packing::{pack, script_json};
use super::redact::Redactor;
use crate::config::Settings;
use crate::error::Result;
use crate::record::{Fault, GameRecord, LogEntry, Message, Shot, Stream, cell_number, ship_number};
use crate::text;
use crate::views::{logs, words};

pub struct Replays {
    /// The games as JSON, with commas between them.
    pub json: String,
    pub coverage: Coverage,
}

/// How many of the games that concern the page's audience are on it.
#[derive(Clone, Copy)]
pub struct Coverage {
    pub embedded: u64,
    pub played: u64,
}

impl Coverage {
    pub fn is_sample(&self) -> bool {
        self.embedded < self.played
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let played = text::count(self.played, "game");
        match self.played {
            _ if self.is_sample() => write!(formatter, "a sample of {} of {played}", text::thousands(self.embedded)),
            0 | 1 => formatter.write_str(&played),
            _ => write!(formatter, "all {played}"),
        }
    }
}

impl Replays {
    pub fn none(played: u64) -> Replays {
        Replays { json: String::new(), coverage: Coverage { embedded: 0, played } }
    }

    /// Takes games until one does not fit in `room` bytes. Only the `entrant`'s evidence and log are kept.
    pub fn fill(
        &mut self,
        settings: &Settings,
        games: impl Iterator<Item = Result<GameRecord>>,
        entrant: Option<usize>,
        room: usize,
    ) -> Result<()> {
        // A talkative bot's log must not crowd out its games.
        let mut log_room = room / 2;
        let redactors: Vec<_> = settings.bots.iter().map(|bot| Redactor::of_bot(settings, bot)).collect();
        for game in games {
            let mut game = game?;
            let redactors = game.bots.map(|bot| &redactors[bot]);
            game.faults.iter_mut().for_each(|fault| fault.detail = redactors[fault.by].apply(&fault.detail));
            let own_side = Side::BOTH.into_iter().find(|&side| Some(game.bots[side]) == entrant);
            let mut replay = Replay::new(settings, &game, own_side, redactors);
            let log = || game.log.iter().filter(|entry| Some(entry.by) == own_side);
            if log().next().is_some() {
                // Most logs that are too long can be told without the work of preparing them.
                let may_fit = log().map(|entry| entry.text.len()).sum::<usize>() <= log_room;
                let passages =
                    may_fit.then(|| log().map(|entry| Passage::new(&game, entry, redactors[entry.by])).collect());
                let left =
                    log_room.min(room.saturating_sub(self.json.len())).checked_sub(script_json(&passages)?.len());
                match passages.zip(left) {
                    Some((passages, left)) => (replay.log, log_room) = (passages, left),
                    None => replay.log_left_out = true,
                }
            }
            let json = script_json(&replay)?;
            if self.json.len() + 1 + json.len() > room {
                break;
            }
            self.json.extend([if self.json.is_empty() { "" } else { "," }, &json]);
            self.coverage.embedded += 1;
        }
        Ok(())
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Replay {
    id: u64,
    #[serde(rename = "match")]
    match_id: u64,
    game: u32,
    bots: BySide<usize>,
    winner: Option<usize>,
    outcome: String,
    fleets: BySide<String>,
    shots: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    faults: Vec<ShownFault>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    log: Vec<Passage>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    log_left_out: bool,
}

impl Replay {
    fn new(settings: &Settings, game: &GameRecord, own_side: Option<Side>, redactors: BySide<&Redactor<'_>>) -> Replay {
        let rules = &settings.rules;
        let fleet = |owner: Side| {
            let ships = game.fleets[owner].iter().flat_map(|fleet| fleet.placements());
            pack(2, ships.flat_map(|&ship| [ship_number(rules, ship), sinking_shot(game, owner, ship)]))
        };
        let shot = |shot: &Shot| {
            let result = match shot.result {
                ShotResult::Miss => 0,
                ShotResult::Hit => 1,
                ShotResult::Sunk => 2,
            };
            cell_number(rules, shot.cell) * 6 + shot.by.index() * 3 + result
        };
        let fault = |fault: &Fault| ShownFault {
            by: fault.by.index(),
            reason: fault.reason,
            deed: words::deed(fault),
            evidence: if Some(fault.by) == own_side { evidence(fault, redactors[fault.by]) } else { Vec::new() },
        };
        Replay {
            id: game.id,
            match_id: game.match_id,
            game: game.game,
            bots: game.bots,
            winner: game.winner.map(Side::index),
            outcome: words::outcome(game, &words::names(settings, game)),
            fleets: BySide::from_fn(fleet),
            shots: pack(2, game.shots.iter().map(shot)),
            faults: game.faults.iter().map(fault).collect(),
            log: Vec::new(),
            log_left_out: false,
        }
    }
}

/// Counted from 1 over both sides' shots; 0 for a ship that stayed afloat.
fn sinking_shot(game: &GameRecord, owner: Side, ship: Placement) -> usize {
    let sinks = |shot: &Shot| shot.by != owner && shot.result == ShotResult::Sunk && ship.covers(shot.cell);
    game.shots.iter().position(sinks).map_or(0, |at| at + 1)
}

#[derive(Serialize)]
struct ShownFault {
    by: usize,
    reason: Reason,
    deed: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<(&'static str, String)>,
}

fn evidence(fault: &Fault, redactor: &Redactor<'_>) -> Vec<(&'static str, String)> {
    let reply = words::reply(fault);
    let quotes = [("Asked", &*fault.asked), ("Answered", reply), ("Stderr", &fault.stderr), ("Mend", &fault.hint)];
    let quotes = quotes.into_iter().filter(|(_, quote)| !quote.is_empty());
    quotes.map(|(label, quote)| (label, redactor.inert_lines(quote))).collect()
}

/// Part of a log.
#[derive(Serialize)]
struct Passage {
    /// The replay's step at which it had been written.
    step: usize,
    moment: String,
    stream: Stream,
    text: String,
}

impl Passage {
    fn new(game: &GameRecord, entry: &LogEntry, redactor: &Redactor<'_>) -> Passage {
        let mut own_steps = (1..).zip(&game.shots).filter(|(_, shot)| shot.by == entry.by).map(|(step, _)| step);
        let step = match entry.moment.message {
            Some(Message::Hello | Message::Place) => Some(0),
            Some(Message::Shoot) => own_steps.nth(entry.moment.shot.saturating_sub(1) as usize),
            Some(Message::End) | None => None,
        };
        Passage {
            step: step.unwrap_or(game.shots.len()),
            moment: logs::label(entry.moment),
            stream: entry.stream,
            text: redactor.inert_lines(&entry.text),
        }
    }
}
