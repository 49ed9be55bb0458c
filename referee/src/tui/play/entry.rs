//! Reading what a person types. Whether it is legal is for the rules to say.

use referee_engine::text;
use referee_game::{Cell, CellError, Direction, Rules};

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
    let entry = entry.trim();
    entry.eq_ignore_ascii_case(word) || entry.eq_ignore_ascii_case(&word[..1])
}

pub fn is_help(entry: &str) -> bool {
    entry.trim() == "?" || is_word(entry, "help")
}

pub fn is_quit(entry: &str) -> bool {
    is_word(entry, "quit") || entry.trim().eq_ignore_ascii_case("exit")
}

/// Where a ship is to go: from a cell, along a line, and backwards if it runs up or left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypedPlacement {
    pub from: Cell,
    pub direction: Option<Direction>,
    pub is_backwards: bool,
}

impl TypedPlacement {
    pub fn read(entry: &str, rules: &Rules) -> Result<TypedPlacement, String> {
        let last_digit = entry.rfind(|letter: char| letter.is_ascii_digit());
        let (cell_text, rest) = entry.split_at(last_digit.map_or(entry.len(), |at| at + 1));
        let from = cell(cell_text, rules)?;
        let way = rest.trim_start_matches([' ', ',']).trim();
        let is_one_of = |words: &[&str]| words.iter().any(|word| is_word(way, word));
        let direction = if is_one_of(&["left", "right", "across"]) {
            Some(Direction::Horizontal)
        } else if is_one_of(&["up", "down"]) {
            Some(Direction::Vertical)
        } else {
            Direction::parse(way)
        };
        if direction.is_none() && !way.is_empty() {
            return Err(format!("{} is not a direction: use h, v, up, down, left or right", quote(way)));
        }
        Ok(TypedPlacement { from, direction, is_backwards: is_one_of(&["left", "up"]) })
    }

    /// The cell this many steps along the ship, unless it is off even the largest board.
    pub fn step(self, steps: usize) -> Option<Cell> {
        let steps = if self.is_backwards { -(steps as isize) } else { steps as isize };
        match self.direction {
            Some(Direction::Vertical) => self.from.offset(steps, 0),
            Some(Direction::Horizontal) | None => self.from.offset(0, steps),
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
    format!("\"{}\"", text::shorten(&text::escape(entry.trim()), 16))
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
                let placement = TypedPlacement::read(entry, &Rules::classic()).unwrap();
                let expected = ["B3", second_cell].map(|cell| cell.parse().ok());
                assert_eq!([placement.step(0), placement.step(1)], expected, "{entry}");
            }
        }
    }

    #[test]
    fn what_cannot_be_read_is_quoted_back_as_text() {
        for (entry, error) in [
            ("B3 sideways", "\"sideways\" is not a direction"),
            ("B0 h", "\"B0\" is off the board, which runs from A1 to J10"),
            ("\x1b[2J", "\"\\x1b[2\" is not a cell"),
            ("é", "\"é\" is not a cell"),
            ("", "nothing was typed"),
        ] {
            let said = TypedPlacement::read(entry, &Rules::classic()).unwrap_err();
            assert!(said.starts_with(error), "{said}");
        }
    }
}
