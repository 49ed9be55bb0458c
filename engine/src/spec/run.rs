//! A run: everything that decides which games are played, with all defaults filled in.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::conditions::Conditions;
use super::ids::MatchId;
use super::lineup::Lineup;
use super::measurement::{BenchPlan, ComparePlan, Objective, Question, TuningPlan};
use super::schedule::Schedule;
use super::shard::Shard;
use crate::text::Untrusted;

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub name: Untrusted,
    pub seed: Untrusted,
    pub conditions: Conditions,
    pub lineup: Lineup,
    pub mode: Mode,
    pub recording: Recording,
    /// Whether bots may use every core. It changes how much they can do in their time, so `resume` keeps it.
    pub no_pin: bool,
    /// The tournament file, which the sandbox must hide.
    pub file: Option<PathBuf>,
    /// The anchor for readers who choose no other. It changes no game.
    pub default_anchor: Option<Untrusted>,
}

/// What a run is for.
#[derive(Clone, Debug, PartialEq)]
pub enum Mode {
    /// Ranks its bots. `match` and `play` make a round-robin of two.
    Tournament(Schedule),
    Compare(ComparePlan),
    Bench(BenchPlan),
    Tune(TuningPlan),
}

/// What is kept of a game besides its moves and the bots' stderr.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recording {
    /// Every line to and from the bots.
    pub wire: bool,
    /// The bots' heat maps.
    pub heat: bool,
}

impl Mode {
    /// Only a tournament has one. The other modes pair their bots in ways of their own.
    pub fn schedule(&self) -> Option<&Schedule> {
        match self {
            Mode::Tournament(schedule) => Some(schedule),
            Mode::Compare(_) | Mode::Bench(_) | Mode::Tune(_) => None,
        }
    }

    pub fn shard(&self) -> Option<Shard> {
        self.schedule()?.shard()
    }

    /// Whether in this match the first bot only sinks the other's fleets, and is never shot at.
    pub fn is_solo(&self, match_id: MatchId) -> bool {
        match self {
            Mode::Tournament(_) => false,
            Mode::Compare(plan) => matches!(plan.question, Question::Shots { .. }),
            Mode::Bench(_) => true,
            Mode::Tune(plan) => plan.objective == Objective::Shots && match_id.0 <= plan.search_matches,
        }
    }
}
