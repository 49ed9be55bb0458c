//! Storing what is handed in: as a new version, or as a new choice of one that is there already.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension};

use super::database::LadderStore;
use super::{events, names, versions};
use crate::error::Result;
use crate::spec::{Act, Actor, BotState, Event, Kind, Status, Version, VersionId};
use crate::store::columns::to_json;
use crate::store::rows::insert_event;
use crate::store::shapes::StoredKind;
use crate::text::{Explanation, Untrusted};

#[derive(Clone)]
pub struct NewVersion<'a> {
    pub bot: &'a Untrusted,
    pub note: &'a Untrusted,
    pub origin: Origin,
    pub hash: String,
    /// The error is why the submission could not be read.
    pub program: Result<Kind, Explanation>,
    pub source: Option<String>,
}

/// Where a version comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Its entrant, in an upload that began at this time.
    Upload(Timestamp),
    /// The organiser, who named this bot alone.
    Added,
    /// The organiser, who added a whole class.
    AddedAmongOthers,
    /// The referee, as a builtin plays differently in this release.
    Release,
}

/// What became of a version that was handed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Added {
    /// It is stored, and waits for its check unless it needs none or could not even be read.
    New(VersionId),
    /// It is what plays now, or the organiser has added it before and something newer stands.
    Unchanged(VersionId),
    /// It is the same as an earlier version, which is now active again.
    Restored(VersionId),
}

impl Added {
    pub fn id(self) -> VersionId {
        let (Added::New(id) | Added::Unchanged(id) | Added::Restored(id)) = self;
        id
    }
}

impl Origin {
    fn actor(self) -> Actor {
        match self {
            Origin::Upload(_) => Actor::Entrant,
            Origin::Added | Origin::AddedAmongOthers => Actor::Organiser,
            Origin::Release => Actor::Referee,
        }
    }
}

impl LadderStore {
    pub fn has_version(&self, bot: &Untrusted, hash: &str) -> Result<bool> {
        self.read(|connection| Ok(find_same(connection, bot, hash)?.is_some()))
    }

    /// Also returns the version as it stands afterwards.
    pub fn add_version(&self, new: &NewVersion<'_>) -> Result<(Added, Version)> {
        self.write(|connection| {
            // The bot may have been renamed while its upload came in.
            let bot = &names::current_name(connection, new.bot)?;
            let new = &NewVersion { bot, ..new.clone() };
            let time = match new.origin {
                Origin::Upload(began) => began,
                _ => events::time_for(connection, new.bot)?,
            };
            let added = match find_same(connection, new.bot, &new.hash)? {
                Some(id) => add_again(connection, new, id, time)?,
                None => Added::New(insert(connection, new, time)?),
            };
            Ok((added, versions::read_one(connection, new.bot, added.id())?.version))
        })
    }
}

fn find_same(connection: &Connection, bot: &Untrusted, hash: &str) -> rusqlite::Result<Option<VersionId>> {
    let sql = "SELECT id FROM versions WHERE bot = ? AND hash = ?";
    connection.query_row(sql, (bot, hash), |row| row.get(0)).optional()
}

fn insert(connection: &Connection, new: &NewVersion<'_>, time: Timestamp) -> rusqlite::Result<VersionId> {
    let sql = "INSERT INTO versions (id, bot, number, added, note, hash, program, source)
               SELECT (SELECT count(*) FROM versions), ?1, count(*) + 1, ?2, ?3, ?4, ?5, ?6
               FROM versions WHERE bot = ?1
               RETURNING id";
    let program = new.program.clone().ok().map(|program| to_json(&StoredKind::from(program))).transpose()?;
    let row = (new.bot, format!("{time:.0}"), new.note, &new.hash, program, &new.source);
    let id = connection.query_one(sql, row, |row| row.get(0))?;

    let event = |act, by| Event { time, ..Event::new(new.bot, act, Some(id), by) };
    insert_event(connection, &event(Act::HandedIn, new.origin.actor()))?;
    match &new.program {
        Ok(Kind::Builtin(_)) => insert_event(connection, &event(Act::Passed, Actor::Referee))?,
        Ok(_) => {}
        Err(why) => {
            insert_event(connection, &Event { reason: Some(why.clone()), ..event(Act::Refused, Actor::Referee) })?;
        }
    }
    Ok(id)
}

fn add_again(connection: &Connection, new: &NewVersion<'_>, id: VersionId, time: Timestamp) -> rusqlite::Result<Added> {
    if new.program.is_err() {
        return Ok(Added::New(id));
    }
    let before = BotState::of(&events::read_of_bot(connection, new.bot)?);
    let status = before.status(id);
    let event = |act| Event { time, ..Event::new(new.bot, act, Some(id), new.origin.actor()) };
    if is_only_repeated(&before, id, new.origin) {
        if status == Status::Rejected {
            insert_event(connection, &event(Act::Requeued))?;
        }
        let is_to_be_checked = matches!(status, Status::Rejected | Status::Queued);
        return Ok(if is_to_be_checked { Added::New(id) } else { Added::Unchanged(id) });
    }
    insert_event(connection, &event(Act::HandedIn))?;
    Ok(match status {
        Status::Active => Added::Unchanged(id),
        _ if before.has_passed(id) => Added::Restored(id),
        _ => Added::New(id),
    })
}

/// Whether adding this version again is no new choice. Last week's download must not undo what has happened since.
fn is_only_repeated(state: &BotState, id: VersionId, origin: Origin) -> bool {
    if origin.actor() != Actor::Organiser {
        return false;
    }
    let last_choice = state.standing_choices().last();
    let is_organisers_add = |act, by| act == Act::HandedIn && by == Actor::Organiser;
    let last_add = state.choices().iter().rfind(|choice| is_organisers_add(choice.act, choice.by));
    let was_added_last = last_add.is_some_and(|choice| choice.version == id);
    match last_choice {
        Some(choice) if choice.version == id || choice.by == Actor::Entrant => true,
        Some(_) => was_added_last && origin == Origin::AddedAmongOthers,
        None => was_added_last,
    }
}
