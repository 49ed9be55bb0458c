//! Reading the answer to `shoot` when a heat map was asked for. Nothing about the map may cost a bot its game.

use referee_game::protocol::{ReplyError, parse_shot};
use referee_game::{Cell, Rules};
use serde::Deserialize;

use crate::record::Heat;

pub(super) enum HeatReply {
    Absent,
    Usable(Heat),
    /// It is not a list of rows of finite numbers in the shape of the board.
    Unusable,
}

#[derive(Deserialize)]
struct Answer {
    heat: Option<Vec<Vec<f32>>>,
}

pub(super) fn parse(line: &[u8], rules: &Rules) -> Result<(Cell, HeatReply), ReplyError> {
    let text = String::from_utf8_lossy(line);
    let cell = match parse_shot(line) {
        Ok(cell) => cell,
        Err(error) => {
            // Python and C write these words for numbers that JSON does not have.
            let words = ["-Infinity", "Infinity", "NaN", "-inf", "inf", "-nan", "nan"];
            let Some((before, heat)) = text.split_once("\"heat\"") else { return Err(error) };
            let heat = words.iter().fold(heat.to_owned(), |heat, word| heat.replace(word, "null"));
            return Ok((parse_shot(format!("{before}\"heat\"{heat}").as_bytes())?, HeatReply::Unusable));
        }
    };
    let heat = match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
        Ok(Answer { heat: None }) => HeatReply::Absent,
        Ok(Answer { heat: Some(rows) }) => Heat::from_rows(rules, &rows).map_or(HeatReply::Unusable, HeatReply::Usable),
        Err(_) => HeatReply::Unusable,
    };
    Ok((cell, heat))
}

#[cfg(test)]
mod tests {
    use referee_game::Preset;

    use super::*;

    #[test]
    fn the_shot_stands_whatever_the_heat() {
        let mut draft = Preset::Classic.draft(2, 2);
        draft.ships = referee_game::Ship::from_lengths(&[1]);
        let rules = draft.validate().unwrap();
        let read = |heat: &str| parse(format!(r#"{{"heat":{heat},"shot":"A1"}}"#).as_bytes(), &rules).unwrap();
        let (Cell::A1, HeatReply::Usable(heat)) = read("[[1,-2.5],[0,1e300]]") else { panic!() };
        assert_eq!(heat.cells(), [1.0, -2.5, 0.0, f32::MAX]);
        assert_eq!(heat.levels(&rules, |cell| cell.row() == 0 || cell.column() == 0), [9, 0, 6, 0]);
        assert!(matches!(read("null"), (Cell::A1, HeatReply::Absent)));
        let deep = "[".repeat(20_000) + &"]".repeat(20_000);
        let shapes = ["7", "\"hot\"", "{}", "[]", "[1,2,3,4]", "[[1,2],[3]]", "[[1,2],[3,\"4\"]]", "[[1,2],[3,1e999]]"];
        for heat in shapes.into_iter().chain(["[[NaN,2],[-Infinity,4]]", "[[-nan,inf],[3,4]]", &deep]) {
            assert!(matches!(read(heat), (Cell::A1, HeatReply::Unusable)), "{heat}");
        }
    }
}
