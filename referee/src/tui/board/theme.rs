//! Symbols and colours. The symbols alone tell everything; colour only makes it quicker to see.

use std::io;

use anstream::{AutoStream, ColorChoice};
use ratatui::style::{Color, Style};

use super::scene::Tile;
use crate::print::console;

// Text keeps to the terminal's own palette, which suits its background, dark or light.
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dim();
pub const GOOD: Style = Style::new().green();
pub const BAD: Style = Style::new().red();
/// The styles of the names on the left and on the right.
pub const PLAYER_STYLES: [Style; 2] = [Style::new().cyan().bold(), Style::new().magenta().bold()];

// Indices into the 256-colour palette. Tiles set foreground and background, so they look the same in any terminal.
const BLACK: u8 = 16;
const WHITE: u8 = 231;
const DARK_BLUES: [u8; 2] = [17, 18];
const STEEL_BLUE: u8 = 68;
const BLUE: u8 = 32;
const GREYS: [u8; 3] = [252, 249, 246];
const ORANGE: u8 = 202;
const YELLOW: u8 = 226;
const DARK_RED: u8 = 88;
const PINK: u8 = 217;
const PURPLE: u8 = 141;
const GREEN: u8 = 83;
const RED: u8 = 196;
/// Heat from 1 to 9, from dark to light. It is green because no tile is.
const HEAT: [u8; 9] = [23, 22, 28, 29, 35, 41, 77, 119, 193];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Theme {
    pub has_unicode: bool,
    pub has_colour: bool,
}

/// Why a cell stands out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Highlight {
    LastShot,
    Pointer { is_legal: bool },
}

impl Theme {
    pub const PLAIN: Theme = Theme { has_unicode: false, has_colour: false };

    pub fn detect() -> Theme {
        let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        Theme { has_unicode: console::has_unicode(), has_colour }
    }

    pub fn pick<T>(self, unicode: T, ascii: T) -> T {
        if self.has_unicode { unicode } else { ascii }
    }

    pub(super) fn symbol(self, tile: Tile) -> char {
        match tile {
            Tile::Water => self.pick('·', '.'),
            Tile::Ship(letter) => letter,
            Tile::Miss => self.pick('○', 'o'),
            Tile::PoorMiss => '!',
            Tile::Hit => self.pick('✕', 'x'),
            // In ASCII, o is a miss and x a hit.
            Tile::Sunk | Tile::SunkShip('O' | 'X') => '#',
            Tile::SunkShip(letter) => letter.to_ascii_lowercase(),
            Tile::Pending => '?',
        }
    }

    /// How a cell looks under a heat map, or `None` if the map does not change it.
    /// Without colour, a digit takes the place of water.
    pub(super) fn heated(self, tile: Tile, level: u8) -> Option<(char, Style)> {
        if level == 0 {
            return None;
        }
        let background = *HEAT.get(usize::from(level - 1))?;
        let foreground = if level > 4 { BLACK } else { WHITE };
        let style = STRONG.fg(Color::Indexed(foreground)).bg(Color::Indexed(background));
        match tile {
            Tile::Water | Tile::Ship(_) if self.has_colour => Some((self.symbol(tile), style)),
            Tile::Water => Some((char::from(b'0' + level), Style::new())),
            _ => None,
        }
    }

    /// Water is drawn as a chequerboard, which leads the eye along rows and columns.
    pub(super) fn style(self, tile: Tile, highlight: Option<Highlight>, is_light_square: bool) -> Style {
        if !self.has_colour {
            return match (highlight, tile) {
                (Some(_), _) => STRONG.reversed(),
                (None, Tile::Water) => FAINT,
                (None, Tile::Miss) => Style::new(),
                (None, _) => STRONG,
            };
        }
        let (foreground, background) = match (highlight, tile) {
            (Some(Highlight::Pointer { is_legal: false }), _) => (WHITE, RED),
            (Some(Highlight::Pointer { .. }), Tile::Water) => (BLACK, GREEN),
            // The cursor rests where it has just shot, and must not hide the result.
            (Some(_), Tile::Hit | Tile::Sunk | Tile::SunkShip(_)) => (DARK_RED, YELLOW),
            (Some(_), _) => (BLACK, WHITE),
            (None, Tile::Water) => (STEEL_BLUE, DARK_BLUES[usize::from(is_light_square)]),
            (None, Tile::Ship(letter)) => (BLACK, GREYS[letter as usize % GREYS.len()]),
            (None, Tile::Miss) => (WHITE, BLUE),
            (None, Tile::PoorMiss) => (BLACK, PINK),
            (None, Tile::Hit) => (BLACK, ORANGE),
            (None, Tile::Sunk | Tile::SunkShip(_)) => (PINK, DARK_RED),
            (None, Tile::Pending) => (BLACK, PURPLE),
        };
        STRONG.fg(Color::Indexed(foreground)).bg(Color::Indexed(background))
    }
}
