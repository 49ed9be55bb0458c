//! Reading what a person types. Whether it is legal is for the rules to say.

use referee_game::{Cell, CellError, Direction, Rules};

use crate::text;

pub const HELP: &[(&str, &str)] = &[
    ("B3 h, B3 v", "place the ship from B3, horizontally or vertically"),
    ("B3 left", "the same with a way to go: up, down, left or right"),
    ("random, r", "place the rest of the fleet at random"),
    ("undo, u", "take the last placing back"),
    ("B3", "shoot at column B, row 3"),
    ("quit, q", "leave; finished games are kept"),
];

/// Whether the entry is this word or its first letter. No cell is a letter alone.
pub fn is_word(entry: &str, word: &str) -> bool {
    [word, &word[..1]].iter().any(|spelling| spelling.eq_ignore_ascii_case(entry.trim()))
}

pub fn is_help(entry: &str) -> bool {
    entry.trim() == "?" || is_word(entry, "help")
}

pub fn is_quit(entry: &str) -> bool {
    is_word(entry, "quit") || entry.trim().eq_ignore_ascii_case("exit")
}

/// Where a ship is to go: from a cell, along a line, and backwards if it runs up or left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Berth {
    pub from: Cell,
    pub direction: Option<Direction>,
    pub is_backwards: bool,
}

impl Berth {
    pub fn read(entry: &str, rules: &Rules) -> Result<Berth, String> {
        let (from, way) =
            entry.split_at(entry.rfind(|letter: char| letter.is_ascii_digit()).map_or(entry.len(), |at| at + 1));
        let (from, way) = (cell(from, rules)?, way.trim_start_matches([' ', ',']).trim());
        let ways = [
            ("right", Direction::Horizontal, false),
            ("across", Direction::Horizontal, false),
            ("down", Direction::Vertical, false),
            ("left", Direction::Horizontal, true),
            ("up", Direction::Vertical, true),
        ];
        match (ways.into_iter().find(|(word, ..)| is_word(way, word)), Direction::parse(way)) {
            (Some((_, direction, is_backwards)), _) => Ok(Berth { from, direction: Some(direction), is_backwards }),
            (None, None) if !way.is_empty() => {
                Err(format!("{} is not a direction: use h, v, up, down, left or right", quote(way)))
            }
            (None, direction) => Ok(Berth { from, direction, is_backwards: false }),
        }
    }

    /// The cell so many steps along, if any board has it.
    pub fn step(self, steps: usize) -> Option<Cell> {
        let steps = if self.is_backwards { -(steps as isize) } else { steps as isize };
        if self.direction == Some(Direction::Vertical) {
            self.from.offset(steps, 0)
        } else {
            self.from.offset(0, steps)
        }
    }
}

pub fn cell(entry: &str, rules: &Rules) -> Result<Cell, String> {
    entry.parse().map_err(|error| match error {
        CellError::OffEveryBoard => {
            format!("{} is off the board, which runs from A1 to {}", quote(entry), rules.last_cell())
        }
        _ if entry.trim().is_empty() => format!("nothing was typed: {error}"),
        _ => format!("{} is not a cell: type a letter and a number, such as B2", quote(entry)),
    })
}

fn quote(entry: &str) -> String {
    format!("\"{}\"", text::shorten(&text::inert(entry.trim()), 16))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_direction_may_be_spelt_in_many_ways() {
        for (entries, second_cell) in [
            (&["B3 h", "b3h", " b 3 , Horizontal ", "B3 right", "b3 r", "B3 across"][..], "C3"),
            (&["B3 v", "b3 vertical", "B3 DOWN", "b3d"], "B4"),
            (&["B3 left", "b3 l"], "A3"),
            (&["B3 up", "b3\tu"], "B2"),
        ] {
            for entry in entries {
                let berth = Berth::read(entry, &Rules::classic()).unwrap();
                assert_eq!(
                    [berth.step(0), berth.step(1)],
                    ["B3", second_cell].map(|cell| cell.parse().ok()),
                    "{entry}"
                );
            }
        }
    }

    #[test]
    fn what_cannot_be_read_is_quoted_back_as_text() {
        for (entry, complaint) in [
            ("B3 sideways", "\"sideways\" is not a direction"),
            ("B0 h", "\"B0\" is off the board, which runs from A1 to J10"),
            ("\x1b[2J", "\"\\x1b[2\" is not a cell"),
            ("é", "\"é\" is not a cell"),
            ("", "nothing was typed"),
        ] {
            let said = Berth::read(entry, &Rules::classic()).unwrap_err();
            assert!(said.starts_with(complaint), "{said}");
        }
    }
}
