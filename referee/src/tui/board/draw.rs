//! A scene as lines of text: both boards side by side, as large as the viewport allows.

use ratatui::text::{Line, Span};
use referee_engine::text;
use referee_game::{BySide, Cell, Rules, Side};

use super::align::{centred, padded};
use super::fleet;
use super::grid::{GUTTER, Grid, Pointer, Scale, window};
use super::scene::{Scene, Tile};
use super::theme::{Highlight, PLAYER_STYLES, Theme};

const fn scale(width: usize, height: usize) -> Scale {
    Scale { width, height }
}

/// Largest first. Cells look square when they are about twice as many characters wide as high.
const SCALES: [Scale; 6] = [scale(9, 4), scale(7, 3), scale(5, 2), scale(3, 1), NARROW, SMALLEST];
const NARROW: Scale = scale(2, 1);
const SMALLEST: Scale = scale(1, 1);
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
        let plan = self.whole_plan(theme, width / 2, height).unwrap_or_else(|| self.cut_plan(theme, width / 2, height));
        let mut lines = self.draw(&plan);
        lines.truncate(height);
        lines
    }

    /// Both boards in full, in ASCII, with no spaces at the ends of lines.
    pub fn plain(&self) -> String {
        let side_width = MIN_SIDE_WIDTH.max(NARROW.width * self.rules.columns + 2 * GUTTER);
        let lines = self.draw(&self.plan(Theme::PLAIN, NARROW, side_width, true));
        lines.iter().map(|line| line.to_string().trim_end().to_owned() + "\n").collect()
    }

    /// The largest plan that shows the whole of each board, if there is one. `width` is for one side.
    fn whole_plan(&self, theme: Theme, width: usize, height: usize) -> Option<Plan> {
        // Without colour a large cell is only a symbol with more space around it.
        let scales = SCALES.into_iter().filter(|scale| theme.has_colour || scale.height <= 2);
        for scale in scales {
            for names_ships in [true, false] {
                let plan = self.plan(theme, scale, width, names_ships);
                if plan.columns == self.rules.columns && self.height(&plan) <= height {
                    return Some(plan);
                }
            }
        }
        None
    }

    /// A plan that shows only a part of each board. It leaves out rows rather than columns.
    fn cut_plan(&self, theme: Theme, width: usize, height: usize) -> Plan {
        let plan_for = |scale| self.plan(theme, scale, width, false);
        let flat_scales = SCALES.into_iter().filter(|scale| scale.height == 1);
        let with_all_columns = flat_scales.map(plan_for).find(|plan| plan.columns == self.rules.columns);
        let plan = with_all_columns.unwrap_or(plan_for(SMALLEST));
        let other_lines = self.height(&plan) - plan.rows;
        // The board gets at least half of the height, however long the list of ships is.
        let rows = height.saturating_sub(other_lines).max(height / 2);
        Plan { rows: rows.min(plan.rows), ..plan }
    }

    /// A plan with all the rows, and as many columns as fit in one side's `width`.
    fn plan(&self, theme: Theme, scale: Scale, width: usize, names_ships: bool) -> Plan {
        let room_for_cells = width.saturating_sub(GUTTER + 1);
        let columns = (room_for_cells / scale.width).clamp(1, self.rules.columns);
        let with_margins = columns * scale.width + 2 * GUTTER + scale.width;
        let side_width = with_margins.max(MIN_SIDE_WIDTH).min(width);
        Plan { theme, scale, side_width, rows: self.rules.rows, columns, names_ships }
    }

    /// The lines that the title, the grid and the list of ships take.
    fn height(&self, plan: &Plan) -> usize {
        1 + plan.scale.lines(plan.rows) + self.fleet(plan, self.left).len()
    }

    fn draw(&self, plan: &Plan) -> Vec<Line<'static>> {
        let left_side = self.side(plan, self.left);
        let right_side = self.side(plan, !self.left);
        let mut lines = Vec::new();
        for (left, right) in left_side.into_iter().zip(right_side) {
            let mut line = padded(left, plan.side_width);
            line.extend(padded(right, plan.side_width));
            lines.push(line);
        }
        lines
    }

    fn side(&self, plan: &Plan, owner: Side) -> Vec<Line<'static>> {
        let board = &self.scene.boards[owner];
        let pointer = self.pointer.as_ref().filter(|pointer| pointer.owner == owner);
        let middle_of_pointer = pointer.and_then(|pointer| pointer.cells.get(pointer.cells.len() / 2).copied());
        let focus = middle_of_pointer.or(self.focus).or(board.latest_shot).unwrap_or(Cell::A1);
        let took_last_shot = self.scene.last_target == Some(owner);
        let grid = Grid {
            board,
            last_shot: if took_last_shot { board.latest_shot } else { None },
            pointer,
            theme: plan.theme,
            scale: plan.scale,
            rows: window(self.rules.rows, plan.rows, focus.row()),
            columns: window(self.rules.columns, plan.columns, focus.column()),
        };
        let [title, _] =
            text::shorten_pair([&self.titles[owner], &self.titles[!owner]], plan.side_width.saturating_sub(2));
        let title = Span::styled(title, PLAYER_STYLES[usize::from(owner != self.left)]);
        let mut lines = centred(vec![title.into()], plan.side_width);
        // The cells are centred, and the row numbers hang to their left.
        lines.extend(centred(grid.lines(), plan.side_width.saturating_sub(GUTTER)));
        lines.extend(centred(self.fleet(plan, owner), plan.side_width));
        lines
    }

    fn fleet(&self, plan: &Plan, owner: Side) -> Vec<Line<'static>> {
        let ships = &self.scene.boards[owner].fleet;
        let width = plan.side_width.saturating_sub(2);
        if plan.names_ships
            && let Some(lines) = fleet::named(self.rules, ships, plan.theme, width)
        {
            return lines;
        }
        fleet::compact(ships, plan.theme, width)
    }
}

/// What the symbols mean. The ships' letters are in the lists under the boards.
pub fn legend(rules: &Rules, theme: Theme) -> Line<'static> {
    let mut tiles = vec![(Tile::Water, "water"), (Tile::Miss, "miss"), (Tile::Hit, "hit"), (Tile::Sunk, "sunk")];
    if rules.salvo {
        tiles.push((Tile::Pending, "in the air"));
    }
    let margin = if theme.has_colour { " " } else { "" };
    let mut line = Line::default();
    for (tile, meaning) in tiles {
        line.push_span(Span::styled(format!("{margin}{}{margin}", theme.symbol(tile)), theme.style(tile, None, false)));
        line.push_span(format!(" {meaning}  "));
    }
    line.push_span(Span::styled("[ ]", theme.style(Tile::Miss, Some(Highlight::LastShot), false)));
    line.push_span(" last shot");
    line
}
