//! Writing a run, in transactions that hold only whole games.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use referee_game::{Rules, Side};
use rusqlite::{Connection, ErrorCode, Params, params_from_iter};

use super::file::{self, APPLICATION_ID, FORMAT_VERSION};
use super::location::Destination;
use super::reader::{self, Reader};
use super::rows::{self, GAME_TABLES};
use super::{moves, waiting};
use crate::error::{Error, Result, cause};
use crate::record::{Change, ExitLogs, Fingerprint, Fixture, GameRecord, LogEntry, MatchScore, Stream, Tally, Trial};
use crate::schedule::{self, Finished};
use crate::spec::{Settings, Values};
use crate::system::{has_locks, try_lock};
use crate::text::{self, Untrusted};

const COMMIT_INTERVAL: Duration = Duration::from_millis(250);
/// How much of one bot's stderr is stored over a whole run.
const MAX_LOG_BYTES: u64 = 64 * 1024 * 1024;
/// Once a run has this much of heat maps, it stores no more.
const MAX_HEAT_BYTES: u64 = 64 * 1024 * 1024;

pub struct Writer {
    path: PathBuf,
    connection: Connection,
    /// Closed after the connection: closing any descriptor of the file drops SQLite's locks on it.
    _lock: File,
    rules: Rules,
    names: Vec<Untrusted>,
    /// `None` unless the run has heat maps.
    heat_bytes: Option<u64>,
    /// The score and totals of each match that is being played, by id.
    running: HashMap<u64, (MatchScore, [Tally; 2])>,
    log_bytes: HashMap<usize, u64>,
    games: u64,
    last_commit: Instant,
}

impl Writer {
    pub fn create(destination: Destination, settings: &Settings, fingerprints: &[Fingerprint]) -> Result<Writer> {
        let mut writer = Writer::connect(destination.path(), destination.file()?, settings)?;
        // Eight kilobytes waste little at the end of each page of games.
        let header = format!(
            "PRAGMA page_size = 8192; BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
        );
        writer
            .connection
            .execute_batch(&(header + include_str!("schema.sql") + include_str!("games.sql")))
            .map_err(|error| writer.fail(error))?;
        let started = text::time_now();
        writer.execute("INSERT INTO run VALUES (?, ?, ?, 0)", (env!("CARGO_PKG_VERSION"), started, json(settings)?))?;
        for (id, (bot, fingerprint)) in settings.bots.iter().zip(fingerprints).enumerate() {
            let files = fingerprint.files.as_ref().map(json).transpose()?;
            writer
                .execute("INSERT INTO bots VALUES (?, ?, ?, ?)", (id, bot.name.raw(), &fingerprint.summary, files))?;
        }
        writer.commit()?;
        destination.keep();
        Ok(writer)
    }

    /// Opens a run's file to carry it on, and brings it up to the current format.
    pub fn reopen(results: &Reader) -> Result<Writer> {
        let path = results.path();
        let lock = File::options().read(true).write(true).open(path);
        let lock =
            lock.map_err(|error| Error::Input(format!("cannot write {}: {}", text::path(path), cause(&error))))?;
        let mut writer = Writer::connect(path, lock, results.settings())?;
        if reader::format(&writer.connection).map_err(|error| file::read_error(path, error))? == 1 {
            let migration = concat!("BEGIN IMMEDIATE;", include_str!("format_1_to_2.sql"), "COMMIT");
            writer.connection.execute_batch(migration).map_err(|error| writer.fail(error))?;
        }
        let games_sql = "SELECT coalesce(sum(games), 0) FROM matches";
        let logs_sql =
            "SELECT bot, sum(octet_length(entry)) FROM logs WHERE entry ->> 'stream' = 'stderr' GROUP BY bot";
        let read_error = |error| file::read_error(path, error);
        writer.games = writer.connection.query_one(games_sql, [], |row| row.get(0)).map_err(read_error)?;
        writer.log_bytes = (writer.connection.prepare(logs_sql))
            .and_then(|mut logs| logs.query_map([], |row| <(usize, u64)>::try_from(row))?.collect())
            .map_err(read_error)?;
        if let Some(bytes) = &mut writer.heat_bytes {
            let sql = "SELECT coalesce(sum(length(maps)), 0) FROM heat";
            *bytes = writer.connection.query_one(sql, [], |row| row.get(0)).map_err(read_error)?;
        }
        Ok(writer)
    }

    fn connect(path: &Path, lock: File, settings: &Settings) -> Result<Writer> {
        if !has_locks(&lock) {
            let why = "its filesystem has no locks, so a reader could damage it\nChoose another place with --out, or mount it with locks.";
            return Err(Error::Input(format!("cannot write {}: {why}", text::path(path))));
        }
        if !lock_with_retries(&lock) {
            let advice = "Wait for it or stop it; `referee leaderboard` works meanwhile.";
            return Err(Error::Input(format!("another referee is writing to {}\n{advice}", text::path(path))));
        }
        let mut connection = file::connect(path).map_err(|error| file::write_error(path, error))?;
        connection.busy_handler(Some(waiting::as_writer)).map_err(|error| file::write_error(path, error))?;
        connection.set_prepared_statement_cache_capacity(32);
        Ok(Writer {
            path: path.to_owned(),
            connection,
            _lock: lock,
            rules: settings.rules.clone(),
            names: settings.bots.iter().map(|bot| bot.name.clone()).collect(),
            heat_bytes: settings.heat.then_some(0),
            running: HashMap::new(),
            log_bytes: HashMap::new(),
            games: 0,
            last_commit: Instant::now(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn games(&self) -> u64 {
        self.games
    }

    pub fn finished_matches(&self) -> Result<Finished> {
        let scores = rows::read_scores(&self.connection, "finished", u64::MAX)
            .map_err(|error| file::read_error(&self.path, error))?;
        Ok(schedule::finished(&scores))
    }

    /// Starts a match afresh. An earlier attempt is dropped, as what its bots had learnt cannot be restored.
    pub fn begin_match(&mut self, fixture: &Fixture) -> Result<()> {
        let Fixture { id, round, bots, first_game, .. } = *fixture;
        let played = "(SELECT games FROM matches WHERE id = ?2)";
        for (table, game) in self.game_tables() {
            let sql = format!("DELETE FROM {table} WHERE {game} >= ?1 AND {game} < ?1 + {played}");
            let dropped = self.execute(&sql, (first_game, id))?;
            self.games = self.games.saturating_sub(if table == "games" { dropped as u64 } else { 0 });
        }
        let sql = "REPLACE INTO matches (id, round, bot_a, bot_b, first_game) VALUES (?, ?, ?, ?, ?)";
        self.execute(sql, (id, round, bots[0], bots[1], first_game))?;
        let score = MatchScore { id, round, bots, wins: [0, 0], games: 0, is_finished: false };
        self.running.insert(id, (score, Default::default()));
        Ok(())
    }

    /// Only a bot's first change is kept.
    pub fn add_change(&mut self, change: &Change) -> Result<()> {
        self.execute(
            "INSERT OR IGNORE INTO changes VALUES (?, ?)",
            (change.bot, change.file.as_ref().map(Untrusted::raw)),
        )?;
        self.commit()
    }

    pub fn add_game(&mut self, game: &GameRecord) -> Result<()> {
        self.in_transaction(|connection| {
            rows::insert_game(connection, game, &self.rules, |bot| Ok(self.names[bot].clone()))
        })?;
        if !game.heat.is_empty() && self.has_room_for_heat() {
            let maps = moves::pack_heat(game);
            self.heat_bytes = self.heat_bytes.map(|bytes| bytes + maps.len() as u64);
            self.execute("INSERT INTO heat VALUES (?, ?)", (game.id, maps))?;
        }
        for entry in &game.log {
            self.add_log(game.id, game.bots[entry.by], entry)?;
        }
        if let Some((score, tallies)) = self.running.get_mut(&game.match_id) {
            score.games += 1;
            for side in Side::BOTH {
                let index = usize::from(game.bots[side] != score.bots[0]);
                score.wins[index] += u32::from(game.winner == Some(side));
                tallies[index] += Tally::of(game, side);
            }
        }
        self.games += 1;
        Ok(())
    }

    pub fn has_room_for_heat(&self) -> bool {
        self.heat_bytes.is_some_and(|bytes| bytes < MAX_HEAT_BYTES)
    }

    /// Sets the tuned bot's values for a match that is yet to be played.
    pub fn add_trial(&mut self, match_id: u64, values: &Values) -> Result<()> {
        self.execute("INSERT INTO trials VALUES (?, ?)", (match_id, json(values)?)).map(drop)
    }

    pub fn trials(&self) -> Result<Vec<Trial>> {
        rows::read_trials(&self.connection).map_err(|error| file::read_error(&self.path, error))
    }

    pub fn finish_match(&mut self, id: u64, exit_logs: &ExitLogs) -> Result<()> {
        for (bot, entry) in &exit_logs.entries {
            self.add_log(exit_logs.game, *bot, entry)?;
        }
        let Some((score, tallies)) = self.running.remove(&id) else { return Ok(()) };
        self.write_score(&MatchScore { is_finished: true, ..score }, &tallies)
    }

    /// Drops the matches played after a verdict, as how many there are depends on the number of workers.
    pub fn drop_matches_after(&mut self, id: u64) -> Result<()> {
        let later = "(SELECT min(first_game) FROM matches WHERE id > ?)";
        for (table, game) in self.game_tables() {
            self.execute(&format!("DELETE FROM {table} WHERE {game} >= {later}"), [id])?;
        }
        self.running.clear();
        self.execute("DELETE FROM tallies WHERE match > ?", [id])?;
        self.execute("DELETE FROM matches WHERE id > ?", [id]).map(drop)
    }

    /// Adds everything that a shard of the same run holds.
    pub fn copy_in(&mut self, shard: &Path) -> Result<()> {
        let name = Path::new(".").join(shard);
        let attached = self.connection.execute("ATTACH ? AS shard", [name.as_os_str().as_encoded_bytes()]);
        attached.map_err(|error| file::read_error(shard, error))?;
        // A deferred transaction takes no write lock on the shard.
        let tables = ["matches", "tallies"].into_iter().chain(self.game_tables().map(|(table, _)| table));
        let copies =
            Vec::from_iter(tables.map(|table| format!("INSERT INTO main.{table} SELECT * FROM shard.{table};")));
        let copied = self.connection.execute_batch(&format!("BEGIN; {} COMMIT; DETACH shard", copies.concat()));
        copied.map_err(|error| match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::ConstraintViolation) => file::damaged(shard, error),
            _ => self.fail(error),
        })
    }

    pub fn complete(&mut self) -> Result<()> {
        self.execute("UPDATE run SET complete = 1", [])?;
        self.commit()
    }

    pub fn commit_if_due(&mut self) -> Result<()> {
        if self.last_commit.elapsed() < COMMIT_INTERVAL { Ok(()) } else { self.commit() }
    }

    pub fn commit(&mut self) -> Result<()> {
        if self.connection.is_autocommit() {
            return Ok(());
        }
        for (score, tallies) in self.running.values() {
            self.write_score(score, tallies)?;
        }
        self.execute("COMMIT", [])?;
        self.last_commit = Instant::now();
        Ok(())
    }

    fn game_tables(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        self.heat_bytes.map(|_| ("heat", "game")).into_iter().chain(GAME_TABLES)
    }

    fn add_log(&mut self, game: u64, bot: usize, entry: &LogEntry) -> Result<()> {
        let is_stderr = entry.stream == Stream::Stderr;
        let before = self.log_bytes.get(&bot).copied().unwrap_or(0);
        if is_stderr && before > MAX_LOG_BYTES {
            return Ok(());
        }
        let after = before + if is_stderr { json(entry)?.len() as u64 } else { 0 };
        self.log_bytes.insert(bot, after);
        let text = "a bot's log is capped at 64 MiB a run; from here on its stderr is left out";
        let note = (is_stderr && after > MAX_LOG_BYTES).then(|| LogEntry {
            stream: Stream::Note,
            text: text.into(),
            ..*entry
        });
        self.in_transaction(|connection| rows::insert_log(connection, game, bot, note.as_ref().unwrap_or(entry)))
            .map(drop)
    }

    fn write_score(&self, score: &MatchScore, tallies: &[Tally; 2]) -> Result<()> {
        let row = (score.games, score.wins[0], score.wins[1], score.is_finished, score.id);
        self.execute("UPDATE matches SET games = ?, wins_a = ?, wins_b = ?, finished = ? WHERE id = ?", row)?;
        for (&bot, tally) in score.bots.iter().zip(tallies) {
            let row = [vec![score.id, bot as u64], rows::tally_values(tally)].concat();
            let marks = vec!["?"; row.len()].join(", ");
            self.execute(&format!("REPLACE INTO tallies VALUES ({marks})"), params_from_iter(row))?;
        }
        Ok(())
    }

    fn execute(&self, sql: &str, values: impl Params) -> Result<usize> {
        self.in_transaction(|connection| connection.prepare_cached(sql)?.execute(values))
    }

    /// Makes changes in the open transaction, or in a new one.
    fn in_transaction<T>(&self, changes: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let begun =
            if self.connection.is_autocommit() { self.connection.execute_batch("BEGIN IMMEDIATE") } else { Ok(()) };
        begun.and_then(|()| changes(&self.connection)).map_err(|error| self.fail(error))
    }

    /// Rolls back, so that no later commit can store half a game.
    fn fail(&self, error: rusqlite::Error) -> Error {
        let _ = self.connection.execute_batch("ROLLBACK");
        file::write_error(&self.path, error)
    }
}

/// Retries, as a referee that was just killed may still hold the lock.
fn lock_with_retries(file: &File) -> bool {
    for _ in 0..10 {
        // Some filesystems have the locks that SQLite needs, but not this kind.
        if try_lock(file).unwrap_or(true) {
            return true;
        }
        thread::sleep(Duration::from_millis(30));
    }
    false
}

fn json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::Failed(format!("cannot store the results: {error}")))
}
