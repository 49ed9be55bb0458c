//! A ladder's log.

use std::io::{self, Write};

use referee_engine::export::json;
use referee_engine::ladder::LogLine;
use referee_engine::spec::Act;
use referee_engine::text::Explanation;

use super::console::{self, BAD, FAINT, STRONG, paint};
use super::table::{Cell, Format, Table};

pub fn write(out: &mut dyn Write, lines: &[LogLine], format: Format) -> io::Result<()> {
    match format {
        Format::Json => json::write_line(out, &lines),
        // A table would cut the reasons to fit the screen.
        Format::Table => lines.iter().try_for_each(|line| write_text(out, line)),
        Format::Csv | Format::Markdown => {
            let mut table =
                Table::new(["time", "bot", "event", "version", "by", "reason", "file", "who", "deadline", "milestone"]);
            for LogLine { time, bot, event, version, by, reason, file, who, deadline, milestone } in lines {
                table.rows.push(vec![
                    Cell::text(time),
                    Cell::text(bot),
                    Cell::text(event),
                    Cell::maybe(*version, ""),
                    Cell::text(by),
                    Cell::text(reason.as_ref().map(Explanation::brief).unwrap_or_default()),
                    Cell::text(file.clone().unwrap_or_default()),
                    Cell::text(who.clone().unwrap_or_default()),
                    Cell::text(deadline.clone().unwrap_or_default()),
                    Cell::text(milestone.clone().unwrap_or_default()),
                ]);
            }
            table.write(out, format)
        }
    }
}

fn write_text(out: &mut dyn Write, line: &LogLine) -> io::Result<()> {
    let LogLine { time, bot, event, version, reason, file, .. } = line;
    let to_the_second = format!("{:.19} UTC", time.replace('T', " "));
    let name = version.map_or(bot.to_string(), |version| format!("{bot}@{version}"));
    let words =
        if matches!(event, Act::Refused | Act::Rejected) { paint(BAD, line.in_words()) } else { line.in_words() };
    writeln!(out, "{}  {} {words}", paint(FAINT, to_the_second), paint(STRONG, name))?;
    if let Some(reason) = reason {
        console::paragraph(out, 4, &reason.brief())?;
    }
    file.iter().try_for_each(|file| writeln!(out, "    It is kept as {file}"))
}
