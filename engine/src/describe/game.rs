//! Rules, results and faults in plain words. Everything returned is escaped.

use referee_game::protocol::Reason;
use referee_game::{Announce, BySide, Preset, Rules, Side, Touching};

use crate::record::{Change, Fault, GameRecord, Message};
use crate::results::Contest;
use crate::spec::{BotId, Lineup};
use crate::text::{self, Untrusted};

pub fn bot_name(contest: &Contest, bot: BotId) -> String {
    contest.bots()[bot].name.to_string()
}

pub fn names(contest: &Contest, game: &GameRecord) -> BySide<String> {
    game.bots.map(|bot| bot_name(contest, bot))
}

/// `classic rules`, `scaled rules on 7x7`, or the ways in which they differ from classic.
pub fn rules(rules: &Rules) -> String {
    let size = format!("{}x{}", rules.rows, rules.columns);
    for (name, preset) in Preset::NAMED {
        if preset.draft(rules.rows, rules.columns) == **rules {
            return if size == "10x10" { format!("{name} rules") } else { format!("{name} rules on {size}") };
        }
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
    let mut words = format!("{size}, ships {}", lengths.join(","));
    for (applies, difference) in differences {
        if applies {
            words += difference;
        }
    }
    words
}

/// How a game ended, in one sentence.
pub fn outcome(game: &GameRecord, names: &BySide<String>) -> String {
    let result = match game.winner {
        Some(winner) => format!("{} wins", names[winner]),
        None => "Both lose".into(),
    };
    match (game.reason, game.winner) {
        (Reason::Sunk, Some(winner)) => {
            let shots = game.shots_by(winner).count() as u64;
            format!("{result}, sinking the fleet in {}.", text::count(shots, "shot"))
        }
        (Reason::Forfeit, _) => {
            let losers = Side::BOTH.into_iter().filter(|&side| game.winner != Some(side));
            let losers: Vec<&str> = losers.map(|side| names[side].as_str()).collect();
            format!("{result} unplayed: {} had forfeited the rest of the match.", losers.join(" and "))
        }
        _ => {
            let faults = game.losing_faults().map(|fault| format!("{} {}", names[fault.by], self::fault(fault)));
            format!("{result}: {}.", faults.collect::<Vec<_>>().join(", and "))
        }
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

/// Warns that a bot's program has changed. It begins in lower case, and has no full stop.
pub fn change(lineup: &Lineup, change: &Change) -> String {
    let name = &lineup.bots[change.bot].name;
    let file = match &change.file {
        Some(file) => format!(" ({})", text::shorten(&file.to_string(), 60)),
        None => String::new(),
    };
    format!("the program of {name} has changed since the run began{file}, so its results may mix versions")
}
