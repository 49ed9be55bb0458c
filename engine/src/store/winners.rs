//! Who won each game. This is much quicker to read than the games themselves, so lists are filtered by it.

use std::ops::RangeInclusive;

use rusqlite::{Connection, Row};

use super::columns::to_sql_integer;
use crate::spec::{BotId, MatchId};

#[derive(Clone, Copy)]
pub struct GameWinner {
    pub game: u64,
    pub match_id: MatchId,
    /// `None` if both lost.
    pub winner: Option<BotId>,
}

/// The bots of a match take turns to shoot first. That is not so in `bench`, whose games are never listed like this.
const SELECT: &str = "SELECT games.id, match,
                             CASE winner WHEN (games.id - first_game) % 2 THEN bot_a
                                         WHEN (games.id - first_game + 1) % 2 THEN bot_b END
                      FROM games CROSS JOIN matches ON matches.id = match";

pub(super) fn read_range(connection: &Connection, ids: &RangeInclusive<u64>) -> rusqlite::Result<Vec<GameWinner>> {
    let mut statement = connection.prepare_cached(&format!("{SELECT} WHERE games.id BETWEEN ? AND ? ORDER BY 1"))?;
    statement.query_map((to_sql_integer(*ids.start()), to_sql_integer(*ids.end())), read_winner)?.collect()
}

pub(super) fn read_faulty(connection: &Connection) -> rusqlite::Result<Vec<GameWinner>> {
    let sql = format!("{SELECT} WHERE games.id IN (SELECT game FROM faults) ORDER BY 1");
    connection.prepare_cached(&sql)?.query_map([], read_winner)?.collect()
}

fn read_winner(row: &Row<'_>) -> rusqlite::Result<GameWinner> {
    let (game, match_id, winner) = row.try_into()?;
    Ok(GameWinner { game, match_id, winner })
}
