//! What a `shoot` message says, as numbers, kept up to date shot by shot. `observe` in `bot.py` is the same from scratch.

use prefetch_index::prefetch_index;
use referee_game::{Board, Cell, MAX_SIDE, Mark, Rules, ShotResult};

/// The first planes are 1 where the board has these marks.
const MARKS: [Mark; 4] = [Mark::Miss, Mark::Hit, Mark::Sunk, Mark::Pending];
const NAMED_LENGTH: usize = 4;
const INCOMING: usize = 5;
const PLANES: usize = 6;

pub struct Observation {
    /// The planes, then how many ships of each length are afloat, then the shots left in the volley.
    pub values: Vec<i8>,
    cells: usize,
    columns: usize,
    /// The values that are from the last reports, and so must go with the next ones.
    reported: Vec<usize>,
    /// How many reports have been shown, of the agent's shots and of its opponent's.
    results_shown: usize,
    incoming_shown: usize,
}

impl Observation {
    /// That of a game with no shots.
    pub fn new(rules: &Rules) -> Observation {
        let cells = rules.rows * rules.columns;
        let mut values = vec![0; PLANES * cells + MAX_SIDE + 1];
        for ship in &rules.ships {
            values[PLANES * cells + ship.length - 1] += 1;
        }
        Observation { values, cells, columns: rules.columns, reported: Vec::new(), results_shown: 0, incoming_shown: 0 }
    }

    /// Takes in what has been announced since the last call. Under salvo, no report names `last_shot` yet.
    pub fn update(&mut self, target: &Board, own: Option<&Board>, last_shot: Option<Cell>) {
        for index in self.reported.drain(..) {
            self.values[index] = 0;
        }
        self.set_shots_left(target.shots_left());
        if let Some(cell) = last_shot.filter(|_| target.announcements().len() == self.results_shown) {
            self.copy_mark(target, cell);
        }
        for report in &target.announcements()[self.results_shown..] {
            self.results_shown += 1;
            self.copy_mark(target, report.cell);
            for &cell in &report.cells {
                self.copy_mark(target, cell);
            }
            if let Some(length) = report.length {
                self.report(NAMED_LENGTH, report.cell, length as i8);
                self.values[PLANES * self.cells + length - 1] -= i8::from(report.result == ShotResult::Sunk);
            }
        }
        for report in own.map_or(&[][..], |own| &own.announcements()[self.incoming_shown..]) {
            self.incoming_shown += 1;
            let level = match report.result {
                ShotResult::Miss => 1,
                ShotResult::Hit => 2,
                ShotResult::Sunk => 3,
            };
            self.report(INCOMING, report.cell, level);
        }
    }

    pub fn set_shots_left(&mut self, shots: usize) {
        self.values[PLANES * self.cells + MAX_SIDE] = shots as i8;
    }

    /// For each cell, whether it is not yet shot. A full board allows them all, as a policy cannot choose among none.
    pub fn mask(&self) -> impl Iterator<Item = bool> {
        let [miss, hit, sunk, pending] = [0, 1, 2, 3].map(|plane| &self.values[plane * self.cells..][..self.cells]);
        let is_open = move |cell: usize| miss[cell] + hit[cell] + sunk[cell] + pending[cell] == 0;
        let is_full = !(0..self.cells).any(is_open);
        (0..self.cells).map(move |cell| is_full | is_open(cell))
    }

    pub fn prefetch(&self) {
        // The processor loads 64 bytes at a time.
        for index in (0..self.values.len() + 63).step_by(64) {
            prefetch_index(&self.values, index);
        }
    }

    pub fn index_of(&self, cell: Cell) -> usize {
        cell.row() * self.columns + cell.column()
    }

    fn copy_mark(&mut self, target: &Board, cell: Cell) {
        let mark = target.chart().get(cell);
        let index = self.index_of(cell);
        for (plane, own) in MARKS.into_iter().enumerate() {
            self.values[plane * self.cells + index] = i8::from(mark == Some(own));
        }
    }

    fn report(&mut self, plane: usize, cell: Cell, value: i8) {
        let index = plane * self.cells + self.index_of(cell);
        self.values[index] = value;
        self.reported.push(index);
    }
}
