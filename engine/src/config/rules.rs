//! The `[rules]` table and its flags.

use referee_game::{Announce, Preset, Rules, RulesError, Ship, Touching};

use super::table::{Field, Table, choose};
use crate::error::Result;

pub(super) const KEYS: &[&str] =
    &["preset", "rows", "columns", "ships", "touching", "announce", "extra_shot_on_hit", "salvo", "reveal_fleets"];

pub const TOUCHING_NAMES: &[(&str, Touching)] =
    &[("allowed", Touching::Allowed), ("corners", Touching::Corners), ("never", Touching::Never)];
pub const ANNOUNCE_NAMES: &[(&str, Announce)] =
    &[("none", Announce::None), ("sunk", Announce::Sunk), ("wreck", Announce::Wreck), ("hits", Announce::Hits)];

/// An alias, so that clap takes the list as one value.
type Ships = Vec<Ship>;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Rules")]
pub struct RuleChoices {
    /// The rules to start from: classic, salvo, russian or scaled [default: classic]
    #[arg(long, value_name = "NAME", value_parser = |text: &str| choose(text, Preset::NAMED))]
    preset: Option<Preset>,
    /// A square board; without --preset, with the scaled fleet
    #[arg(long, value_name = "N", conflicts_with_all = ["rows", "columns"])]
    size: Option<usize>,
    /// From 2 to 26 [default: 10]
    #[arg(long, value_name = "N")]
    rows: Option<usize>,
    /// From 2 to 26 [default: 10]
    #[arg(long, value_name = "N")]
    columns: Option<usize>,
    /// The fleet, such as 5,4,3,3,2
    #[arg(long, value_name = "LENGTHS", value_parser = parse_lengths)]
    ships: Option<Ships>,
    /// How close ships may lie: allowed, corners or never
    #[arg(long, value_name = "RULE", value_parser = |text: &str| choose(text, TOUCHING_NAMES))]
    touching: Option<Touching>,
    /// What a shooter is told: none, sunk, wreck or hits
    #[arg(long, value_name = "LEVEL", value_parser = |text: &str| choose(text, ANNOUNCE_NAMES))]
    announce: Option<Announce>,
    /// A hit earns another shot
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    extra_shot_on_hit: Option<bool>,
    /// A turn is one shot for each own ship afloat
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    salvo: Option<bool>,
    /// Show each bot its opponent's fleet after a game [default: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    reveal_fleets: Option<bool>,
}

impl RuleChoices {
    pub(super) fn read(table: &Table<'_>) -> Result<RuleChoices> {
        Ok(RuleChoices {
            preset: table.choice("preset", Preset::NAMED)?,
            size: None,
            rows: table.number("rows", 2..=26)?,
            columns: table.number("columns", 2..=26)?,
            ships: table.get("ships").map(read_ships).transpose()?,
            touching: table.choice("touching", TOUCHING_NAMES)?,
            announce: table.choice("announce", ANNOUNCE_NAMES)?,
            extra_shot_on_hit: table.flag("extra_shot_on_hit")?,
            salvo: table.flag("salvo")?,
            reveal_fleets: table.flag("reveal_fleets")?,
        })
    }

    pub(super) fn or(self, base: RuleChoices) -> RuleChoices {
        RuleChoices {
            preset: self.preset.or(base.preset),
            size: self.size.or(base.size),
            rows: self.rows.or(base.rows),
            columns: self.columns.or(base.columns),
            ships: self.ships.or(base.ships),
            touching: self.touching.or(base.touching),
            announce: self.announce.or(base.announce),
            extra_shot_on_hit: self.extra_shot_on_hit.or(base.extra_shot_on_hit),
            salvo: self.salvo.or(base.salvo),
            reveal_fleets: self.reveal_fleets.or(base.reveal_fleets),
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
pub(super) fn culprit<'a>(table: &Table<'a>, error: &RulesError) -> Option<Field<'a>> {
    let suspects: &[&str] = match error {
        RulesError::SalvoWithExtraShot => &["extra_shot_on_hit", "salvo"],
        _ => &["ships", "rows", "columns", "touching", "preset"],
    };
    suspects.iter().find_map(|key| table.get(key))
}

fn read_ships(field: Field<'_>) -> Result<Ships> {
    let items = field.list("a list of lengths, such as [5, 4, 3, 3, 2]")?;
    if !items.iter().any(Field::is_table) {
        let lengths: Vec<usize> = items.iter().map(|item| item.number(1..=26)).collect::<Result<_>>()?;
        return Ok(Ship::from_lengths(&lengths));
    }
    let read = |item: &Field<'_>| {
        let ship = item.table(&["name", "length"])?;
        match (ship.text("name")?, ship.number("length", 1..=26)?) {
            (Some(name), Some(length)) => Ok(Ship::new(name.trim(), length)),
            _ => Err(item.error("a ship needs a name and a length", r#"write { name = "carrier", length = 5 }"#)),
        }
    };
    items.iter().map(read).collect()
}

fn parse_lengths(text: &str) -> Result<Ships, &'static str> {
    let lengths: Result<Vec<usize>, _> =
        text.trim_matches(['[', ']']).split(',').map(|length| length.trim().parse()).collect();
    lengths.map(|lengths| Ship::from_lengths(&lengths)).map_err(|_| "give the lengths with commas, such as 5,4,3,3,2")
}
