//! A bot's versions on a ladder: a table, a chart, and what changed in words.

use std::io::{self, Write};

use referee_engine::export::{History, VersionHistory, json};
use referee_engine::record::{Finding, Grade};
use referee_engine::spec::Status;
use referee_engine::text::{self, Explanation, Untrusted, rounded};

use super::console::{self, BAD, COMMAND, FAINT, GOOD, STRONG, WIDTH, paint};
use super::findings::write_finding;
use super::table::{Cell, Format, Table, escape_markdown};

/// How many versions the chart after a run has.
const RECENT: usize = 5;
/// The chart leaves this many columns for each version's number and rating.
const LABELS_WIDTH: usize = 18;

/// `findings` are those of its last version, if that was rejected.
pub fn write(
    out: &mut dyn Write,
    history: &History<'_>,
    anchor: Option<&Untrusted>,
    findings: &[Finding],
    format: Format,
) -> io::Result<()> {
    match format {
        Format::Json => json::write_line(out, history),
        Format::Csv => csv_table(history).write(out, format),
        Format::Markdown => {
            table(history).write(out, format)?;
            for sentence in sentences(history) {
                writeln!(out, "\n{}", escape_markdown(&sentence))?;
            }
            Ok(())
        }
        Format::Table => write_text(out, history, anchor, findings),
    }
}

/// What a run has shown about a bot's active version.
pub fn write_news(out: &mut dyn Write, history: &History<'_>, with_chart: bool) -> io::Result<()> {
    let Some(active) = history.versions.iter().position(|version| version.active) else { return Ok(()) };
    let Some(change) = &history.versions[active].change else { return Ok(()) };
    console::next_paragraph(out, &change.summary)?;
    if with_chart {
        let oldest = (active + 1).saturating_sub(RECENT);
        write_chart(out, &history.versions[oldest..=active])?;
    }
    Ok(())
}

fn write_text(
    out: &mut dyn Write,
    history: &History<'_>,
    anchor: Option<&Untrusted>,
    findings: &[Finding],
) -> io::Result<()> {
    let zero = anchor.map_or("the mean of the field".into(), Untrusted::to_string);
    let count = text::count(history.versions.len() as u64, "version");
    console::paragraph(out, 0, &format!("{}: {count}, with Elo from {zero}\n", paint(STRONG, history.bot)))?;
    table(history).write(out, Format::Table)?;
    write_chart(out, &history.versions)?;
    for sentence in sentences(history) {
        console::next_paragraph(out, &sentence)?;
    }
    for failure in findings.iter().filter(|finding| finding.grade == Grade::Failed) {
        writeln!(out)?;
        write_finding(out, failure)?;
    }
    Ok(())
}

fn sentences(history: &History<'_>) -> Vec<String> {
    history.versions.iter().filter_map(|version| sentence(history, version)).collect()
}

fn sentence(history: &History<'_>, version: &VersionHistory<'_>) -> Option<String> {
    let name = format!("{}@{}", history.bot, version.version);
    match version.status {
        Status::Rejected => Some(format!("{name} was rejected: {}", version.reason?.summary)),
        Status::Queued => {
            Some(format!("{name} has not been checked yet. `referee ladder run` or the server checks it."))
        }
        Status::Active if version.games == 0 => {
            Some(format!("{name} has not played yet. `referee ladder run` places it."))
        }
        _ => Some(version.change.as_ref()?.summary.clone()),
    }
}

fn signed(elo: f64) -> String {
    format!("{:+}", rounded(elo, 0))
}

fn table(history: &History<'_>) -> Table {
    let mut table = Table::new(["", "Added", "Status", "Elo", "95% interval", "Games", "Note"]);
    for version in &history.versions {
        let interval =
            version.elo_low.zip(version.elo_high).map(|(low, high)| format!("{} to {}", signed(low), signed(high)));
        let status = Cell::text(version.status);
        table.rows.push(vec![
            Cell::figure(version.version),
            Cell::text(version.added.split('T').next().unwrap_or_default()),
            status.styled_if(version.active, GOOD).styled_if(version.status == Status::Rejected, BAD),
            Cell::maybe(version.elo.map(signed), "-").styled(STRONG),
            Cell::maybe(interval, "-").styled(FAINT),
            Cell::figure(text::thousands(version.games)),
            Cell::text(version.note),
        ]);
    }
    table
}

fn csv_table(history: &History<'_>) -> Table {
    let own = ["version", "status", "placed", "added", "note", "elo", "elo_low", "elo_high", "games", "wins"];
    let mut table = Table::new(own.into_iter().chain(["verdict", "change", "change_low", "change_high", "reason"]));
    for version in &history.versions {
        let change = version.change.as_ref();
        table.rows.push(vec![
            Cell::figure(version.version),
            Cell::text(version.status),
            Cell::figure(version.placed),
            Cell::text(version.added),
            Cell::text(version.note),
            Cell::maybe(version.elo, ""),
            Cell::maybe(version.elo_low, ""),
            Cell::maybe(version.elo_high, ""),
            Cell::figure(version.games),
            Cell::figure(version.wins),
            Cell::text(change.map(|change| change.verdict.to_string()).unwrap_or_default()),
            Cell::maybe(change.map(|change| change.elo), ""),
            Cell::maybe(change.map(|change| change.elo_low), ""),
            Cell::maybe(change.map(|change| change.elo_high), ""),
            Cell::text(version.reason.map(Explanation::brief).unwrap_or_default()),
        ]);
    }
    table
}

/// A rated version in the chart: a dot at its Elo, on a bar from the low end of its interval to the high end.
struct Bar {
    version: u32,
    low: f64,
    elo: f64,
    high: f64,
}

impl Bar {
    fn of(version: &VersionHistory<'_>) -> Option<Bar> {
        Some(Bar { version: version.version, low: version.elo_low?, elo: version.elo?, high: version.elo_high? })
    }
}

fn write_chart(out: &mut dyn Write, versions: &[VersionHistory<'_>]) -> io::Result<()> {
    let bars: Vec<Bar> = versions.iter().filter_map(Bar::of).collect();
    if bars.len() < 2 {
        return Ok(());
    }
    let least = bars.iter().map(|bar| bar.low).fold(f64::MAX, f64::min);
    let most = bars.iter().map(|bar| bar.high).fold(f64::MIN, f64::max);
    let range = (most - least).max(1.0);
    let last_column = (WIDTH - LABELS_WIDTH - 1) as f64;
    let column = |elo: f64| ((elo - least) / range * last_column).round() as usize;
    let stroke = if console::has_unicode() { "─" } else { "-" };
    let dot = paint(COMMAND, if console::has_unicode() { "●" } else { "o" });
    writeln!(out)?;
    for bar in bars {
        let label = format!("@{}", bar.version);
        let indent = " ".repeat(column(bar.low));
        let left = paint(FAINT, stroke.repeat(column(bar.elo) - column(bar.low)));
        let right = paint(FAINT, stroke.repeat(column(bar.high) - column(bar.elo)));
        writeln!(out, "  {label:>5} {:>6}  {indent}{left}{dot}{right}", signed(bar.elo))?;
    }
    Ok(())
}
