//! Reading results, also while they are being written.

use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use referee_game::Side;
use rusqlite::{Connection, OptionalExtension, Row, named_params};

use super::ladder::LadderStore;
use super::rows::{self, json, json_rows, to_sql_integer};
use super::summary::Summary;
use super::{file, moves};
use crate::error::{Error, Result};
use crate::record::{Change, Fingerprint, Fixture, GameRecord, Tally, Trial, home_side};
use crate::spec::Settings;
use crate::text::{self, Untrusted};

/// How many games are read in one transaction.
const PAGE_SIZE: usize = 200;

pub struct Reader {
    path: PathBuf,
    connection: Connection,
    settings: Settings,
    /// Later matches are left out. A ladder's may be of versions that the settings do not have.
    last_match: u64,
}

/// Which games to read. The default is all of them, without logs or heat maps.
#[derive(Clone, Debug)]
pub struct Games {
    pub ids: RangeInclusive<u64>,
    /// Only the games of any of these. With none, those of all.
    pub bots: Vec<usize>,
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

impl Reader {
    pub fn open(path: &Path) -> Result<Reader> {
        file::check(path)?;
        let read_error = |error| file::read_error(path, error);
        let connection = file::connect(path).map_err(read_error)?;
        let settings = connection.query_one("SELECT settings FROM run", [], |row| json(row, 0)).map_err(read_error)?;
        Ok(Reader { path: path.to_owned(), connection, settings, last_match: u64::MAX })
    }

    /// Reads a ladder as it stands now. `settings` must make them from the store's versions.
    pub fn of_ladder(
        folder: &Path,
        store: LadderStore,
        settings: impl FnOnce(&LadderStore) -> Result<Settings>,
    ) -> Result<Reader> {
        // A match's versions are stored before it is, so the settings that are read next have them.
        let last_match = store.connection.query_one("SELECT coalesce(max(id), 0) FROM matches", [], |row| row.get(0));
        let last_match = last_match.map_err(|error| file::read_error(folder, error))?;
        Ok(Reader { path: folder.to_owned(), settings: settings(&store)?, connection: store.connection, last_match })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// For choices that change only how the results are shown. The file stays as it is.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }

    pub fn is_complete(&self) -> Result<bool> {
        self.read(is_complete)
    }

    pub fn fingerprints(&self) -> Result<Vec<Fingerprint>> {
        self.read(|connection| {
            let files = if format(connection)? == 1 { "'null'" } else { "coalesce(files, 'null')" };
            let mut bots = connection.prepare(&format!("SELECT fingerprint, {files} FROM bots ORDER BY id"))?;
            let fingerprint = |row: &Row<'_>| match row.get::<_, String>(0)? {
                // In format 1, a builtin had the referee's version.
                summary if summary == "referee 0.1.0" => Ok(Fingerprint::of_builtin(1)),
                summary => Ok(Fingerprint { summary, files: json(row, 1)? }),
            };
            bots.query_map([], fingerprint)?.collect()
        })
    }

    /// On a ladder, a bot's name stands for its current version.
    pub fn bot_named(&self, name: &str) -> Result<usize> {
        let wanted = Untrusted::name(name);
        self.settings.find(&wanted).ok_or_else(|| {
            let excluded = self.settings.excluded.iter().find(|entry| entry.name == wanted);
            let advice = match self.settings.closest_name(name) {
                _ if let Some(entry) = excluded => format!("That entry was excluded: {}", entry.reason.summary),
                Some(meant) => format!("Did you mean {}?", text::escape(meant)),
                None => "`referee leaderboard` lists them.".into(),
            };
            Error::Input(format!("{} has no bot named {}\n{advice}", text::path(&self.path), text::escape(name)))
        })
    }

    /// On a ladder, a bot's name stands for all its versions.
    pub fn bots_named(&self, name: &str) -> Result<Vec<usize>> {
        let (bot, name) = (self.bot_named(name)?, Untrusted::name(name));
        let versions = Vec::from_iter(self.settings.ladder.iter().flat_map(|ladder| ladder.versions_of(&name)));
        Ok(if versions.is_empty() { vec![bot] } else { versions })
    }

    /// The bot of this name that plays in a game.
    pub fn bot_in(&self, game: &GameRecord, name: &str) -> Result<usize> {
        self.bots_named(name)?.into_iter().find(|&bot| game.side_of(bot).is_some()).ok_or_else(|| {
            let advice = "`referee games --bot NAME` lists a bot's games.";
            Error::Input(format!("{} did not play in game {}\n{advice}", text::escape(name), game.id))
        })
    }

    pub fn began_in_format_1(&self) -> Result<bool> {
        // A run keeps its settings when it is migrated, and only later formats have this one.
        let sql = "SELECT settings -> 'no_pin' IS NULL FROM run";
        Ok(self.settings.ladder.is_none() && self.read(|connection| connection.query_one(sql, [], |row| row.get(0)))?)
    }

    pub fn trials(&self) -> Result<Vec<Trial>> {
        self.read(rows::read_trials)
    }

    /// Refuses the results of `bench` and `tune`, which rank no field.
    pub fn require_ranking(&self) -> Result<()> {
        let command = match self.settings {
            Settings { bench: Some(_), .. } => "bench",
            Settings { tuning: Some(_), .. } => "tune",
            _ => return Ok(()),
        };
        let advice = "`referee leaderboard` prints its figures, and `games`, `replay` and `export` show its games.";
        Err(Error::Input(format!(
            "{} is from `referee {command}`, which ranks no bots\n{advice}",
            text::path(&self.path)
        )))
    }

    pub fn summary(&self) -> Result<Summary> {
        let (bots, is_ladder) = (self.settings.bots.len(), self.settings.ladder.is_some());
        let summary = self.read(|connection| {
            let first =
                connection.query_one("SELECT id, match FROM games ORDER BY id LIMIT 1", [], |row| row.try_into());
            let first: Option<(u64, u64)> = first.optional()?;
            let mut first_fault =
                connection.prepare("SELECT game, fault FROM faults WHERE bot = ? ORDER BY game LIMIT 1")?;
            let first_faults =
                (0..bots).map(|bot| first_fault.query_one([bot], |row| Ok((row.get(0)?, json(row, 1)?))).optional());
            Ok(Summary {
                is_complete: is_ladder || is_complete(connection)?,
                first_game: first.map(|(game, _)| game),
                first_kept_match: first.map_or(u64::MAX, |(_, id)| id),
                scores: rows::read_scores(connection, if is_ladder { "1" } else { "finished" }, self.last_match)?,
                tallies: tallies(connection, bots, is_ladder)?,
                first_faults: first_faults.collect::<Result<_, _>>()?,
                changes: if is_ladder { Vec::new() } else { changes(connection, bots)? },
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
        let sql = "SELECT first_game, first_game + games - 1 FROM matches WHERE id = ? AND games > 0
                   AND first_game IN (SELECT id FROM games)";
        let found = self.read(|connection| {
            connection.query_one(sql, [to_sql_integer(id)], |row| Ok(row.get(0)?..=row.get(1)?)).optional()
        })?;
        found.ok_or_else(|| self.missing("match", id))
    }

    /// The score over the first games of a match, for the bot that opened it and for the other.
    pub fn wins_among(&self, ids: Range<u64>, is_solo: bool) -> Result<[u32; 2]> {
        let sql = "SELECT id - ?1 + 1, winner FROM games WHERE id >= ?1 AND id < ?2 AND winner IS NOT NULL";
        self.read(|connection| {
            let (mut statement, mut wins) = (connection.prepare(sql)?, [0, 0]);
            for row in statement.query_map([ids.start, ids.end].map(to_sql_integer), |row| row.try_into())? {
                let (game, winner): (u32, usize) = row?;
                wins[usize::from(winner != home_side(game, is_solo).index())] += 1;
            }
            Ok(wins)
        })
    }

    /// One game, with its logs and heat maps.
    pub fn game(&self, id: u64) -> Result<GameRecord> {
        let which = Games { ids: id..=id, with_logs: true, with_heat: true, ..Games::default() };
        self.games(which).next().ok_or_else(|| self.missing("game", id))?
    }

    /// Games in schedule order, each checked against the rules. They are read a page at a time, to bound memory.
    pub fn games(&self, mut which: Games) -> impl Iterator<Item = Result<GameRecord>> {
        let mut is_done = false;
        let pages = std::iter::from_fn(move || {
            let page = (!is_done).then(|| self.page(&which))?;
            let last = page.as_ref().ok().filter(|page| page.len() == PAGE_SIZE).and_then(|page| page.last());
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
                      WHERE game BETWEEN :from AND :to AND (:bots = '[]' OR bot IN (SELECT value FROM json_each(:bots)))
                      ORDER BY game LIMIT :page)";
        let sql = format!(
            "SELECT games.id, match, round, bot_a, bot_b, first_game, games.id - first_game + 1, winner, json_quote(reason), moves
             FROM games CROSS JOIN matches ON matches.id = match
             WHERE games.id BETWEEN :from AND :to AND match <= :last {}
             AND (:bots = '[]' OR bot_a IN (SELECT value FROM json_each(:bots)) OR bot_b IN (SELECT value FROM json_each(:bots)))
             ORDER BY games.id LIMIT :page",
            if which.faulty { faulty } else { "" }
        );
        let (from, to) = (to_sql_integer(*which.ids.start()), to_sql_integer(*which.ids.end()));
        let (bots, last) = (format!("{:?}", which.bots), to_sql_integer(self.last_match));
        let parameters = named_params! { ":from": from, ":to": to, ":bots": bots, ":last": last, ":page": PAGE_SIZE };
        self.read(|connection| {
            let read_game = |row: &Row<'_>| {
                let (id, match_id, round, a, b, first_game, number, second_won): (_, _, _, _, _, _, u32, Option<bool>) =
                    row.try_into()?;
                let is_solo = self.settings.is_solo(match_id);
                let fixture = Fixture { id: match_id, round, bots: [a, b], games: 0, first_game, is_solo };
                let mut game = GameRecord { id, ..GameRecord::unplayed(&fixture, number.max(1)) };
                game.winner = second_won.map(|second_won| Side::BOTH[usize::from(second_won)]);
                game.reason = json(row, 8)?;
                game.faults = json_rows(connection, "SELECT fault FROM faults WHERE game = ? ORDER BY rowid", id)?;
                if which.with_logs {
                    game.log = json_rows(connection, "SELECT entry FROM logs WHERE game = ? ORDER BY rowid", id)?;
                }
                if which.with_heat && self.settings.heat {
                    let mut maps = connection.prepare_cached("SELECT maps FROM heat WHERE game = ?")?;
                    let maps: Vec<u8> = maps.query_one([id], |row| row.get(0)).optional()?.unwrap_or_default();
                    game.heat = moves::unpack_heat(&maps, &self.settings.rules);
                }
                Ok((game, row.get(9)?))
            };
            connection.prepare_cached(&sql)?.query_map(parameters, read_game)?.collect()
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

    /// A sentence to follow a message that a game is not there. It is empty for a run.
    pub fn pruning_note(&self) -> &'static str {
        if self.settings.ladder.is_some() { " A ladder keeps only the newest games, up to its `keep_mb`." } else { "" }
    }

    fn missing(&self, what: &str, id: u64) -> Error {
        let pruning = self.pruning_note();
        Error::Input(format!(
            "{} has no {what} {id}\n`referee games` lists what it has.{pruning}",
            text::path(&self.path)
        ))
    }
}

/// A run has a row for each match and bot, and a ladder one for each version.
fn tallies(connection: &Connection, bots: usize, is_ladder: bool) -> rusqlite::Result<Vec<Tally>> {
    let (mut totals, bot_column) = (vec![Tally::default(); bots], usize::from(!is_ladder));
    let mut statement = connection.prepare("SELECT * FROM tallies")?;
    let mut all = statement.query([])?;
    while let Some(row) = all.next()? {
        let bot: usize = row.get(bot_column)?;
        match totals.get_mut(bot) {
            Some(total) => *total += rows::read_tally(row, bot_column + 1)?,
            None if is_ladder => {}
            None => return Err(rusqlite::Error::IntegralValueOutOfRange(1, bot as i64)),
        }
    }
    Ok(totals)
}

pub(super) fn format(connection: &Connection) -> rusqlite::Result<u32> {
    connection.query_one("PRAGMA user_version", [], |row| row.get(0))
}

fn changes(connection: &Connection, bots: usize) -> rusqlite::Result<Vec<Change>> {
    if format(connection)? == 1 {
        return Ok(Vec::new());
    }
    let mut changes = connection.prepare("SELECT bot, file FROM changes WHERE bot < ? ORDER BY bot")?;
    let change =
        |row: &Row<'_>| Ok(Change { bot: row.get(0)?, file: row.get::<_, Option<String>>(1)?.map(Untrusted::from) });
    changes.query_map([bots], change)?.collect()
}

fn is_complete(connection: &Connection) -> rusqlite::Result<bool> {
    connection.query_one("SELECT complete FROM run", [], |row| row.get(0))
}
