//! The entries that were left out of a run, its roster, and the versions in a final.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::explanation::StoredExplanation;
use crate::spec::{Exclusion, HandedIn, Member, Roster, Skipped};
use crate::text::Untrusted;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredExclusion {
    name: Untrusted,
    reason: StoredExplanation,
}

impl From<Exclusion> for StoredExclusion {
    fn from(exclusion: Exclusion) -> StoredExclusion {
        StoredExclusion { name: exclusion.name, reason: exclusion.reason.into() }
    }
}

impl From<StoredExclusion> for Exclusion {
    fn from(stored: StoredExclusion) -> Exclusion {
        Exclusion { name: stored.name, reason: stored.reason.into() }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredHandedIn {
    bot: Untrusted,
    version: Option<u32>,
    /// Since 1970.
    seconds: Option<i64>,
    late: bool,
    same_as: Vec<String>,
}

impl From<HandedIn> for StoredHandedIn {
    fn from(HandedIn { bot, version, time, is_late, same_as }: HandedIn) -> StoredHandedIn {
        StoredHandedIn { bot, version, seconds: time.map(Timestamp::as_second), late: is_late, same_as }
    }
}

impl From<StoredHandedIn> for HandedIn {
    fn from(StoredHandedIn { bot, version, seconds, late, same_as }: StoredHandedIn) -> HandedIn {
        let time = seconds.and_then(|seconds| Timestamp::from_second(seconds).ok());
        HandedIn { bot, version, time, is_late: late, same_as }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredSkipped {
    path: Untrusted,
    reason: StoredExplanation,
}

impl From<Skipped> for StoredSkipped {
    fn from(skipped: Skipped) -> StoredSkipped {
        StoredSkipped { path: skipped.path, reason: skipped.reason.into() }
    }
}

impl From<StoredSkipped> for Skipped {
    fn from(stored: StoredSkipped) -> Skipped {
        Skipped { path: stored.path, reason: stored.reason.into() }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredRoster {
    columns: Vec<Untrusted>,
    members: Vec<StoredMember>,
}

impl From<Roster> for StoredRoster {
    fn from(roster: Roster) -> StoredRoster {
        StoredRoster { columns: roster.columns, members: roster.members.into_iter().map(Into::into).collect() }
    }
}

impl From<StoredRoster> for Roster {
    fn from(stored: StoredRoster) -> Roster {
        Roster { columns: stored.columns, members: stored.members.into_iter().map(Into::into).collect() }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredMember {
    bot: Untrusted,
    values: Vec<Untrusted>,
    problem: Option<StoredExplanation>,
}

impl From<Member> for StoredMember {
    fn from(member: Member) -> StoredMember {
        StoredMember { bot: member.bot, values: member.values, problem: member.problem.map(Into::into) }
    }
}

impl From<StoredMember> for Member {
    fn from(stored: StoredMember) -> Member {
        Member { bot: stored.bot, values: stored.values, problem: stored.problem.map(Into::into) }
    }
}
