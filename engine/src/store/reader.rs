//! Reading the tables of a run or a ladder, also while they are being written.

use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::{iter, panic, thread};

use referee_game::{Rules, Side};
use rusqlite::{Connection, OptionalExtension, Row};

use super::columns::{json, to_sql_integer};
use super::earlier::Format;
use super::ladder::LadderStore;
use super::pages::{Games, PAGE_SIZE, PackedGame, Page};
use super::rows::{self, LAST_POSSIBLE_MATCH};
use super::shapes::StoredRun;
use super::summary::Summary;
use super::winners::{self, GameWinner};
use super::{file, moves};
use crate::error::Result;
use crate::record::{
    DataFiles, Fault, Fingerprint, GameRecord, MatchScore, MatchTotals, OwnSeeds, Tally, Trial, home_side,
};
use crate::spec::{BotId, LadderState, MatchId, Mode, PerBot};
use crate::text::Untrusted;

/// Fewer games are unpacked sooner than a thread starts.
const MIN_GAMES_FOR_A_THREAD: usize = 64;
/// Logs and heat maps can take megabytes a game, so fewer games are read at once with them.
const HEAVY_PAGE_SIZE: usize = 8;

pub struct Reader {
    path: PathBuf,
    connection: Connection,
    rules: Rules,
    bot_count: usize,
    source: Source,
}

enum Source {
    Run {
        mode: Mode,
        has_heat: bool,
    },
    /// Matches after `last_match` are left out, as they may be of versions that were added after it was opened.
    Ladder {
        last_match: MatchId,
    },
}

impl Reader {
    pub fn open(path: &Path) -> Result<(Reader, StoredRun)> {
        file::check(path)?;
        let connection = file::connect(path).map_err(|error| file::read_error(path, error))?;
        let settings = rows::in_snapshot(&connection, |connection| Format::of(connection)?.settings(connection));
        let settings = settings.map_err(|error| file::read_error(path, error))?;
        let stored = settings.into_run().map_err(|why| file::damaged(path, why))?;
        let run = &stored.run;
        let reader = Reader {
            path: path.to_owned(),
            connection,
            rules: run.conditions.rules.clone(),
            bot_count: run.lineup.bots.len(),
            source: Source::Run { mode: run.mode.clone(), has_heat: run.recording.heat },
        };
        Ok((reader, stored))
    }

    pub fn of_ladder(
        folder: &Path,
        store: LadderStore,
        read_state: impl FnOnce(&LadderStore) -> Result<LadderState>,
    ) -> Result<(Reader, LadderState)> {
        // A match's versions are stored before it is, so the state that is read after this has them all.
        let last_match = store.connection.query_one("SELECT coalesce(max(id), 0) FROM matches", [], |row| row.get(0));
        let last_match = last_match.map_err(|error| file::read_error(folder, error))?;
        let state = read_state(&store)?;
        let reader = Reader {
            path: folder.to_owned(),
            connection: store.connection,
            rules: state.conditions.rules.clone(),
            bot_count: state.lineup.bots.len(),
            source: Source::Ladder { last_match },
        };
        Ok((reader, state))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A ladder stores only whole matches, so it is always complete.
    pub fn is_complete(&self) -> Result<bool> {
        match self.source {
            Source::Run { .. } => self.read(read_is_complete),
            Source::Ladder { .. } => Ok(true),
        }
    }

    pub fn has_rounded_times(&self) -> Result<bool> {
        match self.source {
            Source::Run { .. } => self.read(|connection| Format::of(connection)?.has_rounded_times(connection)),
            Source::Ladder { .. } => Ok(false),
        }
    }

    pub fn fingerprints(&self) -> Result<PerBot<Fingerprint>> {
        let fingerprints = self.read(|connection| self.format(connection)?.fingerprints(connection))?;
        if fingerprints.len() != self.bot_count {
            return Err(file::damaged(&self.path, "its bots are not those of its settings"));
        }
        Ok(fingerprints)
    }

    /// It is empty unless this is a finished shard.
    pub fn data_files(&self) -> Result<PerBot<DataFiles>> {
        self.read(|connection| {
            if !connection.table_exists(None, "data_files")? {
                return Ok(PerBot::new());
            }
            connection
                .prepare("SELECT files FROM data_files ORDER BY bot")?
                .query_map([], |row| json(row, 0))?
                .collect()
        })
    }

    pub fn played_on(&self, id: MatchId) -> Result<Option<Untrusted>> {
        self.read(|connection| super::played_on::read(connection, id))
    }

    /// Only pulled results have them.
    pub fn seeds(&self, game: u64) -> Result<OwnSeeds> {
        self.read(|connection| {
            let mut statement =
                connection.prepare_cached("SELECT side, for_bot, for_fleet FROM seeds WHERE game = ?")?;
            statement.query_one([game], |row| {
                let side = if row.get::<_, u8>(0)? == 0 { Side::First } else { Side::Second };
                Ok(OwnSeeds { side, for_bot: json(row, 1)?, for_fleet: json(row, 2)? })
            })
        })
    }

    pub fn trials(&self) -> Result<Vec<Trial>> {
        self.read(rows::read_trials)
    }

    pub fn summary(&self) -> Result<Summary> {
        let mut summary = self.read(|connection| self.read_summary(connection))?;
        for score in &summary.scores {
            self.check_score(score)?;
        }
        if let Source::Run { mode: Mode::Tournament(_) | Mode::Compare(_), .. } = self.source {
            self.add_dependence(&mut summary)?;
        }
        Ok(summary)
    }

    fn add_dependence(&self, summary: &mut Summary) -> Result<()> {
        if let Some(stored) = self.read(rows::read_dependence)? {
            summary.dependence = stored;
            return Ok(());
        }
        for game in self.games(Games::default()) {
            summary.count_dependence(&game?);
        }
        Ok(())
    }

    /// Only a run has them.
    pub fn finished_totals(&self) -> Result<Vec<MatchTotals>> {
        self.read(|connection| rows::read_finished_totals(connection, MatchId::ALL))
    }

    fn read_summary(&self, connection: &Connection) -> rusqlite::Result<Summary> {
        let mut summary = Summary::empty(self.bot_count);
        let format = self.format(connection)?;

        let mut first = connection.prepare_cached("SELECT id, match FROM games ORDER BY id LIMIT 1")?;
        let first: Option<(u64, MatchId)> = first.query_one([], |row| row.try_into()).optional()?;
        summary.first_game = first.map(|(game, _)| game);
        summary.first_kept_match = first.map_or(LAST_POSSIBLE_MATCH, |(_, match_id)| match_id);

        for (bot, first_fault) in summary.first_faults.iter_mut_enumerated() {
            *first_fault = read_first_fault(connection, format, bot)?;
        }
        match self.source {
            Source::Run { .. } => {
                summary.is_complete = read_is_complete(connection)?;
                summary.scores = rows::read_run_scores(connection)?;
                summary.changes = format.changes(connection, self.bot_count)?;
                add_run_tallies(connection, &mut summary.tallies)?;
            }
            Source::Ladder { last_match } => {
                summary.is_complete = true;
                summary.scores = rows::read_ladder_scores(connection, last_match)?;
                add_ladder_tallies(connection, &mut summary.tallies)?;
            }
        }
        Ok(summary)
    }

    /// The ids of a match's games, if any are stored.
    pub fn match_games(&self, id: MatchId) -> Result<Option<RangeInclusive<u64>>> {
        let sql = "SELECT first_game, first_game + games - 1 FROM matches WHERE id = ? AND games > 0
                   AND first_game IN (SELECT id FROM games)";
        self.read(|connection| {
            let read_ids = |row: &Row<'_>| Ok(row.get(0)?..=row.get(1)?);
            connection.prepare_cached(sql)?.query_one([to_sql_integer(id.0)], read_ids).optional()
        })
    }

    /// The score over the first games of a match, for the bot that opened it and for the other.
    pub fn wins_among(&self, ids: Range<u64>, is_solo: bool) -> Result<[u32; 2]> {
        let sql = "SELECT id - ?1 + 1, winner FROM games WHERE id >= ?1 AND id < ?2 AND winner IS NOT NULL";
        self.read(|connection| {
            let mut statement = connection.prepare_cached(sql)?;
            let mut games = statement.query((to_sql_integer(ids.start), to_sql_integer(ids.end)))?;
            let mut wins = [0, 0];
            while let Some(row) = games.next()? {
                let (number, winner): (u32, usize) = row.try_into()?;
                wins[usize::from(winner != home_side(number, is_solo).index())] += 1;
            }
            Ok(wins)
        })
    }

    pub fn winners(&self, ids: &RangeInclusive<u64>) -> Result<Vec<GameWinner>> {
        self.read(|connection| winners::read_range(connection, ids))
    }

    pub fn winners_of_faulty_games(&self) -> Result<Vec<GameWinner>> {
        self.read(winners::read_faulty)
    }

    /// Games in schedule order, each checked against the rules. They are read a page at a time, to bound memory.
    pub fn games(&self, mut which: Games) -> impl Iterator<Item = Result<GameRecord>> {
        let mut next_id = Some(*which.ids.start());
        let mut unread = Vec::new().into_iter();
        iter::from_fn(move || {
            if unread.as_slice().is_empty() {
                which.ids = next_id.take()?..=*which.ids.end();
                let page = match self.read(|connection| self.read_page(connection, &which)) {
                    Ok(page) => page,
                    Err(error) => return Some(Err(error)),
                };
                next_id = page.next_id();
                unread = self.unpack_all(page.games).into_iter();
            }
            unread.next()
        })
    }

    /// The games with these ids, in that order and with their heat maps. One that is not stored is left out.
    pub fn listed_games(
        &self,
        mut ids: impl Iterator<Item = u64>,
        with_logs: bool,
    ) -> impl Iterator<Item = Result<GameRecord>> {
        let page_size = if with_logs || self.has_heat() { HEAVY_PAGE_SIZE } else { PAGE_SIZE };
        let which = Games { with_logs, with_heat: true, ..Games::default() };
        let next_page = move || {
            let ids: Vec<u64> = ids.by_ref().take(page_size).collect();
            if ids.is_empty() {
                return None;
            }
            let page = self.read(|connection| {
                let page = Page::read_listed(connection, &ids, self.last_match(), |id| self.is_solo(id))?;
                self.with_details(connection, page, &which)
            });
            Some(page.map_or_else(|error| vec![Err(error)], |page| self.unpack_all(page.games)))
        };
        iter::from_fn(next_page).flatten()
    }

    fn read_page(&self, connection: &Connection, which: &Games) -> rusqlite::Result<Page> {
        let page = Page::read(connection, which, self.last_match(), |id| self.is_solo(id))?;
        self.with_details(connection, page, which)
    }

    /// Adds the faults, and the logs and heat maps if they are wanted.
    fn with_details(&self, connection: &Connection, mut page: Page, which: &Games) -> rusqlite::Result<Page> {
        let format = self.format(connection)?;
        page.add_faults(connection, format)?;
        if which.with_logs {
            page.add_logs(connection, format)?;
        }
        if which.with_heat && self.has_heat() {
            page.add_heat(connection, &self.rules)?;
        }
        Ok(page)
    }

    fn last_match(&self) -> MatchId {
        match self.source {
            Source::Run { .. } => LAST_POSSIBLE_MATCH,
            Source::Ladder { last_match } => last_match,
        }
    }

    fn is_solo(&self, id: MatchId) -> bool {
        matches!(&self.source, Source::Run { mode, .. } if mode.is_solo(id))
    }

    fn has_heat(&self) -> bool {
        matches!(self.source, Source::Run { has_heat: true, .. })
    }

    /// Playing the games through the rules is most of the work of reading them, so a second thread does half of a page.
    fn unpack_all(&self, mut games: Vec<PackedGame>) -> Vec<Result<GameRecord>> {
        let rules = &self.rules;
        let unpack = |games: &mut [PackedGame]| -> Vec<Result<(), String>> {
            games.iter_mut().map(|game| moves::unpack(&game.moves, rules, &mut game.record)).collect()
        };
        let half = games.len() / 2;
        let mut outcomes = Vec::new();
        if half >= MIN_GAMES_FOR_A_THREAD {
            let (first, second) = games.split_at_mut(half);
            thread::scope(|scope| {
                if let Ok(helper) = thread::Builder::new().spawn_scoped(scope, || unpack(second)) {
                    outcomes = unpack(first);
                    outcomes.extend(helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
                }
            });
        }
        if outcomes.is_empty() {
            outcomes = unpack(&mut games);
        }
        let check = |(PackedGame { record, .. }, outcome): (PackedGame, Result<(), String>)| {
            self.check_bots(record.match_id, record.bots.0)?;
            outcome.map_err(|why| file::damaged(&self.path, format!("game {}: {why}", record.id)))?;
            Ok(record)
        };
        games.into_iter().zip(outcomes).map(check).collect()
    }

    /// Runs queries on one snapshot.
    fn read<T>(&self, queries: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        rows::in_snapshot(&self.connection, queries).map_err(|error| file::read_error(&self.path, error))
    }

    fn format(&self, connection: &Connection) -> rusqlite::Result<Format> {
        match self.source {
            Source::Run { .. } => Format::of(connection),
            Source::Ladder { .. } => Ok(Format::Current),
        }
    }

    fn check_score(&self, score: &MatchScore) -> Result<()> {
        self.check_bots(score.id, score.bots)?;
        let wins = u64::from(score.wins[0]) + u64::from(score.wins[1]);
        if wins > score.games.into() {
            return Err(file::damaged(&self.path, format!("match {} has more wins than games", score.id)));
        }
        Ok(())
    }

    fn check_bots(&self, match_id: MatchId, bots: [BotId; 2]) -> Result<()> {
        if bots[0] == bots[1] || bots.iter().any(|bot| bot.0 >= self.bot_count) {
            return Err(file::damaged(&self.path, format!("match {match_id} has an unknown bot")));
        }
        Ok(())
    }
}

fn read_is_complete(connection: &Connection) -> rusqlite::Result<bool> {
    connection.prepare_cached("SELECT complete FROM run")?.query_one([], |row| row.get(0))
}

/// The fault, with the id of its game.
fn read_first_fault(connection: &Connection, format: Format, bot: BotId) -> rusqlite::Result<Option<(u64, Fault)>> {
    let mut first = connection.prepare_cached("SELECT game, fault FROM faults WHERE bot = ? ORDER BY game LIMIT 1")?;
    first.query_one([bot], |row| Ok((row.get(0)?, format.fault(row, 1)?))).optional()
}

/// A run has a row for each match and bot.
fn add_run_tallies(connection: &Connection, totals: &mut PerBot<Tally>) -> rusqlite::Result<()> {
    let mut statement = connection.prepare_cached("SELECT * FROM tallies")?;
    let mut tallies = statement.query([])?;
    while let Some(row) = tallies.next()? {
        let bot: BotId = row.get(1)?;
        let total = totals.get_mut(bot).ok_or(rusqlite::Error::IntegralValueOutOfRange(1, bot.0 as i64))?;
        *total += rows::read_tally(row, 2)?;
    }
    Ok(())
}

/// A ladder has a row for each version, also for those that were added after it was opened.
fn add_ladder_tallies(connection: &Connection, totals: &mut PerBot<Tally>) -> rusqlite::Result<()> {
    let mut statement = connection.prepare_cached("SELECT * FROM tallies")?;
    let mut tallies = statement.query([])?;
    while let Some(row) = tallies.next()? {
        let bot: BotId = row.get(0)?;
        if let Some(total) = totals.get_mut(bot) {
            *total += rows::read_tally(row, 1)?;
        }
    }
    Ok(())
}
