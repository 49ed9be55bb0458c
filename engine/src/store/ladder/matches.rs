//! Storing a ladder's matches, and pruning the oldest moves and logs.

use rusqlite::Connection;

use super::database::LadderStore;
use super::events::{self, LogLength};
use super::tallies::{self, Counts};
use crate::error::Result;
use crate::record::{ExitLogs, GameRecord, MatchScore, Tally};
use crate::spec::{BotId, Conditions, MatchId, VersionId};
use crate::store::columns::to_json;
use crate::store::played_on;
use crate::store::rows::{self, GAME_TABLES, LAST_POSSIBLE_MATCH};
use crate::store::shapes::StoredConditions;
use crate::text::Untrusted;

/// A whole match. Its games' ids count from 1, as they get their real ones when it is stored.
pub struct PlayedMatch {
    pub score: MatchScore,
    pub games: Vec<GameRecord>,
    pub exit_logs: ExitLogs,
    /// That of the worker that played it, if one did.
    pub host: Option<Untrusted>,
}

impl PlayedMatch {
    pub fn tally_of(&self, bot: BotId) -> Tally {
        let mut tally = Tally::default();
        for game in &self.games {
            if let Some(side) = game.side_of(bot) {
                tally += Tally::of(game, side);
            }
        }
        tally
    }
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
    next_match: MatchId,
    next_game: u64,
    /// The last round that any stored match has, void or not.
    pub last_round: u32,
    /// The length of the ladder's log when `conditions` were known to hold.
    since: LogLength,
}

impl<'a> MatchLog<'a> {
    pub fn open(
        store: &'a LadderStore,
        conditions: &'a Conditions,
        since: LogLength,
        max_bytes: u64,
    ) -> Result<MatchLog<'a>> {
        let sql = "SELECT coalesce(min(id) FILTER (WHERE bytes > 0), 1),
                          coalesce(max(id), 0) + 1,
                          coalesce(max(first_game + games), 1),
                          coalesce(max(round), 0)
                   FROM matches";
        let (oldest_kept, next_match, next_game, last_round) =
            store.read(|connection| connection.query_one(sql, [], |row| row.try_into()))?;
        let scores = store.read(|connection| rows::read_ladder_scores(connection, LAST_POSSIBLE_MATCH))?;
        let mut log = MatchLog {
            store,
            conditions,
            scores,
            bytes: 0,
            max_bytes,
            oldest_kept,
            next_match,
            next_game,
            last_round,
            since,
        };
        store.write(|connection| {
            log.bytes = connection.query_one("SELECT coalesce(sum(bytes), 0) FROM matches", [], |row| row.get(0))?;
            log.prune(connection)
        })?;
        Ok(log)
    }

    pub fn tally(&self, version: VersionId) -> Result<Tally> {
        self.store.read(|connection| tallies::read_tally(connection, version))
    }

    /// Returns false, and stores nothing, if the ladder has been rejudged since this was opened.
    pub fn add(&mut self, mut played: PlayedMatch) -> Result<bool> {
        self.assign_ids(&mut played);
        let score = played.score;
        let store = self.store;
        let is_stored = store.write(|connection| {
            if events::was_rejudged_since(connection, self.since)? {
                return Ok(false);
            }
            self.record_conditions(connection)?;
            let counts = add_to_tallies(connection, &played)?;
            self.bytes += self.insert(connection, played, &counts)?;
            self.prune(connection)?;
            Ok(true)
        })?;
        if is_stored {
            self.next_match = MatchId(score.id.0 + 1);
            self.next_game += u64::from(score.games);
            self.scores.push(score);
        }
        Ok(is_stored)
    }

    /// Numbers a match and its games as the next ones.
    fn assign_ids(&self, played: &mut PlayedMatch) {
        let games_before = self.next_game - 1;
        played.score.id = self.next_match;
        played.exit_logs.game += games_before;
        for game in &mut played.games {
            game.id += games_before;
            game.match_id = self.next_match;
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
    fn insert(&self, connection: &Connection, played: PlayedMatch, counts: &[Counts; 2]) -> rusqlite::Result<u64> {
        played_on::write(connection, played.score.id, played.host.as_ref())?;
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
        let row = (id, round, bots[0], bots[1], self.next_game, games, wins[0], wins[1], bytes, to_json(counts)?);
        connection.prepare_cached("INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)")?.execute(row)?;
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

/// Returns what was added for each of the two versions.
fn add_to_tallies(connection: &Connection, played: &PlayedMatch) -> rusqlite::Result<[Counts; 2]> {
    let added = played.score.bots.map(|bot| tallies::counts_of(&played.tally_of(bot)));
    for (bot, counts) in played.score.bots.into_iter().zip(added) {
        let version = bot.as_version();
        tallies::write(connection, version, &tallies::sum(tallies::read(connection, version)?, counts))?;
    }
    Ok(added)
}
