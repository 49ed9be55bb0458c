//! Finishing a ship once it is found: shared by `hunt`, `parity` and `density`.

use referee_game::protocol::Report;
use referee_game::{Cell, Chart, Mark, Placement, Rules, ShotResult, Touching};

const STEPS: [(isize, isize); 4] = [(0, 1), (0, -1), (1, 0), (-1, 0)];

/// What one game's results say about where to shoot.
pub(crate) struct Targeting {
    rules: Rules,
    /// Hits not known to be on a sunk ship.
    wounds: Vec<Cell>,
    /// Cells known to be on a sunk ship.
    wrecks: Vec<Cell>,
}

impl Targeting {
    pub(crate) fn new(rules: &Rules) -> Targeting {
        Targeting { rules: rules.clone(), wounds: Vec::new(), wrecks: Vec::new() }
    }

    pub(crate) fn learn(&mut self, results: &[Report]) {
        for report in results.iter().filter(|report| report.result != ShotResult::Miss) {
            self.wounds.push(report.cell);
            if report.result == ShotResult::Sunk {
                let wreck = self.wreck(report);
                self.wounds.retain(|cell| !wreck.contains(cell));
                self.wrecks.extend(wreck);
            }
        }
    }

    /// The hits not known to be on a sunk ship.
    pub(crate) fn wounds(&self) -> &[Cell] {
        &self.wounds
    }

    /// The cells that extend a line of hits, or failing that, the neighbours of a hit.
    pub(crate) fn leads(&self, chart: &Chart) -> Vec<Cell> {
        let (mut line_ends, mut neighbours) = (Vec::new(), Vec::new());
        for wound in &self.wounds {
            for (down, right) in STEPS {
                let Some(ahead) = wound.offset(down, right).filter(|&cell| self.may_hide_ship(chart, cell)) else {
                    continue;
                };
                let in_line = wound.offset(-down, -right).is_some_and(|behind| self.wounds.contains(&behind));
                if in_line { &mut line_ends } else { &mut neighbours }.push(ahead);
            }
        }
        if line_ends.is_empty() { neighbours } else { line_ends }
    }

    /// The open cells where a ship may lie. A volley must be fired whole, so without any, every open cell.
    pub(crate) fn unexplored(&self, chart: &Chart) -> Vec<Cell> {
        let cells: Vec<Cell> = chart.cells(Mark::Open).filter(|&cell| self.may_hide_ship(chart, cell)).collect();
        if cells.is_empty() { chart.cells(Mark::Open).collect() } else { cells }
    }

    /// The sunk ship's cells. Where they are not told: those that every possible place shares.
    fn wreck(&self, sinking: &Report) -> Vec<Cell> {
        if !sinking.cells.is_empty() {
            return sinking.cells.clone();
        }
        let places: Vec<Placement> = Placement::all(&self.rules, sinking.length.unwrap_or(1))
            .filter(|place| place.covers(sinking.cell) && place.cells().all(|cell| self.wounds.contains(&cell)))
            .collect();
        self.wounds.iter().copied().filter(|&cell| places.iter().all(|place| place.covers(cell))).collect()
    }

    fn may_hide_ship(&self, chart: &Chart, cell: Cell) -> bool {
        let gap = |other: &Cell| (cell.row().abs_diff(other.row()), cell.column().abs_diff(other.column()));
        chart.is_open(cell)
            && match self.rules.touching {
                Touching::Allowed => true,
                Touching::Corners => !self.wrecks.iter().map(gap).any(|(down, across)| down + across == 1),
                Touching::Never => {
                    !self.wrecks.iter().map(gap).any(|(down, across)| down.max(across) == 1)
                        && !self.wounds.iter().map(gap).any(|gap| gap == (1, 1))
                }
            }
    }
}
