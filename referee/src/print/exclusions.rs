//! The entries that were left out, and why.

use std::io::{self, Write};

use referee_engine::spec::{Exclusion, Lineup, Skipped};

use super::console::{self, CAUTION, STRONG, paint};
use super::table::{Format, escape_markdown};

/// Lists the entries, to follow a table. Each reason is cut to its first line unless `whole` is set.
pub fn write(out: &mut dyn Write, lineup: &Lineup, format: Format, whole: bool) -> io::Result<()> {
    match format {
        Format::Table => {
            write_excluded(out, &lineup.excluded, whole)?;
            write_skipped(out, &lineup.skipped)
        }
        Format::Markdown => write_markdown(out, lineup),
        // These formats cannot hold a second table, so the entries go to stderr.
        Format::Csv | Format::Json => {
            for Exclusion { name, reason } in &lineup.excluded {
                console::warn(format_args!("{name} is excluded: {}", reason.summary));
            }
            warn_of_skipped(&lineup.skipped);
            Ok(())
        }
    }
}

fn write_excluded(out: &mut dyn Write, excluded: &[Exclusion], whole: bool) -> io::Result<()> {
    if !excluded.is_empty() {
        writeln!(out, "\n{}\n", paint(STRONG, "Excluded"))?;
    }
    for (index, Exclusion { name, reason }) in excluded.iter().enumerate() {
        if whole && index > 0 {
            writeln!(out)?;
        }
        console::paragraph(out, 0, &format!("{}: {}", paint(CAUTION, name), reason.summary))?;
        if whole {
            for line in reason.rest() {
                writeln!(out, "  {line}")?;
            }
        }
    }
    Ok(())
}

/// Lists, for a terminal, what matched `entries` and is no submission.
pub fn write_skipped(out: &mut dyn Write, skipped: &[Skipped]) -> io::Result<()> {
    if !skipped.is_empty() {
        writeln!(out, "\n{}\n", paint(STRONG, "Skipped"))?;
    }
    for Skipped { path, reason } in skipped {
        console::paragraph(out, 0, &format!("{}: {reason}", paint(CAUTION, path)))?;
    }
    Ok(())
}

/// Markdown gets published. With a roster it leaves out reasons and paths, as they may name a student's file.
fn write_markdown(out: &mut dyn Write, lineup: &Lineup) -> io::Result<()> {
    let hides_files = lineup.roster.is_some();
    if !lineup.excluded.is_empty() {
        writeln!(out, "\n### Excluded\n")?;
    }
    for Exclusion { name, reason } in &lineup.excluded {
        let entry = if hides_files { format!("Entry {name}") } else { format!("Entry {name}: {}", reason.summary) };
        writeln!(out, "- {}", escape_markdown(&entry))?;
    }
    if hides_files {
        warn_of_skipped(&lineup.skipped);
        return Ok(());
    }
    if !lineup.skipped.is_empty() {
        writeln!(out, "\n### Skipped\n")?;
    }
    for Skipped { path, reason } in &lineup.skipped {
        writeln!(out, "- {}", escape_markdown(&format!("Path {path}: {reason}")))?;
    }
    Ok(())
}

fn warn_of_skipped(skipped: &[Skipped]) {
    for Skipped { path, reason } in skipped {
        console::warn(format_args!("{path} is skipped: {reason}"));
    }
}
