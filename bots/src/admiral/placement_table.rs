//! Lists every placement of every ship once a match, so that later overlap tests are only bit operations.

use std::collections::HashMap;
use std::ops::Range;

use referee_game::{Cell, Direction, Placement, Rules, Touching};

use super::bitboard::Bitboard;

/// There are six sizes of gap between ships: side by side, corner to corner, 1, 2 or 3 empty cells, and more.
pub(super) const GAPS: usize = 6;

/// This is an index into [`PlacementTable::placements`].
pub(super) type PlacementId = usize;

pub(super) struct PlacementInfo<const W: usize> {
    pub(super) cells: Bitboard<W>,
    /// No other ship may use these cells. They are the ship's own, and any neighbours that the rules keep empty.
    pub(super) margin: Bitboard<W>,
    pub(super) class: usize,
    pub(super) placement: Placement,
    /// The top-left cell has the index `first`, and each further cell's index is `step` higher.
    pub(super) first: usize,
    pub(super) step: usize,
    /// These count the rows above and below the ship, and the columns to its left and right.
    pub(super) edge_distances: [usize; 4],
    /// Placements that are mirror images of one another share this id, which is the lowest of theirs.
    pub(super) mirror: PlacementId,
}

impl<const W: usize> PlacementInfo<W> {
    /// Lists the same cells as `cells.iter()`, but faster.
    pub(super) fn cell_indices(&self) -> impl Iterator<Item = usize> + use<W> {
        let first = self.first;
        let step = self.step;
        (0..self.placement.length).map(move |index| first + index * step)
    }
}

/// A class holds the ships of one length, which are interchangeable until a report names one.
pub(super) struct ShipClass {
    pub(super) length: usize,
    /// Bit `i` is set if ship `i` of the rules is in this class.
    pub(super) ships: u32,
    pub(super) placements: Range<PlacementId>,
    /// A search pattern is every `length`-th diagonal. Each cell is on one rising and one falling pattern.
    pub(super) patterns: Vec<[usize; 2]>,
}

pub(super) struct PlacementTable<const W: usize> {
    pub(super) rules: Rules,
    /// A cell's position in this list is its index in a bitboard.
    pub(super) cells: Vec<Cell>,
    /// The class of the longest ships comes first.
    pub(super) classes: Vec<ShipClass>,
    pub(super) placements: Vec<PlacementInfo<W>>,
    /// For each placement, entry `n` holds the cells where another ship would be at gap `n` or closer.
    pub(super) surroundings: Vec<[Bitboard<W>; GAPS - 1]>,
}

impl<const W: usize> PlacementTable<W> {
    pub(super) fn new(rules: &Rules) -> Self {
        let mut lengths: Vec<usize> = rules.ships.iter().map(|ship| ship.length).collect();
        lengths.sort_unstable_by(|a, b| b.cmp(a));
        lengths.dedup();
        let mut table = PlacementTable {
            rules: rules.clone(),
            cells: rules.cells().collect(),
            classes: Vec::new(),
            placements: Vec::new(),
            surroundings: Vec::new(),
        };
        for length in lengths {
            let start = table.placements.len();
            let mut mirrors = HashMap::new();
            for placement in Placement::all(rules, length) {
                table.add(placement, &mut mirrors);
            }
            let ships = rules.ships.iter().enumerate().filter(|(_, ship)| ship.length == length);
            let ships = ships.map(|(index, _)| 1 << index).sum();
            let pattern = |cell: &Cell, slope: usize| (cell.row() * slope + cell.column()) % length;
            let patterns = table.cells.iter().map(|cell| [pattern(cell, 1), length + pattern(cell, length - 1)]);
            let patterns = patterns.collect();
            table.classes.push(ShipClass { length, ships, placements: start..table.placements.len(), patterns });
        }
        table
    }

    pub(super) fn cell_index(&self, cell: Cell) -> Option<usize> {
        self.rules.contains(cell).then(|| cell.row() * self.rules.columns + cell.column())
    }

    pub(super) fn class_of(&self, ship: usize) -> usize {
        self.classes.iter().position(|class| class.ships & (1 << ship) != 0).unwrap_or_default()
    }

    pub(super) fn find(&self, placement: Placement) -> Option<PlacementId> {
        let class = self.classes.iter().find(|class| class.length == placement.length)?;
        class.placements.clone().find(|&id| self.placements[id].placement == placement)
    }

    /// Returns the size of the gap (see [`GAPS`]) to the nearest of `others`, or `None` if `others` is empty.
    pub(super) fn gap(&self, id: PlacementId, others: &Bitboard<W>) -> Option<usize> {
        if others.is_empty() {
            return None;
        }
        Some(self.surroundings[id].iter().filter(|around| !around.overlaps(others)).count())
    }

    fn add(&mut self, placement: Placement, mirrors: &mut HashMap<[(usize, usize); 2], PlacementId>) {
        let first = placement.at;
        let last = placement.cells().last().unwrap_or(first);
        let corner = self.rules.last_cell();
        let edge_distances = [first.row(), corner.row() - last.row(), first.column(), corner.column() - last.column()];
        let around = |down, across| self.around(edge_distances, down, across);
        let surroundings = [around(0, 1) | around(1, 0), around(1, 1), around(2, 2), around(3, 3), around(4, 4)];
        let cells = around(0, 0);
        let margin = match self.rules.touching {
            Touching::Allowed => cells,
            Touching::Corners => surroundings[0],
            Touching::Never => surroundings[1],
        };
        let step = if placement.direction == Direction::Horizontal { 1 } else { self.rules.columns };
        let class = self.classes.len();
        let first = self.cell_index(placement.at).unwrap_or_default();
        let [above, below, left, right] = edge_distances;
        // Mirror images have the same distances to the edges, in another order.
        let mut shape = [(above.min(below), above.max(below)), (left.min(right), left.max(right))];
        if self.rules.rows == self.rules.columns {
            shape.sort_unstable();
        }
        let mirror = *mirrors.entry(shape).or_insert(self.placements.len());
        self.placements.push(PlacementInfo { cells, margin, class, placement, first, step, edge_distances, mirror });
        self.surroundings.push(surroundings);
    }

    /// Returns a placement's cells, extended by `down` rows and `across` columns on each side.
    fn around(&self, [above, below, left, right]: [usize; 4], down: usize, across: usize) -> Bitboard<W> {
        let rows = above.saturating_sub(down)..self.rules.rows - below.saturating_sub(down);
        let columns = left.saturating_sub(across)..self.rules.columns - right.saturating_sub(across);
        rows.flat_map(|row| columns.clone().map(move |column| row * self.rules.columns + column)).collect()
    }
}
