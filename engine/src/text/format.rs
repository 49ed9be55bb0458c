//! Turning numbers and other people's text into something safe to print.

use std::path::Path;
use std::time::Duration;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Whether a character can steer a terminal, or reorder the text around it.
pub fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text on one line, with every active character spelt as an escape.
pub fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\r' | '\t' => safe.extend(character.escape_default()),
            '\0'..='\x1f' | '\x7f' => safe.push_str(&format!("\\x{:02x}", character as u8)),
            _ if is_active(character) => safe.extend(character.escape_unicode()),
            _ => safe.push(character),
        }
    }
    safe
}

/// Each line of a log, made inert.
pub fn inert_lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(|line| inert(&line.replace('\t', "    ")))
}

/// Text from bytes, with those that are not UTF-8 spelt as escapes.
pub fn from_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    text
}

pub fn path(path: &Path) -> String {
    inert(&path.to_string_lossy())
}

/// One word of a command that a person can paste into a shell.
pub fn shell_word(word: &str) -> String {
    inert(&shlex::try_quote(word).unwrap_or(word.into()))
}

/// Fits text into `width` columns by cutting out its middle, as names often differ at the end.
pub fn shorten(text: &str, width: usize) -> String {
    fn take(characters: impl Iterator<Item = char>, mut room: usize) -> Vec<char> {
        let fits =
            |character: &char| room.checked_sub(character.width().unwrap_or(1)).map(|left| room = left).is_some();
        characters.take_while(fits).collect()
    }
    if text.width() <= width {
        return text.to_owned();
    }
    let room = width.saturating_sub(2);
    let (head, tail) = (take(text.chars(), room - room / 3), take(text.chars().rev(), room / 3));
    head.into_iter().chain(['.', '.']).chain(tail.into_iter().rev()).collect()
}

/// `1,234,567`.
pub fn thousands(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 game`, `2,000 games`, `3 matches`.
pub fn count(number: u64, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", thousands(number))
}

/// `12 us`, `3.4 ms`, `1.25 s`.
pub fn duration(time: Duration) -> String {
    match time.as_micros() {
        micros @ 0..1_000 => format!("{micros} us"),
        1_000..100_000 => format!("{:.1} ms", time.as_secs_f64() * 1e3),
        100_000..1_000_000 => format!("{} ms", time.as_millis()),
        _ => format!("{:.2} s", time.as_secs_f64()),
    }
}

/// `a, b or c`.
pub fn alternatives<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    match words.into_iter().collect::<Vec<_>>().split_last() {
        Some((last, [])) => (*last).to_owned(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
        None => String::new(),
    }
}

/// The known word that a misspelt one most likely means.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(64).collect();
    let scored = known.into_iter().map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_lowercase()), candidate));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_and_direction_overrides_become_visible() {
        assert_eq!(inert("a\x1b[2J\u{9b}\u{202e}é\n"), "a\\x1b[2J\\u{9b}\\u{202e}é\\n");
        assert_eq!(from_bytes(b"caf\xe9"), "caf\\xe9");
    }

    #[test]
    fn a_long_name_keeps_both_its_ends() {
        assert_eq!(shorten("submission-number-12", 11), "submis..-12");
        assert_eq!(shorten("戦艦戦艦戦艦戦艦", 9), "戦艦..艦");
    }
}
