//! Writing many exported games quickly, one a line.

use std::io::{self, Write};

use referee_game::{Rules, ShotResult};

use super::game::{ExportedGame, ExportedShot};
use super::json;
use crate::record::cell_number;

/// A cell can be shot by either side, with any of three results.
const SHOTS_A_CELL: usize = 6;

/// Gives the same bytes as [`json::write_line`]. Shots are most of a game, and few different ones exist, so the JSON of
/// each is made only once.
pub struct GameLines<'a> {
    rules: &'a Rules,
    /// Empty for a shot that has not been seen yet.
    known_shots: Vec<Vec<u8>>,
    line: Vec<u8>,
}

impl<'a> GameLines<'a> {
    pub fn new(rules: &'a Rules) -> GameLines<'a> {
        let known_shots = vec![Vec::new(); rules.rows * rules.columns * SHOTS_A_CELL];
        GameLines { rules, known_shots, line: Vec::new() }
    }

    pub fn write(&mut self, out: &mut dyn Write, game: &ExportedGame<'_>) -> io::Result<()> {
        self.line.clear();
        json::write(&mut self.line, &game.head)?;
        // The shots go before the head's closing brace.
        self.line.pop();
        self.line.extend_from_slice(br#","shots":["#);
        for (index, shot) in game.shots.iter().enumerate() {
            if index > 0 {
                self.line.push(b',');
            }
            self.add_shot(shot)?;
        }
        self.line.push(b']');
        let mut tail = Vec::new();
        json::write(&mut tail, &game.tail)?;
        if tail != b"{}" {
            self.line.push(b',');
        }
        self.line.extend_from_slice(&tail[1..]);
        self.line.push(b'\n');
        out.write_all(&self.line)
    }

    fn add_shot(&mut self, shot: &ExportedShot) -> io::Result<()> {
        if shot.time_us.is_some() || shot.heat.is_some() {
            return Ok(serde_json::to_writer(&mut self.line, shot)?);
        }
        let result = match shot.result {
            ShotResult::Miss => 0,
            ShotResult::Hit => 1,
            ShotResult::Sunk => 2,
        };
        let index = cell_number(self.rules, shot.cell) * SHOTS_A_CELL + shot.by.index() * 3 + result;
        let known = &mut self.known_shots[index];
        if known.is_empty() {
            serde_json::to_writer(&mut *known, shot)?;
        }
        self.line.extend_from_slice(known);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_game, contest, seeded};

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn a_line_is_what_serde_would_write((rules, game) in any_game(), with_times: bool) {
            let contest = contest(&rules);
            let exported = ExportedGame::new(&contest, game, with_times);
            let mut expected = Vec::new();
            json::write_line(&mut expected, &exported).unwrap();
            let mut lines = GameLines::new(&rules);
            let mut written = Vec::new();
            for _ in 0..2 {
                lines.write(&mut written, &exported).unwrap();
            }
            prop_assert_eq!(written, expected.repeat(2));
        }
    }
}
