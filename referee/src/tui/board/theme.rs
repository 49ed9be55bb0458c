//! Symbols and colours. The symbols alone tell everything; colour only makes it quicker to see.

use std::io;

use anstream::{AutoStream, ColorChoice};
use ratatui::style::{Color, Style};

use super::scene::Tile;
use crate::views::console;

// Text keeps to the terminal's own palette, which suits its background, dark or light.
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dim();
pub const GOOD: Style = Style::new().green();
pub const BAD: Style = Style::new().red();
/// The names on the left and on the right.
pub const SEATS: [Style; 2] = [Style::new().cyan().bold(), Style::new().magenta().bold()];

// Tiles set both of their colours.
const BLACK: u8 = 16;
const WHITE: u8 = 231;
const SEA: [u8; 2] = [17, 18];
const RIPPLE: u8 = 68;
const SPLASH: u8 = 32;
const HULLS: [u8; 3] = [252, 249, 246];
const FIRE: u8 = 202;
const FLASH: u8 = 226;
const WRECK: u8 = 88;
const EMBER: u8 = 217;
const SHELL: u8 = 141;
const ALLOWED: u8 = 83;
const FORBIDDEN: u8 = 196;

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

impl Highlight {
    pub(super) fn brackets(self) -> [char; 2] {
        if self == Highlight::LastShot { ['[', ']'] } else { ['(', ')'] }
    }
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
            Tile::Hit => self.pick('✕', 'x'),
            Tile::Sunk => '#',
            Tile::Pending => '?',
        }
    }

    /// The sea is a chequerboard, which leads the eye along rows and columns.
    pub(super) fn style(self, tile: Tile, highlight: Option<Highlight>, is_light_square: bool) -> Style {
        if !self.has_colour {
            return match (highlight, tile) {
                (Some(_), _) => STRONG.reversed(),
                (None, Tile::Water) => FAINT,
                (None, Tile::Miss) => Style::new(),
                (None, _) => STRONG,
            };
        }
        let (ink, paper) = match (highlight, tile) {
            (Some(Highlight::Pointer { is_legal: false }), _) => (WHITE, FORBIDDEN),
            (Some(Highlight::Pointer { .. }), Tile::Water) => (BLACK, ALLOWED),
            // The cursor rests where it has just shot, and must not hide the result.
            (Some(_), Tile::Hit | Tile::Sunk) => (WRECK, FLASH),
            (Some(_), _) => (BLACK, WHITE),
            (None, Tile::Water) => (RIPPLE, SEA[usize::from(is_light_square)]),
            (None, Tile::Ship(letter)) => (BLACK, HULLS[letter as usize % HULLS.len()]),
            (None, Tile::Miss) => (WHITE, SPLASH),
            (None, Tile::Hit) => (BLACK, FIRE),
            (None, Tile::Sunk) => (EMBER, WRECK),
            (None, Tile::Pending) => (BLACK, SHELL),
        };
        STRONG.fg(Color::Indexed(ink)).bg(Color::Indexed(paper))
    }
}
