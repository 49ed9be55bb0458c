//! Making matches void. Their rows stay, so that no id or seed is ever used twice.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::{Connection, Row};

use super::database::LadderStore;
use super::events;
use super::tallies::{self, Counts};
use crate::error::Result;
use crate::spec::{Act, MatchId, VersionId};
use crate::store::columns::json;
use crate::store::rows::GAME_TABLES;
use crate::text::Untrusted;

struct StoredMatch {
    id: MatchId,
    versions: [VersionId; 2],
    first_game: u64,
    games: u64,
    /// `None` if it was played in a ladder of format 1.
    counts: Option<[Counts; 2]>,
}

impl LadderStore {
    /// Voids every match of these bots, or of all, and logs that they are rejudged. Returns the number of games.
    /// With all the games gone, the ladder's conditions are free to change again.
    pub fn rejudge(&self, only: Option<&BTreeSet<Untrusted>>) -> Result<u64> {
        self.write(|connection| {
            let mut statement = connection.prepare("SELECT id, bot FROM versions")?;
            let mut bot_of: BTreeMap<VersionId, Untrusted> =
                statement.query_map([], |row| row.try_into())?.collect::<rusqlite::Result<_>>()?;
            bot_of.retain(|_, bot| only.is_none_or(|only| only.contains(bot)));

            let games = void_matches(connection, &|version| bot_of.contains_key(&version))?;
            for bot in BTreeSet::from_iter(bot_of.values()) {
                events::append_now(connection, self.organisers_event(bot, Act::Rejudged))?;
            }
            for version in bot_of.keys() {
                connection.execute("DELETE FROM assessments WHERE version = ?", [version])?;
            }
            if only.is_none() {
                connection.execute("UPDATE ladder SET conditions = NULL", [])?;
            }
            Ok(games)
        })
    }
}

fn void_matches(connection: &Connection, is_rejudged: &dyn Fn(VersionId) -> bool) -> rusqlite::Result<u64> {
    let sql = "SELECT id, bot_a, bot_b, first_game, games, coalesce(tallies, 'null') FROM matches WHERE NOT is_void";
    let all: Vec<StoredMatch> = connection.prepare(sql)?.query_map([], read_match)?.collect::<rusqlite::Result<_>>()?;
    let mut shares: BTreeMap<VersionId, Share> = BTreeMap::new();
    let mut games = 0;
    for stored in &all {
        let is_void = stored.versions.into_iter().any(is_rejudged);
        for (side, version) in stored.versions.into_iter().enumerate() {
            shares.entry(version).or_default().add(stored.games, stored.counts.map(|counts| counts[side]), is_void);
        }
        if is_void {
            remove_games(connection, stored)?;
            games += stored.games;
        }
    }
    for (version, share) in shares {
        tallies::write(connection, version, &share.without_void(tallies::read(connection, version)?))?;
    }
    Ok(games)
}

fn read_match(row: &Row<'_>) -> rusqlite::Result<StoredMatch> {
    let (id, first, second, first_game, games) = row.try_into()?;
    Ok(StoredMatch { id, versions: [first, second], first_game, games, counts: json(row, 5)? })
}

fn remove_games(connection: &Connection, stored: &StoredMatch) -> rusqlite::Result<()> {
    for (table, game) in GAME_TABLES {
        let sql = format!("DELETE FROM {table} WHERE {game} >= ? AND {game} < ?");
        connection.prepare_cached(&sql)?.execute([stored.first_game, stored.first_game + stored.games])?;
    }
    connection.prepare_cached("UPDATE matches SET is_void = 1, bytes = 0 WHERE id = ?")?.execute([stored.id])?;
    Ok(())
}

/// What one version's matches put into its tally.
#[derive(Default)]
struct Share {
    /// The sums over the matches that have counts of their own: all of them, and those that stay.
    known: Counts,
    known_kept: Counts,
    /// The games of the other matches: all of them, and those that stay.
    other_games: u64,
    other_games_kept: u64,
}

impl Share {
    fn add(&mut self, games: u64, counts: Option<Counts>, is_void: bool) {
        match counts {
            Some(counts) => {
                self.known = tallies::sum(self.known, counts);
                if !is_void {
                    self.known_kept = tallies::sum(self.known_kept, counts);
                }
            }
            None => {
                self.other_games += games;
                self.other_games_kept += if is_void { 0 } else { games };
            }
        }
    }

    /// What cannot be traced to single matches is cut in proportion to the games.
    fn without_void(&self, total: Counts) -> Counts {
        std::array::from_fn(|index| {
            let other = u128::from(total[index].saturating_sub(self.known[index]));
            let other_kept = other * u128::from(self.other_games_kept) / u128::from(self.other_games.max(1));
            self.known_kept[index] + other_kept as u64
        })
    }
}
