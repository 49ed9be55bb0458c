//! Applies shots to one fleet, and decides what its attacker is told.

use prefetch_index::prefetch_index;
use serde::{Deserialize, Serialize};

use crate::protocol::{Report, Shoot};
use crate::{Announce, Cell, Chart, Fleet, Mark, Rules};

/// What a shot did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ShotResult {
    /// It hit water.
    Miss,
    /// It hit a ship.
    Hit,
    /// It hit the last whole cell of a ship.
    Sunk,
}

/// Why a shot is not legal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IllegalShot {
    /// The cell is not on the board, whose last cell is given too.
    #[error("{0} is off the board, which runs from A1 to {1}")]
    OffBoard(Cell, Cell),
    /// The cell has been shot, in this volley or before.
    #[error("{0} was already shot")]
    Repeated(Cell),
    /// A fleet is already sunk.
    #[error("{0} was shot after the game had ended")]
    GameOver(Cell),
}

/// One side's fleet and the shots at it. A [`crate::Duel`] has two boards, and one alone serves to test a shooter.
#[derive(Clone, Debug)]
pub struct Board {
    rules: Rules,
    fleet: Fleet,
    /// For each ship, this counts the cells not yet hit.
    unhit_cells: Vec<usize>,
    ships_afloat: usize,
    /// For each cell, row by row, the index of the ship on it. Every stored game is read by firing its shots again.
    ship_by_cell: Vec<Option<u16>>,
    chart: Chart,
    /// Every shot has a report here. Those from index `announced` on are pending until their volley ends.
    reports: Vec<Report>,
    announced: usize,
    told_attacker: usize,
    told_defender: usize,
    /// A salvo has one shot for each of the attacker's ships afloat.
    salvo_size: usize,
}

impl Board {
    /// Makes a board with no shots on it. The fleet must have been placed under these rules.
    pub fn new(rules: &Rules, fleet: Fleet) -> Board {
        let mut ship_by_cell = vec![None; rules.rows * rules.columns];
        for (ship, placement) in (0..).zip(fleet.placements()) {
            for cell in placement.cells().filter(|cell| cell.row() < rules.rows && cell.column() < rules.columns) {
                ship_by_cell[cell.row() * rules.columns + cell.column()] = Some(ship);
            }
        }
        Board {
            rules: rules.clone(),
            ships_afloat: fleet.placements().len(),
            ship_by_cell,
            unhit_cells: fleet.placements().iter().map(|placement| placement.length).collect(),
            fleet,
            chart: Chart::new(rules),
            reports: Vec::with_capacity(rules.rows * rules.columns),
            announced: 0,
            told_attacker: 0,
            told_defender: 0,
            salvo_size: rules.ships.len(),
        }
    }

    /// Fires one shot and returns its true result, which the rules may hide. A volley is announced on its last shot.
    pub fn fire(&mut self, cell: Cell) -> Result<ShotResult, IllegalShot> {
        if self.is_sunk() {
            return Err(IllegalShot::GameOver(cell));
        }
        match self.chart.get(cell) {
            None => return Err(IllegalShot::OffBoard(cell, self.rules.last_cell())),
            Some(Mark::Open) => self.chart.set(cell, Mark::Pending),
            Some(_) => return Err(IllegalShot::Repeated(cell)),
        }
        let ship = self.ship_by_cell[cell.row() * self.rules.columns + cell.column()].map(usize::from);
        let result = match ship {
            None => ShotResult::Miss,
            Some(ship) => {
                self.unhit_cells[ship] -= 1;
                if self.unhit_cells[ship] == 0 { ShotResult::Sunk } else { ShotResult::Hit }
            }
        };
        self.ships_afloat -= usize::from(result == ShotResult::Sunk);
        self.reports.push(Report { cell, result, ship: None, length: None, cells: Vec::new() });
        if let Some(ship) = ship {
            self.describe_hit(ship);
        }
        if self.shots_left() == 0 {
            self.announce_volley();
        }
        Ok(result)
    }

    /// Asks the processor to load what a shot at this cell will need. It saves time where a thousand boards take turns.
    #[inline]
    pub fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.ship_by_cell, cell.row() * self.rules.columns + cell.column());
        prefetch_index(&self.unhit_cells, 0);
        prefetch_index(&self.reports, self.reports.len());
        prefetch_index(&self.reports, self.reports.len() + 1);
        self.chart.prefetch(cell);
    }

    /// Fills in what the attacker may know for its next shot. Each report is given only once.
    /// The message is reused, so that a turn allocates nothing.
    pub fn brief(&mut self, message: &mut Shoot) {
        message.board.copy_from(&self.chart);
        message.afloat.clear();
        message.afloat.extend(self.announced_afloat());
        message.shots_left = self.shots_left();
        self.tell_attacker(&mut message.results);
        message.incoming.clear();
        message.error = None;
    }

    /// Whether the whole fleet is sunk and the volley that did it is over.
    pub fn is_sunk(&self) -> bool {
        !self.has_pending_shots() && self.ships_afloat() == 0
    }

    /// The fleet as it really lies, which the attacker must not be shown.
    pub fn fleet(&self) -> &Fleet {
        &self.fleet
    }

    /// What the attacker knows of each cell.
    pub fn chart(&self) -> &Chart {
        &self.chart
    }

    /// Every shot announced so far, as it was announced.
    pub fn announcements(&self) -> &[Report] {
        &self.reports[..self.announced]
    }

    /// The shots left in the attacker's volley, the next one included.
    pub fn shots_left(&self) -> usize {
        let cells_left = self.rules.rows * self.rules.columns - self.announced;
        let volley = if self.rules.salvo { self.salvo_size } else { 1 };
        volley.min(cells_left) - (self.reports.len() - self.announced)
    }

    /// Replaces `reports` with the announcements that the attacker has not yet been told.
    pub fn tell_attacker(&mut self, reports: &mut Vec<Report>) {
        self.reports[self.told_attacker..self.announced].clone_into(reports);
        self.told_attacker = self.announced;
    }

    pub(crate) fn tell_defender(&mut self, reports: &mut Vec<Report>) {
        self.reports[self.told_defender..self.announced].clone_into(reports);
        self.told_defender = self.announced;
    }

    pub(crate) fn has_pending_shots(&self) -> bool {
        self.reports.len() > self.announced
    }

    pub(crate) fn ships_afloat(&self) -> usize {
        self.ships_afloat
    }

    pub(crate) fn set_salvo_size(&mut self, salvo_size: usize) {
        self.salvo_size = salvo_size;
    }

    fn announced_afloat(&self) -> impl Iterator<Item = usize> {
        let pending = &self.reports[self.announced..];
        let ships = self.rules.ships.iter().zip(&self.unhit_cells);
        ships
            .filter(move |&(ship, &unhit_cells)| {
                unhit_cells > 0
                    || self.rules.announce == Announce::None
                    || pending.iter().any(|report| report.ship.as_ref() == Some(&ship.name))
            })
            .map(|(ship, _)| ship.length)
    }

    /// Makes the newest report, which is of a hit on this ship, say as much as the rules announce.
    fn describe_hit(&mut self, ship: usize) {
        let Some(report) = self.reports.last_mut() else { return };
        let announce = self.rules.announce;
        if announce == Announce::None {
            report.result = ShotResult::Hit;
        }
        let sunk = report.result == ShotResult::Sunk;
        if sunk || announce == Announce::Hits {
            report.ship = Some(self.rules.ships[ship].name.clone());
            report.length = Some(self.rules.ships[ship].length);
        }
        if sunk && announce >= Announce::Wreck {
            report.cells = self.fleet.placements()[ship].cells().collect();
        }
    }

    fn announce_volley(&mut self) {
        for report in &self.reports[self.announced..] {
            let mark = match report.result {
                ShotResult::Miss => Mark::Miss,
                ShotResult::Hit => Mark::Hit,
                ShotResult::Sunk => Mark::Sunk,
            };
            self.chart.set(report.cell, mark);
            for &cell in &report.cells {
                self.chart.set(cell, Mark::Sunk);
            }
        }
        self.announced = self.reports.len();
    }
}
