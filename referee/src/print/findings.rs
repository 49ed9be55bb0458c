//! What `referee check` found.

use std::io::{self, Write};

use referee_engine::describe;
use referee_engine::export::json;
use referee_engine::measure::{Check, CheckedBot};
use referee_engine::record::{Finding, Grade, LogEntry, Step};
use referee_engine::spec::Skipped;
use referee_engine::text::{self, Untrusted};
use serde::Serialize;

use super::console::{self, BAD, CAUTION, GOOD, STRONG, WIDTH, paint};
use super::table::{Cell, Format, Table, json_name};
use super::{exclusions, logs};

const DETAIL_COLUMN: usize = 24;
/// How much is shown of one long log entry, such as a stack trace.
const FIRST_LINES: usize = 3;
const LAST_LINES: usize = 10;

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
struct CheckJson<'a> {
    passed: bool,
    seed: &'a Untrusted,
    bots: Vec<BotJson<'a>>,
    skipped: &'a [Skipped],
}

#[derive(Serialize)]
struct BotJson<'a> {
    bot: &'a Untrusted,
    result: Grade,
    steps: &'a [Finding],
}

pub fn write(
    out: &mut dyn Write,
    check: Check<'_>,
    skipped: &[Skipped],
    bots: &[CheckedBot],
    format: Format,
) -> io::Result<()> {
    match format {
        Format::Json => json::write_sorted_line(out, &to_json(check, skipped, bots)),
        Format::Csv | Format::Markdown => table(bots).write(out, format),
        Format::Table => write_text(out, check, skipped, bots),
    }
}

fn write_text(out: &mut dyn Write, check: Check<'_>, skipped: &[Skipped], bots: &[CheckedBot]) -> io::Result<()> {
    let is_alone = bots.len() == 1;
    for bot in bots {
        writeln!(out, "{}: {}", paint(STRONG, &bot.name), verdict(&bot.findings))?;
        // With several bots, only the steps that need attention are shown.
        for finding in bot.findings.iter().filter(|finding| is_alone || finding.grade != Grade::Passed) {
            write_finding(out, finding)?;
        }
    }
    exclusions::write_skipped(out, skipped)?;
    let seed = text::shell_word(check.seed.raw());
    let rules = describe::rules(&check.conditions.rules);
    let count = if is_alone { String::new() } else { format!("{} of {} failed. ", count_failed(bots), bots.len()) };
    console::next_paragraph(out, &format!("{count}Checked with {rules}, and --seed {seed}"))
}

pub fn table(bots: &[CheckedBot]) -> Table {
    let mut table = Table::new(["bot", "step", "result", "detail"]);
    for bot in bots {
        for Finding { step, grade, detail, .. } in &bot.findings {
            let detail = if *grade == Grade::Passed { detail.summary.clone() } else { detail.brief() };
            table.rows.push(vec![
                Cell::text(&bot.name),
                Cell::text(step.title()),
                Cell::text(json_name(grade)),
                Cell::text(detail),
            ]);
        }
    }
    table
}

fn to_json<'a>(check: Check<'a>, skipped: &'a [Skipped], bots: &'a [CheckedBot]) -> CheckJson<'a> {
    let bot_json =
        |bot: &'a CheckedBot| BotJson { bot: &bot.name, result: Finding::worst(&bot.findings), steps: &bot.findings };
    CheckJson { passed: count_failed(bots) == 0, seed: check.seed, bots: bots.iter().map(bot_json).collect(), skipped }
}

fn count_failed(bots: &[CheckedBot]) -> usize {
    bots.iter().filter(|bot| Finding::worst(&bot.findings) == Grade::Failed).count()
}

fn verdict(findings: &[Finding]) -> String {
    let warnings = findings.iter().filter(|finding| finding.grade == Grade::Warning).count() as u64;
    match Finding::worst(findings) {
        Grade::Passed => paint(GOOD, "ready to play"),
        Grade::Warning => paint(CAUTION, format_args!("ready to play, with {}", text::count(warnings, "warning"))),
        Grade::Failed => paint(BAD, "not ready"),
    }
}

pub fn write_finding(out: &mut dyn Write, finding: &Finding) -> io::Result<()> {
    let mark = match finding.grade {
        Grade::Passed => paint(GOOD, "ok  "),
        Grade::Warning => paint(CAUTION, "warn"),
        Grade::Failed => paint(BAD, "FAIL"),
    };
    let summary = textwrap::wrap(&finding.detail.summary, console::wrapping(WIDTH - DETAIL_COLUMN));
    let summary = summary.join(&format!("\n{:DETAIL_COLUMN$}", ""));
    writeln!(out, "{}", format!("  {mark}  {:<16}{summary}", finding.step.title()).trim_end())?;
    if finding.grade == Grade::Passed {
        return Ok(());
    }
    writeln!(out)?;
    logs::write_entries(out, &finding.log.iter().map(abridged).collect::<Vec<_>>())?;
    for line in finding.detail.rest() {
        if finding.step == Step::Build {
            // Wrapping would break the alignment of a compiler's output.
            writeln!(out, "  {line}")?;
        } else {
            console::paragraph(out, 2, &line)?;
        }
    }
    if let Some(fault) = &finding.fault {
        logs::write_evidence(out, fault, true)?;
    }
    writeln!(out)
}

fn abridged(entry: &LogEntry) -> LogEntry {
    let mut lines: Vec<String> = entry.text.lines().map(|line| text::shorten(&line, WIDTH - 13)).collect();
    if lines.len() > FIRST_LINES + LAST_LINES {
        lines.splice(FIRST_LINES..lines.len() - LAST_LINES, ["[...]".into()]);
    }
    LogEntry { text: lines.join("\n").into(), ..entry.clone() }
}
