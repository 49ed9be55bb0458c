//! A bot's versions on a ladder: a table, a chart, and what changed in words.

use std::io::{self, Write};

use referee_engine::export::{History, VersionHistory, json};
use referee_engine::record::{Finding, Grade};
use referee_engine::spec::Status;
use referee_engine::text::{self, Explanation, Untrusted, rounded};

use super::console::{self, BAD, COMMAND, FAINT, GOOD, STRONG, WIDTH, paint};
use super::findings::write_finding;
use super::table::{Cell, Format, Table, escape_markdown, json_name};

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
    let sentences = || history.versions.iter().filter_map(|version| sentence(history, version));
    match format {
        Format::Json => json::write_line(out, history),
        Format::Csv => csv_table(history).write(out, format),
        Format::Markdown => {
            table(history).write(out, format)?;
            sentences().try_for_each(|sentence| writeln!(out, "\n{}", escape_markdown(&sentence)))
        }
        Format::Table => {
            let zero = anchor.map_or("the mean of the field".into(), Untrusted::to_string);
            let count = text::count(history.versions.len() as u64, "version");
            console::paragraph(out, 0, &format!("{}: {count}, with Elo from {zero}\n", paint(STRONG, history.bot)))?;
            table(history).write(out, format)?;
            write_chart(out, &history.versions)?;
            sentences().try_for_each(|sentence| console::next_paragraph(out, &sentence))?;
            let mut failures = findings.iter().filter(|finding| finding.grade == Grade::Failed);
            failures.try_for_each(|finding| writeln!(out).and_then(|()| write_finding(out, finding)))
        }
    }
}

/// What a run has shown about a bot's active version.
pub fn write_news(out: &mut dyn Write, history: &History<'_>, with_chart: bool) -> io::Result<()> {
    let Some(active) = history.versions.iter().position(|version| version.active) else { return Ok(()) };
    let Some(change) = &history.versions[active].change else { return Ok(()) };
    console::next_paragraph(out, &change.summary)?;
    if with_chart { write_chart(out, &history.versions[(active + 1).saturating_sub(RECENT)..=active]) } else { Ok(()) }
}

fn sentence(history: &History<'_>, version: &VersionHistory<'_>) -> Option<String> {
    let name = format!("{}@{}", history.bot, version.version);
    match version.status {
        Status::Rejected => Some(format!("{name} was rejected: {}", version.reason?.summary)),
        Status::Queued => Some(format!("{name} has not been checked yet. If its `add` was interrupted, add it again.")),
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
        let status = Cell::text(json_name(version.status));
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
        let mut cells =
            vec![Cell::figure(version.version), Cell::text(json_name(version.status)), Cell::figure(version.placed)];
        cells.extend([Cell::text(version.added), Cell::text(version.note)]);
        cells.extend([version.elo, version.elo_low, version.elo_high].map(|elo| Cell::maybe(elo, "")));
        cells.extend([
            Cell::figure(version.games),
            Cell::figure(version.wins),
            Cell::text(change.map_or("", |it| it.verdict)),
        ]);
        cells.extend(
            [change.map(|it| it.elo), change.map(|it| it.elo_low), change.map(|it| it.elo_high)]
                .map(|elo| Cell::maybe(elo, "")),
        );
        cells.push(Cell::text(version.reason.map(Explanation::brief).unwrap_or_default()));
        table.rows.push(cells);
    }
    table
}

/// A line for each rated version: a dot at its Elo, on a bar for its interval.
fn write_chart(out: &mut dyn Write, versions: &[VersionHistory<'_>]) -> io::Result<()> {
    let rated =
        Vec::from_iter(versions.iter().filter_map(|it| Some((it.version, [it.elo_low?, it.elo?, it.elo_high?]))));
    if rated.len() < 2 {
        return Ok(());
    }
    let figures = || rated.iter().flat_map(|(_, figures)| *figures);
    let (least, most) = (figures().fold(f64::MAX, f64::min), figures().fold(f64::MIN, f64::max));
    let column =
        |elo: f64| ((elo - least) / (most - least).max(1.0) * (WIDTH - LABELS_WIDTH - 1) as f64).round() as usize;
    let (bar, dot) = if console::has_unicode() { ("─", "●") } else { ("-", "o") };
    writeln!(out)?;
    for (number, figures) in &rated {
        let [low, at, high] = figures.map(column);
        let [left, right] = [at - low, high - at].map(|length| paint(FAINT, bar.repeat(length)));
        let label = format!("@{number}");
        writeln!(out, "  {label:>5} {:>6}  {:low$}{left}{}{right}", signed(figures[1]), "", paint(COMMAND, dot))?;
    }
    Ok(())
}
