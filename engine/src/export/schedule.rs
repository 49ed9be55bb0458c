//! The fields that say how a contest's bots are paired. A plan and a leaderboard both have them.

use serde::Serialize;

use crate::results::Contest;
use crate::schedule::{gauntlet, swiss};
use crate::spec::{Schedule, Shard};
use crate::text::Untrusted;

#[derive(Serialize)]
pub struct ScheduleJson<'a> {
    pub schedule: ScheduleName,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stages: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub panel: Option<Vec<&'a Untrusted>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScheduleName {
    /// Scripts are also told this of a compare, a bench and a tune.
    RoundRobin,
    Gauntlet,
    Swiss,
    Knockout,
    Ladder,
}

impl<'a> ScheduleJson<'a> {
    pub fn new(contest: &'a Contest) -> ScheduleJson<'a> {
        let bots = contest.bots();
        let shard = contest.schedule().and_then(Schedule::shard);
        let named = |schedule| ScheduleJson { schedule, stages: None, panel: None, shard };
        if contest.ladder().is_some() {
            return named(ScheduleName::Ladder);
        }
        match contest.schedule() {
            None | Some(Schedule::RoundRobin { .. }) => named(ScheduleName::RoundRobin),
            Some(Schedule::Gauntlet { panel, .. }) => {
                let [_, panel] = gauntlet::groups(panel, bots);
                let names = panel.into_iter().map(|bot| &bots[bot].name).collect();
                ScheduleJson { panel: Some(names), ..named(ScheduleName::Gauntlet) }
            }
            Some(Schedule::Swiss { stages }) => {
                ScheduleJson { stages: Some(swiss::stages(*stages, bots.len())), ..named(ScheduleName::Swiss) }
            }
            Some(Schedule::Knockout) => named(ScheduleName::Knockout),
        }
    }
}
