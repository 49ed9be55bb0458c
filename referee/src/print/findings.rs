//! What `referee check` found.

use std::io::{self, Write};

use referee_engine::describe;
use referee_engine::export::json;
use referee_engine::record::{Finding, Grade, LogEntry, Step};
use referee_engine::spec::Settings;
use referee_engine::text;
use serde_json::json;

use super::console::{self, BAD, CAUTION, GOOD, STRONG, WIDTH, paint};
use super::table::{Cell, Format, Table, json_name};
use super::{exclusions, logs};

const DETAIL_COLUMN: usize = 24;
/// How much is shown of one long log entry, such as a stack trace.
const FIRST_LINES: usize = 3;
const LAST_LINES: usize = 10;

/// `by_bot` holds each bot's findings, in the order of `settings.bots`.
pub fn write(out: &mut dyn Write, settings: &Settings, by_bot: &[Vec<Finding>], format: Format) -> io::Result<()> {
    let bots = || settings.bots.iter().map(|bot| &bot.name).zip(by_bot);
    let failed = by_bot.iter().filter(|findings| Finding::worst(findings) == Grade::Failed).count();
    match format {
        Format::Json => {
            let bot =
                |(name, steps): (_, &Vec<_>)| json!({"bot": name, "result": Finding::worst(steps), "steps": steps});
            let bots: Vec<_> = bots().map(bot).collect();
            json::write_line(
                out,
                &json!({"passed": failed == 0, "seed": settings.seed, "bots": bots, "skipped": settings.skipped}),
            )
        }
        Format::Csv | Format::Markdown => {
            let mut table = Table::new(["bot", "step", "result", "detail"]);
            for (name, finding) in bots().flat_map(|(name, steps)| steps.iter().map(move |finding| (name, finding))) {
                let (step, result) = (finding.step.title(), json_name(finding.grade));
                let detail = if finding.grade == Grade::Passed {
                    finding.detail.summary.clone()
                } else {
                    finding.detail.brief()
                };
                table.rows.push([name.raw(), &step, &result, &detail].map(Cell::text).into());
            }
            table.write(out, format)
        }
        Format::Table => {
            let is_alone = by_bot.len() == 1;
            for (name, findings) in bots() {
                writeln!(out, "{}: {}", paint(STRONG, name), verdict(findings))?;
                // With several bots, only the steps that need attention are shown.
                let mut shown = findings.iter().filter(|finding| is_alone || finding.grade != Grade::Passed);
                shown.try_for_each(|finding| write_finding(out, finding))?;
            }
            exclusions::write_skipped(out, settings, format)?;
            let seed = text::shell_word(settings.seed.raw());
            let rules = describe::rules(&settings.rules);
            let count = if is_alone { String::new() } else { format!("{failed} of {} failed. ", bots().len()) };
            console::next_paragraph(out, &format!("{count}Checked with {rules}, and --seed {seed}"))
        }
    }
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
    // Wrapping would break the alignment of a compiler's output.
    finding.detail.rest().try_for_each(|line| match finding.step {
        Step::Build => writeln!(out, "  {line}"),
        _ => console::paragraph(out, 2, &line),
    })?;
    finding.fault.iter().try_for_each(|fault| logs::write_evidence(out, fault, true))?;
    writeln!(out)
}

fn abridged(entry: &LogEntry) -> LogEntry {
    let mut lines: Vec<String> = entry.text.lines().map(|line| text::shorten(&line, WIDTH - 13)).collect();
    if lines.len() > FIRST_LINES + LAST_LINES {
        lines.splice(FIRST_LINES..lines.len() - LAST_LINES, ["[...]".into()]);
    }
    LogEntry { text: lines.join("\n").into(), ..*entry }
}
