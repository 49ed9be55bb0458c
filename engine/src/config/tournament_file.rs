//! The tournament file.

use std::path::Path;

use super::settings::{MAX_GAMES, MAX_ROUNDS, MAX_STAGES};
use super::source::Source;
use super::table::{Field, Table};
use super::{
    Draft, Format, LimitChoices, RuleChoices, SandboxChoices, Settings, bots, entries, limits, rules, schedule,
};
use crate::error::Result;

pub(super) const KEYS: &[&str] = &[
    "name",
    "schedule",
    "games",
    "rounds",
    "stages",
    "panel",
    "seed",
    "entries",
    "sandbox",
    "sandbox_read",
    "rules",
    "limits",
    "bot",
];

/// Reads the file, with `flags` taking the place of what it says.
pub fn load(path: &Path, flags: Draft) -> Result<Settings> {
    let source = Source::read(path)?;
    let document = source.parse()?;
    let top = Table::new(&source, &document, KEYS)?;
    let rules_table = top.table("rules", rules::KEYS)?;
    let stem = path.file_stem().map(|stem| stem.to_string_lossy().into_owned());
    let folder = bots::absolute(path.parent().unwrap_or(Path::new("")))?;
    let file = Draft {
        name: top.get("name").map(bots::read_name).transpose()?.or(stem),
        schedule: top.choice("schedule", Format::NAMED)?,
        games: top.number("games", 1..=MAX_GAMES.into())?,
        rounds: top.number("rounds", 1..=MAX_ROUNDS.into())?,
        stages: top.number("stages", 1..=MAX_STAGES.into())?,
        seed: top.get("seed").map(read_seed).transpose()?,
        rules: rules_table.as_ref().map(RuleChoices::read).transpose()?.unwrap_or_default(),
        limits: top.table("limits", limits::KEYS)?.as_ref().map(LimitChoices::read).transpose()?.unwrap_or_default(),
        file: path.canonicalize().ok().filter(|path| path.to_str().is_some()),
        sandbox: SandboxChoices::read(&top, &folder)?,
        ..Draft::default()
    };
    let draft = flags.or(file.clone());
    schedule::check_keys(&top, draft.schedule.unwrap_or_default())?;
    // A line is blamed only for what the file would get wrong without the flags too.
    if let (Err(error), Some(table)) = (draft.rules.resolve(), &rules_table)
        && file.rules.resolve().as_ref() == Err(&error)
        && let Some(field) = rules::culprit(table, &error)
    {
        return Err(field.error(&error.to_string(), ""));
    }

    let tables =
        top.get("bot").map(|field| field.list("written [[bot]], in double brackets")).transpose()?.unwrap_or_default();
    let mut bots = bots::read_all(&tables, &folder)?;
    let excluded = top.get("entries").map(|field| entries::read(field, &folder, draft.sandbox.is_on(), &mut bots));
    let excluded = excluded.transpose()?.unwrap_or_default();
    if bots.len() < 2 && !excluded.is_empty() {
        return Err(entries::too_few(&excluded));
    }
    if bots.len() < 2 {
        let problem = format!("a tournament needs at least two bots, and this has {}", bots.len());
        let span = tables.first().map_or(0..0, Field::span);
        return Err(source.error(span, &problem, "add a line [[bot]], and under it builtin = \"parity\""));
    }
    let panel = top.get("panel").map(|field| schedule::read_panel(field, &bots)).transpose()?;
    Ok(Settings { excluded, ..Draft { panel, ..draft }.resolve(bots)? })
}

fn read_seed(field: Field<'_>) -> Result<String> {
    let seed = field.scalar()?.trim().to_owned();
    if seed.is_empty() { Err(field.error("the seed is empty", "leave `seed` out for a random one")) } else { Ok(seed) }
}
