//! A bitboard stores a set of cells as one bit for each cell.

use std::ops::{BitAnd, BitOr, Sub};

/// Cells are numbered row by row. `W` words hold a board of up to 64·`W` cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Bitboard<const W: usize>([u64; W]);

impl<const W: usize> Bitboard<W> {
    pub(super) const EMPTY: Self = Bitboard([0; W]);

    pub(super) fn has(&self, cell: usize) -> bool {
        (self.0[cell / 64] >> (cell % 64)) & 1 == 1
    }

    pub(super) fn insert(&mut self, cell: usize) {
        self.0[cell / 64] |= 1 << (cell % 64);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        !(*self & *other).is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub(super) fn iter(mut self) -> impl Iterator<Item = usize> {
        let mut index = 0;
        std::iter::from_fn(move || {
            while *self.0.get(index)? == 0 {
                index += 1;
            }
            let word = self.0[index];
            // This clears the lowest bit that is set.
            self.0[index] &= word - 1;
            Some(index * 64 + word.trailing_zeros() as usize)
        })
    }

    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Bitboard(std::array::from_fn(|index| combine(self.0[index], other.0[index])))
    }
}

impl<const W: usize> BitAnd for Bitboard<W> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl<const W: usize> BitOr for Bitboard<W> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl<const W: usize> Sub for Bitboard<W> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}

impl<const W: usize> FromIterator<usize> for Bitboard<W> {
    fn from_iter<I: IntoIterator<Item = usize>>(cells: I) -> Self {
        let mut bitboard = Bitboard::EMPTY;
        for cell in cells {
            bitboard.insert(cell);
        }
        bitboard
    }
}
