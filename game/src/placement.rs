//! Where one ship lies.

use serde::{Deserialize, Serialize};

use crate::{Cell, MAX_SIDE, Rules, Touching};

/// The way a ship runs from its top-left cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// To the right.
    Horizontal,
    /// Downwards.
    Vertical,
}

impl Direction {
    /// Reads `horizontal`, `vertical`, `h` or `v`, in any letter case.
    pub fn parse(text: &str) -> Option<Direction> {
        match text.trim().to_ascii_lowercase().as_str() {
            "h" | "horizontal" => Some(Direction::Horizontal),
            "v" | "vertical" => Some(Direction::Vertical),
            _ => None,
        }
    }
}

/// A straight run of cells. It may be illegal, as only [`crate::FleetBuilder`] checks it against the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Placement {
    /// The top-left cell.
    pub at: Cell,
    /// The way it runs.
    pub direction: Direction,
    /// The number of cells.
    pub length: usize,
}

impl Placement {
    /// Lists every placement of a ship of this length on the empty board, each once.
    pub fn all(rules: &Rules, length: usize) -> impl Iterator<Item = Placement> + use<> {
        let all = PlacementIndex::new(rules, length);
        (0..all.count()).map(move |index| all.nth(index))
    }

    /// Lists the ship's cells from the top-left one, and stops at the edge of the largest possible board.
    #[inline]
    pub fn cells(self) -> impl Iterator<Item = Cell> + Clone {
        (0..self.length as isize).map_while(move |step| match self.direction {
            Direction::Horizontal => self.at.offset(0, step),
            Direction::Vertical => self.at.offset(step, 0),
        })
    }

    /// Whether the ship lies on this cell.
    #[inline]
    pub fn covers(self, cell: Cell) -> bool {
        let (bottom, right) = self.end();
        (self.at.row()..bottom).contains(&cell.row()) && (self.at.column()..right).contains(&cell.column())
    }

    /// Whether the whole ship is on the board.
    pub fn fits(self, rules: &Rules) -> bool {
        let (bottom, right) = self.end();
        bottom <= rules.rows && right <= rules.columns
    }

    /// Whether the two ships overlap, or lie closer than the rule allows.
    #[inline]
    pub fn clashes(self, other: Placement, touching: Touching) -> bool {
        let (bottom, right) = self.end();
        let (other_bottom, other_right) = other.end();
        // Along each axis, the distance is 0 if the ships share a row or column, and 1 if they are adjacent.
        let steps = |start: usize, end: usize| (start + 1).saturating_sub(end);
        let down = steps(self.at.row().max(other.at.row()), bottom.min(other_bottom));
        let across = steps(self.at.column().max(other.at.column()), right.min(other_right));
        match touching {
            Touching::Allowed => down + across == 0,
            Touching::Corners => down + across <= 1,
            Touching::Never => down.max(across) <= 1,
        }
    }

    /// Returns the first row below the ship and the first column to its right.
    #[inline]
    fn end(self) -> (usize, usize) {
        let length = self.length.min(MAX_SIDE + 1);
        match self.direction {
            Direction::Horizontal => (self.at.row() + 1, self.at.column() + length),
            Direction::Vertical => (self.at.row() + length, self.at.column() + 1),
        }
    }
}

/// Numbers one ship's placements, horizontal ones first, so that one can be drawn without listing them all.
#[derive(Clone, Copy)]
pub(crate) struct PlacementIndex {
    length: usize,
    columns: usize,
    starts_in_row: usize,
    horizontal: usize,
    vertical: usize,
}

impl PlacementIndex {
    pub(crate) fn new(rules: &Rules, length: usize) -> PlacementIndex {
        let starts = |side: usize| if length == 0 { 0 } else { (side + 1).saturating_sub(length) };
        PlacementIndex {
            length,
            columns: rules.columns,
            starts_in_row: starts(rules.columns),
            horizontal: rules.rows * starts(rules.columns),
            vertical: if length == 1 { 0 } else { starts(rules.rows) * rules.columns },
        }
    }

    pub(crate) fn count(self) -> usize {
        self.horizontal + self.vertical
    }

    #[inline]
    pub(crate) fn nth(self, index: usize) -> Placement {
        // A drawn ship runs either way at random, so a branch here would be mispredicted half the time.
        let (direction, index, width) = std::hint::select_unpredictable(
            index < self.horizontal,
            (Direction::Horizontal, index, self.starts_in_row),
            (Direction::Vertical, index.wrapping_sub(self.horizontal), self.columns),
        );
        Placement { at: Cell::at(index / width, index % width), direction, length: self.length }
    }
}
