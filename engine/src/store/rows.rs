//! Rows as they go into a table and come out of one, in the current formats.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use referee_game::{Rules, Side};
use rusqlite::{Connection, Row};

use super::columns::{json, to_json, to_sql_integer};
use super::moves;
use super::shapes::{StoredExplanation, StoredFault, StoredLogEntry};
use crate::record::{
    Change, Dependence, Fault, Fingerprint, GameRecord, LogEntry, MatchScore, MatchTotals, Tally, Trial,
};
use crate::spec::{BotId, Event, MatchId, PerBot, TuningPlan};

/// The tables that a run and a ladder both fill for each game, each with its column for the game's id.
pub(super) const GAME_TABLES: [(&str, &str); 3] = [("faults", "game"), ("logs", "game"), ("games", "id")];
/// An id that no match is after.
pub(super) const LAST_POSSIBLE_MATCH: MatchId = MatchId(u64::MAX);
/// What a row takes besides its text or moves, roughly.
const ROW_BYTES: u64 = 32;

/// Runs queries on one snapshot of a database.
pub(super) fn in_snapshot<T>(
    connection: &Connection,
    queries: impl FnOnce(&Connection) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    // A report takes a snapshot for each game that it shows, so even these two statements are prepared only once.
    connection.prepare_cached("BEGIN")?.execute([])?;
    let _snapshot = Snapshot(connection);
    queries(connection)
}

/// Ends a transaction that only read.
struct Snapshot<'a>(&'a Connection);

impl Drop for Snapshot<'_> {
    fn drop(&mut self) {
        // This fails only if an error has already ended the transaction.
        let _ = self.0.prepare_cached("ROLLBACK").and_then(|mut rollback| rollback.execute([]));
    }
}

/// Stores a game and its faults, but not its log. Returns the bytes that this takes.
pub(super) fn insert_game(connection: &Connection, game: &GameRecord, rules: &Rules) -> rusqlite::Result<u64> {
    let moves = moves::pack(game, rules);
    let mut bytes = ROW_BYTES + moves.len() as u64;
    let row = (game.id, game.match_id, game.winner.map(Side::index), game.reason.to_string(), moves);
    connection.prepare_cached("INSERT INTO games VALUES (?, ?, ?, ?, ?)")?.execute(row)?;
    for fault in &game.faults {
        let json = to_json(&StoredFault::from(fault.clone()))?;
        bytes += 2 * ROW_BYTES + json.len() as u64;
        let row = (game.id, game.bots[fault.by], json);
        connection.prepare_cached("INSERT INTO faults VALUES (?, ?, ?)")?.execute(row)?;
    }
    Ok(bytes)
}

/// Returns the bytes that the entry takes.
pub(super) fn insert_log(connection: &Connection, game: u64, bot: BotId, entry: LogEntry) -> rusqlite::Result<u64> {
    let json = to_json(&StoredLogEntry::from(entry))?;
    connection.prepare_cached("INSERT INTO logs VALUES (?, ?, ?)")?.execute((game, bot, &json))?;
    Ok(ROW_BYTES + json.len() as u64)
}

pub(super) fn read_fault(row: &Row<'_>, column: usize) -> rusqlite::Result<Fault> {
    json::<StoredFault>(row, column).map(Fault::from)
}

pub(super) fn read_log_entry(row: &Row<'_>, column: usize) -> rusqlite::Result<LogEntry> {
    json::<StoredLogEntry>(row, column).map(LogEntry::from)
}

/// Adds to a ladder's log.
pub(super) fn insert_event(connection: &Connection, event: &Event) -> rusqlite::Result<()> {
    let Event { time, bot, act, version, by, who, deadline, milestone, reason, file } = event;
    let reason = reason.clone().map(|why| to_json(&StoredExplanation::from(why))).transpose()?;
    let sql = "INSERT INTO events (time, bot, event, version, actor, reason, file, who, deadline, milestone)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    let deadline = deadline.map(|time| time.as_microsecond());
    let row =
        (time.as_microsecond(), bot, act.to_string(), version, by.to_string(), reason, file, who, deadline, milestone);
    connection.prepare_cached(sql)?.execute(row)?;
    Ok(())
}

/// A tally's eleven columns, in the order of the tables.
pub(super) fn tally_values(tally: &Tally) -> impl Iterator<Item = u64> {
    let totals = [tally.sinkings, tally.sinking_shots, tally.moves, tally.move_micros, tally.forfeits];
    totals.into_iter().chain(tally.faults)
}

/// The tally that begins at this column.
pub(super) fn read_tally(row: &Row<'_>, first: usize) -> rusqlite::Result<Tally> {
    let mut tally = Tally {
        sinkings: row.get(first)?,
        sinking_shots: row.get(first + 1)?,
        moves: row.get(first + 2)?,
        move_micros: row.get(first + 3)?,
        forfeits: row.get(first + 4)?,
        ..Tally::default()
    };
    for (count, column) in tally.faults.iter_mut().zip(first + 5..) {
        *count = row.get(column)?;
    }
    Ok(tally)
}

pub(super) fn read_run_scores(connection: &Connection) -> rusqlite::Result<Vec<MatchScore>> {
    let sql = "SELECT id, round, bot_a, bot_b, wins_a, wins_b, games, finished FROM matches ORDER BY id";
    connection.prepare_cached(sql)?.query_map([], read_score)?.collect()
}

/// A run's finished matches among these, in order.
pub(super) fn read_finished_totals(
    connection: &Connection,
    ids: RangeInclusive<MatchId>,
) -> rusqlite::Result<Vec<MatchTotals>> {
    let sql = "SELECT id, round, bot_a, bot_b, wins_a, wins_b, games, finished, a.*, b.* FROM matches
               JOIN tallies AS a ON a.match = id AND a.bot = bot_a
               JOIN tallies AS b ON b.match = id AND b.bot = bot_b
               WHERE finished AND id BETWEEN ? AND ? ORDER BY id";
    // Each tally comes after its own match and bot.
    let read = |row: &Row<'_>| {
        Ok(MatchTotals { score: read_score(row)?, tallies: [read_tally(row, 10)?, read_tally(row, 23)?] })
    };
    let ends = (to_sql_integer(ids.start().0), to_sql_integer(ids.end().0));
    connection.prepare_cached(sql)?.query_map(ends, read)?.collect()
}

/// `None` if the file does not have that table.
pub(super) fn read_dependence(connection: &Connection) -> rusqlite::Result<Option<BTreeMap<MatchId, Dependence>>> {
    if !connection.table_exists(None, "dependence")? {
        return Ok(None);
    }
    let mut statement = connection.prepare_cached("SELECT match, repeats, drift FROM dependence")?;
    let read = |row: &Row<'_>| Ok((row.get(0)?, Dependence { repeats: row.get(1)?, drift: row.get(2)? }));
    statement.query_map([], read)?.collect::<rusqlite::Result<_>>().map(Some)
}

/// The scores of a ladder's matches up to `last`, without the void ones. A ladder stores only finished matches.
pub(super) fn read_ladder_scores(connection: &Connection, last: MatchId) -> rusqlite::Result<Vec<MatchScore>> {
    let sql = "SELECT id, round, bot_a, bot_b, wins_a, wins_b, games, 1 FROM matches
               WHERE id <= ? AND NOT is_void ORDER BY id";
    connection.prepare_cached(sql)?.query_map([to_sql_integer(last.0)], read_score)?.collect()
}

fn read_score(row: &Row<'_>) -> rusqlite::Result<MatchScore> {
    let (id, round, bot_a, bot_b, wins_a, wins_b, games, is_finished) = row.try_into()?;
    Ok(MatchScore { id, round, bots: [bot_a, bot_b], wins: [wins_a, wins_b], games, is_finished })
}

/// The matches of `referee tune` that have values of their own, in order.
pub(super) fn read_trials(connection: &Connection) -> rusqlite::Result<Vec<Trial>> {
    let scores = read_run_scores(connection)?;
    let sql = "SELECT trials.match, params, tallies.* FROM trials
               LEFT JOIN tallies ON tallies.match = trials.match AND bot = ? ORDER BY trials.match";
    let read_trial = |row: &Row<'_>| {
        let match_id = row.get(0)?;
        let result = match scores.binary_search_by_key(&match_id, |score| score.id) {
            Ok(index) if scores[index].is_finished => Some((scores[index], read_tally(row, 4)?)),
            _ => None,
        };
        Ok(Trial { match_id, values: json(row, 1)?, result })
    };
    connection.prepare_cached(sql)?.query_map([TuningPlan::TUNED], read_trial)?.collect()
}

pub(super) fn read_fingerprints(connection: &Connection) -> rusqlite::Result<PerBot<Fingerprint>> {
    let mut bots = connection.prepare("SELECT fingerprint, coalesce(files, 'null') FROM bots ORDER BY id")?;
    bots.query_map([], |row| Ok(Fingerprint { summary: row.get(0)?, files: json(row, 1)? }))?.collect()
}

/// `bots` is the number of bots in the run.
pub(super) fn read_changes(connection: &Connection, bots: usize) -> rusqlite::Result<Vec<Change>> {
    let mut changes = connection.prepare_cached("SELECT bot, file FROM changes WHERE bot < ? ORDER BY bot")?;
    changes.query_map([bots], |row| Ok(Change { bot: row.get(0)?, file: row.get(1)? }))?.collect()
}
