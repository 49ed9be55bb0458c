//! Rules, results and faults in plain words. Everything returned is escaped.

use referee_game::protocol::Reason;
use referee_game::{Announce, BySide, Preset, Rules, Side, Touching};

use crate::record::{Change, Fault, GameRecord, Message};
use crate::spec::Settings;
use crate::text::{self, Untrusted};

pub fn bot_name(settings: &Settings, bot: usize) -> String {
    settings.bots[bot].name.to_string()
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
    let faults = game.losing_faults().map(|fault| format!("{} {}", names[fault.by], self::fault(fault)));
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
pub fn fault(fault: &Fault) -> String {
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
    format!("{what} ({}){harmless}", fault.detail)
}

/// What a bot answered, or a placeholder if it answered nothing.
pub fn reply(fault: &Fault) -> Untrusted {
    if fault.reply.is_empty() { "(nothing)".into() } else { fault.reply.clone() }
}

/// It begins in lower case, and has no full stop.
pub fn change(settings: &Settings, change: &Change) -> String {
    let file =
        change.file.as_ref().map(|file| format!(" ({})", text::shorten(&file.to_string(), 60))).unwrap_or_default();
    format!(
        "the program of {} has changed since the run began{file}, so its results may mix versions",
        bot_name(settings, change.bot)
    )
}
