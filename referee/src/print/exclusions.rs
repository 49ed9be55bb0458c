//! The entries that were left out, and why.

use std::io::{self, Write};

use referee_engine::spec::{Exclusion, Settings, Skipped};

use super::console::{self, CAUTION, STRONG, paint};
use super::table::{Format, escape_markdown};

/// Lists the entries, to follow a table. Each reason is cut to its first line unless `whole` is set.
pub fn write(out: &mut dyn Write, settings: &Settings, format: Format, whole: bool) -> io::Result<()> {
    for (index, Exclusion { name, reason }) in settings.excluded.iter().enumerate() {
        let cause = &reason.summary;
        match format {
            Format::Table => {
                if index == 0 {
                    writeln!(out, "\n{}", paint(STRONG, "Excluded"))?;
                }
                if index == 0 || whole {
                    writeln!(out)?;
                }
                console::paragraph(out, 0, &format!("{}: {cause}", paint(CAUTION, name)))?;
                reason.rest().filter(|_| whole).try_for_each(|line| writeln!(out, "  {line}"))?;
            }
            Format::Markdown => {
                // Markdown gets published, and a reason may name a student's file.
                let entry =
                    if settings.roster.is_some() { format!("Entry {name}") } else { format!("Entry {name}: {cause}") };
                let heading = if index == 0 { "\n### Excluded\n\n" } else { "" };
                writeln!(out, "{heading}- {}", escape_markdown(&entry))?;
            }
            // These formats cannot hold a second table, so the entries go to stderr.
            Format::Csv | Format::Json => console::warn(format_args!("{name} is excluded: {cause}")),
        }
    }
    write_skipped(out, settings, format)
}

/// Lists what matched `entries` and is no submission.
pub fn write_skipped(out: &mut dyn Write, settings: &Settings, format: Format) -> io::Result<()> {
    for (index, Skipped { path, reason }) in settings.skipped.iter().enumerate() {
        match format {
            Format::Table => {
                if index == 0 {
                    writeln!(out, "\n{}\n", paint(STRONG, "Skipped"))?;
                }
                console::paragraph(out, 0, &format!("{}: {reason}", paint(CAUTION, path)))?;
            }
            Format::Markdown if settings.roster.is_none() => {
                let heading = if index == 0 { "\n### Skipped\n\n" } else { "" };
                writeln!(out, "{heading}- {}", escape_markdown(&format!("Path {path}: {reason}")))?;
            }
            Format::Markdown | Format::Csv | Format::Json => console::warn(format_args!("{path} is skipped: {reason}")),
        }
    }
    Ok(())
}
