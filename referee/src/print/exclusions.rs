//! The entries that were left out, and why.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::console::{self, CAUTION, STRONG, paint};
use super::sheet::{Format, markdown};
use crate::config::Exclusion;
use crate::text;

pub fn as_json(excluded: &[Exclusion]) -> Vec<Value> {
    excluded.iter().map(|entry| json!({"bot": entry.name, "reason": entry.reason})).collect()
}

/// Under a table. Each reason is cut to its first line unless `whole`.
pub fn write(out: &mut dyn Write, excluded: &[Exclusion], format: Format, whole: bool) -> io::Result<()> {
    for (index, entry) in excluded.iter().enumerate() {
        let (name, mut lines) = (text::inert(&entry.name), text::inert_lines(&entry.reason));
        let cause = lines.next().unwrap_or_default();
        match format {
            Format::Table => {
                if index == 0 {
                    writeln!(out, "\n{}", paint(STRONG, "Excluded"))?;
                }
                if index == 0 || whole {
                    writeln!(out)?;
                }
                console::paragraph(out, 0, &format!("{}: {cause}", paint(CAUTION, name)))?;
                lines.filter(|_| whole).try_for_each(|line| writeln!(out, "  {line}"))?;
            }
            Format::Markdown => {
                let heading = if index == 0 { "\n### Excluded\n\n" } else { "" };
                writeln!(out, "{heading}- {}", markdown(&format!("Entry {name}: {cause}")))?;
            }
            // These have no room for a second table.
            Format::Csv | Format::Json => console::warn(format_args!("{name} is excluded: {cause}")),
        }
    }
    Ok(())
}
