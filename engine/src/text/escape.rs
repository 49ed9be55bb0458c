//! Making other people's text safe to print.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// Text from a bot, an entrant or a file. It is stored as it came, and is always printed escaped.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Untrusted(String);

impl Untrusted {
    /// Trims a name, and normalises it so that it compares equal however its accents were typed.
    pub fn name(written: &str) -> Untrusted {
        Untrusted(written.trim().nfc().collect())
    }

    /// The text as it came. Whoever shows it must escape it.
    pub fn raw(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        escape_lines(&self.0)
    }
}

impl From<String> for Untrusted {
    fn from(text: String) -> Untrusted {
        Untrusted(text)
    }
}

impl From<&str> for Untrusted {
    fn from(text: &str) -> Untrusted {
        Untrusted(text.to_owned())
    }
}

impl fmt::Display for Untrusted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&escape(&self.0))
    }
}

/// Whether a character can control a terminal, or reorder the text around it.
pub fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text on one line, with every control character spelt as an escape.
pub fn escape(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\r' | '\t' => safe.extend(character.escape_default()),
            '\0'..='\x1f' | '\x7f' => safe.push_str(&format!("\\x{:02x}", character as u8)),
            _ if is_control(character) => safe.extend(character.escape_unicode()),
            _ => safe.push(character),
        }
    }
    safe
}

/// Each line of a log, escaped.
pub fn escape_lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(|line| escape(&line.replace('\t', "    ")))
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
    escape(&path.to_string_lossy())
}

/// Without letter case or accents, to find the names that people would take for the same.
pub fn folded(name: &str) -> String {
    name.nfkd()
        .filter(|&character| !unicode_normalization::char::is_combining_mark(character))
        .flat_map(char::to_lowercase)
        .collect()
}

/// The start of a name, made fit to be a part of a file's name.
pub fn file_stem(name: &Untrusted) -> String {
    let plain = |character: char| if character.is_alphanumeric() || character == '_' { character } else { '-' };
    let start: String = name.raw().chars().take(40).map(plain).collect();
    start.trim_matches('-').to_owned()
}

/// One word of a command that a person can paste into a shell.
pub fn shell_word(word: &str) -> String {
    if cfg!(windows) {
        return escape(&windows_word(word));
    }
    escape(&shlex::try_quote(word).unwrap_or(word.into()))
}

/// Double quotes work in both `cmd` and PowerShell.
fn windows_word(word: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || r"\/:._-+=@".contains(character);
    let needs_quotes = word.is_empty() || word.starts_with('@') || !word.chars().all(is_plain);
    if needs_quotes { format!("\"{}\"", word.replace('"', "\\\"")) } else { word.to_owned() }
}

/// A whole command that a person can paste into a shell.
pub fn shell_command(argv: &[String]) -> String {
    argv.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_and_direction_overrides_become_visible() {
        assert_eq!(Untrusted::from("a\x1b[2J\u{9b}\u{202e}é\n").to_string(), "a\\x1b[2J\\u{9b}\\u{202e}é\\n");
        assert_eq!(from_bytes(b"caf\xe9"), "caf\\xe9");
    }
}
