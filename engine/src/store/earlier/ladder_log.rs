//! A log for a ladder of format 1, which kept only how things stood. It gives every version the status that it had.

use jiff::Timestamp;
use rusqlite::{Connection, Row};

use super::texts;
use crate::spec::{Act, Actor, Event, VersionId};
use crate::store::rows::insert_event;
use crate::text::{Explanation, Untrusted};

/// Format 1 did not record who did something, or when a check ended.
const INFERRED: &str = "inferred from a ladder of format 1";

struct EarlierBot {
    name: Untrusted,
    active: Option<VersionId>,
    last_added: VersionId,
    is_invited: bool,
}

struct EarlierVersion {
    id: VersionId,
    added: Timestamp,
    is_readable: bool,
    passed: Option<bool>,
    reason: Option<String>,
}

pub(super) fn write_events(connection: &Connection) -> rusqlite::Result<()> {
    let mut invitations = connection.prepare("SELECT bot, created FROM invitations ORDER BY created")?;
    for invitation in invitations.query_map([], |row| Ok((row.get(0)?, read_time(row, 1)?)))? {
        let (bot, time) = invitation?;
        insert_event(connection, &Event { time, ..Event::new(&bot, Act::Invited, None, Actor::Organiser) })?;
    }

    let sql = "SELECT name, active, last_added, name IN (SELECT bot FROM invitations) FROM bots ORDER BY last_added";
    let mut bots = connection.prepare(sql)?;
    let sql = "SELECT id, added, program IS NOT NULL, passed, reason FROM versions WHERE bot = ? ORDER BY number";
    let mut versions = connection.prepare(sql)?;
    for bot in bots.query_map([], read_bot)? {
        let bot = bot?;
        let own: Vec<_> = versions.query_map([&bot.name], read_version)?.collect::<rusqlite::Result<_>>()?;
        let mut time = Timestamp::UNIX_EPOCH;
        for event in events_of(&bot, &own) {
            // Their order decides what counts, so it must also be the order of their times.
            time = time.max(event.time);
            insert_event(connection, &Event { time, ..event })?;
        }
    }
    Ok(())
}

fn events_of(bot: &EarlierBot, versions: &[EarlierVersion]) -> Vec<Event> {
    let author = if bot.is_invited { Actor::Entrant } else { Actor::Organiser };
    let event = |act, version, by, time| Event {
        time,
        reason: Some(INFERRED.into()),
        ..Event::new(&bot.name, act, version, by)
    };
    let handed_in = |version: &EarlierVersion| event(Act::HandedIn, Some(version.id), author, version.added);
    // These would have become active when they passed, so they are the last choices.
    let is_pending = |version: &EarlierVersion| {
        let is_after_active = bot.active.is_none_or(|active| active < version.id && active != bot.last_added);
        version.passed.is_none() && (version.id == bot.last_added || is_after_active)
    };

    let mut events = Vec::new();
    let mut last_to_pass = None;
    for version in versions.iter().filter(|version| !is_pending(version)) {
        events.push(handed_in(version));
        let verdict = |act| event(act, Some(version.id), Actor::Referee, version.added);
        let reason = version.reason.as_deref().map(|text| Explanation::from(texts::split_explanation(text)));
        match version.passed {
            Some(true) => events.push(verdict(Act::Passed)),
            Some(false) if version.is_readable => events.push(Event { reason, ..verdict(Act::Rejected) }),
            Some(false) => events.push(Event { reason, ..verdict(Act::Refused) }),
            None => {}
        }
        if version.passed != Some(false) {
            last_to_pass = Some(version.id);
        }
    }
    match bot.active {
        _ if bot.active == last_to_pass => {}
        Some(active) => events.push(event(Act::Restored, Some(active), author, Timestamp::UNIX_EPOCH)),
        None => events.push(event(Act::Retired, None, Actor::Organiser, Timestamp::UNIX_EPOCH)),
    }
    let mut pending: Vec<_> = versions.iter().filter(|version| is_pending(version)).collect();
    pending.sort_by_key(|version| version.id == bot.last_added);
    events.extend(pending.into_iter().map(handed_in));
    events
}

fn read_bot(row: &Row<'_>) -> rusqlite::Result<EarlierBot> {
    let (name, active, last_added, is_invited) = row.try_into()?;
    Ok(EarlierBot { name, active, last_added, is_invited })
}

fn read_version(row: &Row<'_>) -> rusqlite::Result<EarlierVersion> {
    let added = read_time(row, 1)?;
    Ok(EarlierVersion { id: row.get(0)?, added, is_readable: row.get(2)?, passed: row.get(3)?, reason: row.get(4)? })
}

fn read_time(row: &Row<'_>, column: usize) -> rusqlite::Result<Timestamp> {
    Ok(row.get_ref(column)?.as_str()?.parse().unwrap_or(Timestamp::UNIX_EPOCH))
}
