//! Rows and columns as a terminal table, CSV or Markdown.

use std::collections::HashMap;
use std::io::{self, Write};

use anstyle::Style;
use referee_engine::text;
use serde::Serialize;
use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::style::HorizontalLine;
use tabled::settings::{Alignment, Padding};
use unicode_width::UnicodeWidthStr;

use super::console::{self, STRONG, paint};

const GAP: usize = 2;
const NARROWEST_TEXT: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
    Markdown,
}

#[derive(Clone, Debug)]
pub struct Cell {
    content: String,
    /// Text may come from a bot, so it is escaped and cut to fit. Other cells hold numbers, and are right-aligned.
    is_text: bool,
    style: Style,
}

impl Cell {
    pub fn text(content: impl ToString) -> Cell {
        Cell { content: text::escape(&content.to_string()), is_text: true, style: Style::new() }
    }

    pub fn figure(content: impl ToString) -> Cell {
        Cell { content: content.to_string(), is_text: false, style: Style::new() }
    }

    /// A figure that may be missing.
    pub fn maybe(content: Option<impl ToString>, otherwise: &str) -> Cell {
        content.map_or_else(|| Cell::figure(otherwise), Cell::figure)
    }

    pub fn styled(self, style: Style) -> Cell {
        Cell { style, ..self }
    }

    pub fn styled_if(self, condition: bool, style: Style) -> Cell {
        if condition { self.styled(style) } else { self }
    }
}

pub struct Table {
    header: Vec<Cell>,
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Table {
        Table { header: header.into_iter().map(Cell::text).collect(), rows: Vec::new() }
    }

    pub fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        self.write_part(out, format, true)
    }

    /// A long listing is written in parts; `is_first` says whether this one begins it.
    pub fn write_part(&self, out: &mut dyn Write, format: Format, is_first: bool) -> io::Result<()> {
        match format {
            Format::Csv => self.write_csv(out, is_first),
            Format::Markdown => self.write_markdown(out, is_first),
            Format::Table | Format::Json => self.write_table(out),
        }
    }

    fn is_text(&self, column: usize) -> bool {
        self.rows.first().is_none_or(|row| row[column].is_text)
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let (widths, gap) = self.layout();
        // One name may stand in several columns, so all the table's text is told apart at each width that cuts any.
        let all = || self.rows.iter().chain([&self.header]).flatten().map(|cell| cell.content.as_str());
        let mut shortened = HashMap::new();
        for column in (0..widths.len()).filter(|&column| self.widest(column) > widths[column]) {
            shortened.entry(widths[column]).or_insert_with(|| text::shorten_apart(all(), widths[column]));
        }
        let line = |cells: &[Cell], style: Option<Style>| -> Vec<String> {
            let fitted = |(cell, width): (&Cell, &usize)| {
                let content = shortened.get(width).map_or(&cell.content, |short| &short[cell.content.as_str()]);
                paint(style.unwrap_or(cell.style), content)
            };
            cells.iter().zip(&widths).map(fitted).collect()
        };
        let lines = self.rows.iter().map(|row| line(row, None));
        let mut table = Builder::from_iter([line(&self.header, Some(STRONG))].into_iter().chain(lines)).build();
        let rule = HorizontalLine::new(if console::has_unicode() { '─' } else { '-' });
        table.with(tabled::settings::Style::empty().horizontals([(1, rule)]));
        table.with(Padding::new(gap, 0, 0, 0)).modify(Columns::first(), Padding::zero());
        for column in (0..widths.len()).filter(|&column| !self.is_text(column)) {
            table.modify(Columns::one(column), Alignment::right());
        }
        table.to_string().lines().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
    }

    fn widest(&self, column: usize) -> usize {
        self.rows.iter().chain([&self.header]).map(|row| row[column].content.width()).max().unwrap_or(0)
    }

    /// Column widths and the gap between them. To fit the screen, the widest text shrinks first, then the gaps.
    fn layout(&self) -> (Vec<usize>, usize) {
        let mut widths: Vec<usize> = (0..self.header.len()).map(|column| self.widest(column)).collect();
        let (mut gap, screen) = (GAP, console::table_width());
        while widths.iter().sum::<usize>() + gap * (widths.len() - 1) > screen {
            match (0..widths.len()).filter(|&column| self.is_text(column)).max_by_key(|&column| widths[column]) {
                Some(column) if widths[column] > NARROWEST_TEXT * gap => widths[column] -= 1,
                _ if gap > 1 => gap -= 1,
                _ => break,
            }
        }
        (widths, gap)
    }

    fn write_csv(&self, out: &mut dyn Write, with_header: bool) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in with_header.then_some(&self.header).into_iter().chain(&self.rows) {
            // A spreadsheet would run such text as a formula.
            let is_formula = |cell: &Cell| cell.is_text && cell.content.trim_start().starts_with(['=', '+', '-', '@']);
            let field = |cell: &Cell| format!("{}{}", if is_formula(cell) { "'" } else { "" }, cell.content);
            writer.write_record(row.iter().map(field))?;
        }
        out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
    }

    fn write_markdown(&self, out: &mut dyn Write, with_header: bool) -> io::Result<()> {
        let line = |row: &[Cell]| {
            let cells =
                row.iter().map(|cell| if cell.is_text { escape_markdown(&cell.content) } else { cell.content.clone() });
            format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
        };
        if with_header {
            let alignments = (0..self.header.len()).map(|column| if self.is_text(column) { "---|" } else { "--:|" });
            writeln!(out, "{}\n|{}", line(&self.header), String::from_iter(alignments))?;
        }
        self.rows.iter().try_for_each(|row| writeln!(out, "{}", line(row)))
    }
}

/// Escapes Markdown and HTML syntax. Control characters must already be escaped.
pub fn escape_markdown(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        match character {
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '&' => safe.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '!' => safe.extend(['\\', character]),
            // GitHub finds mentions and issue numbers after escapes are undone. A space of no width stops it.
            '@' | '#' => safe.extend(['\\', character, '\u{200b}']),
            '-' if text.get(at.wrapping_sub(2)..at).is_some_and(|word| word.eq_ignore_ascii_case("gh")) => {
                safe.push_str("-\u{200b}")
            }
            // These would make links of bare addresses.
            ':' if text[at..].starts_with("://") => safe.push_str("\\:"),
            '.' if text[..at].ends_with("www") => safe.push_str("\\."),
            _ => safe.push(character),
        }
    }
    safe
}

/// The name that a variant of a plain enum has in JSON, so that tables can use the same word.
pub fn json_name(variant: impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}
