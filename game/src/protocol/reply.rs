//! A bot's answers are written in one strict form, but read leniently.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::PlacedShip;
use crate::{Cell, CellError, Direction, Fleet, FleetBuilder, Rules};

/// Any answer, for writing.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
#[non_exhaustive]
pub enum Reply {
    /// Answers `place`.
    Fleet {
        /// Every ship of the rules.
        #[cfg_attr(test, schemars(schema_with = "super::schema::fleet"))]
        ships: Vec<PlacedShip>,
    },
    /// Answers `shoot`.
    Shot {
        /// The cell to shoot.
        shot: Cell,
    },
    /// Answers everything else.
    #[cfg_attr(test, schemars(extend("properties" = {"ships": false, "shot": false})))]
    Acknowledgement {},
    /// Answers `shoot`, when `hello` has `want_heat`.
    #[cfg_attr(test, schemars(title = "A shot with a heat map"))]
    ShotWithHeat {
        /// The cell to shoot.
        shot: Cell,
        /// A number for each cell, row by row: higher where the bot likes the cell more.
        heat: Vec<Vec<f32>>,
    },
}

/// Why a line is no legal answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplyError {
    /// It is not a JSON object of the right shape.
    #[error("{0}")]
    Malformed(String),
    /// It is understood, and breaks the rules.
    #[error("{0}")]
    Illegal(String),
}

/// A legal answer to `place`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FleetChoice {
    /// The bot placed this fleet.
    Placed(Fleet),
    /// The referee is to draw one.
    Random,
}

/// Reads the answer to `hello` or `end`: any object.
pub fn parse_acknowledgement(line: &[u8]) -> Result<(), ReplyError> {
    parse_object(line)?;
    Ok(())
}

/// Reads the answer to `shoot`. It does not check that the cell is open, which is the board's job.
pub fn parse_shot(line: &[u8]) -> Result<Cell, ReplyError> {
    #[derive(Deserialize)]
    struct Answer<'a> {
        #[serde(borrow)]
        shot: Cow<'a, str>,
    }

    if let Some(cell) = super::fast_path::read_shot(line) {
        return Ok(cell);
    }
    match serde_json::from_str::<Answer>(object_text(line)?) {
        Ok(answer) => parse_cell(&answer.shot, ""),
        // Only a bad answer is parsed a second time, in a slower way that can say what is wrong.
        Err(error) => {
            let answer = parse_object(line)?;
            text_field(&answer, "shot", "the answer")?;
            Err(malformed(format!("the answer is ambiguous: {error}")))
        }
    }
}

/// Reads the answer to `place`, and checks the fleet against the rules.
pub fn parse_fleet(line: &[u8], rules: &Rules) -> Result<FleetChoice, ReplyError> {
    let answer = parse_object(line)?;
    let ships = match answer.get("ships") {
        Some(Value::Array(ships)) => ships,
        Some(Value::String(word)) if word.trim().eq_ignore_ascii_case("random") => return Ok(FleetChoice::Random),
        Some(_) => return Err(malformed(r#""ships" is neither a list of ships nor "random""#)),
        None => return Err(malformed(r#"the answer has no "ships""#)),
    };
    let illegal = |error: crate::IllegalPlacement| ReplyError::Illegal(shorten(&error.to_string()));
    let mut builder = FleetBuilder::new(rules);
    for ship in ships {
        let ship = ship.as_object().ok_or_else(|| malformed(r#"an item of "ships" is not an object"#))?;
        let name = text_field(ship, "name", "a ship")?;
        let at = parse_cell(text_field(ship, "at", "a ship")?, &format!("{} at ", shorten(name)))?;
        builder.place(name, at, parse_direction(ship)?).map_err(illegal)?;
    }
    builder.finish().map(FleetChoice::Placed).map_err(illegal)
}

fn parse_direction(ship: &Map<String, Value>) -> Result<Option<Direction>, ReplyError> {
    if ship.get("direction").is_none_or(Value::is_null) {
        return Ok(None);
    }
    let text = text_field(ship, "direction", "a ship")?;
    let unknown = || malformed(format!("{:?} is no direction: use horizontal or vertical", shorten(text)));
    Direction::parse(text).map(Some).ok_or_else(unknown)
}

fn parse_cell(text: &str, subject: &str) -> Result<Cell, ReplyError> {
    text.parse().map_err(|error| match error {
        CellError::OffEveryBoard => ReplyError::Illegal(format!("{subject}{} is off the board", shorten(text.trim()))),
        CellError::Malformed => malformed(format!("{:?} is no cell: {error}", shorten(text))),
    })
}

fn text_field<'a>(object: &'a Map<String, Value>, key: &str, owner: &str) -> Result<&'a str, ReplyError> {
    let value = object.get(key).ok_or_else(|| malformed(format!("{owner} has no {key:?}")))?;
    value.as_str().ok_or_else(|| malformed(format!("{key:?} is not a string")))
}

fn parse_object(line: &[u8]) -> Result<Map<String, Value>, ReplyError> {
    serde_json::from_str(object_text(line)?).map_err(|error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        malformed(format!("the line is not valid JSON: {cause} at column {}", error.column()))
    })
}

/// Serde would also read an array as a struct, so the brace is checked here.
fn object_text(line: &[u8]) -> Result<&str, ReplyError> {
    let text = str::from_utf8(line).map_err(|_| malformed("the line is not valid UTF-8"))?;
    let text = text.trim_start_matches('\u{feff}');
    if text.trim_ascii_start().starts_with('{') { Ok(text) } else { Err(malformed("the line is not a JSON object")) }
}

fn malformed(message: impl Into<String>) -> ReplyError {
    ReplyError::Malformed(message.into())
}

/// An error goes back to the bot in a retry, so what it quotes is kept short and ASCII.
fn shorten(text: &str) -> String {
    const LIMIT: usize = 120;
    let mut short: String = text.chars().take(LIMIT).map(|c| if matches!(c, ' '..='~') { c } else { '?' }).collect();
    if text.chars().nth(LIMIT).is_some() {
        short.push_str("...");
    }
    short
}
