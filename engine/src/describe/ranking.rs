//! What each schedule adds to a plan or a leaderboard: its name, how it ranks, and its own columns.

use super::game::bot_name;
use crate::results::Contest;
use crate::schedule::knockout::{BracketMatch, MAX_FURTHER_GAMES};
use crate::schedule::{gauntlet, swiss};
use crate::spec::{BotId, MatchId, Schedule, ScheduleKind};
use crate::stats::{RankBasis, Standing, Standings};
use crate::text;

/// A longer list of bots or matches is only counted.
const MAX_LISTED: usize = 10;

/// A ladder, a compare, a bench and a tune have no schedule. They are ranked and described as a round-robin is.
pub(super) fn schedule_kind(contest: &Contest) -> ScheduleKind {
    contest.schedule().map_or(ScheduleKind::RoundRobin, Schedule::kind)
}

/// `shard 2/8, sandboxed, gauntlet, `: whatever sets a contest apart, to go before its games.
pub fn preamble(contest: &Contest) -> String {
    let mut words = String::new();
    if let Some(shard) = contest.schedule().and_then(Schedule::shard) {
        words += &format!("shard {shard}, ");
    }
    if contest.conditions().sandbox {
        words += "sandboxed, ";
    }
    if let Some(heading) = heading(contest) {
        words += &format!("{heading}, ");
    }
    words
}

/// The name of the schedule, such as `Swiss in 7 stages`. The default, a round-robin, is not named.
fn heading(contest: &Contest) -> Option<String> {
    if contest.ladder().is_some() {
        return Some("ladder".into());
    }
    match contest.schedule()? {
        Schedule::RoundRobin { .. } => None,
        Schedule::Swiss { stages } => {
            let stages = swiss::stages(*stages, contest.bots().len());
            Some(format!("Swiss in {}", text::count(stages.into(), "stage")))
        }
        other => Some(other.kind().to_string()),
    }
}

/// Explains how the schedule ranks the bots.
pub fn method(contest: &Contest) -> Option<String> {
    match contest.schedule()? {
        Schedule::RoundRobin { .. } => None,
        Schedule::Gauntlet { panel: named_panel, .. } => {
            let [challengers, panel] = gauntlet::groups(named_panel, contest.bots());
            let challengers =
                if named_panel.is_empty() { names_or_count(contest, &challengers) } else { "Every other bot".into() };
            Some(format!("{challengers} meets the panel: {}. Rank is by Elo.", names_or_count(contest, &panel)))
        }
        Schedule::Swiss { .. } => Some(
            "Rank is by points: 1 for a match won or a bye, 0.5 for a draw. Ties are broken by Buchholz, the sum of \
             the opponents' points, and then by the share of games won."
                .into(),
        ),
        Schedule::Knockout => Some(format!(
            "Rank is by the round reached. A tied match goes on for up to {MAX_FURTHER_GAMES} games, two at a time."
        )),
    }
}

fn names_or_count(contest: &Contest, bots: &[BotId]) -> String {
    if bots.len() > MAX_LISTED {
        return text::count(bots.len() as u64, "bot");
    }
    let names: Vec<String> = bots.iter().map(|&bot| bot_name(contest, bot)).collect();
    names.join(", ")
}

/// How the bots were ranked, and which matches of a knockout were decided by seed.
pub fn remarks(contest: &Contest, standings: &Standings) -> Vec<String> {
    let mut remarks: Vec<String> = method(contest).into_iter().collect();
    let Some(bracket) = &standings.bracket else { return remarks };
    let matches = bracket.rounds.iter().flatten();
    let tied: Vec<&BracketMatch> = matches.filter(|pairing| pairing.went_by_seed()).collect();
    if tied.len() > MAX_LISTED {
        remarks.push(format!("{} stayed tied, and went to the higher seed.", text::count(tied.len() as u64, "match")));
        return remarks;
    }
    for pairing in tied {
        if let Some(id) = pairing.match_id
            && let Some(winner) = pairing.winner
        {
            let winner = bot_name(contest, winner);
            remarks.push(format!("Match {id} stayed tied, and went to the higher seed, {winner}."));
        }
    }
    remarks
}

/// The titles of the columns that decide rank. There are none if Elo decides it.
pub fn titles(contest: &Contest) -> &'static [&'static str] {
    match schedule_kind(contest) {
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
            let reached = if has_won { progress.round + 1 } else { progress.round };
            vec![round_name(reached, rounds)]
        }
    }
}

/// What to call a match: `Final`, `Stage 3, match 7`, or only `match 7` where the schedule has no stages.
pub fn match_name(contest: &Contest, id: MatchId, round: u32) -> String {
    let rounds = contest.bots().len().next_power_of_two().ilog2();
    match schedule_kind(contest) {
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
