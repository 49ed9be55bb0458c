//! One bot's stderr, wire traffic and faults, game by game.

use std::io::{self, Write};
use std::path::Path;

use referee_engine::describe;
use referee_engine::record::{Fault, GameRecord, LogEntry, Stream};
use referee_engine::results::Contest;
use referee_engine::spec::BotId;
use referee_engine::text::{self, Untrusted};

use super::console::{self, BAD, CAUTION, COMMAND, FAINT, STRONG, WIDTH, paint};

/// Writes nothing, and returns false, if the bot has no log and no fault in this game.
pub fn write_game(
    out: &mut dyn Write,
    results: &Path,
    contest: &Contest,
    game: &GameRecord,
    bot: BotId,
) -> io::Result<bool> {
    let Some(side) = game.side_of(bot) else { return Ok(false) };
    let entries: Vec<&LogEntry> = game.log.iter().filter(|entry| entry.by == side).collect();
    let fault = game.fault_by(side);
    if entries.is_empty() && fault.is_none() {
        return Ok(false);
    }
    let names = describe::names(contest, game);
    let result = if game.winner == Some(side) { "won" } else { "lost" };
    let version = if contest.version(bot).is_some() { format!("as {} ", names[side]) } else { String::new() };
    writeln!(out, "{}, {version}against {}, {result}", paint(STRONG, format_args!("Game {}", game.id)), names[!side])?;
    write_entries(out, entries)?;
    if let Some(fault) = fault {
        console::paragraph(out, 0, &format!("{} {}.", paint(BAD, &names[side]), describe::fault(fault)))?;
        write_evidence(out, fault, true)?;
        write_rerun(out, results, game.id, &contest.bots()[bot].name)?;
    }
    writeln!(out)?;
    Ok(true)
}

/// Shows on stderr what a bot has just logged in a rerun. Lines from before the `last` game get their game's id.
pub fn show_live(game: u64, entries: &[LogEntry], last: u64) {
    let mut lines = Vec::new();
    if write_entries(&mut lines, entries).is_ok() {
        let label = if game == last { String::new() } else { paint(FAINT, format_args!("  game {game}")) };
        for line in String::from_utf8_lossy(&lines).lines() {
            console::note(format_args!("{label}{line}"));
        }
    }
}

/// Each line starts with a mark for its stream, so that a bot cannot pass its text off as the referee's.
pub fn write_entries<'a>(out: &mut dyn Write, entries: impl IntoIterator<Item = &'a LogEntry>) -> io::Result<()> {
    let mut last_moment = None;
    for entry in entries {
        let style = match entry.stream {
            Stream::Stderr => FAINT,
            Stream::Sent | Stream::Received => STRONG,
            Stream::Note => CAUTION,
        };
        let mark = paint(style, entry.stream.mark());
        for line in entry.text.lines() {
            let is_new_moment = last_moment != Some(entry.moment);
            last_moment = Some(entry.moment);
            let label = if is_new_moment { entry.moment.to_string() } else { String::new() };
            writeln!(out, "  {}{mark} {line}", paint(FAINT, format_args!("{label:<8} ")))?;
        }
    }
    Ok(())
}

/// Writes a fault's request, reply, stderr and hint. Lines are cut to the screen unless `whole` is set.
pub fn write_evidence(out: &mut dyn Write, fault: &Fault, whole: bool) -> io::Result<()> {
    const TEXT_WIDTH: usize = WIDTH - 12;
    let hint = fault.hint.to_string();
    let sections = [
        ("asked", vec![fault.asked.to_string()]),
        ("answered", vec![describe::reply(fault).to_string()]),
        ("stderr", fault.stderr.lines().collect()),
        ("hint", textwrap::wrap(&hint, console::wrapping(TEXT_WIDTH)).into_iter().map(String::from).collect()),
    ];
    for (label, lines) in sections {
        for (index, line) in lines.into_iter().enumerate() {
            let label = if index == 0 { label } else { "" };
            let line = if whole { line } else { text::shorten(&line, TEXT_WIDTH) };
            writeln!(out, "  {}{line}", paint(FAINT, format_args!("{label:<10}")))?;
        }
    }
    Ok(())
}

/// Writes the command that shows a fault again, to follow its evidence.
pub fn write_rerun(out: &mut dyn Write, results: &Path, game: u64, bot: &Untrusted) -> io::Result<()> {
    let flags = format!("--game {game} --bot={}", text::shell_word(bot.raw()));
    let command = console::results_command("rerun", results, &flags);
    writeln!(out, "  {}{}", paint(FAINT, "rerun     "), paint(COMMAND, command))
}
