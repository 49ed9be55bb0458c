//! The list of ships under a board, each with its damage.

use ratatui::text::{Line, Span};
use referee_game::Rules;

use super::align::widest;
use super::scene::Tile;
use super::theme::{BAD, FAINT, STRONG, Theme};

const GAP: usize = 2;

/// Each ship beside its name, in as many columns as fit. `None` if not even one column fits.
pub(super) fn named(rules: &Rules, fleet: &[Vec<Tile>], theme: Theme, width: usize) -> Option<Vec<Line<'static>>> {
    (1..=fleet.len()).map(|rows| table(rules, fleet, theme, rows)).find(|lines| widest(lines) <= width)
}

/// Each ship beside its name, in columns of this many rows.
fn table(rules: &Rules, fleet: &[Vec<Tile>], theme: Theme, rows: usize) -> Vec<Line<'static>> {
    let mut lines = vec![Line::default(); rows];
    let mut column_start = 0;
    for (ships, damages) in rules.ships.chunks(rows).zip(fleet.chunks(rows)) {
        let longest = ships.iter().map(|ship| ship.length).max().unwrap_or(0);
        for ((ship, damage), line) in ships.iter().zip(damages).zip(&mut lines) {
            line.push_span(" ".repeat(column_start - line.width()));
            line.extend(ship_symbols(damage, theme));
            line.push_span(" ".repeat(longest - ship.length + 1));
            let name = Span::raw(ship.name.to_string());
            line.push_span(if damage.contains(&Tile::Sunk) { name.style(FAINT.crossed_out()) } else { name });
        }
        column_start = widest(&lines) + GAP;
    }
    lines
}

/// The ships without their names, one after the other.
pub(super) fn compact(fleet: &[Vec<Tile>], theme: Theme, width: usize) -> Vec<Line<'static>> {
    let mut lines: Vec<Line<'static>> = Vec::new();
    for damage in fleet {
        match lines.last_mut() {
            Some(line) if line.width() + 1 + damage.len() <= width => {
                line.push_span(" ");
                line.extend(ship_symbols(damage, theme));
            }
            _ => lines.push(ship_symbols(damage, theme).take(width).collect()),
        }
    }
    lines
}

/// These have no background colour, or they would look like more rows of the board above them.
fn ship_symbols(damage: &[Tile], theme: Theme) -> impl Iterator<Item = Span<'static>> {
    let style = |tile| match tile {
        Tile::Water => FAINT,
        Tile::Hit => STRONG.yellow(),
        Tile::Sunk => BAD,
        _ => STRONG,
    };
    damage.iter().map(move |&tile| Span::styled(theme.symbol(tile).to_string(), style(tile)))
}
