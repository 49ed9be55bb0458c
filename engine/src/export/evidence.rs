//! What a ladder's record adds to the marks.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use crate::spec::{HandedIn, Lineup, Milestone};
use crate::text::{Explanation, Untrusted, rounded};

#[derive(Default)]
pub struct Evidence {
    pub records: BTreeMap<Untrusted, EntrantRecord>,
    /// The bots that are no entrants: builtins, the opponents in milestones, and those who have been forgotten.
    pub others: BTreeSet<Untrusted>,
    /// The record of someone who has sent nothing.
    pub of_nobody: EntrantRecord,
    /// What the organiser has to put right.
    pub problems: Vec<String>,
}

#[derive(Clone, Default)]
pub struct EntrantRecord {
    /// The version that counts, and when it was handed in or restored.
    pub version: Option<u32>,
    pub handed_in: Option<Timestamp>,
    /// Whether a later upload came after the deadline.
    pub is_late: bool,
    /// A version whose check may change which one counts.
    pub waiting: Option<u32>,
    /// The last version that was handed in, if it was rejected.
    pub rejected: Option<(u32, Explanation)>,
    /// The names are escaped.
    pub same_as: Vec<String>,
    /// When entries close for this entrant.
    pub closes: Option<Timestamp>,
    pub milestones: Vec<MilestoneResult>,
}

#[derive(Clone)]
pub struct MilestoneResult {
    pub milestone: Milestone,
    /// This entrant's own.
    pub deadline: Timestamp,
    pub is_due: bool,
    pub verdict: Verdict,
    /// The version that counted at the deadline, or else that counts so far.
    pub version: Option<u32>,
    /// `None` until that version has played.
    pub wins: Option<u32>,
    /// The results file that has those games, from the top of the ladder's folder.
    pub games_file: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    /// Its time has not come, or its games have not been played.
    Pending,
}

impl Evidence {
    /// It is empty unless the run is a ladder's final.
    pub fn of_run(lineup: &Lineup) -> Evidence {
        let record = |HandedIn { bot, version, time, is_late, same_as }| {
            (bot, EntrantRecord { version, handed_in: time, is_late, same_as, ..EntrantRecord::default() })
        };
        Evidence { records: lineup.handed_in.iter().cloned().map(record).collect(), ..Evidence::default() }
    }

    /// What a final keeps of it.
    pub fn into_handed_in(self) -> Vec<HandedIn> {
        let kept = |(bot, EntrantRecord { version, handed_in, is_late, same_as, .. })| HandedIn {
            bot,
            version,
            time: handed_in,
            is_late,
            same_as,
        };
        self.records.into_iter().map(kept).collect()
    }

    pub fn of(&self, bot: &Untrusted) -> &EntrantRecord {
        self.records.get(bot).unwrap_or(&self.of_nobody)
    }
}

impl EntrantRecord {
    /// `None` if there are no milestones.
    pub fn points(&self) -> Option<f64> {
        let passed = self.milestones.iter().filter(|result| result.verdict == Verdict::Pass);
        let sum = passed.fold(0.0, |sum, result| sum + result.milestone.points);
        (!self.milestones.is_empty()).then(|| rounded(sum, 6))
    }

    /// The milestones whose time has come, but that are not decided yet.
    pub fn undecided(&self) -> impl Iterator<Item = &MilestoneResult> {
        self.milestones.iter().filter(|result| result.is_due && result.verdict == Verdict::Pending)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
