//! A game as JSON that stands alone. Scripts depend on these fields: add, but never rename or remove.

use std::borrow::Cow;
use std::time::Duration;

use referee_game::protocol::{PlacedShip, Reason};
use referee_game::{BySide, Cell, Rules, ShotResult, Side};
use serde::{Deserialize, Serialize};

use crate::record::{Fault, GameRecord, Heat, LogEntry, Overhead};
use crate::results::Contest;
use crate::spec::{BotId, MatchId};
use crate::text::Untrusted;

pub const VERSION: u32 = 1;

/// When it is written, it borrows its rules and names. When it is read, `R` is the rules before they are checked.
#[derive(Serialize, Deserialize)]
pub struct ExportedGame<'a, R = &'a Rules> {
    #[serde(flatten)]
    pub(super) head: Head<'a, R>,
    pub(super) shots: Vec<ExportedShot>,
    #[serde(flatten)]
    pub(super) tail: Tail,
}

/// The fields before the shots.
#[derive(Serialize, Deserialize)]
pub(super) struct Head<'a, R> {
    version: u32,
    pub(super) id: u64,
    pub(super) round: u32,
    #[serde(rename = "match")]
    pub(super) match_id: MatchId,
    pub(super) game: u32,
    pub(super) rules: R,
    pub(super) bots: BySide<Cow<'a, Untrusted>>,
    pub(super) winner: Option<Cow<'a, Untrusted>>,
    pub(super) reason: Reason,
    pub(super) faults: Vec<Fault>,
    pub(super) fleets: BySide<Vec<PlacedShip>>,
}

/// The fields after the shots.
#[derive(Serialize, Deserialize)]
pub(super) struct Tail {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) times: Option<BySide<Times>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) logs: Vec<LogEntry>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) solo: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    played_on: Option<Untrusted>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ExportedShot {
    #[serde(with = "crate::record::side_as_index")]
    pub(super) by: Side,
    pub(super) cell: Cell,
    pub(super) result: ShotResult,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) time_us: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) heat: Option<Vec<Vec<f32>>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Times {
    hello_us: u64,
    place_us: u64,
    end_us: u64,
}

impl<'a> ExportedGame<'a> {
    /// Times differ from run to run, so without them two runs of one seed export the same bytes.
    pub fn new(contest: &'a Contest, mut game: GameRecord, with_times: bool) -> ExportedGame<'a> {
        let rules = contest.rules();
        let name = |bot: BotId| Cow::Borrowed(&contest.bots()[bot].name);
        let shots = game.shots.iter().enumerate().map(|(index, shot)| ExportedShot {
            by: shot.by,
            cell: shot.cell,
            result: shot.result,
            time_us: with_times.then(|| micros(shot.took)),
            heat: game.heat.get(&index).map(|heat| heat_rows(rules, heat)),
        });
        if !with_times {
            for entry in &mut game.log {
                entry.time_ms = None;
            }
        }
        let shots = shots.collect();
        let head = Head {
            version: VERSION,
            id: game.id,
            round: game.round,
            match_id: game.match_id,
            game: game.game,
            rules,
            bots: game.bots.map(name),
            winner: game.winner.map(|side| name(game.bots[side])),
            reason: game.reason,
            faults: game.faults,
            fleets: game.fleets.map(|fleet| PlacedShip::list(rules, fleet.as_ref())),
        };
        let times = with_times.then(|| game.overhead.map(Times::from));
        ExportedGame { head, shots, tail: Tail { times, logs: game.log, solo: game.is_solo, played_on: None } }
    }

    /// `host` is that of the worker that played it.
    pub fn played_on(mut self, host: Option<Untrusted>) -> ExportedGame<'a> {
        self.tail.played_on = host;
        self
    }

    /// The same, but each hint ends with the command that reruns the game. Only the organiser can run that.
    pub fn for_organiser(contest: &'a Contest, game: GameRecord, with_times: bool) -> ExportedGame<'a> {
        let mut exported = ExportedGame::new(contest, game, with_times);
        for fault in &mut exported.head.faults {
            *fault = fault.with_rerun_hint(exported.head.id, &exported.head.bots[fault.by]);
        }
        exported
    }
}

impl From<Overhead> for Times {
    fn from(overhead: Overhead) -> Times {
        Times { hello_us: micros(overhead.start), place_us: micros(overhead.place), end_us: micros(overhead.end) }
    }
}

impl From<Times> for Overhead {
    fn from(times: Times) -> Overhead {
        Overhead {
            start: from_micros(times.hello_us),
            place: from_micros(times.place_us),
            end: from_micros(times.end_us),
        }
    }
}

pub(super) fn micros(time: Duration) -> u64 {
    time.as_micros() as u64
}

/// No move has more than two days, and a longer time could overflow a sum.
pub(super) fn from_micros(micros: u64) -> Duration {
    Duration::from_micros(micros).min(Duration::from_hours(48))
}

fn heat_rows(rules: &Rules, heat: &Heat) -> Vec<Vec<f32>> {
    heat.cells().chunks(rules.columns).map(Vec::from).collect()
}
