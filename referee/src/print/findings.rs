//! What `referee check` found.

use std::io::{self, Write};

use serde_json::json;

use super::console::{self, BAD, CAUTION, GOOD, STRONG, WIDTH, paint};
use super::sheet::{Cell, Format, Sheet};
use super::{json, logs, words};
use crate::config::Settings;
use crate::record::{Finding, Grade, LogEntry, Step};
use crate::text;

const DETAIL_COLUMN: usize = 24;
/// Of one write to stderr, such as a stack trace.
const LAST_LINES: usize = 10;

/// `examined` is by bot.
pub fn write(out: &mut dyn Write, settings: &Settings, examined: &[Vec<Finding>], format: Format) -> io::Result<()> {
    let bots = || settings.bots.iter().map(|bot| bot.name.as_str()).zip(examined);
    let failed: Vec<&str> = bots().filter(|bot| Finding::worst(bot.1) == Grade::Failed).map(|bot| bot.0).collect();
    match format {
        Format::Json => {
            let bot =
                |(name, steps): (_, &Vec<_>)| json!({"bot": name, "result": Finding::worst(steps), "steps": steps});
            let bots: Vec<_> = bots().map(bot).collect();
            json::write_line(out, &json!({"passed": failed.is_empty(), "seed": settings.seed, "bots": bots}))
        }
        Format::Csv | Format::Markdown => {
            let mut sheet = Sheet::new(["bot", "step", "result", "detail"]);
            for (name, finding) in bots().flat_map(|(name, steps)| steps.iter().map(move |finding| (name, finding))) {
                let summary = finding.detail.lines().next().unwrap_or_default();
                sheet.rows.push([name, title(finding.step), word(finding.grade), summary].map(Cell::text).into());
            }
            sheet.write(out, format)
        }
        Format::Table => {
            let is_alone = examined.len() == 1;
            for (name, findings) in bots() {
                let verdict = verdict(findings);
                writeln!(out, "{}: {verdict}", paint(STRONG, text::inert(name)))?;
                // In a large field, only what needs attention.
                let shown = findings.iter().filter(|finding| is_alone || finding.grade != Grade::Passed);
                shown.into_iter().try_for_each(|finding| write_finding(out, finding))?;
            }
            let seed = text::shell_word(&settings.seed);
            let rules = words::rules(&settings.rules);
            let count =
                if is_alone { String::new() } else { format!("{} of {} failed. ", failed.len(), examined.len()) };
            writeln!(out)?;
            console::paragraph(out, 0, &format!("{count}Checked with {rules}, and --seed {seed}"))
        }
    }
}

fn verdict(findings: &[Finding]) -> String {
    let warnings = findings.iter().filter(|finding| finding.grade == Grade::Warning).count();
    match Finding::worst(findings) {
        Grade::Passed => paint(GOOD, "ready to play"),
        Grade::Warning => {
            paint(CAUTION, format_args!("ready to play, with {}", text::count(warnings as u64, "warning")))
        }
        Grade::Failed => paint(BAD, "not ready"),
    }
}

fn write_finding(out: &mut dyn Write, finding: &Finding) -> io::Result<()> {
    let mark = match finding.grade {
        Grade::Passed => paint(GOOD, "ok  "),
        Grade::Warning => paint(CAUTION, "warn"),
        Grade::Failed => paint(BAD, "FAIL"),
    };
    let mut lines = finding.detail.lines();
    let summary = textwrap::wrap(lines.next().unwrap_or_default(), WIDTH - DETAIL_COLUMN);
    let summary = summary.join(&format!("\n{:DETAIL_COLUMN$}", ""));
    writeln!(out, "{}", format!("  {mark}  {:<16}{summary}", title(finding.step)).trim_end())?;
    if finding.grade == Grade::Passed {
        return Ok(());
    }
    writeln!(out)?;
    logs::write_entries(out, &finding.log.iter().map(abridged).collect::<Vec<_>>())?;
    // A compiler lines its output up, so that is not wrapped.
    lines.try_for_each(|line| match finding.step {
        Step::Build => writeln!(out, "  {line}"),
        _ => console::paragraph(out, 2, line),
    })?;
    finding.fault.iter().try_for_each(|fault| words::write_evidence(out, fault, true))?;
    writeln!(out)
}

fn abridged(entry: &LogEntry) -> LogEntry {
    let lines: Vec<String> = text::inert_lines(&entry.text).map(|line| text::shorten(&line, WIDTH - 13)).collect();
    LogEntry { text: lines[lines.len().saturating_sub(LAST_LINES)..].join("\n"), ..*entry }
}

fn title(step: Step) -> &'static str {
    match step {
        Step::Build => "build",
        Step::Start => "start",
        Step::Hello => "hello",
        Step::Placement => "placement",
        Step::WholeGames => "whole games",
        Step::UnknownMessage => "unknown message",
        Step::UnknownFields => "unknown fields",
        Step::EndOfInput => "end of input",
        Step::Time => "time",
        Step::Determinism => "determinism",
        Step::OtherRules => "other rules",
    }
}

fn word(grade: Grade) -> &'static str {
    match grade {
        Grade::Passed => "passed",
        Grade::Warning => "warning",
        Grade::Failed => "failed",
    }
}
