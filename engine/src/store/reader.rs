//! Reading results, also while they are being written.

use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use referee_game::Side;
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, named_params};
use serde::de::DeserializeOwned;

use super::{file, moves};
use crate::config::{Settings, tidy_name};
use crate::error::{Error, Result};
use crate::record::{Fault, Fixture, GameRecord, MatchScore, Tally};
use crate::text;

/// Games read in one transaction.
const PAGE: usize = 200;

pub struct Reader {
    path: PathBuf,
    connection: Connection,
    settings: Settings,
}

/// What a leaderboard is made from, as of one moment.
pub struct Summary {
    pub is_complete: bool,
    pub first_game: Option<u64>,
    /// In schedule order.
    pub scores: Vec<MatchScore>,
    /// By bot.
    pub tallies: Vec<Tally>,
    /// By bot, with the game's id.
    pub first_faults: Vec<Option<(u64, Fault)>>,
}

/// Which games to read. The default is all of them, without logs.
#[derive(Clone, Debug)]
pub struct Games {
    pub ids: RangeInclusive<u64>,
    pub bot: Option<usize>,
    /// Only games with a fault; with `bot`, a fault of that bot's.
    pub faulty: bool,
    pub with_logs: bool,
}

impl Default for Games {
    fn default() -> Games {
        Games { ids: 1..=u64::MAX, bot: None, faulty: false, with_logs: false }
    }
}

impl Reader {
    pub fn open(path: &Path) -> Result<Reader> {
        file::check(path)?;
        let connection = file::connect(path).map_err(|error| file::read_error(path, error))?;
        let settings = connection.query_one("SELECT settings FROM run", [], |row| json(row, 0));
        Ok(Reader {
            path: path.to_owned(),
            settings: settings.map_err(|error| file::read_error(path, error))?,
            connection,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn is_complete(&self) -> Result<bool> {
        self.read(is_complete)
    }

    pub fn fingerprints(&self) -> Result<Vec<String>> {
        self.read(|connection| {
            connection.prepare("SELECT fingerprint FROM bots ORDER BY id")?.query_map([], |row| row.get(0))?.collect()
        })
    }

    pub fn bot_named(&self, name: &str) -> Result<usize> {
        let (wanted, names) = (tidy_name(name), || self.settings.bots.iter().map(|bot| bot.name.as_str()));
        names().position(|name| name == wanted).ok_or_else(|| {
            let advice = match text::closest(name, names()) {
                Some(meant) => format!("Did you mean {}?", text::inert(meant)),
                None => "`referee leaderboard` lists them.".into(),
            };
            Error::Input(format!("{} has no bot named {}\n{advice}", text::path(&self.path), text::inert(name)))
        })
    }

    pub fn summary(&self) -> Result<Summary> {
        let bots = self.settings.bots.len();
        let summary = self.read(|connection| {
            let mut first_fault =
                connection.prepare("SELECT game, fault FROM faults WHERE bot = ? ORDER BY game LIMIT 1")?;
            let first_faults =
                (0..bots).map(|bot| first_fault.query_one([bot], |row| Ok((row.get(0)?, json(row, 1)?))).optional());
            Ok(Summary {
                is_complete: is_complete(connection)?,
                first_game: connection.query_one("SELECT min(id) FROM games", [], |row| row.get(0))?,
                scores: scores(connection)?,
                tallies: tallies(connection, bots)?,
                first_faults: first_faults.collect::<Result<_, _>>()?,
            })
        })?;
        for score in &summary.scores {
            self.check_bots(score.id, score.bots)?;
            if score.wins[0].checked_add(score.wins[1]).is_none_or(|wins| wins > score.games) {
                return Err(file::damaged(&self.path, format!("match {} has more wins than games", score.id)));
            }
        }
        Ok(summary)
    }

    /// The ids of a match's games.
    pub fn match_games(&self, id: u64) -> Result<RangeInclusive<u64>> {
        let sql = "SELECT first_game, first_game + games - 1 FROM matches WHERE id = ? AND games > 0";
        let found = self.read(|connection| {
            connection.query_one(sql, [storable(id)], |row| Ok(row.get(0)?..=row.get(1)?)).optional()
        })?;
        found.ok_or_else(|| self.missing("match", id))
    }

    /// The score over the first games of a match, for the bot that opened it and for the other.
    pub fn wins_among(&self, ids: Range<u64>) -> Result<[u32; 2]> {
        let sql =
            "SELECT count(*) FILTER (WHERE winner = (id - ?1) % 2), count(*) FILTER (WHERE winner != (id - ?1) % 2)
                   FROM games WHERE id >= ?1 AND id < ?2";
        let ids = [ids.start, ids.end].map(storable);
        self.read(|connection| connection.query_one(sql, ids, |row| Ok([row.get(0)?, row.get(1)?])))
    }

    /// One game, with its logs.
    pub fn game(&self, id: u64) -> Result<GameRecord> {
        self.games(Games { ids: id..=id, with_logs: true, ..Games::default() })
            .next()
            .unwrap_or_else(|| Err(self.missing("game", id)))
    }

    /// Games in schedule order, each checked against the rules. Memory stays flat.
    pub fn games(&self, mut which: Games) -> impl Iterator<Item = Result<GameRecord>> {
        let mut is_done = false;
        let pages = std::iter::from_fn(move || {
            let page = (!is_done).then(|| self.page(&which))?;
            let last = page.as_ref().ok().filter(|page| page.len() == PAGE).and_then(|page| page.last());
            is_done = last.is_none();
            which.ids = last.map_or(0, |(game, _)| game.id + 1)..=*which.ids.end();
            Some(page.map_or_else(|error| vec![Err(error)], |page| page.into_iter().map(Ok).collect()))
        });
        pages.flatten().map(|row| {
            let (mut game, packed) = row?;
            self.check_bots(game.match_id, game.bots.0)?;
            let unpacked = moves::unpack(&packed, &self.settings.rules, &mut game);
            unpacked.map_err(|why| file::damaged(&self.path, format!("game {}: {why}", game.id)))?;
            Ok(game)
        })
    }

    fn page(&self, which: &Games) -> Result<Vec<(GameRecord, Vec<u8>)>> {
        let faulty = "AND games.id IN (SELECT DISTINCT game FROM faults
                      WHERE game BETWEEN :from AND :to AND (:bot IS NULL OR bot = :bot) ORDER BY game LIMIT :page)";
        let sql = format!(
            "SELECT games.id, match, round, bot_a, bot_b, first_game, games.id - first_game + 1, winner, json_quote(reason), moves
             FROM games CROSS JOIN matches ON matches.id = match
             WHERE games.id BETWEEN :from AND :to AND (:bot IS NULL OR :bot IN (bot_a, bot_b)) {}
             ORDER BY games.id LIMIT :page",
            if which.faulty { faulty } else { "" }
        );
        let (from, to) = (storable(*which.ids.start()), storable(*which.ids.end()));
        self.read(|connection| {
            let mut statement = connection.prepare_cached(&sql)?;
            let rows = statement.query_map(
                named_params! { ":from": from, ":to": to, ":bot": which.bot, ":page": PAGE },
                |row| {
                    let bots = [row.get(3)?, row.get(4)?];
                    let fixture =
                        Fixture { id: row.get(1)?, round: row.get(2)?, bots, games: 0, first_game: row.get(5)? };
                    let mut game = GameRecord::unplayed(&fixture, row.get::<_, u32>(6)?.max(1));
                    game.id = row.get(0)?;
                    game.winner = row.get::<_, Option<bool>>(7)?.map(|second| Side::BOTH[usize::from(second)]);
                    game.reason = json(row, 8)?;
                    game.faults =
                        json_rows(connection, "SELECT fault FROM faults WHERE game = ? ORDER BY rowid", game.id)?;
                    if which.with_logs {
                        game.log =
                            json_rows(connection, "SELECT entry FROM logs WHERE game = ? ORDER BY rowid", game.id)?;
                    }
                    Ok((game, row.get(9)?))
                },
            )?;
            rows.collect()
        })
    }

    /// Runs queries on one snapshot.
    fn read<T>(&self, queries: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let result = self.connection.unchecked_transaction().and_then(|snapshot| queries(&snapshot));
        result.map_err(|error| file::read_error(&self.path, error))
    }

    fn check_bots(&self, match_id: u64, [a, b]: [usize; 2]) -> Result<()> {
        let are_known = a != b && a.max(b) < self.settings.bots.len();
        if are_known { Ok(()) } else { Err(file::damaged(&self.path, format!("match {match_id} has an unknown bot"))) }
    }

    fn missing(&self, what: &str, id: u64) -> Error {
        Error::Input(format!("{} has no {what} {id}\n`referee games` lists what it has.", text::path(&self.path)))
    }
}

pub(super) fn scores(connection: &Connection) -> rusqlite::Result<Vec<MatchScore>> {
    let mut statement = connection
        .prepare("SELECT id, round, bot_a, bot_b, wins_a, wins_b, games, finished FROM matches ORDER BY id")?;
    let scores = statement.query_map([], |row| {
        let (id, round, a, b, wins_a, wins_b, games, is_finished) = row.try_into()?;
        Ok(MatchScore { id, round, bots: [a, b], wins: [wins_a, wins_b], games, is_finished })
    })?;
    scores.collect()
}

fn tallies(connection: &Connection, bots: usize) -> rusqlite::Result<Vec<Tally>> {
    let mut totals = vec![Tally::default(); bots];
    let mut statement = connection.prepare("SELECT * FROM tallies")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let (_match_id, bot): (u64, usize);
        let (sinkings, sinking_shots, moves, move_micros, forfeits, a, b, c, d, e, f);
        (_match_id, bot, sinkings, sinking_shots, moves, move_micros, forfeits, a, b, c, d, e, f) = row.try_into()?;
        let total = totals.get_mut(bot).ok_or(rusqlite::Error::IntegralValueOutOfRange(1, bot as i64))?;
        *total += Tally { sinkings, sinking_shots, moves, move_micros, forfeits, faults: [a, b, c, d, e, f] };
    }
    Ok(totals)
}

fn is_complete(connection: &Connection) -> rusqlite::Result<bool> {
    connection.query_one("SELECT complete FROM run", [], |row| row.get(0))
}

/// SQLite's integers are signed.
fn storable(id: u64) -> i64 {
    id.try_into().unwrap_or(i64::MAX)
}

fn json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}

fn json_rows<T: DeserializeOwned>(connection: &Connection, sql: &str, game: u64) -> rusqlite::Result<Vec<T>> {
    connection.prepare_cached(sql)?.query_map([game], |row| json(row, 0))?.collect()
}
