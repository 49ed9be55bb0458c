//! The marks, in every format.

use std::io::{self, Write};

use referee_engine::export::{Marks, json};

use super::console::{self, CAUTION, paint};
use super::table::{Cell, Format, Table, json_name};

pub fn write(out: &mut dyn Write, marks: &Marks, format: Format) -> io::Result<()> {
    if format == Format::Json {
        return json::write_line(out, &marks.rows);
    }
    // On a screen, the reasons are too long for a column, and follow the table.
    let has_reasons = format != Format::Table;
    let mut table =
        Table::new(marks.columns.iter().map(|name| name.raw()).filter(|name| has_reasons || *name != "reason"));
    for mark in &marks.rows {
        let mut cells = vec![Cell::text(&mark.bot), Cell::text(json_name(mark.status))];
        cells.extend([Cell::maybe(mark.rank, ""), Cell::maybe(mark.elo, "")]);
        cells.extend([mark.games, mark.wins, mark.faults].map(Cell::figure));
        cells.extend(has_reasons.then(|| Cell::text(&mark.reason)));
        cells.extend(marks.roster_columns().iter().map(|column| Cell::text(&mark.roster[column])));
        table.rows.push(cells);
    }
    table.write(out, format)?;
    let mut explained = marks.rows.iter().filter(|mark| !has_reasons && !mark.reason.is_empty());
    explained
        .try_for_each(|mark| console::next_paragraph(out, &format!("{}: {}", paint(CAUTION, &mark.bot), mark.reason)))
}
