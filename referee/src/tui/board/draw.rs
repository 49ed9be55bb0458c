//! A scene as lines of text: both boards side by side, as large as the viewport allows.

use ratatui::text::{Line, Span};
use referee_engine::text;
use referee_game::{BySide, Cell, Rules, Side};

use super::fleet;
use super::grid::{GUTTER, Grid, Pointer, Scale, window};
use super::scene::{Scene, Tile};
use super::theme::{Highlight, PLAYER_STYLES, Theme};

const fn scale(width: usize, height: usize) -> Scale {
    Scale { width, height }
}

/// Largest first. Cells look square when they are about twice as many characters wide as high.
const SCALES: [Scale; 6] = [scale(9, 4), scale(7, 3), scale(5, 2), scale(3, 1), NARROW, scale(1, 1)];
const NARROW: Scale = scale(2, 1);
/// Each side's share of the width, however small its board, so that its title and fleet have room.
const MIN_SIDE_WIDTH: usize = 38;

pub struct Boards<'a> {
    pub rules: &'a Rules,
    pub scene: &'a Scene,
    /// Already escaped, so safe to print.
    pub titles: &'a BySide<String>,
    pub left: Side,
    pub pointer: Option<Pointer>,
    /// The cell to keep in view on boards that do not fit, instead of the latest shot.
    pub focus: Option<Cell>,
}

/// One way to lay the boards out. `fit` tries them from the largest down.
#[derive(Clone, Copy)]
struct Plan {
    theme: Theme,
    scale: Scale,
    side_width: usize,
    /// How many rows and columns are in view.
    rows: usize,
    columns: usize,
    names_ships: bool,
}

impl<'a> Boards<'a> {
    pub fn new(rules: &'a Rules, scene: &'a Scene, titles: &'a BySide<String>, left: Side) -> Boards<'a> {
        Boards { rules, scene, titles, left, pointer: None, focus: None }
    }

    /// Lines of equal width that fit the viewport, showing only a part of each board if need be.
    pub fn fit(&self, theme: Theme, width: usize, height: usize) -> Vec<Line<'static>> {
        let plan = |scale, names_ships| self.plan(theme, scale, width / 2, names_ships);
        let fits = |plan: &Plan| plan.columns == self.rules.columns && self.height(plan) <= height;
        // Without colour a large cell is only a symbol with more space around it.
        let scales = SCALES.into_iter().filter(|scale| theme.has_colour || scale.height <= 2);
        let whole = scales.flat_map(|scale| [plan(scale, true), plan(scale, false)]).find(fits);
        let plan = whole.unwrap_or_else(|| {
            let mut flat = SCALES.into_iter().filter(|scale| scale.height == 1).map(|scale| plan(scale, false));
            let cut = flat.find(|plan| plan.columns == self.rules.columns).unwrap_or(plan(scale(1, 1), false));
            // The board gets at least half of the height, however long the list of ships is.
            let rows = (cut.rows + height).saturating_sub(self.height(&cut)).max(height / 2);
            Plan { rows: rows.min(cut.rows), ..cut }
        });
        self.draw(&plan).into_iter().take(height).collect()
    }

    /// Both boards in full, in ASCII, with no spaces at the ends of lines.
    pub fn plain(&self) -> String {
        let side_width = MIN_SIDE_WIDTH.max(NARROW.width * self.rules.columns + 2 * GUTTER);
        let lines = self.draw(&self.plan(Theme::PLAIN, NARROW, side_width, true));
        lines.iter().map(|line| line.to_string().trim_end().to_owned() + "\n").collect()
    }

    fn plan(&self, theme: Theme, scale: Scale, width: usize, names_ships: bool) -> Plan {
        let columns = (width.saturating_sub(GUTTER + 1) / scale.width).clamp(1, self.rules.columns);
        let side_width = width.min(MIN_SIDE_WIDTH.max(columns * scale.width + 2 * GUTTER + scale.width));
        Plan { theme, scale, side_width, rows: self.rules.rows, columns, names_ships }
    }

    fn height(&self, plan: &Plan) -> usize {
        1 + plan.scale.lines(plan.rows) + self.fleet(plan, self.left).len()
    }

    fn draw(&self, plan: &Plan) -> Vec<Line<'static>> {
        let [left, right] = [self.left, !self.left].map(|owner| self.side(plan, owner));
        let padded = |mut line: Line<'static>| {
            line.push_span(" ".repeat(plan.side_width.saturating_sub(line.width())));
            line.spans
        };
        left.into_iter().zip(right).map(|(left, right)| [padded(left), padded(right)].concat().into()).collect()
    }

    fn side(&self, plan: &Plan, owner: Side) -> Vec<Line<'static>> {
        let board = &self.scene.boards[owner];
        let pointer = self.pointer.as_ref().filter(|pointer| pointer.owner == owner);
        let pointed = pointer.and_then(|pointer| pointer.cells.get(pointer.cells.len() / 2).copied());
        let focus = pointed.or(self.focus).or(board.latest_shot).unwrap_or(Cell::A1);
        let grid = Grid {
            board,
            last_shot: board.latest_shot.filter(|_| self.scene.last_target == Some(owner)),
            pointer,
            theme: plan.theme,
            scale: plan.scale,
            rows: window(self.rules.rows, plan.rows, focus.row()),
            columns: window(self.rules.columns, plan.columns, focus.column()),
        };
        let [title, _] =
            text::shorten_pair([&self.titles[owner], &self.titles[!owner]], plan.side_width.saturating_sub(2));
        let title = Span::styled(title, PLAYER_STYLES[usize::from(owner != self.left)]);
        // The cells are centred, and the row numbers hang to its left.
        let grid = centred(grid.lines(), plan.side_width.saturating_sub(GUTTER));
        [centred(vec![title.into()], plan.side_width), grid, centred(self.fleet(plan, owner), plan.side_width)].concat()
    }

    fn fleet(&self, plan: &Plan, owner: Side) -> Vec<Line<'static>> {
        let (ships, width) = (&self.scene.boards[owner].fleet, plan.side_width.saturating_sub(2));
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
