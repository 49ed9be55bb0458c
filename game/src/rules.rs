//! A rule set is written as a [`RulesDraft`], and becomes [`Rules`] once it is validated.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Cell, MAX_SIDE, Preset, random_fleet};

const MAX_SHIPS: usize = 26;
/// This limit keeps the longest possible message under the protocol's 64 KiB.
const MAX_NAME_LENGTH: usize = 32;

/// One ship of the fleet that both sides place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Ship {
    /// Unique in the fleet; lower-case letters, digits and hyphens.
    pub name: Arc<str>,
    /// The number of cells.
    pub length: usize,
}

impl Ship {
    /// A ship with a name of its own.
    pub fn new(name: &str, length: usize) -> Ship {
        Ship { name: name.into(), length }
    }

    /// Makes ships of these lengths. The lengths 5, 4, 3, 3, 2 get the classic names, and others `ship-1` and so on.
    pub fn from_lengths(lengths: &[usize]) -> Vec<Ship> {
        const CLASSIC: [&str; 5] = ["carrier", "battleship", "cruiser", "submarine", "destroyer"];
        let name = |index: usize| match lengths {
            [5, 4, 3, 3, 2] => CLASSIC[index].to_owned(),
            _ => format!("ship-{}", index + 1),
        };
        lengths.iter().enumerate().map(|(index, &length)| Ship::new(&name(index), length)).collect()
    }
}

/// How close two ships may lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Touching {
    /// Side by side, as long as they do not overlap.
    Allowed,
    /// They may meet at a corner only.
    Corners,
    /// Not even at a corner.
    Never,
}

/// What a shooter is told. Each level includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Announce {
    /// Hit or miss only.
    None,
    /// The sinking shot gives the ship's name and length.
    Sunk,
    /// The sinking shot also gives the ship's cells.
    Wreck,
    /// Every hit gives the ship's name and length.
    Hits,
}

/// Rules as someone wrote them. Start from [`Preset::draft`], and finish with [`RulesDraft::validate`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
#[cfg_attr(test, schemars(rename = "Rules", description = "The rules of a game."))]
pub struct RulesDraft {
    /// From 2 to 26.
    pub rows: usize,
    /// From 2 to 26.
    pub columns: usize,
    /// From 1 to 26 ships.
    pub ships: Vec<Ship>,
    /// How close two ships may lie.
    pub touching: Touching,
    /// What a shooter is told.
    pub announce: Announce,
    /// A side that hits shoots again.
    pub extra_shot_on_hit: bool,
    /// A turn is a volley of one shot for each own ship afloat.
    pub salvo: bool,
    /// The end of a game shows the opponent's fleet.
    pub reveal_fleets: bool,
}

/// Why a [`RulesDraft`] cannot be played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    /// Too few or too many rows.
    #[error("a board has 2 to 26 rows, not {0}")]
    Rows(usize),
    /// Too few or too many columns.
    #[error("a board has 2 to 26 columns, not {0}")]
    Columns(usize),
    /// Too few or too many ships.
    #[error("a fleet has 1 to 26 ships, not {0}")]
    ShipCount(usize),
    /// A name that bots could not match as plain text.
    #[error("{0:?} cannot name a ship: use 1 to 32 lower-case letters, digits and hyphens")]
    ShipName(String),
    /// Two ships of one name.
    #[error("two ships are named {0}: give each its own name")]
    DuplicateShip(String),
    /// A ship of no length, or one that fits neither way.
    #[error("{} has length {}, but a ship on this board has length 1 to {longest}", ship.name, ship.length)]
    #[non_exhaustive]
    ShipLength {
        /// The ship.
        ship: Ship,
        /// The board's longer side.
        longest: usize,
    },
    /// The two rules contradict each other.
    #[error("salvo and extra_shot_on_hit cannot be combined: turn one of them off")]
    SalvoWithExtraShot,
    /// Drawing a random fleet would take too long, or for ever.
    #[error("the fleet is too crowded to place at random: use a larger board, or fewer or shorter ships")]
    Crowded,
}

impl RulesDraft {
    /// Checks that these rules can be played.
    pub fn validate(self) -> Result<Rules, RulesError> {
        if !(2..=MAX_SIDE).contains(&self.rows) {
            return Err(RulesError::Rows(self.rows));
        }
        if !(2..=MAX_SIDE).contains(&self.columns) {
            return Err(RulesError::Columns(self.columns));
        }
        if self.salvo && self.extra_shot_on_hit {
            return Err(RulesError::SalvoWithExtraShot);
        }
        self.check_ships()?;
        let rules = Rules(Arc::new(self));
        if random_fleet::is_too_crowded(&rules) {
            return Err(RulesError::Crowded);
        }
        Ok(rules)
    }

    fn check_ships(&self) -> Result<(), RulesError> {
        if !(1..=MAX_SHIPS).contains(&self.ships.len()) {
            return Err(RulesError::ShipCount(self.ships.len()));
        }
        let longest = self.rows.max(self.columns);
        for (index, ship) in self.ships.iter().enumerate() {
            let plain = ship.name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
            if !plain || !(1..=MAX_NAME_LENGTH).contains(&ship.name.len()) {
                return Err(RulesError::ShipName(ship.name.to_string()));
            }
            if self.ships[..index].iter().any(|earlier| earlier.name == ship.name) {
                return Err(RulesError::DuplicateShip(ship.name.to_string()));
            }
            if !(1..=longest).contains(&ship.length) {
                return Err(RulesError::ShipLength { ship: ship.clone(), longest });
            }
        }
        Ok(())
    }
}

/// Rules that can be played. They are cheap to clone, and have the fields of a [`RulesDraft`], such as `rules.rows`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "RulesDraft")]
pub struct Rules(Arc<RulesDraft>);

impl Rules {
    /// 10x10 with ships of 5, 4, 3, 3 and 2 cells.
    pub fn classic() -> Rules {
        Rules(Arc::new(Preset::Classic.draft(10, 10)))
    }

    /// Whether a cell is on the board.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        cell.row() < self.rows && cell.column() < self.columns
    }

    /// Every cell of the board, row by row.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + Clone + use<> {
        Cell::grid(self.rows, self.columns)
    }

    /// The bottom-right cell.
    pub fn last_cell(&self) -> Cell {
        Cell::at(self.rows - 1, self.columns - 1)
    }
}

impl std::ops::Deref for Rules {
    type Target = RulesDraft;

    #[inline]
    fn deref(&self) -> &RulesDraft {
        &self.0
    }
}

impl TryFrom<RulesDraft> for Rules {
    type Error = RulesError;

    fn try_from(draft: RulesDraft) -> Result<Rules, RulesError> {
        draft.validate()
    }
}
