//! Rows and columns as a terminal table, CSV or Markdown.

use std::collections::HashMap;
use std::io::{self, Write};
use std::iter;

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

    fn csv(&self) -> String {
        if self.is_text { text::not_a_formula(&self.content) } else { self.content.clone() }
    }

    fn markdown(&self) -> String {
        if self.is_text { escape_markdown(&self.content) } else { self.content.clone() }
    }
}

pub struct Table {
    header: Vec<Cell>,
    pub rows: Vec<Vec<Cell>>,
}

struct Layout {
    widths: Vec<usize>,
    /// The space between two columns.
    gap: usize,
}

impl Table {
    pub fn new(titles: impl IntoIterator<Item = impl ToString>) -> Table {
        let header = titles.into_iter().map(|title| Cell::text(title).styled(STRONG)).collect();
        Table { header, rows: Vec::new() }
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

    fn header_and_rows(&self) -> impl Iterator<Item = &Vec<Cell>> {
        iter::once(&self.header).chain(&self.rows)
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let Layout { widths, gap } = self.layout();
        let mut table = Builder::from_iter(self.fitted_to(&widths)).build();
        let rule = HorizontalLine::new(if console::has_unicode() { '─' } else { '-' });
        table.with(tabled::settings::Style::empty().horizontals([(1, rule)]));
        table.with(Padding::new(gap, 0, 0, 0)).modify(Columns::first(), Padding::zero());
        for column in (0..widths.len()).filter(|&column| !self.is_text(column)) {
            table.modify(Columns::one(column), Alignment::right());
        }
        for line in table.to_string().lines() {
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }

    /// The header and the rows, with each cell shortened to its column's width, and painted.
    fn fitted_to(&self, widths: &[usize]) -> Vec<Vec<String>> {
        // One name may stand in several columns, so the whole table's text is shortened together, once for each width.
        let mut shortened = HashMap::new();
        for (column, &width) in widths.iter().enumerate() {
            if self.widest(column) > width {
                let contents = self.header_and_rows().flatten().map(|cell| cell.content.as_str());
                shortened.entry(width).or_insert_with(|| text::shorten_apart(contents, width));
            }
        }
        let fit = |(cell, width): (&Cell, &usize)| match shortened.get(width) {
            Some(short) => paint(cell.style, &short[cell.content.as_str()]),
            None => paint(cell.style, &cell.content),
        };
        self.header_and_rows().map(|row| row.iter().zip(widths).map(fit).collect()).collect()
    }

    fn widest(&self, column: usize) -> usize {
        self.header_and_rows().map(|row| row[column].content.width()).max().unwrap_or(0)
    }

    /// To fit the screen, the widest text shrinks first, then the gaps.
    fn layout(&self) -> Layout {
        let mut widths: Vec<usize> = (0..self.header.len()).map(|column| self.widest(column)).collect();
        let mut gap = GAP;
        let screen = console::table_width();
        while widths.iter().sum::<usize>() + gap * (widths.len() - 1) > screen {
            let text_columns = (0..widths.len()).filter(|&column| self.is_text(column));
            match text_columns.max_by_key(|&column| widths[column]) {
                Some(column) if widths[column] > NARROWEST_TEXT * gap => widths[column] -= 1,
                _ if gap > 1 => gap -= 1,
                _ => break,
            }
        }
        Layout { widths, gap }
    }

    fn write_csv(&self, out: &mut dyn Write, with_header: bool) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        if with_header {
            writer.write_record(self.header.iter().map(Cell::csv))?;
        }
        for row in &self.rows {
            writer.write_record(row.iter().map(Cell::csv))?;
        }
        out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
    }

    fn write_markdown(&self, out: &mut dyn Write, with_header: bool) -> io::Result<()> {
        if with_header {
            let alignment = |column| if self.is_text(column) { "---|" } else { "--:|" };
            let alignments: String = (0..self.header.len()).map(alignment).collect();
            writeln!(out, "{}\n|{alignments}", markdown_row(&self.header))?;
        }
        for row in &self.rows {
            writeln!(out, "{}", markdown_row(row))?;
        }
        Ok(())
    }
}

fn markdown_row(row: &[Cell]) -> String {
    let cells: Vec<String> = row.iter().map(Cell::markdown).collect();
    format!("| {} |", cells.join(" | "))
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
            // GitHub finds mentions and issue numbers after escapes are undone. A zero-width space stops it.
            '@' | '#' => safe.extend(['\\', character, '\u{200b}']),
            // It also takes GH-12 for an issue number.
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
