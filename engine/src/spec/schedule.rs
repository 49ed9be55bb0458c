//! The four schedules of a tournament, each with the choices that apply to it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::shard::Shard;
use crate::text::Untrusted;

pub const MAX_ROUNDS: u32 = 1_000_000;
pub const MAX_STAGES: u32 = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Schedule {
    RoundRobin {
        rounds: u32,
        shard: Option<Shard>,
    },
    Gauntlet {
        rounds: u32,
        /// The names of the bots that everyone else meets. With none, it is every bot but the first.
        panel: Vec<Untrusted>,
        shard: Option<Shard>,
    },
    Swiss {
        /// With `None`, the number follows from the number of bots.
        stages: Option<u32>,
    },
    Knockout,
}

/// The name of a schedule, as a file or a flag gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScheduleKind {
    #[default]
    RoundRobin,
    Gauntlet,
    Swiss,
    Knockout,
}

impl Schedule {
    pub fn kind(&self) -> ScheduleKind {
        match self {
            Schedule::RoundRobin { .. } => ScheduleKind::RoundRobin,
            Schedule::Gauntlet { .. } => ScheduleKind::Gauntlet,
            Schedule::Swiss { .. } => ScheduleKind::Swiss,
            Schedule::Knockout => ScheduleKind::Knockout,
        }
    }

    pub fn shard(&self) -> Option<Shard> {
        match self {
            Schedule::RoundRobin { shard, .. } | Schedule::Gauntlet { shard, .. } => *shard,
            Schedule::Swiss { .. } | Schedule::Knockout => None,
        }
    }

    /// The whole schedule that this one is a shard of.
    pub fn without_shard(mut self) -> Schedule {
        if let Schedule::RoundRobin { shard, .. } | Schedule::Gauntlet { shard, .. } = &mut self {
            *shard = None;
        }
        self
    }
}

impl ScheduleKind {
    pub const NAMED: &[(&str, ScheduleKind)] = &[
        ("round-robin", ScheduleKind::RoundRobin),
        ("gauntlet", ScheduleKind::Gauntlet),
        ("swiss", ScheduleKind::Swiss),
        ("knockout", ScheduleKind::Knockout),
    ];

    /// Whether its pairings depend on the results of earlier matches.
    pub fn depends_on_results(self) -> bool {
        matches!(self, ScheduleKind::Swiss | ScheduleKind::Knockout)
    }
}

impl fmt::Display for ScheduleKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
