//! A scene as lines of text.

use ratatui::text::{Line, Span};
use referee_game::{BySide, Cell, Rules, Side};

use super::scene::{Scene, Tile, Waters};
use crate::text;

const GUTTER: usize = 6;

/// Both boards under their titles.
pub fn side_by_side(scene: &Scene, titles: &BySide<String>) -> Vec<Line<'static>> {
    let [left, right] = Side::BOTH.map(|side| board(&scene.waters[side], &titles[side]));
    let width = left.iter().map(Line::width).max().unwrap_or(0) + GUTTER;
    let join = |(mut left, right): (Line<'static>, Line<'static>)| {
        left.push_span(" ".repeat(width - left.width()));
        left.spans.extend(right.spans);
        left
    };
    left.into_iter().zip(right).map(join).collect()
}

pub fn legend(rules: &Rules) -> String {
    let ships =
        rules.ships.iter().enumerate().map(|(index, ship)| format!("{} {}", symbol(Tile::Ship(index)), ship.name));
    format!(". water   o miss   x hit   # sunk   [ ] last shot\n{}", ships.collect::<Vec<_>>().join("   "))
}

fn board(waters: &Waters, title: &str) -> Vec<Line<'static>> {
    let columns = waters.tiles.first().map_or(0, Vec::len);
    let letters: String = (0..columns).flat_map(|column| [' ', char::from(b'A' + column as u8)]).collect();
    let mut lines = vec![
        Line::from(format!("   {}", text::shorten(title, (2 * columns).max(12)))),
        Line::from(format!("  {letters} ")),
    ];
    for (row, tiles) in waters.tiles.iter().enumerate() {
        let is_last = |column: Option<usize>| {
            waters.last_shot.is_some() && waters.last_shot == column.and_then(|column| Cell::new(row, column))
        };
        let gap = |column: usize| match (is_last(column.checked_sub(1)), is_last(Some(column))) {
            (true, _) => "]",
            (_, true) => "[",
            _ => " ",
        };
        let cells = tiles
            .iter()
            .enumerate()
            .flat_map(|(column, &tile)| [Span::raw(gap(column)), Span::raw(symbol(tile).to_string())]);
        lines.push(
            [Span::raw(format!("{:>2}", row + 1))].into_iter().chain(cells).chain([Span::raw(gap(columns))]).collect(),
        );
    }
    lines
}

fn symbol(tile: Tile) -> char {
    match tile {
        Tile::Water => '.',
        Tile::Ship(index) => char::from(b'A' + index as u8),
        Tile::Miss => 'o',
        Tile::Hit => 'x',
        Tile::Sunk => '#',
        Tile::Pending => '?',
    }
}
