//! The `[rules]` table.

use referee_game::{Announce, Preset, Rules, RulesError, Ship, Touching};

use super::keys;
use super::table::{Field, Table};
use crate::error::Result;

pub const TOUCHING_NAMES: &[(&str, Touching)] =
    &[("allowed", Touching::Allowed), ("corners", Touching::Corners), ("never", Touching::Never)];
pub const ANNOUNCE_NAMES: &[(&str, Announce)] =
    &[("none", Announce::None), ("sunk", Announce::Sunk), ("wreck", Announce::Wreck), ("hits", Announce::Hits)];

#[derive(Clone, Debug, Default)]
pub struct RuleChoices {
    pub preset: Option<Preset>,
    /// The number of rows and of columns, for a square board.
    pub size: Option<usize>,
    pub rows: Option<usize>,
    pub columns: Option<usize>,
    pub ships: Option<Vec<Ship>>,
    pub touching: Option<Touching>,
    pub announce: Option<Announce>,
    pub extra_shot_on_hit: Option<bool>,
    pub salvo: Option<bool>,
    pub reveal_fleets: Option<bool>,
}

impl RuleChoices {
    /// Takes from the file's `[rules]` whatever the flags have not chosen.
    pub(super) fn fill_from_file(self, top: &Table<'_>) -> Result<RuleChoices> {
        let table = top.table("rules", keys::RULES)?;
        let choices = self.fill_from(&table)?;
        // Point at a line only if the file would have the same error without the flags.
        if let Err(error) = choices.resolve()
            && RuleChoices::default().fill_from(&table)?.resolve().as_ref() == Err(&error)
            && let Some(field) = likely_field(&table, &error)
        {
            return Err(field.error(&error.to_string(), ""));
        }
        Ok(choices)
    }

    fn fill_from(self, table: &Table<'_>) -> Result<RuleChoices> {
        Ok(RuleChoices {
            preset: self.preset.or(table.choice("preset", Preset::NAMED)?),
            size: self.size,
            rows: self.rows.or(table.number("rows", 2..=26)?),
            columns: self.columns.or(table.number("columns", 2..=26)?),
            ships: self.ships.or(table.read("ships", read_ships)?),
            touching: self.touching.or(table.choice("touching", TOUCHING_NAMES)?),
            announce: self.announce.or(table.choice("announce", ANNOUNCE_NAMES)?),
            extra_shot_on_hit: self.extra_shot_on_hit.or(table.flag("extra_shot_on_hit")?),
            salvo: self.salvo.or(table.flag("salvo")?),
            reveal_fleets: self.reveal_fleets.or(table.flag("reveal_fleets")?),
        })
    }

    /// Takes from these rules whatever has not been chosen.
    pub(super) fn like(self, rules: &Rules) -> RuleChoices {
        RuleChoices {
            rows: self.rows.or(Some(rules.rows)),
            columns: self.columns.or(Some(rules.columns)),
            ships: self.ships.or_else(|| Some(rules.ships.to_vec())),
            touching: self.touching.or(Some(rules.touching)),
            announce: self.announce.or(Some(rules.announce)),
            extra_shot_on_hit: self.extra_shot_on_hit.or(Some(rules.extra_shot_on_hit)),
            salvo: self.salvo.or(Some(rules.salvo)),
            reveal_fleets: self.reveal_fleets.or(Some(rules.reveal_fleets)),
            ..self
        }
    }

    pub fn resolve(&self) -> Result<Rules, RulesError> {
        let preset = self.preset.unwrap_or(if self.size.is_some() { Preset::Scaled } else { Preset::Classic });
        let side = |chosen: Option<usize>| self.size.or(chosen).unwrap_or(10);
        let mut draft = preset.draft(side(self.rows), side(self.columns));
        draft.ships = self.ships.clone().unwrap_or(draft.ships);
        draft.touching = self.touching.unwrap_or(draft.touching);
        draft.announce = self.announce.unwrap_or(draft.announce);
        draft.extra_shot_on_hit = self.extra_shot_on_hit.unwrap_or(draft.extra_shot_on_hit);
        draft.salvo = self.salvo.unwrap_or(draft.salvo);
        draft.reveal_fleets = self.reveal_fleets.unwrap_or(draft.reveal_fleets);
        draft.validate()
    }
}

/// The line of the table that most likely caused the error.
fn likely_field<'a>(table: &Table<'a>, error: &RulesError) -> Option<Field<'a>> {
    let likely_keys: &[&str] = match error {
        RulesError::SalvoWithExtraShot => &["extra_shot_on_hit", "salvo"],
        _ => &["ships", "rows", "columns", "touching", "preset"],
    };
    likely_keys.iter().find_map(|key| table.get(key))
}

fn read_ships(field: Field<'_>) -> Result<Vec<Ship>> {
    let items = field.list("a list of lengths, such as [5, 4, 3, 3, 2]")?;
    if !items.iter().any(Field::is_table) {
        let lengths: Vec<usize> = items.iter().map(|item| item.number(1..=26)).collect::<Result<_>>()?;
        return Ok(Ship::from_lengths(&lengths));
    }
    let read = |item: &Field<'_>| {
        let ship = item.table(&["name", "length"])?;
        match (ship.read("name", |name| name.text())?, ship.number("length", 1..=26)?) {
            (Some(name), Some(length)) => Ok(Ship::new(name.trim(), length)),
            _ => Err(item.error("a ship needs a name and a length", r#"write { name = "carrier", length = 5 }"#)),
        }
    };
    items.iter().map(read).collect()
}
