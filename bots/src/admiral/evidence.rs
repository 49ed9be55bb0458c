//! Tracks which placements are still possible for each ship, without regard to the other ships.
//!
//! The order of the reports matters. A sinking means that the ship's other cells were hit earlier, and a plain hit
//! means that the ship still had a cell left.

use referee_game::protocol::Report;
use referee_game::{Announce, ShotResult};

use super::bitboard::Bitboard;
use super::placement_table::{PlacementId, PlacementInfo, PlacementTable};

pub(super) struct Evidence<const W: usize> {
    pub(super) hits: Bitboard<W>,
    /// Each ship that a report has named is listed with its possible placements.
    pub(super) named: Vec<(usize, Vec<PlacementId>)>,
    /// Bit `i` is set if no report has named ship `i`.
    pub(super) unnamed: u32,
    /// For each class, these are the possible placements of its unnamed ships.
    pub(super) possible: Vec<Vec<PlacementId>>,
}

impl<const W: usize> Evidence<W> {
    pub(super) fn new(table: &PlacementTable<W>) -> Self {
        Evidence {
            hits: Bitboard::EMPTY,
            named: Vec::new(),
            unnamed: (1 << table.rules.ships.len()) - 1,
            possible: table.classes.iter().map(|class| class.placements.clone().collect()).collect(),
        }
    }

    pub(super) fn learn(&mut self, table: &PlacementTable<W>, report: &Report) {
        let Some(cell) = table.cell_index(report.cell) else { return };
        if report.result == ShotResult::Miss {
            self.retain(table, |_, placement| !placement.cells.has(cell));
            return;
        }
        self.hits.insert(cell);
        let hit_ship = table.rules.ships.iter().position(|ship| Some(&ship.name) == report.ship.as_ref());
        if let Some(ship) = hit_ship {
            self.mark_named(table, ship);
        }
        let hits = self.hits;
        let silent = table.rules.announce == Announce::None;
        let sunk_cells: Bitboard<W> = report.cells.iter().filter_map(|&cell| table.cell_index(cell)).collect();
        self.retain(table, |ship, placement| {
            if placement.cells.has(cell) {
                let finished = (placement.cells - hits).is_empty();
                ship == hit_ship
                    && (silent || finished == (report.result == ShotResult::Sunk))
                    && (sunk_cells.is_empty() || sunk_cells == placement.cells)
            } else {
                !placement.margin.has(cell) && (hit_ship.is_none() || ship != hit_ship)
            }
        });
    }

    fn mark_named(&mut self, table: &PlacementTable<W>, ship: usize) {
        let is_named = self.unnamed & (1 << ship) == 0;
        if is_named {
            return;
        }
        self.unnamed ^= 1 << ship;
        let class = table.class_of(ship);
        self.named.push((ship, self.possible[class].clone()));
        if self.unnamed & table.classes[class].ships == 0 {
            self.possible[class].clear();
        }
    }

    /// Keeps only the placements that pass `test`, which also gets the ship's index if the ship is named.
    fn retain(&mut self, table: &PlacementTable<W>, test: impl Fn(Option<usize>, &PlacementInfo<W>) -> bool) {
        for (ship, placements) in &mut self.named {
            placements.retain(|&id| test(Some(*ship), &table.placements[id]));
        }
        for placements in &mut self.possible {
            placements.retain(|&id| test(None, &table.placements[id]));
        }
    }
}
