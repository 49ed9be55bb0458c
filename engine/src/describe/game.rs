//! Rules, results and faults in plain words. Everything returned is inert.

use std::io::{self, Write};
use std::path::Path;

use referee_game::protocol::Reason;
use referee_game::{Announce, BySide, Preset, Rules, Side, Touching};

use super::console::{self, FAINT, WIDTH, paint};
use crate::config::Settings;
use crate::record::{Fault, GameRecord, Message};
use crate::text;

pub fn bot_name(settings: &Settings, bot: usize) -> String {
    text::inert(&settings.bots[bot].name)
}

pub fn names(settings: &Settings, game: &GameRecord) -> BySide<String> {
    game.bots.map(|bot| bot_name(settings, bot))
}

/// `classic rules`, `scaled rules on 7x7`, or the ways in which they differ from classic.
pub fn rules(rules: &Rules) -> String {
    let size = format!("{}x{}", rules.rows, rules.columns);
    if let Some((name, _)) = Preset::NAMED.iter().find(|(_, preset)| preset.draft(rules.rows, rules.columns) == **rules)
    {
        return if size == "10x10" { format!("{name} rules") } else { format!("{name} rules on {size}") };
    }
    let lengths: Vec<String> = rules.ships.iter().map(|ship| ship.length.to_string()).collect();
    let differences = [
        (rules.touching == Touching::Corners, ", touching only at corners"),
        (rules.touching == Touching::Never, ", never touching"),
        (rules.announce == Announce::None, ", sinkings not told"),
        (rules.announce == Announce::Wreck, ", wrecks shown"),
        (rules.announce == Announce::Hits, ", every hit named"),
        (rules.salvo, ", salvo"),
        (rules.extra_shot_on_hit, ", extra shot on a hit"),
        (!rules.reveal_fleets, ", fleets stay hidden"),
    ];
    let differences: String = differences.into_iter().filter_map(|(applies, words)| applies.then_some(words)).collect();
    format!("{size}, ships {}{differences}", lengths.join(","))
}

/// How a game ended, in one sentence.
pub fn outcome(game: &GameRecord, names: &BySide<String>) -> String {
    let result = game.winner.map_or("Both lose".into(), |winner| format!("{} wins", names[winner]));
    let faults = game.losing_faults().map(|fault| format!("{} {}", names[fault.by], deed(fault)));
    match (game.reason, game.winner) {
        (Reason::Sunk, Some(winner)) => {
            format!("{result}, sinking the fleet in {}.", text::count(game.shots_by(winner).count() as u64, "shot"))
        }
        (Reason::Forfeit, _) => {
            let out: Vec<&str> =
                Side::BOTH.into_iter().filter(|&side| game.winner != Some(side)).map(|side| &*names[side]).collect();
            format!("{result} unplayed: {} had forfeited the rest of the match.", out.join(" and "))
        }
        _ => format!("{result}: {}.", faults.collect::<Vec<_>>().join(", and ")),
    }
}

/// What a bot did, to follow its name: `made an illegal shot (B3 was already shot)`.
pub fn deed(fault: &Fault) -> String {
    let message = fault.message;
    let what = match fault.reason {
        Reason::IllegalPlacement => "placed an illegal fleet".into(),
        Reason::IllegalShot => "made an illegal shot".into(),
        Reason::BadReply => format!("gave a bad reply to {message}"),
        Reason::Timeout => format!("timed out at {message}"),
        Reason::Crash => format!("crashed at {message}"),
        Reason::Memory => format!("ran out of memory at {message}"),
        _ => format!("faulted at {message}"),
    };
    let harmless = if message == Message::End { ", which changed no result" } else { "" };
    format!("{what} ({}){harmless}", text::inert(&fault.detail))
}

/// Unlike the rest, this is not yet inert.
pub fn reply(fault: &Fault) -> &str {
    if fault.reply.is_empty() { "(nothing)" } else { &fault.reply }
}

/// What was asked, what came back, and the likely mend. Quotes are cut to the screen unless `whole`.
pub fn write_evidence(out: &mut dyn Write, fault: &Fault, whole: bool) -> io::Result<()> {
    const MARGIN: usize = 12;
    let quotes = [("asked", text::inert(&fault.asked)), ("answered", text::inert(reply(fault)))];
    let stderr = text::inert_lines(&fault.stderr)
        .enumerate()
        .map(|(index, line)| (if index == 0 { "stderr" } else { "" }, line));
    let hint = text::inert(&fault.hint);
    let hint = textwrap::wrap(
        &hint,
        textwrap::Options::new(WIDTH - MARGIN).word_separator(textwrap::WordSeparator::AsciiSpace),
    );
    let hint =
        hint.into_iter().enumerate().map(|(index, line)| (if index == 0 { "mend" } else { "" }, line.into_owned()));
    for (label, line) in quotes.into_iter().chain(stderr).chain(hint) {
        let line = if whole { line } else { text::shorten(&line, WIDTH - MARGIN) };
        writeln!(out, "  {}{line}", paint(FAINT, format_args!("{label:<10}")))?;
    }
    Ok(())
}

/// A command on a results file, ready to paste.
pub fn command(verb: &str, results: &Path, flags: &str) -> String {
    let path = results.to_string_lossy();
    let path = text::shell_word(&if path.starts_with('-') { format!("./{path}") } else { path.into_owned() });
    format!("referee {verb} {path} {flags}").trim_end().to_owned()
}

/// A label, and under it a command.
pub fn suggestion(label: &str, command: &str) -> String {
    format!("{label}\n  {}", paint(console::COMMAND, command))
}
