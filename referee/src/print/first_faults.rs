//! Each bot's first fault, to follow a leaderboard or a verdict.

use std::io::{self, Write};

use referee_engine::describe::{self, Leaderboard};
use referee_engine::record::Fault;
use referee_engine::results::Contest;
use referee_engine::stats::Standing;
use referee_engine::text;

use super::console::{self, BAD, paint};
use super::logs::{write_evidence, write_rerun};
use super::table::escape_markdown;

struct FirstFault<'a> {
    row: &'a Standing,
    game: u64,
    fault: &'a Fault,
}

/// Writes each bot's first fault, and then the commands that show more.
pub fn write(out: &mut dyn Write, board: &Leaderboard<'_>) -> io::Result<()> {
    let faults = first_faults(board);
    for first in &faults {
        let name = board.name(first.row);
        console::next_paragraph(out, &first.sentence(&paint(BAD, name)))?;
        write_evidence(out, first.fault, false)?;
        write_rerun(out, board.results, first.game, name)?;
    }
    writeln!(out)?;
    suggest_commands(out, board, faults.first())
}

pub fn write_markdown(out: &mut dyn Write, board: &Leaderboard<'_>) -> io::Result<()> {
    let faults = first_faults(board);
    if !faults.is_empty() {
        writeln!(out, "\n### First faults\n")?;
    }
    for first in faults {
        let sentence = first.sentence(&board.name(first.row).to_string());
        writeln!(out, "- {}", escape_markdown(&sentence))?;
    }
    Ok(())
}

fn suggest_commands(out: &mut dyn Write, board: &Leaderboard<'_>, example: Option<&FirstFault<'_>>) -> io::Result<()> {
    let mut suggest = |label, verb, flags: &str| {
        writeln!(out, "{}", console::suggestion(label, &console::results_command(verb, board.results, flags)))
    };
    if let Some(FirstFault { row, game, .. }) = example {
        let bot = text::shell_word(board.name(row).raw());
        suggest("Read a bot's log:", "logs", &format!("--bot={bot} --game {game}"))?;
    }
    if let Some(game) = example.map(|first| first.game).or(board.summary.first_game) {
        suggest("Replay a game:", "replay", &format!("--game {game}"))?;
    }
    if board.is_complete() {
        return Ok(());
    }
    match board.contest {
        Contest::Ladder(_) => suggest("Place the rest:", "ladder run", ""),
        Contest::Run(_) => suggest("If the run has stopped, finish it:", "resume", ""),
    }
}

/// In the order of the leaderboard.
fn first_faults<'a>(board: &'a Leaderboard<'_>) -> Vec<FirstFault<'a>> {
    let mut faults = Vec::new();
    for row in &board.standings.rows {
        if let Some((game, fault)) = &board.summary.first_faults[row.bot] {
            faults.push(FirstFault { row, game: *game, fault });
        }
    }
    faults
}

impl FirstFault<'_> {
    /// `name` is the bot's name, styled to suit the format.
    fn sentence(&self, name: &str) -> String {
        let FirstFault { row, game, fault } = self;
        let mut sentence = format!("In game {game}, {name} {}.", describe::fault(fault));
        if row.faults() > 1 {
            sentence += &format!(" It was the first of {}.", text::count(row.faults(), "fault"));
        }
        if row.tally.forfeits > 0 {
            sentence += &format!(" It struck out, and lost {} unplayed.", text::count(row.tally.forfeits, "game"));
        }
        sentence
    }
}
