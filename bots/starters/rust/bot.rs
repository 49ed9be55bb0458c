//! A Battleship bot. It reads one JSON message a line, and answers each with one line.
//!
//! Stdout is for answers only. Log with `eprintln!`, and read that with
//! `referee logs`. protocol.md describes every message.

use std::error::Error;
use std::io;

use serde_json::{from_value, json, Value};

/// EDIT 1: place a fleet for `rules["ships"]`, or leave it to the referee.
/// A ship is `{"name": "carrier", "at": "A1", "direction": "horizontal"}`.
fn place(_rules: &Value, _random: &mut Random) -> Value {
    json!("random")
}

/// EDIT 2: choose a row and a column. `afloat` has the lengths still to sink.
/// On the board, `.` is not yet shot, `o` a miss, `x` a hit and `#` sunk.
fn shoot(board: &[String], _afloat: &[usize], random: &mut Random) -> (usize, usize) {
    let mark = |(r, c): (usize, usize)| board.get(r)?.as_bytes().get(c).copied();
    let cells = (0..board.len()).flat_map(|r| (0..board[r].len()).map(move |c| (r, c)));
    let unshot: Vec<_> = cells.filter(|&cell| mark(cell) == Some(b'.')).collect();
    let mut choices = unshot.clone();
    choices.retain(|&(r, c)| {
        let (up, left) = (r.wrapping_sub(1), c.wrapping_sub(1));
        let beside = [(up, c), (r + 1, c), (r, left), (r, c + 1)];
        beside.map(mark).contains(&Some(b'x'))
    });
    if choices.is_empty() {
        choices = unshot;
    }
    choices[random.below(choices.len())]
}

/// Seeded by the referee for each game, so that a run can be repeated.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut rules, mut random) = (Value::Null, Random(0));
    for line in io::stdin().lines() {
        let mut message: Value = serde_json::from_str(&line?)?;
        let mut answer = json!({}); // For hello, end, and any message of a later version.
        match message["type"].as_str() {
            Some("hello") => rules = message["rules"].take(),
            Some("place") => {
                random = Random(from_value(message["seed"].take())?);
                answer["ships"] = place(&rules, &mut random);
            }
            Some("shoot") => {
                let board: Vec<String> = from_value(message["board"].take())?;
                let afloat: Vec<usize> = from_value(message["afloat"].take())?;
                let (row, column) = shoot(&board, &afloat, &mut random);
                let letter = char::from(b'A' + column as u8);
                answer["shot"] = format!("{letter}{}", row + 1).into();
            }
            _ => {}
        }
        println!("{answer}"); // Rust flushes stdout at each newline.
    }
    Ok(())
}
