//! A TOML file as someone saved it, and errors that show its lines.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use toml::de::DeTable;

use crate::error::{Error, Result, cause};
use crate::text;

const MAX_FILE_BYTES: u64 = 4 * 1024 * 1024;

pub(super) struct Source {
    path: PathBuf,
    text: String,
}

impl Source {
    pub(super) fn read(path: &Path) -> Result<Source> {
        let refuse = |why: &str| Error::Input(format!("cannot read {}: {why}", text::path(path)));
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| refuse(&format!("{}\nGive the path of a .toml file.", cause(&error))))?;
        if bytes.starts_with(b"SQLite format") {
            return Err(refuse("it holds results\nTry `referee leaderboard` or `referee resume` on it."));
        }
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(refuse("it is over the limit of 4 MiB\nIs it the right file?"));
        }
        Ok(Source { path: path.to_owned(), text: decode(&bytes).map_err(|why| refuse(&why))? })
    }

    pub(super) fn parse(&self) -> Result<DeTable<'_>> {
        DeTable::parse(&self.text).map(toml::Spanned::into_inner).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let line_start = self.text.get(..span.start).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
            let line = self.text[line_start..].lines().next().unwrap_or_default();
            self.error(span, error.message(), syntax_advice(line))
        })
    }

    /// An error that shows the line and marks the span. `advice` may be empty.
    pub(super) fn error(&self, span: Range<usize>, problem: &str, advice: &str) -> Error {
        let span = self.text.floor_char_boundary(span.start)..self.text.ceil_char_boundary(span.end.max(span.start));
        // Stand-ins of equal length keep the span where it is.
        let mut shown = String::with_capacity(self.text.len());
        for character in self.text.chars() {
            match character {
                _ if matches!(character, '\n' | '\t') || !text::is_active(character) => shown.push(character),
                _ => shown.extend(std::iter::repeat_n('?', character.len_utf8())),
            }
        }
        let snippet =
            Snippet::source(&shown).path(text::path(&self.path)).annotation(AnnotationKind::Primary.span(span));
        let mut report = Level::ERROR.primary_title(text::shorten(&text::inert(problem), 200)).element(snippet);
        if !advice.is_empty() {
            report = report.element(Level::HELP.message(text::shorten(&text::inert(advice), 300)));
        }
        let rendered = Renderer::plain().term_width(100).render(&[report]);
        Error::Input(rendered.strip_prefix("error: ").unwrap_or(&rendered).to_owned())
    }
}

/// Text in UTF-8 or UTF-16, with or without a byte-order mark, with its line endings made `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks::<2>();
        let text = String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok();
        text.filter(|_| odd.is_empty()).ok_or("it is damaged UTF-16\nSave it as UTF-8.")
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes)?,
        _ => str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
            let number = bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
            let line = text::from_bytes(bytes.split(|&byte| byte == b'\n').nth(number).unwrap_or_default());
            let line = text::shorten(&text::inert(line.trim_end()), 76);
            format!("line {} is not UTF-8\n    {line}\nSave the file as UTF-8.", number + 1)
        })?,
    };
    if text.contains('\0') {
        return Err("it is not plain text\nSave it as UTF-8.".into());
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn syntax_advice(line: &str) -> &'static str {
    let is_odd_space =
        |c: char| !c.is_ascii() && (c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200d}' | '\u{feff}'));
    let line = line.trim_ascii();
    if line.contains(['“', '”', '‘', '’', '„']) {
        "this line has curly quotes: retype them as straight ones (\")"
    } else if line.contains(is_odd_space) {
        "this line has a non-breaking or invisible space: retype its spaces"
    } else if line.starts_with("//") || line.starts_with(';') {
        "a comment begins with #"
    } else if line.starts_with("```") {
        "remove the Markdown fence: this line, and the ``` at the end"
    } else if line.starts_with("[bot]") {
        "each bot begins with [[bot]], in double brackets"
    } else if line.contains('\\') {
        "between double quotes a backslash begins an escape: use / in paths, or 'single quotes'"
    } else if line.contains(':') && !line.contains('=') {
        "write key = value"
    } else if ["true", "false", "yes", "no"].iter().any(|word| line.to_lowercase().ends_with(word)) {
        "a switch is true or false, in lower case"
    } else {
        ""
    }
}
