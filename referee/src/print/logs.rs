//! One bot's stderr, wire traffic and faults, game by game.

use std::io::{self, Write};

use referee_game::Side;

use super::console::{self, BAD, CAUTION, FAINT, STRONG, paint};
use super::words;
use crate::config::Settings;
use crate::record::{GameRecord, LogEntry, Moment, Stream};
use crate::text;

/// Writes nothing, and returns false, if the bot left no trace in this game.
pub fn write_game(out: &mut dyn Write, settings: &Settings, game: &GameRecord, bot: usize) -> io::Result<bool> {
    let side = if game.bots[Side::First] == bot { Side::First } else { Side::Second };
    let entries: Vec<&LogEntry> = game.log.iter().filter(|entry| entry.by == side).collect();
    let fault = game.faults.iter().find(|fault| fault.by == side);
    if entries.is_empty() && fault.is_none() {
        return Ok(false);
    }
    let names = words::names(settings, game);
    let result = if game.winner == Some(side) { "won" } else { "lost" };
    writeln!(out, "{}, against {}, {result}", paint(STRONG, format_args!("Game {}", game.id)), names[!side])?;
    write_entries(out, entries)?;
    if let Some(fault) = fault {
        console::paragraph(out, 0, &format!("{} {}.", paint(BAD, &names[side]), words::deed(fault)))?;
        words::write_evidence(out, fault, true)?;
    }
    writeln!(out)?;
    Ok(true)
}

/// Each line stands behind a mark that a bot cannot forge.
pub fn write_entries<'a>(out: &mut dyn Write, entries: impl IntoIterator<Item = &'a LogEntry>) -> io::Result<()> {
    let mut last_moment = None;
    for entry in entries {
        let style = match entry.stream {
            Stream::Stderr => FAINT,
            Stream::Sent | Stream::Received => STRONG,
            Stream::Note => CAUTION,
        };
        let mark = paint(style, entry.stream.mark());
        for line in text::inert_lines(&entry.text) {
            let label = if last_moment.replace(entry.moment) == Some(entry.moment) {
                String::new()
            } else {
                label(entry.moment)
            };
            writeln!(out, "  {}{mark} {line}", paint(FAINT, format_args!("{label:<8} ")))?;
        }
    }
    Ok(())
}

pub fn label(moment: Moment) -> String {
    match moment {
        Moment { message: None, .. } => "exit".into(),
        Moment { message: Some(message), shot: 0 } => message.to_string(),
        Moment { shot, .. } => format!("shot {shot}"),
    }
}
