//! The leaderboard, in every format.

use std::io::{self, Write};

use referee_engine::describe::{self, Leaderboard};
use referee_engine::export::{LeaderboardJson, json};

use super::console::{self, STRONG, paint};
use super::table::{Format, escape_markdown};
use super::{bracket, exclusions, first_faults, standings};

pub fn write(board: &Leaderboard<'_>, out: &mut dyn Write, format: Format) -> io::Result<()> {
    match format {
        Format::Table => write_text(board, out),
        Format::Markdown => write_markdown(board, out),
        Format::Csv => {
            exclusions::write(out, board.contest.lineup(), format, false)?;
            for note in legend_and_warnings(board) {
                console::note(note);
            }
            standings::csv_table(board).write(out, format)
        }
        Format::Json => json::write_line(out, &LeaderboardJson::new(board)),
    }
}

/// A knockout's bracket, or else the table, without the remarks that would not fit on a screen.
pub fn write_brief(board: &Leaderboard<'_>, out: &mut dyn Write) -> io::Result<()> {
    write_heading(board, out)?;
    if let Some(bracket) = &board.standings.bracket {
        return bracket::draw(out, board.contest.bots(), bracket);
    }
    writeln!(out)?;
    standings::table(board).write(out, Format::Table)?;
    for remark in board.explain_marks() {
        console::next_paragraph(out, &remark)?;
    }
    Ok(())
}

/// What a reader must be told even where the other remarks are left out.
pub(super) fn legend_and_warnings(board: &Leaderboard<'_>) -> impl Iterator<Item = String> {
    describe::legend(board.contest.lineup()).into_iter().chain(board.warnings())
}

fn legend_and_remarks(board: &Leaderboard<'_>) -> impl Iterator<Item = String> {
    describe::legend(board.contest.lineup()).into_iter().chain(board.remarks())
}

fn write_heading(board: &Leaderboard<'_>, out: &mut dyn Write) -> io::Result<()> {
    console::paragraph(out, 0, &format!("{}: {}", paint(STRONG, board.contest.name()), board.description()))
}

fn write_text(board: &Leaderboard<'_>, out: &mut dyn Write) -> io::Result<()> {
    write_heading(board, out)?;
    writeln!(out)?;
    standings::table(board).write(out, Format::Table)?;
    for remark in legend_and_remarks(board) {
        console::next_paragraph(out, &remark)?;
    }
    if let Some(bracket) = &board.standings.bracket {
        bracket::draw(out, board.contest.bots(), bracket)?;
    }
    if let Some(table) = standings::head_to_head(board) {
        writeln!(out, "\n{}: the share of games that each row won\n", paint(STRONG, "Head to head"))?;
        table.write(out, Format::Table)?;
    }
    exclusions::write(out, board.contest.lineup(), Format::Table, false)?;
    first_faults::write(out, board)
}

fn write_markdown(board: &Leaderboard<'_>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "## {}\n\n{}\n", escape_markdown(&board.contest.name().to_string()), board.description())?;
    standings::table(board).write(out, Format::Markdown)?;
    for remark in legend_and_remarks(board) {
        writeln!(out, "\n{}", escape_markdown(&remark))?;
    }
    if let Some(bracket) = &board.standings.bracket {
        writeln!(out, "\n### Bracket\n")?;
        bracket::table(board.contest.bots(), bracket).write(out, Format::Markdown)?;
    }
    if let Some(table) = standings::head_to_head(board) {
        writeln!(out, "\n### Head to head\n\nThe share of games that each row won.\n")?;
        table.write(out, Format::Markdown)?;
    }
    exclusions::write(out, board.contest.lineup(), Format::Markdown, false)?;
    first_faults::write_markdown(out, board)
}
