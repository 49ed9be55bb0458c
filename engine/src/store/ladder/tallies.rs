//! The sums over all of a version's games, which outlast the games themselves.

use std::iter;

use rusqlite::{Connection, OptionalExtension, params_from_iter};

use crate::record::Tally;
use crate::spec::VersionId;
use crate::store::rows;

/// A tally as the columns of the table `tallies`.
pub(super) type Counts = [u64; 11];

pub(super) fn counts_of(tally: &Tally) -> Counts {
    let mut values = rows::tally_values(tally);
    std::array::from_fn(|_| values.next().unwrap_or_default())
}

pub(super) fn sum(first: Counts, second: Counts) -> Counts {
    std::array::from_fn(|index| first[index].saturating_add(second[index]))
}

pub(super) fn read_tally(connection: &Connection, version: VersionId) -> rusqlite::Result<Tally> {
    let mut statement = connection.prepare_cached("SELECT * FROM tallies WHERE bot = ?")?;
    let tally = statement.query_one([version], |row| rows::read_tally(row, 1)).optional()?;
    Ok(tally.unwrap_or_default())
}

pub(super) fn read(connection: &Connection, version: VersionId) -> rusqlite::Result<Counts> {
    Ok(counts_of(&read_tally(connection, version)?))
}

pub(super) fn write(connection: &Connection, version: VersionId, counts: &Counts) -> rusqlite::Result<()> {
    let sql = "REPLACE INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    connection.prepare_cached(sql)?.execute(params_from_iter(iter::once(version.0 as u64).chain(*counts)))?;
    Ok(())
}
