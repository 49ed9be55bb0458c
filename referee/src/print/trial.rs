//! What `referee submit` sends, and what came of a trial.

use std::io::{self, Write};

use referee_engine::export::json;
use referee_engine::ladder::{TrialReport, TrialStatus};
use referee_engine::measure::CheckedBot;
use referee_engine::prepare::intake::Submission;
use referee_engine::text;

use super::console::{self, BAD, GOOD, STRONG, paint};
use super::findings;
use super::table::Format;

const MAX_LISTED_FILES: usize = 50;

/// The number of files, each of them if `lists_files`, and what is left out.
pub fn what_is_sent(submission: &Submission, lists_files: bool) -> String {
    let count = submission.listing().count();
    let bytes: u64 = submission.listing().map(|(_, bytes)| bytes).sum();
    let mut lines = vec![format!("Sending {}, {}", text::count(count as u64, "file"), size(bytes))];
    if lists_files {
        // Those at the top come first, so that a large library cannot crowd them out.
        let mut files: Vec<(&str, u64)> = submission.listing().collect();
        files.sort_by_key(|(path, _)| path.contains('/'));
        for (path, bytes) in files.into_iter().take(MAX_LISTED_FILES) {
            lines.push(format!("  {:>9}  {}", size(bytes), text::escape(path)));
        }
        if count > MAX_LISTED_FILES {
            lines.push(format!("  and {} more", text::thousands((count - MAX_LISTED_FILES) as u64)));
        }
    }
    if let Some(left_out) = submission.left_out() {
        lines.push(format!("Note that {}.", left_out.summary));
        lines.extend(left_out.details);
    }
    lines.join("\n")
}

fn size(bytes: u64) -> String {
    match bytes {
        ..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

pub fn write(out: &mut dyn Write, report: &TrialReport, format: Format) -> io::Result<()> {
    match format {
        Format::Json => json::write_line(out, report),
        Format::Csv | Format::Markdown => {
            findings::table(&[CheckedBot { name: report.bot.clone(), findings: report.steps.clone() }])
                .write(out, format)
        }
        Format::Table => {
            let style = if report.status == TrialStatus::Passed { GOOD } else { BAD };
            writeln!(
                out,
                "{}: {}",
                paint(STRONG, format_args!("Trial of {}", report.bot)),
                paint(style, report.status)
            )?;
            for step in &report.steps {
                findings::write_finding(out, step)?;
            }
            if let Some(score) = &report.result {
                console::next_paragraph(out, &score.to_string())?;
            }
            console::next_paragraph(out, "This was only a trial. To hand the bot in, submit it without --trial.")
        }
    }
}
