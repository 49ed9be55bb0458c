//! The keys that belong to some schedules and not to others.

use super::table::{Field, Table};
use super::{BotSpec, Format, tidy_name};
use crate::error::Result;
use crate::text;

const OWNERS: &[(&str, &[Format])] = &[
    ("rounds", &[Format::RoundRobin, Format::Gauntlet]),
    ("panel", &[Format::Gauntlet]),
    ("stages", &[Format::Swiss]),
];

/// Refuses a key that the schedule would ignore.
pub(super) fn check_keys(top: &Table<'_>, format: Format) -> Result<()> {
    let mut misfits = OWNERS.iter().filter_map(|(key, _)| top.get(key).zip(misfit(key, format)));
    match misfits.next() {
        Some((field, advice)) => {
            Err(field.error(&format!("`{}` does not apply to a {format} schedule", field.key), &advice))
        }
        None => Ok(()),
    }
}

/// Advice, if the key does not apply to this schedule.
pub(super) fn misfit(key: &str, format: Format) -> Option<String> {
    let (_, owners) = OWNERS.iter().find(|(owned, owners)| *owned == key && !owners.contains(&format))?;
    Some(match (key, format) {
        ("rounds", Format::Swiss) => "the length of a Swiss is set by `stages` in the tournament file".into(),
        ("rounds", _) => "remove it; for longer matches, raise `games`".into(),
        _ => format!("remove it, or set schedule = \"{}\"", owners[0]),
    })
}

/// The names on a gauntlet's panel.
pub(super) fn read_panel(field: Field<'_>, bots: &[BotSpec]) -> Result<Vec<String>> {
    let members = field.texts("a list of bots' names")?;
    let (names, mut panel) = (|| bots.iter().map(|bot| bot.name.as_str()), Vec::new());
    for member in members {
        let name = tidy_name(member.text()?);
        if !names().any(|known| known == name) {
            let advice = match text::closest(&name, names()) {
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
        all if all == bots.len() => {
            Err(field.error("every bot is on the panel", "leave at least one off it, to play against it"))
        }
        _ => Ok(panel),
    }
}
