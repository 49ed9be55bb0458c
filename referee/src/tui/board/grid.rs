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

/// The left or the right edge of a cell.
#[derive(Clone, Copy)]
enum Edge {
    Left,
    Right,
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
        let lines_per_row = self.scale.height - usize::from(has_seams);
        let mut lines = vec![self.column_letters()];
        let mut row_above = None;
        for row in self.rows.clone() {
            if has_seams {
                lines.push(self.seam(row_above, Some(row)));
            }
            for line in 0..lines_per_row {
                let is_middle = line == lines_per_row / 2;
                lines.push(if is_middle { self.symbols(row) } else { self.padding(row) });
            }
            row_above = Some(row);
        }
        if has_seams {
            lines.push(self.seam(row_above, None));
        }
        lines
    }

    /// The top line. Its arrows say that there are more rows than are in view.
    fn column_letters(&self) -> Line<'static> {
        let mut arrows = String::new();
        if self.rows.start > 0 {
            arrows.push(self.theme.pick('↑', '^'));
        }
        if self.rows.end < self.board.tiles.len() {
            arrows.push(self.theme.pick('↓', 'v'));
        }
        let mut line = Line::from(Span::styled(format!("{arrows:>2} "), STRONG));
        let width = self.scale.width;
        for column in self.columns.clone() {
            let letter = char::from(b'A' + column as u8);
            line.push_span(Span::styled(format!("{letter:^width$}"), self.label_style(|cell| cell.column() == column)));
        }
        line
    }

    /// The middle line of a row, with its number and its cells' symbols.
    fn symbols(&self, row: usize) -> Line<'static> {
        let bracket = self.borrowed_bracket(row, self.columns.start).unwrap_or(' ');
        let number = format!("{:>2}{bracket}", row + 1);
        let mut line = Line::from(Span::styled(number, self.label_style(|cell| cell.row() == row)));
        line.extend(self.columns.clone().map(|column| self.cell(row, column)));
        line
    }

    fn cell(&self, row: usize, column: usize) -> Span<'static> {
        let (symbol, style) = self.appearance(row, column);
        let left = self.bracket(row, column, Edge::Left);
        let right = self.bracket(row, column, Edge::Right);
        let text = match self.scale.width {
            1 => symbol.to_string(),
            2 => {
                let gap = right.or(self.borrowed_bracket(row, column + 1)).unwrap_or(' ');
                format!("{symbol}{gap}")
            }
            width => {
                let bracketed = format!("{}{symbol}{}", left.unwrap_or(' '), right.unwrap_or(' '));
                format!("{bracketed:^width$}")
            }
        };
        Span::styled(text, style)
    }

    /// A line of a tall row that has only its cells' colours.
    fn padding(&self, row: usize) -> Line<'static> {
        self.filled_line(|column| (" ", self.style(row, column)))
    }

    /// The line between two rows: its upper half has the colours of one, and its lower half those of the other.
    fn seam(&self, above: Option<usize>, below: Option<usize>) -> Line<'static> {
        self.filled_line(|column| {
            let upper = above.and_then(|row| self.style(row, column).bg);
            let lower = below.and_then(|row| self.style(row, column).bg);
            if !self.theme.has_unicode {
                return (" ", Style { bg: upper, ..Style::new() });
            }
            match (upper, lower) {
                (Some(upper), _) => ("▀", Style { fg: Some(upper), bg: lower, ..Style::new() }),
                (None, Some(lower)) => ("▄", Style::new().fg(lower)),
                (None, None) => (" ", Style::new()),
            }
        })
    }

    /// A line in which each column is filled with one character, in one style.
    fn filled_line(&self, fill_of: impl Fn(usize) -> (&'static str, Style)) -> Line<'static> {
        let mut line = Line::from(Span::raw(" ".repeat(GUTTER)));
        for column in self.columns.clone() {
            let (fill, style) = fill_of(column);
            line.push_span(Span::styled(fill.repeat(self.scale.width), style));
        }
        line
    }

    fn style(&self, row: usize, column: usize) -> Style {
        let (_, style) = self.appearance(row, column);
        style
    }

    fn appearance(&self, row: usize, column: usize) -> (char, Style) {
        let tile = self.board.tiles[row][column];
        let highlight = self.highlight(row, column);
        let is_light_square = (row + column) % 2 == 1;
        let style = self.theme.style(tile, highlight, is_light_square);
        if let Some((symbol, heated_style)) = self.theme.heated(tile, self.heat_level(row, column)) {
            return (symbol, if highlight.is_some() { style } else { heated_style });
        }
        let preview = match highlight {
            Some(Highlight::Pointer { .. }) => self.pointer.and_then(|pointer| pointer.symbol),
            _ => None,
        };
        (self.theme.symbol(preview.map_or(tile, Tile::Ship)), style)
    }

    fn heat_level(&self, row: usize, column: usize) -> u8 {
        let Some(levels) = &self.board.heat else { return 0 };
        let columns = self.board.tiles[row].len();
        levels[row * columns + column]
    }

    fn highlight(&self, row: usize, column: usize) -> Option<Highlight> {
        let cell = Cell::new(row, column)?;
        match self.pointer {
            Some(pointer) if pointer.cells.contains(&cell) => Some(Highlight::Pointer { is_legal: pointer.is_legal }),
            _ if self.last_shot == Some(cell) => Some(Highlight::LastShot),
            _ => None,
        }
    }

    /// The bracket at one edge of a highlighted cell. Highlighted cells side by side share one pair.
    fn bracket(&self, row: usize, column: usize, edge: Edge) -> Option<char> {
        let highlight = self.highlight(row, column)?;
        let neighbour = match edge {
            Edge::Left => column.checked_sub(1),
            Edge::Right => Some(column + 1),
        };
        if neighbour.and_then(|column| self.highlight(row, column)) == Some(highlight) {
            return None;
        }
        Some(match (highlight, edge) {
            (Highlight::LastShot, Edge::Left) => '[',
            (Highlight::LastShot, Edge::Right) => ']',
            (Highlight::Pointer { .. }, Edge::Left) => '(',
            (Highlight::Pointer { .. }, Edge::Right) => ')',
        })
    }

    /// A cell that is two characters wide has no room for its left bracket, so it borrows the gap before it.
    fn borrowed_bracket(&self, row: usize, column: usize) -> Option<char> {
        if self.scale.width != 2 || !self.columns.contains(&column) {
            return None;
        }
        self.bracket(row, column, Edge::Left)
    }

    /// A row's number or a column's letter stands out if the pointer, or else the last shot, is in line with it.
    fn label_style(&self, is_in_line: impl Fn(Cell) -> bool) -> Style {
        let pointed = self.pointer.and_then(|pointer| pointer.cells.first().copied());
        if pointed.or(self.last_shot).is_some_and(is_in_line) { STRONG } else { FAINT }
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
    let last_start = total - shown;
    let step = (shown * 2 / 3).max(1);
    let starts = (0..last_start).step_by(step).chain([last_start]);
    // Both sides are doubled, as the middle of a page may lie between two cells.
    let distance_from_middle = |start: &usize| (2 * start + shown - 1).abs_diff(2 * focus);
    let start = starts.min_by_key(distance_from_middle).unwrap_or(0);
    start..start + shown
}
