//! Records what a shooter knows of the opponent's board.

use std::fmt;

use prefetch_index::prefetch_index;
use serde::de::{self, DeserializeSeed, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Cell, MAX_SIDE, Rules};

/// What a shooter knows of one cell. The discriminant is its character in the protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Mark {
    /// Not shot, so a legal target.
    Open = b'.',
    /// Shot, and empty.
    Miss = b'o',
    /// A hit.
    Hit = b'x',
    /// A hit that the announcements show to be on a sunk ship.
    Sunk = b'#',
    /// Shot in this volley; the result is not yet told.
    Pending = b'?',
}

/// Maps a character to its mark. A table is faster than a `match`, whose branches would often be mispredicted.
static MARKS: [Option<Mark>; 256] = {
    let mut table = [None; 256];
    let mut index = 0;
    let marks = [Mark::Open, Mark::Miss, Mark::Hit, Mark::Sunk, Mark::Pending];
    while index < marks.len() {
        table[marks[index] as usize] = Some(marks[index]);
        index += 1;
    }
    table
};

/// A [`Mark`] for each cell of a board. As JSON it is one string a row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chart {
    rows: usize,
    columns: usize,
    /// The marks are stored as protocol characters, because every turn sends them. Cells off the board are zero.
    text: [[u8; MAX_SIDE]; MAX_SIDE],
}

impl Chart {
    pub(crate) fn new(rules: &Rules) -> Chart {
        let mut chart = Chart { rows: rules.rows, columns: rules.columns, ..Chart::default() };
        for cell in rules.cells() {
            chart.set(cell, Mark::Open);
        }
        chart
    }

    /// What is known of a cell; `None` off the board.
    #[inline]
    pub fn get(&self, cell: Cell) -> Option<Mark> {
        MARKS[usize::from(self.text[cell.row()][cell.column()])]
    }

    /// Whether a cell is on the board and not yet shot.
    #[inline]
    pub fn is_open(&self, cell: Cell) -> bool {
        self.text[cell.row()][cell.column()] == Mark::Open as u8
    }

    /// The cells with this mark, row by row.
    pub fn cells(&self, mark: Mark) -> impl Iterator<Item = Cell> + Clone {
        Cell::grid(self.rows, self.columns).filter(move |cell| self.text[cell.row()][cell.column()] == mark as u8)
    }

    pub(crate) fn set(&mut self, cell: Cell, mark: Mark) {
        self.text[cell.row()][cell.column()] = mark as u8;
    }

    /// Works like `clone_from`, but saves time by skipping the rows that neither chart uses.
    pub(crate) fn copy_from(&mut self, other: &Chart) {
        let rows = self.rows.max(other.rows);
        self.text[..rows].copy_from_slice(&other.text[..rows]);
        self.rows = other.rows;
        self.columns = other.columns;
    }

    #[inline]
    pub(crate) fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.text[cell.row()][..], cell.column());
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.text[..self.rows].iter().map(|row| &row[..self.columns])
    }

    pub(crate) fn clear(&mut self) {
        self.text[..self.rows].fill([0; MAX_SIDE]);
        self.rows = 0;
        self.columns = 0;
    }

    /// Returns `None` if the row does not fit, or has a character that is not a mark.
    #[inline]
    pub(crate) fn push_row(&mut self, row: &[u8]) -> Option<()> {
        let are_marks = row.iter().all(|&byte| MARKS[usize::from(byte)].is_some());
        if !are_marks || (self.rows > 0 && row.len() != self.columns) {
            return None;
        }
        self.text.get_mut(self.rows)?.get_mut(..row.len())?.copy_from_slice(row);
        self.rows += 1;
        self.columns = row.len();
        Some(())
    }
}

impl Serialize for Chart {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows().map(|row| str::from_utf8(row).unwrap_or_default()))
    }
}

impl<'de> Deserialize<'de> for Chart {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Chart, D::Error> {
        let mut chart = Chart::default();
        deserializer.deserialize_seq(RowsVisitor(&mut chart))?;
        Ok(chart)
    }
}

/// Reads rows straight into a chart, with no string allocated for each.
struct RowsVisitor<'a>(&'a mut Chart);

impl<'de> DeserializeSeed<'de> for RowsVisitor<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for RowsVisitor<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("up to 26 rows of equal length, made of the characters .ox#?")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<(), A::Error> {
        while rows.next_element_seed(RowsVisitor(self.0))?.is_some() {}
        Ok(())
    }

    fn visit_str<E: de::Error>(self, row: &str) -> Result<(), E> {
        self.0.push_row(row.as_bytes()).ok_or_else(|| E::invalid_value(de::Unexpected::Str(row), &self))
    }
}
