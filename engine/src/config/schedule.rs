//! The keys that belong to some schedules and not to others.

use super::table::{Field, Table};
use crate::error::Result;
use crate::spec::{BotSpec, ScheduleKind};
use crate::text::{self, Untrusted};

const SCHEDULE_KEYS: &[(&str, &[ScheduleKind])] = &[
    ("rounds", &[ScheduleKind::RoundRobin, ScheduleKind::Gauntlet]),
    ("panel", &[ScheduleKind::Gauntlet]),
    ("stages", &[ScheduleKind::Swiss]),
];

/// Refuses a key that the schedule would ignore.
pub(super) fn check_keys(top: &Table<'_>, kind: ScheduleKind) -> Result<()> {
    for (key, _) in SCHEDULE_KEYS {
        if let (Some(field), Some(advice)) = (top.get(key), inapplicable(key, kind)) {
            return Err(field.error(&format!("`{key}` does not apply to a {kind} schedule"), &advice));
        }
    }
    Ok(())
}

/// Advice, if the key does not apply to this schedule.
pub(super) fn inapplicable(key: &str, kind: ScheduleKind) -> Option<String> {
    let (_, kinds) = SCHEDULE_KEYS.iter().find(|(name, kinds)| *name == key && !kinds.contains(&kind))?;
    Some(match (key, kind) {
        ("rounds", ScheduleKind::Swiss) => "the length of a Swiss is set by `stages` in the tournament file".into(),
        ("rounds", _) => "remove it; for longer matches, raise `games`".into(),
        _ => format!("remove it, or set schedule = \"{}\"", kinds[0]),
    })
}

/// The names on a gauntlet's panel.
pub(super) fn read_panel(field: Field<'_>, bots: &[BotSpec]) -> Result<Vec<Untrusted>> {
    let members = field.texts("a list of bots' names")?;
    let (names, mut panel) = (|| bots.iter().map(|bot| bot.name.raw()), Vec::new());
    for member in members {
        let name = Untrusted::name(member.text()?);
        if !names().any(|known| known == name.raw()) {
            let advice = match text::closest(name.raw(), names()) {
                Some(meant) => format!("did you mean {meant}?"),
                None => "each bot of the panel needs its own [[bot]] too".into(),
            };
            return Err(member.error(&format!("there is no bot named {name}"), &advice));
        }
        if panel.contains(&name) {
            return Err(member.error(&format!("{name} is on the panel twice"), "name it once"));
        }
        panel.push(name);
    }
    match panel.len() {
        0 => Err(field.error("the panel is empty", "name a bot, or leave `panel` out: the first bot meets the rest")),
        size if size == bots.len() => {
            Err(field.error("every bot is on the panel", "leave at least one off it, to play against it"))
        }
        _ => Ok(panel),
    }
}
