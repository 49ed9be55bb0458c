//! Reading a tournament file.

use std::path::Path;

use super::command::absolute_folder;
use super::draft::Draft;
use super::entries::Entrants;
use super::source::Source;
use super::table::{Field, Table};
use super::{bots, entries, keys, schedule};
use crate::error::Result;
use crate::prepare;
use crate::spec::{MAX_GAMES, MAX_ROUNDS, MAX_STAGES, ScheduleKind, Settings};
use crate::system::RealPath;
use crate::text::Untrusted;

pub(super) const MAX_FILE_KIB: u64 = 4096;

/// Reads the file. What `flags` sets overrides what the file says.
pub fn load(path: &Path, flags: Draft) -> Result<Settings> {
    let source = Source::read(path, MAX_FILE_KIB)?;
    let document = source.parse()?;
    let top = Table::new(&source, &document, keys::TOP)?;
    let stem = path.file_stem().map(|stem| stem.to_string_lossy().into_owned().into());
    let folder = absolute_folder(path.parent().unwrap_or(Path::new("")))?;
    let draft = Draft {
        name: flags.name.or(top.read("name", bots::read_name)?).or(stem),
        schedule: flags.schedule.or(top.choice("schedule", ScheduleKind::NAMED)?),
        games: flags.games.or(top.number("games", 1..=MAX_GAMES.into())?),
        rounds: flags.rounds.or(top.number("rounds", 1..=MAX_ROUNDS.into())?),
        stages: flags.stages.or(top.number("stages", 1..=MAX_STAGES.into())?),
        seed: flags.seed.or(top.read("seed", read_seed)?),
        rules: flags.rules.fill_from_file(&top)?,
        limits: flags.limits.fill_from(&top.table("limits", &keys::of_limits())?)?,
        file: flags.file.or(path.real_path().ok().filter(|path| path.to_str().is_some())),
        sandbox: flags.sandbox.fill_from(&top, &folder)?,
        ..flags
    };
    schedule::check_keys(&top, draft.schedule.unwrap_or_default())?;

    let tables = top.read("bot", |field| field.list("written [[bot]], in double brackets"))?.unwrap_or_default();
    let Entrants { bots, excluded, skipped, roster } =
        entries::read(&top, &folder, draft.sandbox.is_on(), bots::read_all(&tables, &folder)?)?;
    if bots.len() < 2 && !excluded.is_empty() {
        return Err(prepare::too_few_bots(&excluded));
    }
    if bots.len() < 2 {
        let problem = format!("a tournament needs at least two bots, and this has {}", bots.len());
        let span = tables.first().map_or(0..0, Field::span);
        return Err(source.error(span, &problem, "add a line [[bot]], and under it builtin = \"parity\""));
    }
    let panel = top.read("panel", |field| schedule::read_panel(field, &bots))?;
    let mut settings = Settings { excluded, skipped, roster, ..Draft { panel, ..draft }.resolve(bots)? };
    top.read("anchor", |field| {
        let name = field.text()?;
        settings.set_anchor(name).map_err(|advice| field.error(&format!("there is no bot named {name}"), &advice))
    })?;
    Ok(settings)
}

fn read_seed(field: Field<'_>) -> Result<Untrusted> {
    match field.scalar()?.trim() {
        "" => Err(field.error("the seed is empty", "leave `seed` out for a random one")),
        seed => Ok(seed.into()),
    }
}
