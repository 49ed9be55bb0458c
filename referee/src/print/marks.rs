//! The marks, in every format.

use std::io::{self, Write};

use referee_engine::export::{MarkValue, Marks, json};

use super::console::{self, CAUTION, paint};
use super::table::{Cell, Format, Table};

/// These would leave no room for the others on a screen. The reasons and the copies follow the table.
const NOT_ON_SCREEN: [&str; 5] = ["reason", "same_as", "handed_in", "elo_low", "elo_high"];

pub fn write(out: &mut dyn Write, marks: &Marks, format: Format) -> io::Result<()> {
    match format {
        Format::Json => json::write_line(out, &marks.rows),
        Format::Csv => out.write_all(marks.to_csv().as_bytes()),
        Format::Markdown => table(marks, &[]).write(out, format),
        Format::Table => {
            table(marks, &NOT_ON_SCREEN).write(out, format)?;
            for mark in &marks.rows {
                let copies =
                    (!mark.same_as.is_empty()).then(|| format!("it is the same as {}", mark.same_as.join(", ")));
                for words in Some(mark.reason.clone()).filter(|reason| !reason.is_empty()).into_iter().chain(copies) {
                    console::next_paragraph(out, &format!("{}: {words}", paint(CAUTION, &mark.bot)))?;
                }
            }
            Ok(())
        }
    }
}

fn table(marks: &Marks, left_out: &[&str]) -> Table {
    let columns = marks.columns();
    let mut table = Table::new(columns.iter().filter(|column| !left_out.contains(column)));
    let cell = |value| match value {
        MarkValue::Text(text) => Cell::text(text),
        MarkValue::Figure(figure) => Cell::figure(figure),
    };
    for mark in &marks.rows {
        let values = columns.iter().zip(marks.values(mark)).filter(|(column, _)| !left_out.contains(column));
        table.rows.push(values.map(|(_, value)| cell(value)).collect());
    }
    table
}
