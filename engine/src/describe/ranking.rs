//! What each schedule adds to a plan or a leaderboard: its name, how it ranks, and its own columns.

use super::game::bot_name;
use crate::schedule::knockout::{MAX_FURTHER_GAMES, Matchup};
use crate::schedule::{gauntlet, swiss};
use crate::spec::{ScheduleKind, Settings};
use crate::stats::{RankBasis, Standing, Standings};
use crate::text;

/// A longer list of bots or matches is only counted.
const MAX_LISTED: usize = 10;

/// `shard 2/8, sandboxed, gauntlet, `: whatever sets a run apart, to go before its games.
pub fn preamble(settings: &Settings) -> String {
    let shard = settings.shard.map(|shard| format!("shard {shard}"));
    let parts = [shard, settings.sandbox.as_ref().map(|_| "sandboxed".into()), heading(settings)];
    parts.into_iter().flatten().map(|part| part + ", ").collect()
}

/// The name of the schedule, such as `Swiss in 7 stages`. The default, a round-robin, is not named.
fn heading(settings: &Settings) -> Option<String> {
    match settings.schedule {
        ScheduleKind::RoundRobin => settings.ladder.as_ref().map(|_| "ladder".into()),
        ScheduleKind::Swiss => Some(format!("Swiss in {}", text::count(swiss::stages(settings).into(), "stage"))),
        kind => Some(kind.to_string()),
    }
}

/// Explains how the schedule ranks the bots.
pub fn method(settings: &Settings) -> Option<String> {
    match settings.schedule {
        ScheduleKind::RoundRobin => None,
        ScheduleKind::Gauntlet => {
            let [challengers, panel] = gauntlet::groups(settings).map(|group| match group.len() {
                count if count > MAX_LISTED => text::count(count as u64, "bot"),
                _ => group.iter().map(|&bot| bot_name(settings, bot)).collect::<Vec<_>>().join(", "),
            });
            let challengers = if settings.panel.is_empty() { &challengers } else { "Every other bot" };
            Some(format!("{challengers} meets the panel: {panel}. Rank is by Elo."))
        }
        ScheduleKind::Swiss => Some(
            "Rank is by points: 1 for a match won or a bye, 0.5 for a draw. Ties are broken by Buchholz, the sum of \
             the opponents' points, and then by the share of games won."
                .into(),
        ),
        ScheduleKind::Knockout => Some(format!(
            "Rank is by the round reached. A tied match goes on for up to {MAX_FURTHER_GAMES} games, two at a time."
        )),
    }
}

pub fn remarks(settings: &Settings, standings: &Standings) -> Vec<String> {
    let ties = standings.bracket.iter().flat_map(|bracket| bracket.ties()).map(|(_, tie)| tie);
    let level: Vec<&Matchup> = ties.filter(|tie| tie.went_by_seed()).collect();
    let mut remarks = Vec::from_iter(method(settings));
    if level.len() > MAX_LISTED {
        remarks.push(format!("{} stayed tied, and went to the higher seed.", text::count(level.len() as u64, "match")));
    } else {
        remarks.extend(level.into_iter().filter_map(|tie| {
            let (id, winner) = (tie.match_id?, bot_name(settings, tie.winner?));
            Some(format!("Match {id} stayed tied, and went to the higher seed, {winner}."))
        }));
    }
    remarks
}

/// The titles of the columns that decide rank. There are none if Elo decides it.
pub fn titles(settings: &Settings) -> &'static [&'static str] {
    match settings.schedule {
        ScheduleKind::RoundRobin | ScheduleKind::Gauntlet => &[],
        ScheduleKind::Swiss => &["Points", "Buchholz"],
        ScheduleKind::Knockout => &["Reached"],
    }
}

/// A bot's value for each of the [`titles`].
pub fn figures(standings: &Standings, row: &Standing) -> Vec<String> {
    let rounds = standings.bracket.as_ref().map_or(0, |bracket| bracket.rounds.len() as u32);
    match row.basis {
        RankBasis::Elo => Vec::new(),
        RankBasis::Swiss(score) => vec![format!("{:.1}", score.points()), format!("{:.1}", score.buchholz())],
        RankBasis::Knockout(progress) => {
            let has_won = standings.bracket.as_ref().and_then(|bracket| bracket.winner()) == Some(row.bot);
            vec![round_name(progress.round + u32::from(has_won), rounds)]
        }
    }
}

/// What to call a match: `Final`, `Stage 3, match 7`, or only `match 7` where the schedule has no stages.
pub fn match_name(settings: &Settings, id: u64, round: u32) -> String {
    let rounds = settings.bots.len().next_power_of_two().ilog2();
    match settings.schedule {
        ScheduleKind::Knockout if round == rounds => round_name(round, rounds),
        ScheduleKind::Knockout => format!("{}, match {id}", round_name(round, rounds)),
        ScheduleKind::Swiss => format!("Stage {round}, match {id}"),
        ScheduleKind::RoundRobin | ScheduleKind::Gauntlet => format!("match {id}"),
    }
}

/// Rounds count from 1, and the one after the final is the winner's.
pub fn round_name(round: u32, rounds: u32) -> String {
    match rounds.checked_sub(round) {
        None => "Winner".into(),
        Some(0) => "Final".into(),
        Some(1) => "Semi-final".into(),
        Some(2) => "Quarter-final".into(),
        Some(_) => format!("Round {round}"),
    }
}
