//! A scene as lines of text: both boards side by side, as large as the room allows.

use ratatui::text::{Line, Span};
use referee_game::{BySide, Cell, Rules, Side};

use super::fleet;
use super::grid::{GUTTER, Grid, Pointer, Scale, window};
use super::scene::{Scene, Tile};
use super::theme::{Highlight, SEATS, Theme};
use crate::text;

const fn scale(width: usize, height: usize) -> Scale {
    Scale { width, height }
}

/// Largest first. Cells look square when they are about twice as many characters wide as high.
const SCALES: [Scale; 6] = [scale(9, 4), scale(7, 3), scale(5, 2), scale(3, 1), NARROW, scale(1, 1)];
const NARROW: Scale = scale(2, 1);
/// Each side's share of the width, however small its board, so that its title and fleet have room.
const LEAST_HALF: usize = 38;

pub struct Boards<'a> {
    pub rules: &'a Rules,
    pub scene: &'a Scene,
    /// Inert.
    pub titles: &'a BySide<String>,
    pub left: Side,
    pub pointer: Option<Pointer>,
    /// The cell to keep in view on boards that do not fit, instead of the latest shot.
    pub focus: Option<Cell>,
}

#[derive(Clone, Copy)]
struct Plan {
    theme: Theme,
    scale: Scale,
    /// The width for each side.
    half: usize,
    /// How many are in view.
    rows: usize,
    columns: usize,
    names_ships: bool,
}

impl Boards<'_> {
    /// Lines of equal width that fit the room, if need be by showing a part of each board.
    pub fn fit(&self, theme: Theme, width: usize, height: usize) -> Vec<Line<'static>> {
        let plan = |scale, names_ships| self.plan(theme, scale, width / 2, names_ships);
        let fits = |plan: &Plan| plan.columns == self.rules.columns && self.height(plan) <= height;
        // Without colour a large cell is only a symbol with more space around it.
        let scales = SCALES.into_iter().filter(|scale| theme.has_colour || scale.height <= 2);
        let whole = scales.flat_map(|scale| [plan(scale, true), plan(scale, false)]).find(fits);
        self.draw(&whole.unwrap_or_else(|| {
            let mut flat = SCALES.into_iter().filter(|scale| scale.height == 1).map(|scale| plan(scale, false));
            let cut = flat.find(|plan| plan.columns == self.rules.columns).unwrap_or(plan(scale(1, 1), false));
            // Half of the room is the board's, however long the list of ships is.
            let rows = (cut.rows + height).saturating_sub(self.height(&cut)).max(height / 2);
            Plan { rows: rows.min(cut.rows), ..cut }
        }))
        .into_iter()
        .take(height)
        .collect()
    }

    /// Whole, in ASCII, and with no padding at the ends of lines.
    pub fn plain(&self) -> String {
        let half = LEAST_HALF.max(NARROW.width * self.rules.columns + 2 * GUTTER);
        let lines = self.draw(&self.plan(Theme::PLAIN, NARROW, half, true));
        lines.iter().map(|line| line.to_string().trim_end().to_owned() + "\n").collect()
    }

    fn plan(&self, theme: Theme, scale: Scale, room: usize, names_ships: bool) -> Plan {
        let columns = (room.saturating_sub(GUTTER + 1) / scale.width).clamp(1, self.rules.columns);
        let half = room.min(LEAST_HALF.max(columns * scale.width + 2 * GUTTER + scale.width));
        Plan { theme, scale, half, rows: self.rules.rows, columns, names_ships }
    }

    fn height(&self, plan: &Plan) -> usize {
        1 + plan.scale.lines(plan.rows) + self.fleet(plan, self.left).len()
    }

    fn draw(&self, plan: &Plan) -> Vec<Line<'static>> {
        let [left, right] = [self.left, !self.left].map(|owner| self.side(plan, owner));
        let padded = |mut line: Line<'static>| {
            line.push_span(" ".repeat(plan.half.saturating_sub(line.width())));
            line.spans
        };
        left.into_iter().zip(right).map(|(left, right)| [padded(left), padded(right)].concat().into()).collect()
    }

    fn side(&self, plan: &Plan, owner: Side) -> Vec<Line<'static>> {
        let waters = &self.scene.waters[owner];
        let pointer = self.pointer.as_ref().filter(|pointer| pointer.owner == owner);
        let pointed = pointer.and_then(|pointer| pointer.cells.get(pointer.cells.len() / 2).copied());
        let focus = pointed.or(self.focus).or(waters.latest_shot).unwrap_or(Cell::A1);
        let grid = Grid {
            waters,
            last_shot: waters.latest_shot.filter(|_| self.scene.under_fire == Some(owner)),
            pointer,
            theme: plan.theme,
            scale: plan.scale,
            rows: window(self.rules.rows, plan.rows, focus.row()),
            columns: window(self.rules.columns, plan.columns, focus.column()),
        };
        let title = text::shorten(&self.titles[owner], plan.half.saturating_sub(2));
        let title = Span::styled(title, SEATS[usize::from(owner != self.left)]);
        // The sea is centred, and the row numbers hang to its left.
        let sea = centred(grid.lines(), plan.half.saturating_sub(GUTTER));
        [centred(vec![title.into()], plan.half), sea, centred(self.fleet(plan, owner), plan.half)].concat()
    }

    fn fleet(&self, plan: &Plan, owner: Side) -> Vec<Line<'static>> {
        let (ships, width) = (&self.scene.waters[owner].fleet, plan.half.saturating_sub(2));
        let named = plan.names_ships.then(|| fleet::named(self.rules, ships, plan.theme, width)).flatten();
        named.unwrap_or_else(|| fleet::compact(ships, plan.theme, width))
    }
}

/// What the symbols mean. The ships' letters are in the lists under the boards.
pub fn legend(rules: &Rules, theme: Theme) -> Line<'static> {
    let tiles = [(Tile::Water, "water"), (Tile::Miss, "miss"), (Tile::Hit, "hit"), (Tile::Sunk, "sunk")];
    let mut line = Line::default();
    for (tile, meaning) in tiles.into_iter().chain(rules.salvo.then_some((Tile::Pending, "in the air"))) {
        let margin = if theme.has_colour { " " } else { "" };
        line.push_span(Span::styled(format!("{margin}{}{margin}", theme.symbol(tile)), theme.style(tile, None, false)));
        line.push_span(format!(" {meaning}  "));
    }
    line.push_span(Span::styled("[ ]", theme.style(Tile::Miss, Some(Highlight::LastShot), false)));
    line.push_span(" last shot");
    line
}

/// Moves lines to the middle as one block.
pub fn centred(mut lines: Vec<Line<'static>>, width: usize) -> Vec<Line<'static>> {
    let margin = width.saturating_sub(lines.iter().map(Line::width).max().unwrap_or(0)) / 2;
    lines.iter_mut().for_each(|line| line.spans.insert(0, Span::raw(" ".repeat(margin))));
    lines
}
