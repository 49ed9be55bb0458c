//! Finishes a ship once it has been hit. `hunt`, `parity` and `density` share this, and `admiral` falls back on it.

use referee_game::protocol::Report;
use referee_game::{Cell, Chart, Mark, Placement, Rules, ShotResult, Touching};

const STEPS: [(isize, isize); 4] = [(0, 1), (0, -1), (1, 0), (-1, 0)];

pub(crate) struct Targeting {
    rules: Rules,
    /// These hits are not known to be on a sunk ship, so they are worth following up.
    pub(crate) unsunk_hits: Vec<Cell>,
    sunk_cells: Vec<Cell>,
}

impl Targeting {
    pub(crate) fn new(rules: &Rules) -> Targeting {
        Targeting { rules: rules.clone(), unsunk_hits: Vec::new(), sunk_cells: Vec::new() }
    }

    pub(crate) fn learn(&mut self, results: &[Report]) {
        for report in results.iter().filter(|report| report.result != ShotResult::Miss) {
            self.unsunk_hits.push(report.cell);
            if report.result == ShotResult::Sunk {
                let sunk = self.sunk_ship_cells(report);
                self.unsunk_hits.retain(|cell| !sunk.contains(cell));
                self.sunk_cells.extend(sunk);
            }
        }
    }

    /// Returns the cells that extend a line of hits or, if there are none, the neighbours of the hits.
    pub(crate) fn targets(&self, chart: &Chart) -> Vec<Cell> {
        let mut line_ends = Vec::new();
        let mut neighbours = Vec::new();
        for hit in &self.unsunk_hits {
            for (down, right) in STEPS {
                let Some(ahead) = hit.offset(down, right).filter(|&cell| self.may_hold_ship(chart, cell)) else {
                    continue;
                };
                let in_line = hit.offset(-down, -right).is_some_and(|behind| self.unsunk_hits.contains(&behind));
                if in_line {
                    line_ends.push(ahead);
                } else {
                    neighbours.push(ahead);
                }
            }
        }
        if line_ends.is_empty() { neighbours } else { line_ends }
    }

    /// Returns the open cells that may hold a ship. If none may, it returns them all, as a volley must be finished.
    pub(crate) fn search_cells(&self, chart: &Chart) -> Vec<Cell> {
        let cells: Vec<Cell> = chart.cells(Mark::Open).filter(|&cell| self.may_hold_ship(chart, cell)).collect();
        if cells.is_empty() { chart.cells(Mark::Open).collect() } else { cells }
    }

    /// If the report does not list the ship's cells, this returns only those that all its possible placements share.
    fn sunk_ship_cells(&self, sinking: &Report) -> Vec<Cell> {
        if !sinking.cells.is_empty() {
            return sinking.cells.clone();
        }
        let placements: Vec<Placement> = Placement::all(&self.rules, sinking.length.unwrap_or(1))
            .filter(|ship| ship.covers(sinking.cell) && ship.cells().all(|cell| self.unsunk_hits.contains(&cell)))
            .collect();
        self.unsunk_hits.iter().copied().filter(|&cell| placements.iter().all(|ship| ship.covers(cell))).collect()
    }

    fn may_hold_ship(&self, chart: &Chart, cell: Cell) -> bool {
        let gap = |other: &Cell| (cell.row().abs_diff(other.row()), cell.column().abs_diff(other.column()));
        if !chart.is_open(cell) {
            return false;
        }
        match self.rules.touching {
            Touching::Allowed => true,
            Touching::Corners => !self.sunk_cells.iter().map(gap).any(|(down, across)| down + across == 1),
            Touching::Never => {
                !self.sunk_cells.iter().map(gap).any(|(down, across)| down.max(across) == 1)
                    && !self.unsunk_hits.iter().map(gap).any(|gap| gap == (1, 1))
            }
        }
    }
}
