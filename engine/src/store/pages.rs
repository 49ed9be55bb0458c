//! Reading games a page at a time.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use referee_game::protocol::Reason;
use referee_game::{Rules, Side};
use rusqlite::{Connection, OptionalExtension, Row, named_params};
use serde::Deserialize;
use serde::de::value::{Error as ValueError, StrDeserializer};

use super::columns::{bad_text, to_json, to_sql_integer};
use super::earlier::Format;
use super::moves;
use crate::record::{Fixture, GameRecord};
use crate::spec::{BotId, MatchId};

/// How many games are read in one transaction.
pub(super) const PAGE_SIZE: usize = 200;

/// Which games to read. The default is all of them, without logs or heat maps.
#[derive(Clone, Debug)]
pub struct Games {
    pub ids: RangeInclusive<u64>,
    /// Only the games of any of these. With none, those of all.
    pub bots: Vec<BotId>,
    /// Only games with a fault; with `bots`, a fault of one of theirs.
    pub faulty: bool,
    pub with_logs: bool,
    pub with_heat: bool,
}

impl Default for Games {
    fn default() -> Games {
        Games { ids: 1..=u64::MAX, bots: Vec::new(), faulty: false, with_logs: false, with_heat: false }
    }
}

// In these queries, `:bots` is a JSON list, or null for all bots. SQLite then never runs the `json_each`.
static ANY_GAMES: LazyLock<String> = LazyLock::new(|| games_sql(""));
static FAULTY_GAMES: LazyLock<String> = LazyLock::new(|| {
    games_sql(&format!(
        "AND games.id IN (SELECT DISTINCT game FROM faults WHERE game BETWEEN :from AND :to
                          AND (:bots IS NULL OR bot IN (SELECT value FROM json_each(:bots)))
                          ORDER BY game LIMIT {PAGE_SIZE})"
    ))
});

const ALL_GAMES: &str =
    "SELECT games.id, match, round, bot_a, bot_b, first_game, games.id - first_game + 1, winner, reason, moves
     FROM games CROSS JOIN matches ON matches.id = match";
static ONE_GAME: LazyLock<String> = LazyLock::new(|| format!("{ALL_GAMES} WHERE games.id = ? AND match <= ?"));

fn games_sql(condition: &str) -> String {
    format!(
        "{ALL_GAMES}
         WHERE games.id BETWEEN :from AND :to AND match <= :last {condition}
         AND (:bots IS NULL
              OR bot_a IN (SELECT value FROM json_each(:bots)) OR bot_b IN (SELECT value FROM json_each(:bots)))
         ORDER BY games.id LIMIT {PAGE_SIZE}"
    )
}

const FAULTS: &str = "SELECT game, fault FROM faults WHERE game BETWEEN ? AND ? ORDER BY game, rowid";
const LOGS: &str = "SELECT game, entry FROM logs WHERE game BETWEEN ? AND ? ORDER BY game, rowid";
const HEAT: &str = "SELECT game, maps FROM heat WHERE game BETWEEN ? AND ?";

/// A game whose moves have not been played through yet. That takes time, so it is done after the transaction.
pub(super) struct PackedGame {
    pub record: GameRecord,
    pub moves: Vec<u8>,
}

/// Some games, in the order in which they were asked for.
pub(super) struct Page {
    pub games: Vec<PackedGame>,
}

impl Page {
    /// The first of the chosen games, without their faults, logs and heat maps.
    pub fn read(
        connection: &Connection,
        which: &Games,
        last_match: MatchId,
        is_solo: impl Fn(MatchId) -> bool,
    ) -> rusqlite::Result<Page> {
        let sql = if which.faulty { &FAULTY_GAMES } else { &ANY_GAMES };
        let bots = if which.bots.is_empty() { None } else { Some(to_json(&which.bots)?) };
        let parameters = named_params! {
            ":from": to_sql_integer(*which.ids.start()),
            ":to": to_sql_integer(*which.ids.end()),
            ":last": to_sql_integer(last_match.0),
            ":bots": bots,
        };
        let mut statement = connection.prepare_cached(sql)?;
        let games = statement.query_map(parameters, |row| read_game(row, &is_solo))?;
        Ok(Page { games: games.collect::<rusqlite::Result<_>>()? })
    }

    /// Those of these games that are stored, without their faults, logs and heat maps.
    pub fn read_listed(
        connection: &Connection,
        ids: &[u64],
        last_match: MatchId,
        is_solo: impl Fn(MatchId) -> bool,
    ) -> rusqlite::Result<Page> {
        let mut statement = connection.prepare_cached(&ONE_GAME)?;
        let mut games = Vec::with_capacity(ids.len());
        for &id in ids {
            let parameters = (to_sql_integer(id), to_sql_integer(last_match.0));
            games.extend(statement.query_row(parameters, |row| read_game(row, &is_solo)).optional()?);
        }
        Ok(Page { games })
    }

    /// The id from which to read the next page, unless this is the last.
    pub fn next_id(&self) -> Option<u64> {
        let last_of_full_page = self.games.get(PAGE_SIZE - 1)?;
        Some(last_of_full_page.record.id + 1)
    }

    pub fn add_faults(&mut self, connection: &Connection, format: Format) -> rusqlite::Result<()> {
        self.add_rows(connection, FAULTS, |game, row| {
            game.faults.push(format.fault(row, 1)?);
            Ok(())
        })
    }

    pub fn add_logs(&mut self, connection: &Connection, format: Format) -> rusqlite::Result<()> {
        self.add_rows(connection, LOGS, |game, row| {
            game.log.push(format.log_entry(row, 1)?);
            Ok(())
        })
    }

    pub fn add_heat(&mut self, connection: &Connection, rules: &Rules) -> rusqlite::Result<()> {
        self.add_rows(connection, HEAT, |game, row| {
            game.heat = moves::unpack_heat(row.get_ref(1)?.as_blob()?, rules);
            Ok(())
        })
    }

    /// Calls `add` with each row that the query finds, and the game that its first column names.
    fn add_rows(
        &mut self,
        connection: &Connection,
        sql: &str,
        add: impl Fn(&mut GameRecord, &Row<'_>) -> rusqlite::Result<()>,
    ) -> rusqlite::Result<()> {
        let mut statement = connection.prepare_cached(sql)?;
        // A query for each stretch of ids, so that the rows of the games between them are never looked at.
        for stretch in self.games.chunk_by_mut(|game, next| game.record.id + 1 == next.record.id) {
            let first = stretch[0].record.id;
            let last = stretch[stretch.len() - 1].record.id;
            let mut rows = statement.query((first, last))?;
            while let Some(row) = rows.next()? {
                let id: u64 = row.get(0)?;
                if let Some(game) = stretch.get_mut(id.wrapping_sub(first) as usize) {
                    add(&mut game.record, row)?;
                }
            }
        }
        Ok(())
    }
}

fn read_game(row: &Row<'_>, is_solo: impl Fn(MatchId) -> bool) -> rusqlite::Result<PackedGame> {
    let match_id = row.get(1)?;
    let fixture = Fixture {
        id: match_id,
        round: row.get(2)?,
        bots: [row.get(3)?, row.get(4)?],
        games: 0,
        first_game: row.get(5)?,
        is_solo: is_solo(match_id),
    };
    let number: u32 = row.get(6)?;
    let second_won: Option<bool> = row.get(7)?;
    let record = GameRecord {
        id: row.get(0)?,
        winner: second_won.map(|second_won| if second_won { Side::Second } else { Side::First }),
        reason: read_reason(row, 8)?,
        ..GameRecord::unplayed(&fixture, number.max(1))
    };
    Ok(PackedGame { record, moves: row.get(9)? })
}

fn read_reason(row: &Row<'_>, column: usize) -> rusqlite::Result<Reason> {
    let name = StrDeserializer::<ValueError>::new(row.get_ref(column)?.as_str()?);
    Reason::deserialize(name).map_err(|error| bad_text(column, error))
}
