//! Writing a run, in transactions that hold only whole games.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use referee_game::{Rules, Side};
use rusqlite::{Connection, ErrorCode, Params, params};

use super::file::{self, APPLICATION_ID, FORMAT_VERSION};
use super::{Destination, Reader, moves, reader};
use crate::config::Settings;
use crate::error::{Error, Result, cause};
use crate::process::{Cancel, os};
use crate::record::{Fixture, GameRecord, LogEntry, MatchScore, Stream, Tally};
use crate::schedule::{self, Finished};
use crate::text;

const COMMIT_INTERVAL: Duration = Duration::from_millis(250);
/// Of one bot's stderr over a whole run.
const MAX_LOG_BYTES: u64 = 64 * 1024 * 1024;
/// Each with its column for a game's id.
const GAME_TABLES: [(&str, &str); 3] = [("faults", "game"), ("logs", "game"), ("games", "id")];

pub struct Writer {
    path: PathBuf,
    connection: Connection,
    /// Closed after the connection: closing any descriptor of the file drops SQLite's locks on it.
    _claim: File,
    rules: Rules,
    /// The matches under way.
    live: HashMap<u64, (MatchScore, [Tally; 2])>,
    log_bytes: HashMap<usize, u64>,
    games: u64,
    last_commit: Instant,
}

impl Writer {
    pub fn create(destination: Destination, settings: &Settings, fingerprints: &[String]) -> Result<Writer> {
        let mut writer = Writer::connect(destination.path(), destination.file()?, &settings.rules)?;
        // Eight kilobytes waste little at the end of each page of games.
        let header = format!(
            "PRAGMA page_size = 8192; BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
        );
        writer.connection.execute_batch(&(header + include_str!("schema.sql"))).map_err(|error| writer.fail(error))?;
        let started = format!("{:.0}", jiff::Timestamp::now());
        writer.execute("INSERT INTO run VALUES (?, ?, ?, 0)", (env!("CARGO_PKG_VERSION"), started, json(settings)?))?;
        for (id, (bot, fingerprint)) in settings.bots.iter().zip(fingerprints).enumerate() {
            writer.execute("INSERT INTO bots VALUES (?, ?, ?)", (id, &bot.name, fingerprint))?;
        }
        writer.commit()?;
        destination.keep();
        Ok(writer)
    }

    /// Opens a run's file to carry it on.
    pub fn reopen(results: &Reader) -> Result<Writer> {
        let path = results.path();
        let claim = File::options().read(true).write(true).open(path);
        let claim =
            claim.map_err(|error| Error::Input(format!("cannot write {}: {}", text::path(path), cause(&error))))?;
        let mut writer = Writer::connect(path, claim, &results.settings().rules)?;
        let count = || {
            let games =
                writer.connection.query_one("SELECT coalesce(sum(games), 0) FROM matches", [], |row| row.get(0))?;
            let mut logs = writer.connection.prepare(
                "SELECT bot, sum(octet_length(entry)) FROM logs WHERE entry ->> 'stream' = 'stderr' GROUP BY bot",
            )?;
            Ok((games, logs.query_map([], |row| row.try_into())?.collect::<Result<Vec<(usize, u64)>, _>>()?))
        };
        let (games, log_bytes) = count().map_err(|error| file::read_error(path, error))?;
        (writer.games, writer.log_bytes) = (games, log_bytes.into_iter().collect());
        Ok(writer)
    }

    fn connect(path: &Path, claim: File, rules: &Rules) -> Result<Writer> {
        if !claim_patiently(&claim) {
            return Err(Error::Input(format!(
                "another referee is writing to {}\nWait for it or stop it; `referee leaderboard` works meanwhile.",
                text::path(path)
            )));
        }
        let mut connection = file::connect(path).map_err(|error| file::write_error(path, error))?;
        connection.busy_handler(Some(outwait_reader)).map_err(|error| file::write_error(path, error))?;
        connection.set_prepared_statement_cache_capacity(32);
        Ok(Writer {
            path: path.to_owned(),
            connection,
            _claim: claim,
            rules: rules.clone(),
            live: HashMap::new(),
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
        let scores = reader::scores(&self.connection).map_err(|error| file::read_error(&self.path, error))?;
        Ok(schedule::finished(&scores))
    }

    /// Drops what an earlier attempt stored: what a bot had learnt by then cannot be restored.
    pub fn begin_match(&mut self, fixture: &Fixture) -> Result<()> {
        for (table, game) in GAME_TABLES {
            let played = "(SELECT games FROM matches WHERE id = ?2)";
            let dropped = self.execute(
                &format!("DELETE FROM {table} WHERE {game} >= ?1 AND {game} < ?1 + {played}"),
                (fixture.first_game, fixture.id),
            )?;
            self.games = self.games.saturating_sub(if table == "games" { dropped as u64 } else { 0 });
        }
        let Fixture { id, round, bots, first_game, .. } = *fixture;
        self.execute(
            "REPLACE INTO matches (id, round, bot_a, bot_b, first_game) VALUES (?, ?, ?, ?, ?)",
            (id, round, bots[0], bots[1], first_game),
        )?;
        self.live.insert(
            id,
            (MatchScore { id, round, bots, wins: [0, 0], games: 0, is_finished: false }, Default::default()),
        );
        Ok(())
    }

    pub fn add_game(&mut self, game: &GameRecord) -> Result<()> {
        let row = (
            game.id,
            game.match_id,
            game.winner.map(Side::index),
            game.reason.to_string(),
            moves::pack(game, &self.rules),
        );
        self.execute("INSERT INTO games VALUES (?, ?, ?, ?, ?)", row)?;
        for fault in &game.faults {
            self.execute("INSERT INTO faults VALUES (?, ?, ?)", (game.id, game.bots[fault.by], json(fault)?))?;
        }
        for entry in &game.log {
            self.add_log(game.id, game.bots[entry.by], entry)?;
        }
        if let Some((score, tallies)) = self.live.get_mut(&game.match_id) {
            score.games += 1;
            for side in Side::BOTH {
                let seat = usize::from(game.bots[side] != score.bots[0]);
                score.wins[seat] += u32::from(game.winner == Some(side));
                tallies[seat] += Tally::of(game, side);
            }
        }
        self.games += 1;
        Ok(())
    }

    pub fn finish_match(
        &mut self,
        id: u64,
        last_game: u64,
        farewells: &[(usize, LogEntry)],
    ) -> Result<Option<MatchScore>> {
        for (bot, entry) in farewells {
            self.add_log(last_game, *bot, entry)?;
        }
        let Some((score, tallies)) = self.live.remove(&id) else { return Ok(None) };
        let score = MatchScore { is_finished: true, ..score };
        self.write_score(&score, &tallies).map(|()| Some(score))
    }

    /// What other workers played beyond a verdict depends on their number, so it is not kept.
    pub fn drop_matches_after(&mut self, id: u64) -> Result<()> {
        let later = "(SELECT min(first_game) FROM matches WHERE id > ?)";
        for (table, game) in GAME_TABLES {
            self.execute(&format!("DELETE FROM {table} WHERE {game} >= {later}"), [id])?;
        }
        self.live.clear();
        self.execute("DELETE FROM tallies WHERE match > ?", [id])?;
        self.execute("DELETE FROM matches WHERE id > ?", [id]).map(drop)
    }

    /// Adds everything that a shard of the same run holds.
    pub fn copy_in(&mut self, shard: &Path) -> Result<()> {
        let name = Path::new(".").join(shard);
        let attached = self.connection.execute("ATTACH ? AS shard", [name.as_os_str().as_encoded_bytes()]);
        attached.map_err(|error| file::read_error(shard, error))?;
        // A deferred transaction takes no write lock on the shard.
        let copies = ["matches", "tallies", "games", "faults", "logs"]
            .map(|table| format!("INSERT INTO main.{table} SELECT * FROM shard.{table};"));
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
        for (score, tallies) in self.live.values() {
            self.write_score(score, tallies)?;
        }
        self.execute("COMMIT", [])?;
        self.last_commit = Instant::now();
        Ok(())
    }

    fn add_log(&mut self, game: u64, bot: usize, entry: &LogEntry) -> Result<()> {
        let mut row = json(entry)?;
        if entry.stream == Stream::Stderr {
            let total = self.log_bytes.entry(bot).or_default();
            if *total > MAX_LOG_BYTES {
                return Ok(());
            }
            *total += row.len() as u64;
            if *total > MAX_LOG_BYTES {
                let text = "a bot's log is capped at 64 MiB a run; from here on its stderr is left out".into();
                row = json(&LogEntry { stream: Stream::Note, text, ..*entry })?;
            }
        }
        self.execute("INSERT INTO logs VALUES (?, ?, ?)", (game, bot, row)).map(drop)
    }

    fn write_score(&self, score: &MatchScore, tallies: &[Tally; 2]) -> Result<()> {
        let row = (score.games, score.wins[0], score.wins[1], score.is_finished, score.id);
        self.execute("UPDATE matches SET games = ?, wins_a = ?, wins_b = ?, finished = ? WHERE id = ?", row)?;
        for (bot, tally) in score.bots.iter().zip(tallies) {
            let Tally { sinkings, sinking_shots, moves, move_micros, forfeits, faults: [a, b, c, d, e, f] } = tally;
            let row = params![score.id, bot, sinkings, sinking_shots, moves, move_micros, forfeits, a, b, c, d, e, f];
            self.execute("REPLACE INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)?;
        }
        Ok(())
    }

    /// Runs one statement in the open transaction, or in a new one.
    fn execute(&self, sql: &str, values: impl Params) -> Result<usize> {
        let begun =
            if self.connection.is_autocommit() { self.connection.execute_batch("BEGIN IMMEDIATE") } else { Ok(()) };
        begun.and_then(|()| self.connection.prepare_cached(sql)?.execute(values)).map_err(|error| self.fail(error))
    }

    /// Rolls back, so that no later commit can store half a game.
    fn fail(&self, error: rusqlite::Error) -> Error {
        let _ = self.connection.execute_batch("ROLLBACK");
        file::write_error(&self.path, error)
    }
}

/// A referee that was just killed may take a moment to let go. A filesystem without locks cannot be asked.
fn claim_patiently(file: &File) -> bool {
    for _ in 0..10 {
        if os::claim(file).unwrap_or(true) {
            return true;
        }
        thread::sleep(Duration::from_millis(30));
    }
    false
}

/// A run waits for a reader for as long as that takes, unless it is interrupted.
fn outwait_reader(attempts: i32) -> bool {
    thread::sleep(Duration::from_millis(5));
    attempts < 60 || !Cancel::default().is_set()
}

fn json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::Failed(format!("cannot store the results: {error}")))
}
