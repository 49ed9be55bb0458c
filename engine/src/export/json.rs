//! JSON that is also safe to print to a terminal.

use std::io::{self, Write};

use serde::Serialize;

use crate::text;

const DELETE: char = '\x7f';

/// The text is made in memory and written in one piece. That is much faster than a write for each token.
pub fn write(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    write_with_controls_escaped(out, &serde_json::to_string(value)?)
}

pub fn write_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    write(out, value)?;
    out.write_all(b"\n")
}

/// The same, with the keys of every object in alphabetical order.
pub fn write_sorted_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    write_line(out, &serde_json::to_value(value)?)
}

/// JSON itself escapes only the control characters below the space. Any others can only be inside its strings.
fn write_with_controls_escaped(out: &mut dyn Write, json: &str) -> io::Result<()> {
    if json.is_ascii() && !json.contains(DELETE) {
        return out.write_all(json.as_bytes());
    }
    let mut written = 0;
    for (at, character) in json.char_indices() {
        if text::is_control(character) {
            write!(out, "{}\\u{:04x}", &json[written..at], u32::from(character))?;
            written = at + character.len_utf8();
        }
    }
    out.write_all(&json.as_bytes()[written..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_control_character_is_escaped_and_nothing_else() {
        let cases = [
            ("plain", r#""plain""#),
            ("a\x7fb", r#""a\u007fb""#),
            ("\x1b\n\u{9b}é\u{202e}.", r#""\u001b\n\u009bé\u202e.""#),
        ];
        for (text, expected) in cases {
            let mut out = Vec::new();
            write(&mut out, &text).unwrap();
            assert_eq!(String::from_utf8(out).unwrap(), expected);
        }
    }
}
