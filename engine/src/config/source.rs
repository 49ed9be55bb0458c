//! A TOML file as someone saved it, and errors that show its lines.

use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use toml::de::DeTable;

use crate::error::{Error, Result, cause};
use crate::store;
use crate::text::{self, ReadError};

/// An entry's file is stored with the results, and there may be thousands of entries.
pub(super) const MAX_BOT_FILE_KIB: u64 = 256;

pub(super) struct Source {
    path: PathBuf,
    text: String,
}

impl Source {
    pub(super) fn read(path: &Path, max_kib: u64) -> Result<Source> {
        if store::is_database(path) {
            let advice = "Try `referee leaderboard` or `referee resume` on it.";
            return Err(Error::Input(format!("cannot read {}: it holds results\n{advice}", text::path(path))));
        }
        Source::new(path, text::read_file(path, max_kib << 10), max_kib)
    }

    /// `path` is only for messages.
    pub(super) fn of_bytes(path: &Path, bytes: &[u8], max_kib: u64) -> Result<Source> {
        Source::new(path, text::decode(bytes, max_kib << 10), max_kib)
    }

    /// The file with some parts of it replaced.
    pub(super) fn edited(&self, mut edits: Vec<(Range<usize>, String)>) -> String {
        let mut text = self.text.clone();
        edits.sort_by_key(|(span, _)| span.start);
        // Going backwards keeps the earlier spans valid.
        for (span, new) in edits.into_iter().rev() {
            text.replace_range(span, &new);
        }
        text
    }

    fn new(path: &Path, read: Result<String, ReadError>, max_kib: u64) -> Result<Source> {
        let refuse = |why: &str| Error::Input(format!("cannot read {}: {why}", text::path(path)));
        let text = read.map_err(|error| match error {
            ReadError::Io(error) => refuse(&format!("{}\nGive the path of a .toml file.", cause(&error))),
            ReadError::TooLarge => {
                let limit = if max_kib < 1024 { format!("{max_kib} KiB") } else { format!("{} MiB", max_kib >> 10) };
                refuse(&format!("it is over the limit of {limit}\nIs it the right file?"))
            }
            ReadError::NotText(why) => refuse(&why),
        })?;
        Ok(Source { path: path.to_owned(), text })
    }

    pub(super) fn parse(&self) -> Result<DeTable<'_>> {
        DeTable::parse(&self.text).map(toml::Spanned::into_inner).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let before = self.text.get(..span.start).unwrap_or_default();
            let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
            let line = self.text[line_start..].lines().next().unwrap_or_default();
            self.error(span, error.message(), syntax_advice(line))
        })
    }

    /// An error that shows the line and marks the span. `advice` may be empty.
    pub(super) fn error(&self, span: Range<usize>, problem: &str, advice: &str) -> Error {
        let span = self.text.floor_char_boundary(span.start)..self.text.ceil_char_boundary(span.end.max(span.start));
        // A control character becomes one `?` for each of its bytes, so that the span stays valid.
        let mut shown = String::with_capacity(self.text.len());
        for character in self.text.chars() {
            if text::is_control(character) && !matches!(character, '\n' | '\t') {
                shown.push_str(&"?".repeat(character.len_utf8()));
            } else {
                shown.push(character);
            }
        }
        let snippet =
            Snippet::source(&shown).path(text::path(&self.path)).annotation(AnnotationKind::Primary.span(span));
        let mut report =
            Level::ERROR.no_name().primary_title(text::shorten(&text::escape(problem), 200)).element(snippet);
        if !advice.is_empty() {
            report = report.element(Level::HELP.message(text::shorten(&text::escape(advice), 300)));
        }
        Error::Input(Renderer::plain().term_width(100).render(&[report]))
    }
}

fn syntax_advice(line: &str) -> &'static str {
    let is_odd_space = |character: char| {
        let is_invisible = matches!(character, '\u{200b}'..='\u{200d}' | '\u{feff}');
        is_invisible || (character.is_whitespace() && !character.is_ascii())
    };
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
