//! Reading a tournament file.

use std::path::Path;

use super::command::absolute_folder;
use super::run::{NewRun, RunChoices};
use super::schedule::{ScheduleChoices, read_panel};
use super::source::Source;
use super::table::{Field, Table};
use super::{bots, entries, keys};
use crate::error::Result;
use crate::prepare;
use crate::spec::{Lineup, MAX_GAMES, Mode};
use crate::system::RealPath;
use crate::text::Untrusted;

pub(super) const MAX_FILE_KIB: u64 = 4096;

/// Reads the file. What the flags choose overrides what the file says.
pub fn load(path: &Path, flags: RunChoices, schedule_flags: ScheduleChoices) -> Result<NewRun> {
    let TournamentFile { choices, lineup, schedule, anchor } = read(path, flags, schedule_flags)?;
    let mode = Mode::Tournament(schedule.resolve(&lineup.bots.raw)?);
    let mut new = choices.resolve(lineup, mode)?;
    new.run.default_anchor = anchor;
    Ok(new)
}

/// Only the conditions and the bots, for a command that does not play the file's schedule.
pub fn load_lineup(path: &Path, flags: RunChoices) -> Result<(RunChoices, Lineup)> {
    let file = read(path, flags, ScheduleChoices::default())?;
    Ok((file.choices, file.lineup))
}

struct TournamentFile {
    choices: RunChoices,
    lineup: Lineup,
    schedule: ScheduleChoices,
    anchor: Option<Untrusted>,
}

fn read(path: &Path, flags: RunChoices, schedule_flags: ScheduleChoices) -> Result<TournamentFile> {
    let source = Source::read(path, MAX_FILE_KIB)?;
    let document = source.parse()?;
    let top = Table::new(&source, &document, keys::TOP)?;
    let stem = path.file_stem().map(|stem| stem.to_string_lossy().into_owned().into());
    let folder = absolute_folder(path.parent().unwrap_or(Path::new("")))?;
    let choices = RunChoices {
        name: flags.name.or(top.read("name", bots::read_name)?).or(stem),
        seed: flags.seed.or(top.read("seed", read_seed)?),
        conditions: flags.conditions.fill_from(&top, &folder, MAX_GAMES)?,
        // The path is stored as JSON, which holds only UTF-8.
        file: path.real_path().ok().filter(|path| path.to_str().is_some()),
        ..flags
    };
    let mut schedule = schedule_flags.fill_from(&top)?;

    let tables = top.read("bot", |field| field.list("written [[bot]], in double brackets"))?.unwrap_or_default();
    let listed = bots::read_all(&tables, &folder)?;
    let lineup = entries::read(&top, &folder, choices.conditions.is_sandboxed(), listed)?;
    if lineup.bots.len() < 2 && !lineup.excluded.is_empty() {
        return Err(prepare::too_few_bots(&lineup.excluded));
    }
    if lineup.bots.len() < 2 {
        let problem = format!("a tournament needs at least two bots, and this has {}", lineup.bots.len());
        let span = tables.first().map_or(0..0, Field::span);
        return Err(source.error(span, &problem, "add a line [[bot]], and under it builtin = \"parity\""));
    }
    schedule.panel = top.read("panel", |field| read_panel(field, &lineup.bots.raw))?.unwrap_or_default();
    let anchor = top.read("anchor", |field| {
        let name = field.text()?;
        lineup.anchor_named(name).map_err(|advice| field.error(&format!("there is no bot named {name}"), &advice))
    })?;
    Ok(TournamentFile { choices, lineup, schedule, anchor })
}

fn read_seed(field: Field<'_>) -> Result<Untrusted> {
    match field.scalar()?.trim() {
        "" => Err(field.error("the seed is empty", "leave `seed` out for a random one")),
        seed => Ok(seed.into()),
    }
}
