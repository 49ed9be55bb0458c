//! The embedded games. `scripts/data.js` describes their fields.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use referee_engine::describe::{self, ranking};
use referee_engine::error::Result;
use referee_engine::record::{Fault, GameRecord, LogEntry, Message, Shot, Stream, cell_number, ship_number};
use referee_engine::spec::Settings;
use referee_engine::text;
use referee_game::protocol::Reason;
use referee_game::{BySide, Placement, ShotResult, Side};
use serde::Serialize;

use super::packing::{pack, script_json};
use super::redact::Redactor;

/// What a heat map takes in JSON besides its digits.
const HEAT_KEY_BYTES: usize = 10;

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
    pub fn new(played: u64) -> Replays {
        Replays { json: String::new(), coverage: Coverage { embedded: 0, played } }
    }

    /// Adds games until one does not fit in `max_bytes`. Evidence and logs are kept only of the bots in `own`.
    pub fn fill(
        &mut self,
        settings: &Settings,
        games: impl Iterator<Item = Result<GameRecord>>,
        own: &[usize],
        max_bytes: usize,
    ) -> Result<()> {
        // Logs get at most half the space and heat maps a third, so that they do not crowd out the games.
        let (mut log_budget, mut heat_budget) = (max_bytes / 2, max_bytes / 3);
        let (mut redactors, cells) = (HashMap::new(), settings.rules.rows * settings.rules.columns);
        for game in games {
            let mut game = game?;
            for bot in game.bots.0 {
                redactors.entry(bot).or_insert_with(|| Redactor::of_bot(settings, &settings.bots[bot]));
            }
            let redactors = game.bots.map(|bot| &redactors[&bot]);
            for fault in &mut game.faults {
                fault.detail = redactors[fault.by].apply(fault.detail.raw()).into();
            }
            let own_side = own.iter().find_map(|&bot| game.side_of(bot));
            let mut replay = Replay::new(settings, &game, own_side, redactors);
            let log = || game.log.iter().filter(|entry| Some(entry.by) == own_side);
            if log().next().is_some() {
                // The raw length rules out most logs that are too long, without the work of redacting them.
                let may_fit = log().map(|entry| entry.text.raw().len()).sum::<usize>() <= log_budget;
                let passages =
                    may_fit.then(|| log().map(|entry| Passage::new(&game, entry, redactors[entry.by])).collect());
                let left = log_budget
                    .min(max_bytes.saturating_sub(self.json.len()))
                    .checked_sub(script_json(&passages)?.len());
                match passages.zip(left) {
                    Some((passages, left)) => (replay.log, log_budget) = (passages, left),
                    None => replay.log_left_out = true,
                }
            }
            if let Some(left) = heat_budget.checked_sub(game.heat.len() * (cells + HEAT_KEY_BYTES)) {
                (replay.heat, heat_budget) = (heat_maps(settings, &game), left);
            }
            let json = script_json(&replay)?;
            if self.json.len() + 1 + json.len() > max_bytes {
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
    #[serde(skip_serializing_if = "Option::is_none")]
    stage: Option<String>,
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
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    heat: BTreeMap<usize, String>,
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
            description: describe::fault(fault),
            evidence: if Some(fault.by) == own_side { evidence(fault, redactors[fault.by]) } else { Vec::new() },
        };
        Replay {
            id: game.id,
            match_id: game.match_id,
            game: game.game,
            stage: settings
                .schedule
                .depends_on_results()
                .then(|| ranking::match_name(settings, game.match_id, game.round)),
            bots: game.bots,
            winner: game.winner.map(Side::index),
            outcome: describe::outcome(game, &describe::names(settings, game)),
            fleets: BySide::from_fn(fleet),
            shots: pack(2, game.shots.iter().map(shot)),
            faults: game.faults.iter().map(fault).collect(),
            log: Vec::new(),
            log_left_out: false,
            heat: BTreeMap::new(),
        }
    }
}

/// By the index of the shot, a digit for each cell.
fn heat_maps(settings: &Settings, game: &GameRecord) -> BTreeMap<usize, String> {
    let digits = |levels: Vec<u8>| String::from_iter(levels.into_iter().map(|level| char::from(b'0' + level)));
    game.heat.keys().filter_map(|&shot| Some((shot, digits(game.heat_levels(&settings.rules, shot)?)))).collect()
}

/// The number of the shot that sank the ship, counted from 1 over both sides' shots; 0 if it stayed afloat.
fn sinking_shot(game: &GameRecord, owner: Side, ship: Placement) -> usize {
    let sinks = |shot: &Shot| shot.by != owner && shot.result == ShotResult::Sunk && ship.covers(shot.cell);
    game.shots.iter().position(sinks).map_or(0, |at| at + 1)
}

#[derive(Serialize)]
struct ShownFault {
    by: usize,
    reason: Reason,
    description: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<(&'static str, String)>,
}

fn evidence(fault: &Fault, redactor: &Redactor<'_>) -> Vec<(&'static str, String)> {
    let (reply, hint) = (describe::reply(fault), fault.advice());
    let quotes = [("Asked", &fault.asked), ("Answered", &reply), ("Stderr", &fault.stderr), ("Hint", &hint)];
    let quotes = quotes.into_iter().filter(|(_, quote)| !quote.is_empty());
    quotes.map(|(label, quote)| (label, redactor.escape_lines(quote))).collect()
}

/// One log entry, as the page shows it.
#[derive(Serialize)]
struct Passage {
    /// The step of the replay by which it had been written.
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
            // The replay counts both sides' shots, and the log only the bot's own.
            moment: match (entry.moment.message, step) {
                (Some(Message::Shoot), step) => format!("shot {}", step.unwrap_or(game.shots.len() + 1)),
                _ => entry.moment.to_string(),
            },
            stream: entry.stream,
            text: redactor.escape_lines(&entry.text),
        }
    }
}
