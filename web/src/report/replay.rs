//! One game, as the scripts read it. `scripts/data.js` describes the fields.

use std::collections::BTreeMap;

use referee_engine::audience::VisibleGame;
use referee_engine::describe::{self, ranking};
use referee_engine::record::{Fault, GameRecord, LogEntry, Message, Shot, Stream, cell_number, ship_number};
use referee_engine::results::Contest;
use referee_engine::review::{self, Judge, JudgedShot};
use referee_engine::spec::{BotId, MatchId};
use referee_game::protocol::Reason;
use referee_game::{BySide, Placement, Rules, ShotResult, Side};
use serde::Serialize;

use super::packing::pack;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Replay {
    id: u64,
    #[serde(rename = "match")]
    match_id: MatchId,
    game: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    stage: Option<String>,
    bots: BySide<BotId>,
    winner: Option<usize>,
    outcome: String,
    fleets: BySide<String>,
    shots: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    faults: Vec<ShownFault>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<Passage>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub log_left_out: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub heat: BTreeMap<usize, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub chances: Vec<ShotChances>,
}

/// What the shooter could know before one shot.
#[derive(Serialize)]
pub struct ShotChances {
    /// A digit for each cell.
    levels: String,
    words: String,
    poor: bool,
}

/// For each shot of the game. They follow from the shots alone, so whoever may see the game may see them.
pub fn chances(rules: &Rules, visible: &VisibleGame<'_>) -> Vec<ShotChances> {
    let shown = |shot: JudgedShot| ShotChances {
        levels: digits(shot.levels()),
        words: review::describe_shot(&shot),
        poor: shot.is_poor(),
    };
    Judge::new(rules).whole_game(visible.record()).into_iter().map(shown).collect()
}

fn digits(levels: Vec<u8>) -> String {
    levels.into_iter().map(|level| char::from(b'0' + level)).collect()
}

impl Replay {
    /// The game without its log, heat maps and chances, which the caller adds if it has room.
    pub fn new(contest: &Contest, visible: &VisibleGame<'_>) -> Replay {
        let rules = contest.rules();
        let game = visible.record();
        let has_stages = contest.schedule().is_some_and(|schedule| schedule.kind().depends_on_results());
        let sinkings = sinkings(game);
        Replay {
            id: game.id,
            match_id: game.match_id,
            game: game.game,
            stage: has_stages.then(|| ranking::match_name(contest, game.match_id, game.round)),
            bots: game.bots,
            winner: game.winner.map(Side::index),
            outcome: describe::outcome(game, &describe::names(contest, game)),
            fleets: BySide::from_fn(|owner| packed_fleet(rules, game, owner, &sinkings)),
            shots: pack(2, game.shots.iter().map(|shot| shot_number(rules, shot))),
            faults: game.faults.iter().map(|fault| ShownFault::new(fault, visible.is_own(fault.by))).collect(),
            log: Vec::new(),
            log_left_out: false,
            heat: BTreeMap::new(),
            chances: Vec::new(),
        }
    }
}

/// The shots that sank a ship, each with its number, counted from 1 over both sides' shots.
fn sinkings(game: &GameRecord) -> Vec<(usize, &Shot)> {
    (1..).zip(&game.shots).filter(|(_, shot)| shot.result == ShotResult::Sunk).collect()
}

/// Two numbers for each ship: where it lies, and which shot sank it, or 0 if it stayed afloat.
fn packed_fleet(rules: &Rules, game: &GameRecord, owner: Side, sinkings: &[(usize, &Shot)]) -> String {
    let sinking_shot = |ship: Placement| {
        let sinking = sinkings.iter().find(|(_, shot)| shot.by != owner && ship.covers(shot.cell));
        sinking.map_or(0, |&(number, _)| number)
    };
    let ships = game.fleets[owner].iter().flat_map(|fleet| fleet.placements());
    pack(2, ships.flat_map(|&ship| [ship_number(rules, ship), sinking_shot(ship)]))
}

/// A shot's cell, side and result as one number.
fn shot_number(rules: &Rules, shot: &Shot) -> usize {
    let result = match shot.result {
        ShotResult::Miss => 0,
        ShotResult::Hit => 1,
        ShotResult::Sunk => 2,
    };
    cell_number(rules, shot.cell) * 6 + shot.by.index() * 3 + result
}

/// By the index of the shot, a digit for each cell.
pub fn heat_maps(rules: &Rules, visible: &VisibleGame<'_>) -> BTreeMap<usize, String> {
    let game = visible.record();
    let mut maps = BTreeMap::new();
    for &shot in game.heat.keys() {
        if let Some(levels) = game.heat_levels(rules, shot) {
            maps.insert(shot, digits(levels));
        }
    }
    maps
}

#[derive(Serialize)]
pub struct ShownFault {
    by: usize,
    reason: Reason,
    description: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<(&'static str, String)>,
}

impl ShownFault {
    pub fn new(fault: &Fault, has_evidence: bool) -> ShownFault {
        ShownFault {
            by: fault.by.index(),
            reason: fault.reason,
            description: describe::fault(fault),
            evidence: if has_evidence { evidence(fault) } else { Vec::new() },
        }
    }
}

/// What the bot was sent and what it wrote, each with a label.
pub fn evidence(fault: &Fault) -> Vec<(&'static str, String)> {
    let reply = describe::reply(fault);
    let quotes = [("Asked", &fault.asked), ("Answered", &reply), ("Stderr", &fault.stderr), ("Hint", &fault.hint)];
    let quotes = quotes.into_iter().filter(|(_, quote)| !quote.is_empty());
    quotes.map(|(label, quote)| (label, quote.lines().collect::<Vec<_>>().join("\n"))).collect()
}

/// One log entry, as the page shows it.
#[derive(Serialize)]
pub struct Passage {
    /// The side that wrote it.
    by: usize,
    /// The step of the replay by which it had been written.
    step: usize,
    moment: String,
    stream: Stream,
    text: String,
}

pub fn passages(visible: &VisibleGame<'_>) -> Vec<Passage> {
    visible.log().iter().map(|entry| Passage::new(visible.record(), entry)).collect()
}

impl Passage {
    fn new(game: &GameRecord, entry: &LogEntry) -> Passage {
        let last_step = game.shots.len();
        let (step, moment) = match entry.moment.message {
            Some(Message::Hello | Message::Place) => (0, entry.moment.to_string()),
            Some(Message::End) | None => (last_step, entry.moment.to_string()),
            Some(Message::Shoot) => {
                // A shot that ended the game with a fault was never fired.
                let shot = shot_in_game(game, entry.by, entry.moment.shot).unwrap_or(last_step + 1);
                (shot.min(last_step), format!("shot {shot}"))
            }
        };
        Passage {
            by: entry.by.index(),
            step,
            moment,
            stream: entry.stream,
            text: entry.text.lines().collect::<Vec<_>>().join("\n"),
        }
    }
}

/// The log counts only the bot's own shots, and the replay counts both sides'. Both count from 1.
fn shot_in_game(game: &GameRecord, side: Side, own_shot: u32) -> Option<usize> {
    let mut own_shots = (1..).zip(&game.shots).filter(|(_, shot)| shot.by == side);
    let (number, _) = own_shots.nth(own_shot.saturating_sub(1) as usize)?;
    Some(number)
}
