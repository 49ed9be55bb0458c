//! What a bot thought of each cell when it chose a shot.

use referee_game::{Cell, Rules};

/// A finite number for each cell, row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Heat(Box<[f32]>);

// It never holds a NaN.
impl Eq for Heat {}

impl Heat {
    /// The highest of the levels that screens and pages draw.
    pub const TOP_LEVEL: u8 = 9;

    /// `None` unless it has the shape of the board.
    pub fn from_rows(rules: &Rules, rows: &[Vec<f32>]) -> Option<Heat> {
        let fits = rows.len() == rules.rows && rows.iter().all(|row| row.len() == rules.columns);
        fits.then(|| Heat::from_cells(rows.iter().flatten().copied()))
    }

    pub fn from_cells(cells: impl Iterator<Item = f32>) -> Heat {
        Heat(cells.map(|value| if value.is_nan() { 0.0 } else { value.clamp(f32::MIN, f32::MAX) }).collect())
    }

    pub fn cells(&self) -> &[f32] {
        &self.0
    }

    /// Each cell's level: 0 for the lowest of the open cells, and the top level for the highest.
    /// Other cells get 0, so a bot may give them any number.
    pub fn levels(&self, rules: &Rules, is_open: impl Fn(Cell) -> bool) -> Vec<u8> {
        let values = || rules.cells().zip(&self.0).map(|(cell, &value)| is_open(cell).then_some(f64::from(value)));
        let low = values().flatten().fold(f64::MAX, f64::min);
        let high = values().flatten().fold(f64::MIN, f64::max);
        let spread = (high - low).max(f64::MIN_POSITIVE);
        let level = |value: f64| ((value - low) / spread * f64::from(Heat::TOP_LEVEL)).round() as u8;
        values().map(|value| value.map_or(0, level)).collect()
    }
}
