//! Storing a ladder's matches, and pruning the oldest moves and logs.

use referee_game::Side;
use rusqlite::{Connection, OptionalExtension, params_from_iter};

use super::database::LadderStore;
use crate::error::Result;
use crate::record::{ExitLogs, GameRecord, MatchScore, Tally};
use crate::spec::Conditions;
use crate::store::rows::{self, GAME_TABLES};
use crate::text::Untrusted;

/// A whole match. Its games' ids count from 1, as they get their real ones when it is stored.
pub struct PlayedMatch {
    pub score: MatchScore,
    pub games: Vec<GameRecord>,
    pub exit_logs: ExitLogs,
}

/// The one writer of a ladder's matches.
pub struct MatchLog<'a> {
    store: &'a LadderStore,
    conditions: &'a Conditions,
    /// Every match's score, oldest first.
    pub scores: Vec<MatchScore>,
    /// The bytes of moves and logs that are kept, and how many may be.
    bytes: u64,
    max_bytes: u64,
    /// Matches before this one have been pruned.
    oldest_kept: u64,
    next_game: u64,
}

impl<'a> MatchLog<'a> {
    pub fn open(store: &'a LadderStore, conditions: &'a Conditions, max_bytes: u64) -> Result<MatchLog<'a>> {
        let sql = "SELECT coalesce(sum(bytes), 0), coalesce(min(id) FILTER (WHERE bytes > 0), 1), coalesce(max(first_game + games), 1) FROM matches";
        let (bytes, oldest_kept, next_game) =
            store.read(|connection| connection.query_one(sql, [], |row| row.try_into()))?;
        let scores = store.read(|connection| rows::read_scores(connection, "1", u64::MAX))?;
        let mut log = MatchLog { store, conditions, scores, bytes, max_bytes, oldest_kept, next_game };
        store.write(|connection| log.prune(connection)).map(|()| log)
    }

    pub fn tally(&self, version: usize) -> Result<Tally> {
        self.store.read(|connection| read_tally(connection, version))
    }

    pub fn add(&mut self, PlayedMatch { score, games, exit_logs }: PlayedMatch) -> Result<()> {
        let score = MatchScore { id: self.scores.last().map_or(1, |last| last.id + 1), ..score };
        let (first_game, store) = (self.next_game, self.store);
        store.write(|connection| {
            let sql = "UPDATE ladder SET conditions = ? WHERE conditions IS NULL";
            connection.prepare_cached(sql)?.execute([rows::to_json(self.conditions)?])?;
            let (mut bytes, mut tallies) =
                (0, [read_tally(connection, score.bots[0])?, read_tally(connection, score.bots[1])?]);
            for game in games {
                let game = GameRecord { id: first_game + game.id - 1, match_id: score.id, ..game };
                bytes +=
                    rows::insert_game(connection, &game, &self.conditions.rules, |id| version_name(connection, id))?;
                for entry in &game.log {
                    bytes += rows::insert_log(connection, game.id, game.bots[entry.by], entry)?;
                }
                for side in Side::BOTH {
                    tallies[usize::from(side != game.home())] += Tally::of(&game, side);
                }
            }
            for (version, entry) in &exit_logs.entries {
                bytes += rows::insert_log(connection, first_game + exit_logs.game - 1, *version, entry)?;
            }
            for (version, tally) in score.bots.into_iter().zip(tallies) {
                let row = [vec![version as u64], rows::tally_values(&tally)].concat();
                let sql = format!("REPLACE INTO tallies VALUES ({})", vec!["?"; row.len()].join(", "));
                connection.prepare_cached(&sql)?.execute(params_from_iter(row))?;
            }
            let MatchScore { id, round, bots: [a, b], wins: [wins_a, wins_b], games, .. } = score;
            let sql = "INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
            connection.prepare_cached(sql)?.execute((id, round, a, b, first_game, games, wins_a, wins_b, bytes))?;
            self.bytes += bytes;
            self.prune(connection)
        })?;
        self.next_game += u64::from(score.games);
        self.scores.push(score);
        Ok(())
    }

    /// Removes the games of the oldest matches until the rest fit. Their scores stay.
    fn prune(&mut self, connection: &Connection) -> rusqlite::Result<()> {
        while self.bytes > self.max_bytes {
            let sql = "SELECT id, bytes, first_game + games FROM matches WHERE id >= ? ORDER BY id LIMIT 1";
            let (id, bytes, end): (u64, u64, u64) =
                connection.prepare_cached(sql)?.query_one([self.oldest_kept], |row| row.try_into())?;
            for (table, game) in GAME_TABLES {
                connection.prepare_cached(&format!("DELETE FROM {table} WHERE {game} < ?"))?.execute([end])?;
            }
            connection.prepare_cached("UPDATE matches SET bytes = 0 WHERE id = ?")?.execute([id])?;
            (self.bytes, self.oldest_kept) = (self.bytes.saturating_sub(bytes), id + 1);
        }
        Ok(())
    }
}

fn version_name(connection: &Connection, id: usize) -> rusqlite::Result<Untrusted> {
    let mut statement = connection.prepare_cached("SELECT bot || '@' || number FROM versions WHERE id = ?")?;
    statement.query_one([id], |row| row.get::<_, String>(0).map(Untrusted::from))
}

fn read_tally(connection: &Connection, version: usize) -> rusqlite::Result<Tally> {
    let mut statement = connection.prepare_cached("SELECT * FROM tallies WHERE bot = ?")?;
    Ok(statement.query_one([version], |row| rows::read_tally(row, 1)).optional()?.unwrap_or_default())
}
