//! The two sides of a game, and a container with one value for each.

use std::ops::{Index, IndexMut, Not};

use serde::{Deserialize, Serialize};

/// One of the two players. `!side` is the other one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Shoots first.
    First,
    /// Shoots second.
    Second,
}

impl Side {
    /// Both sides, in shooting order.
    pub const BOTH: [Side; 2] = [Side::First, Side::Second];

    /// 0 for the first side, 1 for the second.
    pub fn index(self) -> usize {
        self as usize
    }
}

impl Not for Side {
    type Output = Side;

    fn not(self) -> Side {
        match self {
            Side::First => Side::Second,
            Side::Second => Side::First,
        }
    }
}

/// One value for each [`Side`]. As JSON it is an array of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BySide<T>(pub [T; 2]);

impl<T> BySide<T> {
    /// Pairs two values, in shooting order.
    pub fn new(first: T, second: T) -> Self {
        BySide([first, second])
    }

    /// Makes each side's value.
    pub fn from_fn(make: impl FnMut(Side) -> T) -> Self {
        BySide(Side::BOTH.map(make))
    }

    /// Converts both values.
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> BySide<U> {
        BySide(self.0.map(convert))
    }
}

impl<T> Index<Side> for BySide<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self.0[side.index()]
    }
}

impl<T> IndexMut<Side> for BySide<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self.0[side.index()]
    }
}
