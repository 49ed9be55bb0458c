//! What each schedule adds to a plan or a leaderboard: its name, how it ranks, and its own columns.

use serde::Serialize;

use super::{bracket, words};
use crate::config::{Format, Settings};
use crate::schedule::knockout::{MOST_FURTHER_GAMES, Tie};
use crate::schedule::{Shard, gauntlet, swiss};
use crate::stats::{Achievement, Standing, Standings};
use crate::text;

/// A longer list of bots or matches is only counted.
const LONGEST_LIST: usize = 10;

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
pub struct ScheduleJson<'a> {
    schedule: Format,
    #[serde(skip_serializing_if = "Option::is_none")]
    stages: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    panel: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<Shard>,
}

impl ScheduleJson<'_> {
    pub fn new(settings: &Settings) -> ScheduleJson<'_> {
        let panel = || gauntlet::camps(settings)[1].iter().map(|&bot| settings.bots[bot].name.as_str()).collect();
        ScheduleJson {
            schedule: settings.schedule,
            stages: (settings.schedule == Format::Swiss).then(|| swiss::stages(settings)),
            panel: (settings.schedule == Format::Gauntlet).then(panel),
            shard: settings.shard,
        }
    }
}

/// `shard 2/8, sandboxed, gauntlet, `: whatever sets a run apart, to go before its games.
pub fn preamble(settings: &Settings) -> String {
    let shard = settings.shard.map(|shard| format!("shard {shard}"));
    let parts = [shard, settings.sandbox.as_ref().map(|_| "sandboxed".into()), heading(settings)];
    parts.into_iter().flatten().map(|part| part + ", ").collect()
}

/// `Swiss in 7 stages`. A round-robin goes without saying.
pub fn heading(settings: &Settings) -> Option<String> {
    match settings.schedule {
        Format::RoundRobin => None,
        Format::Swiss => Some(format!("Swiss in {}", text::count(swiss::stages(settings).into(), "stage"))),
        format => Some(format.to_string()),
    }
}

/// How the schedule comes to its ranks.
pub fn method(settings: &Settings) -> Option<String> {
    match settings.schedule {
        Format::RoundRobin => None,
        Format::Gauntlet => {
            let [challengers, panel] = gauntlet::camps(settings).map(|camp| match camp.len() {
                count if count > LONGEST_LIST => text::count(count as u64, "bot"),
                _ => camp.iter().map(|&bot| words::bot_name(settings, bot)).collect::<Vec<_>>().join(", "),
            });
            let challengers = if settings.panel.is_empty() { &challengers } else { "Every other bot" };
            Some(format!("{challengers} meets the panel: {panel}. Rank is by Elo."))
        }
        Format::Swiss => Some(
            "Rank is by points: 1 for a match won or a bye, 0.5 for a draw. Ties are broken by Buchholz, the sum of \
             the opponents' points, and then by the share of games won."
                .into(),
        ),
        Format::Knockout => Some(format!(
            "Rank is by the round reached. A tied match goes on for up to {MOST_FURTHER_GAMES} games, two at a time."
        )),
    }
}

pub fn remarks(settings: &Settings, standings: &Standings) -> Vec<String> {
    let ties = standings.bracket.iter().flat_map(|bracket| bracket.ties()).map(|(_, tie)| tie);
    let level: Vec<&Tie> = ties.filter(|tie| tie.went_by_seed()).collect();
    let mut remarks = Vec::from_iter(method(settings));
    if level.len() > LONGEST_LIST {
        remarks.push(format!("{} stayed tied, and went to the higher seed.", text::count(level.len() as u64, "match")));
    } else {
        remarks.extend(level.into_iter().filter_map(|tie| {
            let (id, winner) = (tie.match_id?, words::bot_name(settings, tie.winner?));
            Some(format!("Match {id} stayed tied, and went to the higher seed, {winner}."))
        }));
    }
    remarks
}

/// The columns on which rank rests, unless that is Elo.
pub fn titles(settings: &Settings) -> &'static [&'static str] {
    match settings.schedule {
        Format::RoundRobin | Format::Gauntlet => &[],
        Format::Swiss => &["Points", "Buchholz"],
        Format::Knockout => &["Reached"],
    }
}

/// One for each of the [`titles`].
pub fn figures(standings: &Standings, row: &Standing) -> Vec<String> {
    let rounds = standings.bracket.as_ref().map_or(0, |bracket| bracket.rounds.len() as u32);
    match row.achievement {
        Achievement::Elo => Vec::new(),
        Achievement::Swiss(card) => vec![format!("{:.1}", card.points()), format!("{:.1}", card.buchholz())],
        Achievement::Knockout(reach) => {
            let has_won = standings.bracket.as_ref().and_then(|bracket| bracket.winner()) == Some(row.bot);
            vec![bracket::round_name(reach.round + u32::from(has_won), rounds)]
        }
    }
}
