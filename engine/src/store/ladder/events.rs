//! A ladder's log. Events are only added here.

use jiff::Timestamp;
use rusqlite::{Connection, Row};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde::de::value::{Error as NameError, StrDeserializer};

use super::database::LadderStore;
use crate::error::Result;
use crate::spec::{Act, Event};
use crate::store::columns::{bad_text, json};
use crate::store::rows::insert_event;
use crate::store::shapes::StoredExplanation;
use crate::text::{Explanation, Untrusted};

/// How many events had been stored at some moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LogLength(u64);

impl LadderStore {
    /// Every event, in the order in which they were stored.
    pub fn events(&self) -> Result<Vec<Event>> {
        self.read(read_all)
    }

    pub fn events_of(&self, bot: &Untrusted) -> Result<Vec<Event>> {
        self.read(|connection| read_of_bot(connection, bot))
    }

    pub fn log_length(&self) -> Result<LogLength> {
        self.read(read_length)
    }

    /// Stores an event that happens now.
    pub fn record(&self, event: Event) -> Result<()> {
        self.write(|connection| append_now(connection, event))
    }

    /// Stores an event with the time that it has, which came from [`LadderStore::time_for`].
    pub fn record_begun(&self, event: &Event) -> Result<()> {
        self.write(|connection| insert_event(connection, event))
    }

    /// The time of something that a bot begins now.
    pub fn time_for(&self, bot: &Untrusted) -> Result<Timestamp> {
        self.read(|connection| time_for(connection, bot))
    }

    pub fn was_rejudged_since(&self, length: LogLength) -> Result<bool> {
        self.read(|connection| was_rejudged_since(connection, length))
    }
}

pub(super) fn append_now(connection: &Connection, event: Event) -> rusqlite::Result<()> {
    insert_event(connection, &Event { time: time_for(connection, &event.bot)?, ..event })
}

/// Now, unless the clock has been set back: a bot's later act must never get an earlier time.
pub(super) fn time_for(connection: &Connection, bot: &Untrusted) -> rusqlite::Result<Timestamp> {
    let sql = "SELECT max(?, coalesce(max(time) + 1, 0)) FROM events WHERE bot = ?";
    connection.prepare_cached(sql)?.query_one((Timestamp::now().as_microsecond(), bot), |row| read_time(row, 0))
}

pub(super) fn read_length(connection: &Connection) -> rusqlite::Result<LogLength> {
    let mut statement = connection.prepare_cached("SELECT coalesce(max(id), 0) FROM events")?;
    statement.query_one([], |row| row.get(0)).map(LogLength)
}

/// What was begun before a rejudge may have had other limits, so it must not be stored after one. The same holds
/// for a bot that has been renamed or forgotten since.
pub(super) fn was_rejudged_since(connection: &Connection, length: LogLength) -> rusqlite::Result<bool> {
    let mut statement = connection.prepare_cached("SELECT 1 FROM events WHERE id > ? AND event IN (?, ?, ?)")?;
    statement.exists((length.0, Act::Rejudged.to_string(), Act::Renamed.to_string(), Act::Forgotten.to_string()))
}

const SELECT: &str =
    "SELECT time, bot, event, version, actor, coalesce(reason, 'null'), file, who, deadline, milestone FROM events";

pub(super) fn read_all(connection: &Connection) -> rusqlite::Result<Vec<Event>> {
    connection.prepare_cached(&format!("{SELECT} ORDER BY id"))?.query_map([], read_event)?.collect()
}

pub(super) fn read_of_bot(connection: &Connection, bot: &Untrusted) -> rusqlite::Result<Vec<Event>> {
    connection.prepare_cached(&format!("{SELECT} WHERE bot = ? ORDER BY id"))?.query_map([bot], read_event)?.collect()
}

fn read_event(row: &Row<'_>) -> rusqlite::Result<Event> {
    let reason: Option<StoredExplanation> = json(row, 5)?;
    Ok(Event {
        time: read_time(row, 0)?,
        bot: row.get(1)?,
        act: read_name(row, 2)?,
        version: row.get(3)?,
        by: read_name(row, 4)?,
        reason: reason.map(Explanation::from),
        file: row.get(6)?,
        who: row.get(7)?,
        deadline: row.get::<_, Option<i64>>(8)?.map(|_| read_time(row, 8)).transpose()?,
        milestone: row.get(9)?,
    })
}

fn read_time(row: &Row<'_>, column: usize) -> rusqlite::Result<Timestamp> {
    let micros = row.get(column)?;
    Timestamp::from_microsecond(micros).map_err(|_| rusqlite::Error::IntegralValueOutOfRange(column, micros))
}

fn read_name<T: for<'a> Deserialize<'a>>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    let name: StrDeserializer<'_, NameError> = row.get_ref(column)?.as_str()?.into_deserializer();
    T::deserialize(name).map_err(|error| bad_text(column, error))
}
