//! The marks, in every format.

use std::io::{self, Write};

use referee_engine::export::{Marks, json};
use referee_engine::text::Untrusted;

use super::console::{self, CAUTION, paint};
use super::table::{Cell, Format, Table, json_name};

pub fn write(out: &mut dyn Write, marks: &Marks, format: Format) -> io::Result<()> {
    match format {
        Format::Json => json::write_line(out, &marks.rows),
        Format::Csv | Format::Markdown => table(marks, true).write(out, format),
        // On a screen, the reasons are too long for a column, and follow the table.
        Format::Table => {
            table(marks, false).write(out, format)?;
            for mark in marks.rows.iter().filter(|mark| !mark.reason.is_empty()) {
                console::next_paragraph(out, &format!("{}: {}", paint(CAUTION, &mark.bot), mark.reason))?;
            }
            Ok(())
        }
    }
}

fn table(marks: &Marks, with_reasons: bool) -> Table {
    let titles = marks.columns.iter().map(Untrusted::raw).filter(|&title| with_reasons || title != "reason");
    let mut table = Table::new(titles);
    for mark in &marks.rows {
        let mut cells = vec![
            Cell::text(&mark.bot),
            Cell::text(json_name(mark.status)),
            Cell::maybe(mark.rank, ""),
            Cell::maybe(mark.elo, ""),
            Cell::figure(mark.games),
            Cell::figure(mark.wins),
            Cell::figure(mark.faults),
        ];
        if with_reasons {
            cells.push(Cell::text(&mark.reason));
        }
        cells.extend(marks.roster_columns().iter().map(|column| Cell::text(&mark.roster[column])));
        table.rows.push(cells);
    }
    table
}
