//! Values as they go into a row and come out of one, for a run and a ladder alike.

use referee_game::{Rules, Side};
use rusqlite::types::Type;
use rusqlite::{Connection, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::moves;
use crate::record::{GameRecord, LogEntry, MatchScore, Tally, Trial};
use crate::spec::TuningPlan;
use crate::text::Untrusted;

/// The tables that have rows for each game, each with its column for the game's id.
pub(super) const GAME_TABLES: [(&str, &str); 3] = [("faults", "game"), ("logs", "game"), ("games", "id")];
/// What a row takes besides its text or moves, roughly.
const ROW_BYTES: u64 = 32;

/// Stores a game and its faults, but not its log. Returns the bytes that this takes.
pub(super) fn insert_game(
    connection: &Connection,
    game: &GameRecord,
    rules: &Rules,
    name_of: impl Fn(usize) -> rusqlite::Result<Untrusted>,
) -> rusqlite::Result<u64> {
    let moves = moves::pack(game, rules);
    let mut bytes = ROW_BYTES + moves.len() as u64;
    let row = (game.id, game.match_id, game.winner.map(Side::index), game.reason.to_string(), moves);
    connection.prepare_cached("INSERT INTO games VALUES (?, ?, ?, ?, ?)")?.execute(row)?;
    for fault in &game.faults {
        let json = to_json(&fault.with_rerun_hint(game.id, &name_of(game.bots[fault.by])?))?;
        bytes += 2 * ROW_BYTES + json.len() as u64;
        connection.prepare_cached("INSERT INTO faults VALUES (?, ?, ?)")?.execute((
            game.id,
            game.bots[fault.by],
            json,
        ))?;
    }
    Ok(bytes)
}

pub(super) fn insert_log(connection: &Connection, game: u64, bot: usize, entry: &LogEntry) -> rusqlite::Result<u64> {
    let json = to_json(entry)?;
    connection.prepare_cached("INSERT INTO logs VALUES (?, ?, ?)")?.execute((game, bot, &json))?;
    Ok(ROW_BYTES + json.len() as u64)
}

/// A tally's columns, in the order of the tables.
pub(super) fn tally_values(tally: &Tally) -> Vec<u64> {
    let Tally { sinkings, sinking_shots, moves, move_micros, forfeits, faults } = *tally;
    [&[sinkings, sinking_shots, moves, move_micros, forfeits][..], &faults].concat()
}

/// The tally that begins at this column.
pub(super) fn read_tally(row: &Row<'_>, first: usize) -> rusqlite::Result<Tally> {
    let mut tally = Tally::default();
    let Tally { sinkings, sinking_shots, moves, move_micros, forfeits, faults } = &mut tally;
    for (value, column) in
        [sinkings, sinking_shots, moves, move_micros, forfeits].into_iter().chain(faults).zip(first..)
    {
        *value = row.get(column)?;
    }
    Ok(tally)
}

pub(super) fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

pub(super) fn json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}

pub(super) fn json_rows<T: DeserializeOwned>(
    connection: &Connection,
    sql: &str,
    game: u64,
) -> rusqlite::Result<Vec<T>> {
    connection.prepare_cached(sql)?.query_map([game], |row| json(row, 0))?.collect()
}

/// The scores of the matches up to the id `last`. `finished` is the SQL for whether one is.
pub(super) fn read_scores(connection: &Connection, finished: &str, last: u64) -> rusqlite::Result<Vec<MatchScore>> {
    let sql = format!(
        "SELECT id, round, bot_a, bot_b, wins_a, wins_b, games, {finished} FROM matches WHERE id <= ? ORDER BY id"
    );
    let score = |row: &Row<'_>| {
        let (id, round, a, b, wins_a, wins_b, games, is_finished) = row.try_into()?;
        Ok(MatchScore { id, round, bots: [a, b], wins: [wins_a, wins_b], games, is_finished })
    };
    connection.prepare(&sql)?.query_map([to_sql_integer(last)], score)?.collect()
}

/// The matches of `referee tune` that have values of their own, in order.
pub(super) fn read_trials(connection: &Connection) -> rusqlite::Result<Vec<Trial>> {
    let scores = read_scores(connection, "finished", u64::MAX)?;
    let sql = "SELECT trials.match, params, tallies.* FROM trials
               LEFT JOIN tallies ON tallies.match = trials.match AND bot = ? ORDER BY trials.match";
    let trial = |row: &Row<'_>| {
        let match_id = row.get(0)?;
        let score = scores.binary_search_by_key(&match_id, |score| score.id).ok().map(|index| scores[index]);
        let result =
            score.filter(|score| score.is_finished).map(|score| read_tally(row, 4).map(|tally| (score, tally)));
        Ok(Trial { match_id, values: json(row, 1)?, result: result.transpose()? })
    };
    connection.prepare(sql)?.query_map([TuningPlan::TUNED], trial)?.collect()
}

/// Caps an id to fit SQLite's integers, which are signed.
pub(super) fn to_sql_integer(id: u64) -> i64 {
    id.try_into().unwrap_or(i64::MAX)
}
