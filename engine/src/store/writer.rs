//! Writing a run, in transactions that hold only whole games.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use referee_game::Rules;
use rusqlite::{Connection, ErrorCode, Params, params_from_iter};

use super::columns::to_json;
use super::file::{self, APPLICATION_ID, FORMAT_VERSION};
use super::location::Destination;
use super::rows::{self, GAME_TABLES};
use super::shapes::StoredSettings;
use super::{earlier, moves, played_on, waiting};
use crate::error::{Error, Result, cause};
use crate::record::{
    Change, DataFiles, Dependence, DependenceCount, ExitLogs, Fingerprint, Fixture, GameRecord, LogCap, LogEntry,
    MatchScore, MatchTotals, OwnSeeds, Trial,
};
use crate::spec::{BotId, MatchId, PerBot, Run, Sandbox, Values};
use crate::system::{has_locks, try_lock};
use crate::text::{self, Untrusted};

const COMMIT_INTERVAL: Duration = Duration::from_millis(250);
/// How much of one bot's stderr is stored over a whole run.
const MAX_LOG_BYTES: u64 = 64 * 1024 * 1024;
const LOG_CAP_NOTE: &str = "a bot's log is capped at 64 MiB a run; from here on its stderr is left out";
/// Once a run has this much of heat maps, it stores no more.
const MAX_HEAT_BYTES: u64 = 64 * 1024 * 1024;

pub struct Writer {
    path: PathBuf,
    connection: Connection,
    /// Closed after the connection: closing any descriptor of the file drops SQLite's locks on it.
    _lock: File,
    rules: Rules,
    has_heat: bool,
    heat_bytes: u64,
    has_seeds: bool,
    /// A file that began without that table goes on without it.
    has_dependence: bool,
    log_caps: PerBot<LogCap>,
    running: HashMap<MatchId, RunningMatch>,
    games: u64,
    last_commit: Instant,
}

/// What is known of a match that is being played. It is written with each commit.
struct RunningMatch {
    totals: MatchTotals,
    dependence: DependenceCount,
}

impl Writer {
    pub fn create(
        destination: Destination,
        run: &Run,
        sandbox: Option<&Sandbox>,
        fingerprints: &PerBot<Fingerprint>,
    ) -> Result<Writer> {
        let mut writer = Writer::connect(destination.path(), destination.file()?, run)?;
        create_tables(&writer.connection).map_err(|error| writer.fail(error))?;
        let settings = json(&StoredSettings::new(run.clone(), sandbox.cloned()))?;
        let sql = "INSERT INTO run (referee_version, started, settings, complete) VALUES (?, ?, ?, 0)";
        writer.execute(sql, (env!("CARGO_PKG_VERSION"), text::time_now(), settings))?;
        for ((id, bot), fingerprint) in run.lineup.bots.iter_enumerated().zip(fingerprints) {
            let files = fingerprint.files.as_ref().map(json).transpose()?;
            writer.execute("INSERT INTO bots VALUES (?, ?, ?, ?)", (id, &bot.name, &fingerprint.summary, files))?;
        }
        writer.commit()?;
        destination.keep();
        Ok(writer)
    }

    /// Opens a run's file to carry it on, and brings it up to the current format.
    pub fn reopen(path: &Path, run: &Run) -> Result<Writer> {
        let lock = File::options().read(true).write(true).open(path);
        let lock =
            lock.map_err(|error| Error::Input(format!("cannot write {}: {}", text::path(path), cause(&error))))?;
        let mut writer = Writer::connect(path, lock, run)?;
        writer.in_transaction(earlier::migrate_results)?;
        writer.commit()?;
        writer.count_what_is_stored().map_err(|error| file::read_error(path, error))?;
        Ok(writer)
    }

    fn connect(path: &Path, lock: File, run: &Run) -> Result<Writer> {
        if !has_locks(&lock) {
            let why = "its filesystem has no locks, so a reader could damage it";
            let advice = "Choose another place with --out, or mount it with locks.";
            return Err(Error::Input(format!("cannot write {}: {why}\n{advice}", text::path(path))));
        }
        if !lock_with_retries(&lock) {
            let advice = "Wait for it or stop it; `referee leaderboard` works meanwhile.";
            return Err(Error::Input(format!("another referee is writing to {}\n{advice}", text::path(path))));
        }
        let mut connection = file::connect(path).map_err(|error| file::write_error(path, error))?;
        connection.busy_handler(Some(waiting::as_writer)).map_err(|error| file::write_error(path, error))?;
        Ok(Writer {
            path: path.to_owned(),
            connection,
            _lock: lock,
            rules: run.conditions.rules.clone(),
            has_heat: run.recording.heat,
            heat_bytes: 0,
            has_seeds: false,
            has_dependence: true,
            log_caps: vec![LogCap::new(MAX_LOG_BYTES, LOG_CAP_NOTE); run.lineup.bots.len()].into(),
            running: HashMap::new(),
            games: 0,
            last_commit: Instant::now(),
        })
    }

    /// Counts the games, and how much of each cap they have used.
    fn count_what_is_stored(&mut self) -> rusqlite::Result<()> {
        let sum = |sql: &str| self.connection.query_one(sql, [], |row| row.get(0));
        self.games = sum("SELECT coalesce(sum(games), 0) FROM matches")?;
        self.has_dependence = self.connection.table_exists(None, "dependence")?;
        self.heat_bytes = sum("SELECT coalesce(sum(length(maps)), 0) FROM heat")?;

        let sql = "SELECT bot, sum(octet_length(entry ->> 'text') + ?) FROM logs
                   WHERE entry ->> 'stream' = 'stderr' GROUP BY bot";
        let mut statement = self.connection.prepare(sql)?;
        let mut logs = statement.query([LogCap::ENTRY_BYTES])?;
        while let Some(row) = logs.next()? {
            let (bot, bytes): (BotId, u64) = row.try_into()?;
            if let Some(cap) = self.log_caps.get_mut(bot) {
                *cap = cap.already_used(bytes);
            }
        }
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn games(&self) -> u64 {
        self.games
    }

    pub fn finished_matches(&self) -> Result<BTreeMap<MatchId, MatchScore>> {
        let scores = rows::read_run_scores(&self.connection).map_err(|error| file::read_error(&self.path, error))?;
        let finished = scores.into_iter().filter(|score| score.is_finished);
        Ok(finished.map(|score| (score.id, score)).collect())
    }

    /// The finished matches among these, in order.
    pub fn finished_totals(&self, ids: RangeInclusive<MatchId>) -> Result<Vec<MatchTotals>> {
        rows::read_finished_totals(&self.connection, ids).map_err(|error| file::read_error(&self.path, error))
    }

    /// Stores other settings, under which the run has more to play.
    pub fn extend(&mut self, run: &Run, sandbox: Option<&Sandbox>) -> Result<()> {
        let settings = json(&StoredSettings::new(run.clone(), sandbox.cloned()))?;
        self.execute("UPDATE run SET settings = ?, complete = 0", [settings])?;
        self.commit()
    }

    /// Starts a match afresh. An earlier attempt is dropped, as what its bots had learnt cannot be restored.
    /// `host` is that of the worker that plays it, if one does.
    pub fn begin_match(&mut self, fixture: &Fixture, host: Option<&Untrusted>) -> Result<()> {
        let Fixture { id, round, bots, first_game, .. } = *fixture;
        // Its last games may not have been counted yet.
        if let Some(attempt) = self.running.get(&id) {
            self.write_totals(attempt)?;
        }
        self.in_transaction(|connection| played_on::write(connection, id, host))?;
        let played = "(SELECT games FROM matches WHERE id = ?2)";
        for (table, game) in self.game_tables() {
            let sql = format!("DELETE FROM {table} WHERE {game} >= ?1 AND {game} < ?1 + {played}");
            let dropped = self.execute(&sql, (first_game, id))?;
            if table == "games" {
                self.games = self.games.saturating_sub(dropped as u64);
            }
        }
        let sql = "REPLACE INTO matches (id, round, bot_a, bot_b, first_game) VALUES (?, ?, ?, ?, ?)";
        self.execute(sql, (id, round, bots[0], bots[1], first_game))?;
        let score = MatchScore::unplayed(id, round, bots);
        let totals = MatchTotals { score, tallies: Default::default() };
        self.running.insert(id, RunningMatch { totals, dependence: DependenceCount::default() });
        Ok(())
    }

    /// Only a bot's first change is kept.
    pub fn add_change(&mut self, change: &Change) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO changes VALUES (?, ?)", (change.bot, &change.file))?;
        self.commit()
    }

    pub fn add_game(&mut self, game: &GameRecord) -> Result<()> {
        self.in_transaction(|connection| rows::insert_game(connection, game, &self.rules))?;
        if !game.heat.is_empty() && self.has_room_for_heat() {
            let maps = moves::pack_heat(game);
            self.heat_bytes += maps.len() as u64;
            self.execute("INSERT INTO heat VALUES (?, ?)", (game.id, maps))?;
        }
        for entry in &game.log {
            self.add_log(game.id, game.bots[entry.by], entry)?;
        }
        if let Some(running) = self.running.get_mut(&game.match_id) {
            running.totals.add_game(game);
            running.dependence.add_game(game);
        }
        self.games += 1;
        Ok(())
    }

    /// For a shard that has played its last match.
    pub fn add_data_files(&mut self, files: &PerBot<DataFiles>) -> Result<()> {
        self.in_transaction(|connection| connection.execute_batch(include_str!("data_files.sql")))?;
        for (bot, files) in files.iter_enumerated() {
            self.execute("INSERT INTO data_files VALUES (?, ?)", (bot, json(files)?))?;
        }
        Ok(())
    }

    /// For a game that was pulled from a site.
    pub fn add_seeds(&mut self, game: u64, seeds: OwnSeeds) -> Result<()> {
        if !self.has_seeds {
            self.in_transaction(|connection| connection.execute_batch(include_str!("seeds.sql")))?;
            self.has_seeds = true;
        }
        let row = (game, seeds.side.index(), seeds.for_bot.to_string(), seeds.for_fleet.to_string());
        self.execute("INSERT INTO seeds VALUES (?, ?, ?, ?)", row).map(drop)
    }

    pub fn has_room_for_heat(&self) -> bool {
        self.has_heat && self.heat_bytes < MAX_HEAT_BYTES
    }

    /// Sets the tuned bot's values for a match that is yet to be played.
    pub fn add_trial(&mut self, match_id: MatchId, values: &Values) -> Result<()> {
        self.execute("INSERT INTO trials VALUES (?, ?)", (match_id, json(values)?))?;
        Ok(())
    }

    pub fn trials(&self) -> Result<Vec<Trial>> {
        rows::read_trials(&self.connection).map_err(|error| file::read_error(&self.path, error))
    }

    pub fn finish_match(&mut self, id: MatchId, exit_logs: &ExitLogs) -> Result<()> {
        for (bot, entry) in &exit_logs.entries {
            self.add_log(exit_logs.game, *bot, entry)?;
        }
        let Some(mut finished) = self.running.remove(&id) else { return Ok(()) };
        finished.totals.score.is_finished = true;
        self.write_totals(&finished)
    }

    /// Drops the matches played after a verdict, as how many there are depends on the number of workers.
    pub fn drop_matches_after(&mut self, id: MatchId) -> Result<()> {
        let later = "(SELECT min(first_game) FROM matches WHERE id > ?)";
        for (table, game) in self.game_tables() {
            self.execute(&format!("DELETE FROM {table} WHERE {game} >= {later}"), [id])?;
        }
        self.running.clear();
        if self.has_dependence {
            self.execute("DELETE FROM dependence WHERE match > ?", [id])?;
        }
        self.execute("DELETE FROM tallies WHERE match > ?", [id])?;
        self.execute("DELETE FROM matches WHERE id > ?", [id])?;
        Ok(())
    }

    /// Adds everything that a shard of the same run holds. The shard may be of any format, and stays as it is.
    pub fn copy_in(&mut self, shard: &Path) -> Result<()> {
        let name = file::name_for_sqlite(shard);
        let attached = self.connection.execute("ATTACH ? AS shard", [name.as_os_str().as_encoded_bytes()]);
        attached.map_err(|error| file::read_error(shard, error))?;
        self.copy_attached_shard().map_err(|error| {
            let repeats_a_row = error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation);
            if repeats_a_row || file::is_damage(&error) { file::damaged(shard, error) } else { self.fail(error) }
        })
    }

    fn copy_attached_shard(&mut self) -> rusqlite::Result<()> {
        // Unlike `BEGIN IMMEDIATE`, this takes no write lock on the shard.
        self.connection.execute_batch(
            "BEGIN;
             INSERT INTO main.matches SELECT * FROM shard.matches;
             INSERT INTO main.tallies SELECT * FROM shard.tallies;
             INSERT INTO main.games SELECT * FROM shard.games",
        )?;
        if self.has_heat {
            self.connection.execute_batch("INSERT INTO main.heat SELECT * FROM shard.heat")?;
        }
        if self.has_dependence {
            self.has_dependence = self.connection.table_exists(Some("shard"), "dependence")?;
            self.connection.execute_batch(if self.has_dependence {
                "INSERT INTO main.dependence SELECT * FROM shard.dependence"
            } else {
                "DROP TABLE main.dependence"
            })?;
        }
        played_on::copy_from_shard(&self.connection)?;
        earlier::copy_faults_and_logs(&self.connection)?;
        self.connection.execute_batch("COMMIT; DETACH shard")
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
        for running in self.running.values() {
            self.write_totals(running)?;
        }
        self.execute("COMMIT", [])?;
        self.last_commit = Instant::now();
        Ok(())
    }

    /// The tables that this run fills for each game, each with its column for the game's id.
    fn game_tables(&self) -> Vec<(&'static str, &'static str)> {
        let mut tables = GAME_TABLES.to_vec();
        if self.has_heat {
            tables.push(("heat", "game"));
        }
        tables
    }

    fn add_log(&mut self, game: u64, bot: BotId, entry: &LogEntry) -> Result<()> {
        if let Some(entry) = self.log_caps[bot].admit(entry.clone()) {
            self.in_transaction(|connection| rows::insert_log(connection, game, bot, entry))?;
        }
        Ok(())
    }

    fn write_totals(&self, running: &RunningMatch) -> Result<()> {
        let totals = &running.totals;
        let score = &totals.score;
        let row = (score.games, score.wins[0], score.wins[1], score.is_finished, score.id);
        self.execute("UPDATE matches SET games = ?, wins_a = ?, wins_b = ?, finished = ? WHERE id = ?", row)?;
        for (bot, tally) in score.bots.iter().zip(&totals.tallies) {
            let row = [score.id.0, bot.0 as u64].into_iter().chain(rows::tally_values(tally));
            self.execute("REPLACE INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", params_from_iter(row))?;
        }
        if self.has_dependence {
            match running.dependence.dependence() {
                Some(Dependence { repeats, drift }) => {
                    self.execute("REPLACE INTO dependence VALUES (?, ?, ?)", (score.id, repeats, drift))?
                }
                None => self.execute("DELETE FROM dependence WHERE match = ?", [score.id])?,
            };
        }
        Ok(())
    }

    fn execute(&self, sql: &str, values: impl Params) -> Result<usize> {
        self.in_transaction(|connection| connection.prepare_cached(sql)?.execute(values))
    }

    /// Makes changes in the open transaction, or in a new one.
    fn in_transaction<T>(&self, changes: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        if self.connection.is_autocommit() {
            self.connection.execute_batch("BEGIN IMMEDIATE").map_err(|error| self.fail(error))?;
        }
        changes(&self.connection).map_err(|error| self.fail(error))
    }

    /// Rolls back, so that no later commit can store half a game.
    fn fail(&self, error: rusqlite::Error) -> Error {
        let _ = self.connection.execute_batch("ROLLBACK");
        file::write_error(&self.path, error)
    }
}

/// Leaves the transaction open, so that a file never has tables without a run.
fn create_tables(connection: &Connection) -> rusqlite::Result<()> {
    // Eight kilobytes waste little at the end of each page of games.
    connection.execute_batch(&format!(
        "PRAGMA page_size = 8192;
         BEGIN;
         PRAGMA application_id = {APPLICATION_ID};
         PRAGMA user_version = {FORMAT_VERSION}"
    ))?;
    connection.execute_batch(include_str!("schema.sql"))?;
    connection.execute_batch(include_str!("dependence.sql"))?;
    connection.execute_batch(include_str!("games.sql"))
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

/// This fails for a path that is not UTF-8.
fn json(value: &impl serde::Serialize) -> Result<String> {
    to_json(value).map_err(|error| Error::Failed(format!("cannot store the results: {error}")))
}
