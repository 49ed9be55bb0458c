//! Reading a file of exported games: JSON Lines as `referee export` writes them, or as `jq` leaves them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;
use std::time::Duration;

use referee_game::protocol::PlacedShip;
use referee_game::{BySide, Fleet, FleetBuilder, Rules, Side};
use serde_json::{Deserializer, Value};

use super::game::{ExportedGame, ExportedShot, VERSION};
use crate::error::{Error, Result, cause};
use crate::record::{GameRecord, Heat, Overhead};
use crate::results;
use crate::spec::BotId;
use crate::text::{self, ReadError, Untrusted};

/// Every game of the file is held in memory.
const MAX_FILE_BYTES: u64 = 64 * 1024 * 1024;
const EXPORT_AGAIN: &str = "Export it again with `referee export --game ID`, and send it as an attachment.";
const NOT_AN_EXPORT: &str =
    "it is neither a results file nor an exported game\nName a .db file, or what `referee export` wrote.";

/// An exported game that has been played through, and found to keep the rules.
pub struct Imported {
    pub rules: Rules,
    pub names: BySide<Untrusted>,
    /// Its bots are 0 and 1, in the order of `names`. Its hints are as the file has them, so they may already end
    /// with a rerun command, and none must be added.
    pub game: GameRecord,
}

/// Whether the file is one for [`read`], and not a results file. A run that never began leaves an empty one.
pub fn is_export(path: &Path) -> bool {
    let is_empty = path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0);
    let is_unstarted_run = is_empty && path.extension().is_some_and(|ending| ending == "db");
    !results::is_database(path) && !is_unstarted_run
}

/// Reads one game or more. If any game breaks the rules, the whole file is refused.
pub fn read(path: &Path) -> Result<Vec<Imported>> {
    let refuse = |why: String| Error::Input(format!("cannot replay {}: {why}", text::path(path)));
    let text = text::read_file(path, MAX_FILE_BYTES).map_err(|error| match error {
        ReadError::Io(error) => format!("{}\nName a results file (.db) or an exported game.", cause(&error)),
        ReadError::TooLarge => "it is over 64 MiB\nReplay the results file, or export one --match or --game.".into(),
        ReadError::NotText(why) => why,
    });
    text.and_then(|text| parse(&text)).map_err(refuse)
}

fn parse(text: &str) -> Result<Vec<Imported>, String> {
    let mut values = Deserializer::from_str(text).into_iter::<Value>();
    let mut known_rules = HashMap::new();
    let mut games = Vec::new();
    while let Some(value) = values.next() {
        let listed = match value.map_err(|error| why_not_json(text, &error))? {
            Value::Array(list) => list,
            single => vec![single],
        };
        for value in listed {
            let subject = match value["id"].as_u64() {
                Some(id) => format!("game {id}"),
                None => format!("what ends on line {}", text[..values.byte_offset()].lines().count()),
            };
            games.push(import(value, &mut known_rules).map_err(|why| format!("{subject} {why}"))?);
        }
    }
    if games.is_empty() { Err(format!("it holds no game\n{EXPORT_AGAIN}")) } else { Ok(games) }
}

fn why_not_json(text: &str, error: &serde_json::Error) -> String {
    if !text.trim_start().starts_with(['{', '[']) {
        NOT_AN_EXPORT.into()
    } else if error.is_eof() {
        format!("it is cut short\n{EXPORT_AGAIN}")
    } else {
        format!("it is not valid JSON: {error}\n{EXPORT_AGAIN}")
    }
}

/// Checking that crowded rules leave room for a fleet is slow, so each set of rules is read only once.
fn import(value: Value, known_rules: &mut HashMap<String, Rules>) -> Result<Imported, String> {
    if let Some(version) = value["version"].as_u64().filter(|&version| version > VERSION.into()) {
        let versions = format!("it has version {version}, and this one reads up to {VERSION}");
        return Err(format!("is from a later referee: {versions}\nUpgrade referee to open it."));
    }
    let refusal = |what: &str, why: &str| format!("{what}: {}\n{EXPORT_AGAIN}", text::shorten(&text::escape(why), 200));
    let malformed = |error: serde_json::Error| refusal("is not an exported game", &error.to_string());
    let exported: ExportedGame<'_, Value> = serde_json::from_value(value).map_err(malformed)?;
    let rules = match known_rules.entry(exported.head.rules.to_string()) {
        Entry::Occupied(known) => known.get().clone(),
        Entry::Vacant(unknown) => {
            let rules = serde_json::from_value(exported.head.rules.clone()).map_err(malformed)?;
            unknown.insert(rules).clone()
        }
    };
    verify(exported, rules).map_err(|why| refusal("breaks the rules", &why))
}

/// Replays the game to check everything that the file claims. The error says what is wrong with it.
fn verify(exported: ExportedGame<'_, Value>, rules: Rules) -> Result<Imported, String> {
    let names = exported.head.bots.map(Cow::into_owned);
    if names[Side::First] == names[Side::Second] {
        return Err("its two bots have one name".into());
    }
    let side_named = |name: &Untrusted| {
        Side::BOTH.into_iter().find(|&side| names[side] == *name).ok_or(format!("its winner, {name}, did not play"))
    };
    let fleet_of = |side: Side| {
        import_fleet(&rules, &exported.head.fleets[side])
            .map_err(|why| format!("in the fleet of {}, {why}", names[side]))
    };
    let mut game = GameRecord {
        id: exported.head.id,
        round: exported.head.round,
        match_id: exported.head.match_id,
        game: exported.head.game,
        bots: BySide::new(BotId(0), BotId(1)),
        winner: exported.head.winner.as_deref().map(side_named).transpose()?,
        reason: exported.head.reason,
        faults: exported.head.faults,
        fleets: BySide::new(fleet_of(Side::First)?, fleet_of(Side::Second)?),
        shots: Vec::new(),
        overhead: exported.tail.times.map(|times| times.map(Overhead::from)).unwrap_or_default(),
        log: exported.tail.logs,
        heat: import_heat(&rules, &exported.shots)?,
        is_solo: exported.tail.solo,
    };
    let shots = exported.shots.iter().map(|shot| (shot.cell, Duration::from_micros(shot.time_us.unwrap_or(0))));
    let replayed = game.replay(&rules, shots);
    // A wrong shot is reported before the replay's own error, as it is the likely cause of that error.
    check_shots(&exported.shots, &game, &names)?;
    replayed?;
    Ok(Imported { rules, names, game })
}

/// Compares the shots that the file claims with those of the replayed game.
fn check_shots(claims: &[ExportedShot], game: &GameRecord, names: &BySide<Untrusted>) -> Result<(), String> {
    for (number, (claim, truth)) in (1..).zip(claims.iter().zip(&game.shots)) {
        if claim.by != truth.by {
            return Err(format!("shot {number}: it was the turn of {}", names[truth.by]));
        }
        if claim.result != truth.result {
            let claimed = serde_json::json!(claim.result);
            let found = serde_json::json!(truth.result);
            return Err(format!("shot {number}: the result at {} is {found}, not {claimed}", claim.cell));
        }
    }
    Ok(())
}

/// The heat maps, by the index of their shot.
fn import_heat(rules: &Rules, shots: &[ExportedShot]) -> Result<BTreeMap<usize, Heat>, String> {
    let mut maps = BTreeMap::new();
    for (index, shot) in shots.iter().enumerate() {
        let Some(rows) = &shot.heat else { continue };
        let Some(heat) = Heat::from_rows(rules, rows) else {
            return Err(format!("shot {}: its heat map is not the shape of the board", index + 1));
        };
        maps.insert(index, heat);
    }
    Ok(maps)
}

pub(super) fn import_fleet(rules: &Rules, ships: &[PlacedShip]) -> Result<Option<Fleet>, String> {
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_game, contest, seeded};

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn any_game_comes_back_from_its_export_as_it_was((rules, game) in any_game()) {
            let text = serde_json::to_string(&ExportedGame::new(&contest(&rules), game.clone(), true)).unwrap();
            let imported = parse(&text).unwrap().remove(0);
            prop_assert_eq!(imported.rules, rules);
            prop_assert_eq!(imported.game, game);
        }
    }
}
