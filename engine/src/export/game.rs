//! A game as JSON that stands alone. Scripts depend on these fields: add, but never rename or remove.

use std::time::Duration;

use referee_game::protocol::{PlacedShip, Reason};
use referee_game::{BySide, Cell, Rules, ShotResult, Side};
use serde::{Deserialize, Serialize};

use crate::record::{Fault, GameRecord, LogEntry};
use crate::spec::Settings;
use crate::text::Untrusted;

pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct ExportedGame<R = Rules> {
    version: u32,
    pub(super) id: u64,
    pub(super) round: u32,
    #[serde(rename = "match")]
    pub(super) match_id: u64,
    pub(super) game: u32,
    pub(super) rules: R,
    pub(super) bots: BySide<Untrusted>,
    pub(super) winner: Option<Untrusted>,
    pub(super) reason: Reason,
    pub(super) faults: Vec<Fault>,
    pub(super) fleets: BySide<Vec<PlacedShip>>,
    pub(super) shots: Vec<ExportedShot>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) times: Option<BySide<Times>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) logs: Vec<LogEntry>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) solo: bool,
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
    pub(super) hello_us: u64,
    pub(super) place_us: u64,
    pub(super) end_us: u64,
}

impl ExportedGame {
    /// Times differ from run to run, so without them two runs of one seed export the same bytes.
    pub fn new(settings: &Settings, game: GameRecord, with_times: bool) -> ExportedGame {
        let bots = game.bots.map(|bot| settings.bots[bot].name.clone());
        let micros = |time: Duration| time.as_micros() as u64;
        let shots = game.shots.iter().enumerate().map(|(index, shot)| ExportedShot {
            by: shot.by,
            cell: shot.cell,
            result: shot.result,
            time_us: with_times.then(|| micros(shot.took)),
            heat: game
                .heat
                .get(&index)
                .map(|heat| heat.cells().chunks(settings.rules.columns).map(Vec::from).collect()),
        });
        let times = game.overhead.map(|time| Times {
            hello_us: micros(time.start),
            place_us: micros(time.place),
            end_us: micros(time.end),
        });
        ExportedGame {
            version: VERSION,
            id: game.id,
            round: game.round,
            match_id: game.match_id,
            game: game.game,
            rules: settings.rules.clone(),
            winner: game.winner.map(|side| bots[side].clone()),
            bots,
            reason: game.reason,
            fleets: game.fleets.map(|fleet| PlacedShip::list(&settings.rules, fleet.as_ref())),
            shots: shots.collect(),
            faults: game.faults,
            times: with_times.then_some(times),
            logs: game
                .log
                .into_iter()
                .map(|it| LogEntry { time_ms: it.time_ms.filter(|_| with_times), ..it })
                .collect(),
            solo: game.is_solo,
        }
    }
}
