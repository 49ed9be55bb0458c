//! Storing a ladder's matches, and pruning the oldest moves and logs.

use std::iter;

use rusqlite::{Connection, OptionalExtension, params_from_iter};

use super::database::LadderStore;
use crate::error::Result;
use crate::record::{ExitLogs, GameRecord, MatchScore, Tally};
use crate::spec::{Conditions, MatchId, VersionId};
use crate::store::columns::to_json;
use crate::store::rows::{self, GAME_TABLES, LAST_POSSIBLE_MATCH};
use crate::store::shapes::StoredConditions;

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
    oldest_kept: MatchId,
    next_game: u64,
}

impl<'a> MatchLog<'a> {
    pub fn open(store: &'a LadderStore, conditions: &'a Conditions, max_bytes: u64) -> Result<MatchLog<'a>> {
        let sql = "SELECT coalesce(sum(bytes), 0),
                          coalesce(min(id) FILTER (WHERE bytes > 0), 1),
                          coalesce(max(first_game + games), 1)
                   FROM matches";
        let (bytes, oldest_kept, next_game) =
            store.read(|connection| connection.query_one(sql, [], |row| row.try_into()))?;
        let scores = store.read(|connection| rows::read_ladder_scores(connection, LAST_POSSIBLE_MATCH))?;
        let mut log = MatchLog { store, conditions, scores, bytes, max_bytes, oldest_kept, next_game };
        store.write(|connection| log.prune(connection))?;
        Ok(log)
    }

    pub fn tally(&self, version: VersionId) -> Result<Tally> {
        self.store.read(|connection| read_tally(connection, version))
    }

    pub fn add(&mut self, mut played: PlayedMatch) -> Result<()> {
        self.assign_ids(&mut played);
        let score = played.score;
        let store = self.store;
        store.write(|connection| {
            self.record_conditions(connection)?;
            add_to_tallies(connection, &played)?;
            self.bytes += self.insert(connection, played)?;
            self.prune(connection)
        })?;
        self.next_game += u64::from(score.games);
        self.scores.push(score);
        Ok(())
    }

    /// Numbers a match and its games as the next ones.
    fn assign_ids(&self, played: &mut PlayedMatch) {
        let id = MatchId(self.scores.last().map_or(1, |last| last.id.0 + 1));
        let games_before = self.next_game - 1;
        played.score.id = id;
        played.exit_logs.game += games_before;
        for game in &mut played.games {
            game.id += games_before;
            game.match_id = id;
        }
    }

    /// The first match fixes the conditions.
    fn record_conditions(&self, connection: &Connection) -> rusqlite::Result<()> {
        let conditions = to_json(&StoredConditions::from(self.conditions.clone()))?;
        connection
            .prepare_cached("UPDATE ladder SET conditions = ? WHERE conditions IS NULL")?
            .execute([conditions])?;
        Ok(())
    }

    /// Returns the bytes that the match's games and logs take.
    fn insert(&self, connection: &Connection, played: PlayedMatch) -> rusqlite::Result<u64> {
        let mut bytes = 0;
        for game in played.games {
            bytes += rows::insert_game(connection, &game, &self.conditions.rules)?;
            for entry in game.log {
                bytes += rows::insert_log(connection, game.id, game.bots[entry.by], entry)?;
            }
        }
        for (bot, entry) in played.exit_logs.entries {
            bytes += rows::insert_log(connection, played.exit_logs.game, bot, entry)?;
        }
        let MatchScore { id, round, bots, wins, games, .. } = played.score;
        let row = (id, round, bots[0], bots[1], self.next_game, games, wins[0], wins[1], bytes);
        connection.prepare_cached("INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(row)?;
        Ok(bytes)
    }

    /// Removes the games of the oldest matches until the rest fit. Their scores stay.
    fn prune(&mut self, connection: &Connection) -> rusqlite::Result<()> {
        while self.bytes > self.max_bytes {
            let sql = "SELECT id, bytes, first_game + games FROM matches WHERE id >= ? ORDER BY id LIMIT 1";
            let (id, bytes, first_kept_game): (MatchId, u64, u64) =
                connection.prepare_cached(sql)?.query_one([self.oldest_kept], |row| row.try_into())?;
            for (table, game) in GAME_TABLES {
                let sql = format!("DELETE FROM {table} WHERE {game} < ?");
                connection.prepare_cached(&sql)?.execute([first_kept_game])?;
            }
            connection.prepare_cached("UPDATE matches SET bytes = 0 WHERE id = ?")?.execute([id])?;
            self.bytes = self.bytes.saturating_sub(bytes);
            self.oldest_kept = MatchId(id.0 + 1);
        }
        Ok(())
    }
}

fn add_to_tallies(connection: &Connection, played: &PlayedMatch) -> rusqlite::Result<()> {
    for bot in played.score.bots {
        let mut tally = read_tally(connection, bot.as_version())?;
        for game in &played.games {
            if let Some(side) = game.side_of(bot) {
                tally += Tally::of(game, side);
            }
        }
        let sql = "REPLACE INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let row = iter::once(bot.0 as u64).chain(rows::tally_values(&tally));
        connection.prepare_cached(sql)?.execute(params_from_iter(row))?;
    }
    Ok(())
}

fn read_tally(connection: &Connection, version: VersionId) -> rusqlite::Result<Tally> {
    let mut statement = connection.prepare_cached("SELECT * FROM tallies WHERE bot = ?")?;
    let tally = statement.query_one([version], |row| rows::read_tally(row, 1)).optional()?;
    Ok(tally.unwrap_or_default())
}
