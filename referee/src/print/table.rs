//! Rows and columns as a terminal table, CSV or Markdown.

use std::io::{self, Write};

use anstyle::Style;
use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::style::HorizontalLine;
use tabled::settings::{Alignment, Padding};
use unicode_width::UnicodeWidthStr;

use super::console::{self, STRONG, WIDTH, paint};
use crate::text;

const GAP: usize = 2;
const NARROWEST_TEXT: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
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
    /// Text may be anyone's, and is escaped and cut to fit. Figures are ours, and are set to the right.
    is_text: bool,
    style: Style,
}

impl Cell {
    pub fn text(content: &str) -> Cell {
        Cell { content: text::inert(content), is_text: true, style: Style::new() }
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
}

#[derive(Clone, Debug)]
pub struct Sheet {
    header: Vec<Cell>,
    pub rows: Vec<Vec<Cell>>,
}

impl Sheet {
    pub fn new(header: impl IntoIterator<Item = impl AsRef<str>>) -> Sheet {
        Sheet { header: header.into_iter().map(|title| Cell::text(title.as_ref())).collect(), rows: Vec::new() }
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
        let line = |cells: &[Cell], style: Option<Style>| -> Vec<String> {
            let fitted = |(cell, &width): (&Cell, &usize)| {
                paint(style.unwrap_or(cell.style), text::shorten(&cell.content, width))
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

    /// Column widths and the gap between them. The widest text gives way first, then the gaps.
    fn layout(&self) -> (Vec<usize>, usize) {
        let widest =
            |column: usize| self.rows.iter().chain([&self.header]).map(|row| row[column].content.width()).max();
        let mut widths: Vec<usize> = (0..self.header.len()).filter_map(widest).collect();
        let mut gap = GAP;
        while widths.iter().sum::<usize>() + gap * (widths.len() - 1) > WIDTH {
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
            writer.write_record(
                row.iter().map(|cell| format!("{}{}", if is_formula(cell) { "'" } else { "" }, cell.content)),
            )?;
        }
        out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
    }

    fn write_markdown(&self, out: &mut dyn Write, with_header: bool) -> io::Result<()> {
        let line = |row: &[Cell]| {
            let cells =
                row.iter().map(|cell| if cell.is_text { markdown(&cell.content) } else { cell.content.clone() });
            format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
        };
        if with_header {
            let alignments = (0..self.header.len()).map(|column| if self.is_text(column) { "---|" } else { "--:|" });
            writeln!(out, "{}\n|{}", line(&self.header), String::from_iter(alignments))?;
        }
        self.rows.iter().try_for_each(|row| writeln!(out, "{}", line(row)))
    }
}

/// Inert text as Markdown that shows that text and nothing else.
pub fn markdown(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        match character {
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '&' => safe.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '!' | '@' | '#' => safe.extend(['\\', character]),
            // These would make links of bare addresses.
            ':' if text[at..].starts_with("://") => safe.push_str("\\:"),
            '.' if text[..at].ends_with("www") => safe.push_str("\\."),
            _ => safe.push(character),
        }
    }
    safe
}
