//! Every place where a ship can lie, as bitboards. Made once a match.

use std::collections::HashMap;
use std::ops::Range;

use referee_game::{Cell, Direction, Placement, Rules, Touching};

use super::bits::Bits;

/// How far a place is from other ships: side by side, corner to corner, 1, 2 or 3 cells of water, or more.
pub(super) const GAPS: usize = 6;

/// An index into [`Atlas::places`].
pub(super) type PlaceId = usize;

/// One place for a ship.
pub(super) struct Place<const W: usize> {
    pub(super) cells: Bits<W>,
    /// The cells that no other ship may use.
    pub(super) berth: Bits<W>,
    pub(super) class: usize,
    pub(super) placement: Placement,
    /// The number of its top-left cell, and from each cell to the next.
    pub(super) first: usize,
    pub(super) step: usize,
    /// The rows above and below it, and the columns to its left and right.
    pub(super) margins: [usize; 4],
    /// The first of the places that are mirror images of it.
    pub(super) mirror: PlaceId,
}

impl<const W: usize> Place<W> {
    /// The same as `cells`, but quicker to go through.
    pub(super) fn run(&self) -> impl Iterator<Item = usize> + use<W> {
        let (first, step) = (self.first, self.step);
        (0..self.placement.length).map(move |index| first + index * step)
    }
}

/// The ships of one length, which are interchangeable until one is named.
pub(super) struct Class {
    pub(super) length: usize,
    /// One bit for each, by its index in the rules.
    pub(super) ships: u32,
    pub(super) places: Range<PlaceId>,
    /// For each cell, the two lattices through it. A lattice is every `length`-th diagonal, rising or falling.
    pub(super) lattices: Vec<[usize; 2]>,
}

pub(super) struct Atlas<const W: usize> {
    pub(super) rules: Rules,
    /// Every cell of the board, by its number.
    pub(super) cells: Vec<Cell>,
    /// Longest first.
    pub(super) classes: Vec<Class>,
    pub(super) places: Vec<Place<W>>,
    /// For each place, the cells within each gap but the last.
    pub(super) surroundings: Vec<[Bits<W>; GAPS - 1]>,
}

impl<const W: usize> Atlas<W> {
    pub(super) fn new(rules: &Rules) -> Self {
        let mut lengths: Vec<usize> = rules.ships.iter().map(|ship| ship.length).collect();
        lengths.sort_unstable_by(|a, b| b.cmp(a));
        lengths.dedup();
        let mut atlas = Atlas {
            rules: rules.clone(),
            cells: rules.cells().collect(),
            classes: Vec::new(),
            places: Vec::new(),
            surroundings: Vec::new(),
        };
        for length in lengths {
            let (start, mut mirrors) = (atlas.places.len(), HashMap::new());
            Placement::all(rules, length).for_each(|placement| atlas.add(placement, &mut mirrors));
            let ships = rules.ships.iter().enumerate().filter(|(_, ship)| ship.length == length);
            let ships = ships.map(|(index, _)| 1 << index).sum();
            let lattice = |cell: &Cell, slope: usize| (cell.row() * slope + cell.column()) % length;
            let lattices = atlas.cells.iter().map(|cell| [lattice(cell, 1), length + lattice(cell, length - 1)]);
            let lattices = lattices.collect();
            atlas.classes.push(Class { length, ships, places: start..atlas.places.len(), lattices });
        }
        atlas
    }

    /// A cell's number; `None` off the board.
    pub(super) fn number(&self, cell: Cell) -> Option<usize> {
        self.rules.contains(cell).then(|| cell.row() * self.rules.columns + cell.column())
    }

    /// The class of the rules' ship with this index.
    pub(super) fn class_of(&self, ship: usize) -> usize {
        self.classes.iter().position(|class| class.ships >> ship & 1 == 1).unwrap_or_default()
    }

    pub(super) fn find(&self, placement: Placement) -> Option<PlaceId> {
        let class = self.classes.iter().find(|class| class.length == placement.length)?;
        class.places.clone().find(|&place| self.places[place].placement == placement)
    }

    /// How far a place is from the nearest of these cells; `None` if there are none.
    pub(super) fn gap(&self, place: PlaceId, others: &Bits<W>) -> Option<usize> {
        let clear = self.surroundings[place].iter().filter(|around| !around.meets(others));
        (!others.is_empty()).then(|| clear.count())
    }

    fn add(&mut self, placement: Placement, mirrors: &mut HashMap<[(usize, usize); 2], PlaceId>) {
        let (first, last, corner) =
            (placement.at, placement.cells().last().unwrap_or(placement.at), self.rules.last_cell());
        let margins = [first.row(), corner.row() - last.row(), first.column(), corner.column() - last.column()];
        let around = |down, across| self.around(margins, down, across);
        let surroundings = [around(0, 1) | around(1, 0), around(1, 1), around(2, 2), around(3, 3), around(4, 4)];
        let cells = around(0, 0);
        let berth = match self.rules.touching {
            Touching::Allowed => cells,
            Touching::Corners => surroundings[0],
            Touching::Never => surroundings[1],
        };
        let step = if placement.direction == Direction::Horizontal { 1 } else { self.rules.columns };
        let (class, first) = (self.classes.len(), self.number(placement.at).unwrap_or_default());
        let [above, below, left, right] = margins;
        let mut shape = [(above.min(below), above.max(below)), (left.min(right), left.max(right))];
        if self.rules.rows == self.rules.columns {
            shape.sort_unstable();
        }
        let mirror = *mirrors.entry(shape).or_insert(self.places.len());
        self.places.push(Place { cells, berth, class, placement, first, step, margins, mirror });
        self.surroundings.push(surroundings);
    }

    /// The place's rectangle, grown by so many rows and columns on each side.
    fn around(&self, [above, below, left, right]: [usize; 4], down: usize, across: usize) -> Bits<W> {
        let rows = above.saturating_sub(down)..self.rules.rows - below.saturating_sub(down);
        let columns = left.saturating_sub(across)..self.rules.columns - right.saturating_sub(across);
        rows.flat_map(|row| columns.clone().map(move |column| row * self.rules.columns + column)).collect()
    }
}
