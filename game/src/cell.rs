//! A cell of the board and its name.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The most rows or columns that a board can have: one for each letter.
pub const MAX_SIDE: usize = 26;

/// A cell, named by column letter and row number: `B3` is row 2, column 1, counting from zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    row: u8,
    column: u8,
}

/// Why a text names no cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CellError {
    /// It is not letters followed by digits.
    #[error("a cell is a column letter and a row number, such as B3")]
    Malformed,
    /// It has the right form, but no board has such a cell: `A0`, `B99`, `AA1`.
    #[error("no board has such a cell: columns run from A to Z, and rows from 1 to 26")]
    OffEveryBoard,
}

impl Cell {
    /// The top-left cell.
    pub const A1: Cell = Cell { row: 0, column: 0 };

    /// The cell at a row and column counted from zero, if any board has it.
    #[inline]
    pub fn new(row: usize, column: usize) -> Option<Cell> {
        (row < MAX_SIDE && column < MAX_SIDE).then(|| Cell::at(row, column))
    }

    /// Checks the range only in debug builds, so it is for callers whose coordinates are known to be on a board.
    #[inline]
    pub(crate) fn at(row: usize, column: usize) -> Cell {
        debug_assert!(row < MAX_SIDE && column < MAX_SIDE);
        Cell { row: row as u8, column: column as u8 }
    }

    /// Lists every cell of a board of this size, row by row.
    pub(crate) fn grid(rows: usize, columns: usize) -> impl Iterator<Item = Cell> + Clone {
        (0..rows).flat_map(move |row| (0..columns).map(move |column| Cell::at(row, column)))
    }

    /// The row, from zero.
    #[inline]
    pub fn row(self) -> usize {
        self.row.into()
    }

    /// The column, from zero.
    #[inline]
    pub fn column(self) -> usize {
        self.column.into()
    }

    /// The cell that is `down` rows below and `right` columns to the right, if any board has it.
    #[inline]
    pub fn offset(self, down: isize, right: isize) -> Option<Cell> {
        Cell::new(self.row().checked_add_signed(down)?, self.column().checked_add_signed(right)?)
    }

    /// Writes into a buffer to avoid allocating, because every message holds several cell names.
    fn write_name(self, buffer: &mut [u8; 3]) -> &str {
        let letter = b'A' + self.column;
        let number = self.row + 1;
        let length = if number < 10 {
            *buffer = [letter, b'0' + number, 0];
            2
        } else {
            *buffer = [letter, b'0' + number / 10, b'0' + number % 10];
            3
        };
        str::from_utf8(&buffer[..length]).unwrap_or_default()
    }
}

impl FromStr for Cell {
    type Err = CellError;

    /// Accepts either letter case, and spaces around the letter and the number.
    fn from_str(text: &str) -> Result<Cell, CellError> {
        let text = text.trim_ascii();
        let letter_count = text.bytes().take_while(u8::is_ascii_alphabetic).count();
        let (letters, digits) = text.split_at(letter_count);
        let digits = digits.trim_ascii();
        if letters.is_empty() || digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(CellError::Malformed);
        }
        let row = digits.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let &[letter] = letters.as_bytes() else { return Err(CellError::OffEveryBoard) };
        let column = usize::from(letter.to_ascii_uppercase() - b'A');
        row.and_then(|row| Cell::new(row, column)).ok_or(CellError::OffEveryBoard)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.write_name(&mut [0; 3]))
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.write_name(&mut [0; 3]))
    }
}

impl<'de> Deserialize<'de> for Cell {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Cell, D::Error> {
        struct CellVisitor;

        impl de::Visitor<'_> for CellVisitor {
            type Value = Cell;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a cell such as \"B3\"")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Cell, E> {
                text.parse().map_err(E::custom)
            }
        }

        deserializer.deserialize_str(CellVisitor)
    }
}
