//! One side's board as a grid, with column letters above and row numbers beside.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use referee_game::{Cell, Rules, Side};

use super::scene::{BoardView, Tile};
use super::theme::{FAINT, Highlight, STRONG, Theme};

/// The width of the row numbers.
pub(super) const GUTTER: usize = 3;

/// The size of one cell, in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Scale {
    pub width: usize,
    pub height: usize,
}

impl Scale {
    /// A cell of even height shares half a line with each neighbour, so that its symbol is in its middle.
    fn has_seams(self) -> bool {
        self.height.is_multiple_of(2)
    }

    /// The height of a grid with this many rows, including the column letters.
    pub(super) fn lines(self, rows: usize) -> usize {
        1 + rows * self.height + usize::from(self.has_seams())
    }
}

/// The cursor, or the preview of a ship.
#[derive(Clone, Debug)]
pub struct Pointer {
    pub owner: Side,
    pub cells: Vec<Cell>,
    /// A symbol to draw over those cells.
    pub symbol: Option<char>,
    pub is_legal: bool,
}

pub(super) struct Grid<'a> {
    pub board: &'a BoardView,
    pub last_shot: Option<Cell>,
    pub pointer: Option<&'a Pointer>,
    pub theme: Theme,
    pub scale: Scale,
    /// The part that is in view.
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

impl Grid<'_> {
    pub(super) fn lines(&self) -> Vec<Line<'static>> {
        let has_seams = self.scale.has_seams();
        let body = self.scale.height - usize::from(has_seams);
        let (mut lines, mut above) = (vec![self.letters()], None);
        for row in self.rows.clone() {
            lines.extend(has_seams.then(|| self.seam(above, Some(row))));
            let padding = || self.band(|column| (" ", self.appearance(row, column).1));
            lines.extend((0..body).map(|line| if line == body / 2 { self.row(row) } else { padding() }));
            above = Some(row);
        }
        lines.extend(has_seams.then(|| self.seam(above, None)));
        lines
    }

    fn letters(&self) -> Line<'static> {
        let (up, down) = (self.rows.start > 0, self.rows.end < self.board.tiles.len());
        let more = [(up, self.theme.pick("↑", "^")), (down, self.theme.pick("↓", "v"))];
        let more: String = more.into_iter().filter_map(|(is_more, arrow)| is_more.then_some(arrow)).collect();
        let letters = self.columns.clone().map(|column| {
            let letter = format!("{:^1$}", char::from(b'A' + column as u8), self.scale.width);
            Span::styled(letter, self.label_style(|cell| cell.column() == column))
        });
        [Span::styled(format!("{more:>2} "), STRONG)].into_iter().chain(letters).collect()
    }

    fn row(&self, row: usize) -> Line<'static> {
        let width = self.scale.width;
        // Narrow cells have no room of their own on the left, so they borrow the gap before them.
        let borrowed = |column| self.bracket(row, column, 0).filter(|_| width == 2 && self.columns.contains(&column));
        let number = format!("{:>2}{}", row + 1, borrowed(self.columns.start).unwrap_or(' '));
        let cells = self.columns.clone().map(|column| {
            let (symbol, style) = self.appearance(row, column);
            let [open, close] = [0, 1].map(|end| self.bracket(row, column, end));
            let text = match width {
                1 => symbol.to_string(),
                2 => format!("{symbol}{}", close.or(borrowed(column + 1)).unwrap_or(' ')),
                _ => format!("{:^width$}", format!("{}{symbol}{}", open.unwrap_or(' '), close.unwrap_or(' '))),
            };
            Span::styled(text, style)
        });
        [Span::styled(number, self.label_style(|cell| cell.row() == row))].into_iter().chain(cells).collect()
    }

    /// The line between two rows: its upper half has the colours of one, and its lower half those of the other.
    fn seam(&self, above: Option<usize>, below: Option<usize>) -> Line<'static> {
        self.band(|column| {
            let [upper, lower] = [above, below].map(|row| row.and_then(|row| self.appearance(row, column).1.bg));
            match (upper, lower) {
                _ if !self.theme.has_unicode => (" ", Style { bg: upper, ..Style::new() }),
                (Some(upper), _) => ("▀", Style { fg: Some(upper), bg: lower, ..Style::new() }),
                (None, Some(lower)) => ("▄", Style::new().fg(lower)),
                (None, None) => (" ", Style::new()),
            }
        })
    }

    fn band(&self, paint: impl Fn(usize) -> (&'static str, Style)) -> Line<'static> {
        let cells =
            self.columns.clone().map(paint).map(|(fill, style)| Span::styled(fill.repeat(self.scale.width), style));
        [Span::raw(" ".repeat(GUTTER))].into_iter().chain(cells).collect()
    }

    fn appearance(&self, row: usize, column: usize) -> (char, Style) {
        let (tile, highlight) = (self.board.tiles[row][column], self.highlight(row, column));
        let pointed = self.pointer.filter(|_| matches!(highlight, Some(Highlight::Pointer { .. })));
        let symbol = self.theme.symbol(pointed.and_then(|pointer| pointer.symbol).map_or(tile, Tile::Ship));
        let style = self.theme.style(tile, highlight, (row + column) % 2 == 1);
        let level = self.board.heat.as_ref().map_or(0, |levels| levels[row * self.board.tiles[row].len() + column]);
        match self.theme.heated(tile, level) {
            Some((symbol, heated)) => (symbol, if highlight.is_some() { style } else { heated }),
            None => (symbol, style),
        }
    }

    fn highlight(&self, row: usize, column: usize) -> Option<Highlight> {
        let cell = Cell::new(row, column)?;
        match self.pointer.filter(|pointer| pointer.cells.contains(&cell)) {
            Some(pointer) => Some(Highlight::Pointer { is_legal: pointer.is_legal }),
            None => (self.last_shot == Some(cell)).then_some(Highlight::LastShot),
        }
    }

    /// The opening (`end` 0) or closing (1) bracket of a cell. Adjacent highlighted cells share one pair.
    fn bracket(&self, row: usize, column: usize, end: usize) -> Option<char> {
        let highlight = self.highlight(row, column)?;
        let neighbour = (column + 2 * end).checked_sub(1).and_then(|column| self.highlight(row, column));
        let brackets = if highlight == Highlight::LastShot { ['[', ']'] } else { ['(', ')'] };
        (neighbour != Some(highlight)).then_some(brackets[end])
    }

    fn label_style(&self, is_in_line: impl Fn(Cell) -> bool) -> Style {
        let marked = self.pointer.and_then(|pointer| pointer.cells.first().copied()).or(self.last_shot);
        if marked.is_some_and(is_in_line) { STRONG } else { FAINT }
    }
}

/// The row to keep in view after one key has scrolled a board that does not fit.
pub fn pan(row: usize, is_down: bool, rules: &Rules) -> usize {
    const ROWS: usize = 8;
    if is_down { (row + ROWS).min(rules.rows - 1) } else { row.saturating_sub(ROWS) }
}

/// The part of `0..total` to show, so that `focus` is in it. It moves in a few overlapping
/// pages, as a board that shifted with every shot could not be followed.
pub(super) fn window(total: usize, visible: usize, focus: usize) -> Range<usize> {
    let shown = visible.clamp(1, total);
    let last = total - shown;
    let starts = (0..last).step_by((shown * 2 / 3).max(1)).chain([last]);
    let start = starts.min_by_key(|start| (2 * start + shown - 1).abs_diff(2 * focus)).unwrap_or(0);
    start..start + shown
}
