//! Stdout and stderr, in colour where the terminal and `NO_COLOR` allow.

use std::env;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::sync::OnceLock;

use anstyle::{AnsiColor, Style};
use referee_engine::error::{Error, Result};
use referee_engine::text;

/// Paragraphs and charts fit this many columns, and so do tables that go to a file or a pipe.
pub const WIDTH: usize = 80;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub const COMMAND: Style = AnsiColor::Cyan.on_default();

/// Lets `write` print to a buffered stdout, and then flushes it so that no write error goes unnoticed.
pub fn print<T, E: Into<Error>>(write: impl FnOnce(&mut dyn Write) -> Result<T, E>) -> Result<T> {
    let mut out = BufWriter::with_capacity(64 * 1024, anstream::stdout());
    let value = write(&mut out).map_err(E::into)?;
    out.flush()?;
    Ok(value)
}

/// The width that `COLUMNS` gives, or else that of the terminal.
pub fn table_width() -> usize {
    let given = env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    given.filter(|&columns| columns > 0).or_else(measured).unwrap_or(WIDTH)
}

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Prints a line to stderr. Errors are ignored, as a closed stderr is no reason to stop a run.
pub fn note(text: impl Display) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub fn warn(text: impl Display) {
    note(format_args!("{} {text}", paint(CAUTION.bold(), "warning:")));
}

pub fn error(text: impl Display) {
    note(format_args!("{} {text}", paint(BAD.bold(), "error:")));
}

/// Lines break only at spaces, so that a flag or a path stays whole.
pub fn wrapping<'a>(width: usize) -> textwrap::Options<'a> {
    let options = textwrap::Options::new(width).word_separator(textwrap::WordSeparator::AsciiSpace);
    options.word_splitter(textwrap::WordSplitter::NoHyphenation)
}

/// Writes prose, wrapped and indented.
pub fn paragraph(out: &mut dyn Write, indent: usize, text: &str) -> io::Result<()> {
    let margin = " ".repeat(indent);
    writeln!(out, "{}", textwrap::fill(text, wrapping(WIDTH).initial_indent(&margin).subsequent_indent(&margin)))
}

/// Writes a blank line, and then a paragraph.
pub fn next_paragraph(out: &mut dyn Write, text: &str) -> io::Result<()> {
    writeln!(out)?;
    paragraph(out, 0, text)
}

/// Whether the terminal can show more than ASCII. That takes a UTF-8 locale, or a Windows console.
pub fn has_unicode() -> bool {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
        .into_iter()
        .find_map(|name| env::var(name).ok().filter(|value| !value.is_empty()));
    let is_windows_console = || cfg!(windows) && io::stdout().is_terminal();
    locale.map_or_else(is_windows_console, |locale| locale.to_lowercase().replace('-', "").contains("utf8"))
}

/// A command on a results file, ready to paste.
pub fn results_command(verb: &str, results: &Path, flags: &str) -> String {
    let path = results.to_string_lossy();
    let path = text::shell_word(&if path.starts_with('-') { format!("./{path}") } else { path.into_owned() });
    let plays = ["resume", "ladder run"].contains(&verb);
    let machines = MACHINE_FLAGS.get().filter(|_| plays).map_or("", String::as_str);
    let parts = ["referee", verb, &path, flags, machines];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

static MACHINE_FLAGS: OnceLock<String> = OnceLock::new();

/// From now on, a suggested command that plays has these flags too, so that it runs no bot where none is meant to run.
pub fn repeat_machine_flags(flags: &[String]) {
    let _ = MACHINE_FLAGS.set(text::shell_command(flags));
}

/// A command for the user to run next, under a label that says what it does.
pub fn suggestion(label: &str, command: &str) -> String {
    format!("{label}\n  {}", paint(COMMAND, command))
}
