//! A game as JSON that stands alone. Scripts depend on these fields: add, but never rename or remove.

use std::time::Duration;

use referee_game::protocol::{PlacedShip, Reason};
use referee_game::{BySide, Cell, Fleet, FleetBuilder, Rules, ShotResult, Side};
use serde::{Deserialize, Serialize};

use crate::config::Settings;
use crate::record::{Fault, GameRecord, LogEntry, Overhead, side_as_index};

pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct ExportedGame {
    version: u32,
    id: u64,
    round: u32,
    #[serde(rename = "match")]
    match_id: u64,
    game: u32,
    rules: Rules,
    bots: BySide<String>,
    winner: Option<String>,
    reason: Reason,
    faults: Vec<Fault>,
    fleets: BySide<Vec<PlacedShip>>,
    shots: Vec<ExportedShot>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    times: Option<BySide<Times>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    logs: Vec<LogEntry>,
}

#[derive(Serialize, Deserialize)]
struct ExportedShot {
    #[serde(with = "side_as_index")]
    by: Side,
    cell: Cell,
    result: ShotResult,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    time_us: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct Times {
    hello_us: u64,
    place_us: u64,
    end_us: u64,
}

impl ExportedGame {
    /// Times differ from run to run, so without them two runs of one seed export the same bytes.
    pub fn new(settings: &Settings, game: GameRecord, with_times: bool) -> ExportedGame {
        let bots = game.bots.map(|bot| settings.bots[bot].name.clone());
        let micros = |time: Duration| time.as_micros() as u64;
        let shots = game.shots.iter().map(|shot| ExportedShot {
            by: shot.by,
            cell: shot.cell,
            result: shot.result,
            time_us: with_times.then(|| micros(shot.took)),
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
            logs: game.log,
        }
    }
}

/// An exported game that has been played through, and found to keep the rules.
pub struct Imported {
    pub rules: Rules,
    /// As the file has them.
    pub names: BySide<String>,
    /// Its `bots` are indices into `names`.
    pub game: GameRecord,
}

impl ExportedGame {
    /// Nothing in the file is taken on trust. The error says what is wrong with the game.
    pub fn import(self) -> Result<Imported, String> {
        let ExportedGame { rules, bots: names, shots, .. } = self;
        if names[Side::First] == names[Side::Second] {
            return Err("its two bots have one name".into());
        }
        let side_named = |name: String| {
            Side::BOTH.into_iter().find(|&side| names[side] == name).ok_or(format!("its winner, {name}, did not play"))
        };
        let [first, second] = Side::BOTH.map(|side| {
            import_fleet(&rules, &self.fleets[side]).map_err(|why| format!("in the fleet of {}, {why}", names[side]))
        });
        let overhead = |times: Times| Overhead {
            start: Duration::from_micros(times.hello_us),
            place: Duration::from_micros(times.place_us),
            end: Duration::from_micros(times.end_us),
        };
        let mut game = GameRecord {
            id: self.id,
            round: self.round,
            match_id: self.match_id,
            game: self.game,
            bots: BySide::new(0, 1),
            winner: self.winner.map(side_named).transpose()?,
            reason: self.reason,
            faults: self.faults,
            fleets: BySide::new(first?, second?),
            shots: Vec::new(),
            overhead: self.times.map(|times| times.map(overhead)).unwrap_or_default(),
            log: self.logs,
        };
        let replayed =
            game.replay(&rules, shots.iter().map(|shot| (shot.cell, Duration::from_micros(shot.time_us.unwrap_or(0)))));
        // A false claim comes before whatever it leads to, and is the better clue.
        for (number, (claim, truth)) in (1..).zip(shots.iter().zip(&game.shots)) {
            if claim.by != truth.by {
                return Err(format!("shot {number}: it was the turn of {}", names[truth.by]));
            }
            if claim.result != truth.result {
                let [claimed, found] = [claim.result, truth.result].map(|result| serde_json::json!(result));
                return Err(format!("shot {number}: the result at {} is {found}, not {claimed}", claim.cell));
            }
        }
        replayed.map(|()| Imported { rules, names, game })
    }
}

fn import_fleet(rules: &Rules, ships: &[PlacedShip]) -> Result<Option<Fleet>, String> {
    if ships.is_empty() {
        return Ok(None);
    }
    let mut builder = FleetBuilder::new(rules);
    for ship in ships {
        builder.place(&ship.name, ship.at, Some(ship.direction)).map_err(|error| error.to_string())?;
        let known = rules.ships.iter().find(|known| known.name.eq_ignore_ascii_case(ship.name.trim()));
        if let Some(known) = known.filter(|known| known.length != ship.length) {
            return Err(format!("{} has length {}, not {}", known.name, known.length, ship.length));
        }
    }
    builder.finish().map(Some).map_err(|error| error.to_string())
}
