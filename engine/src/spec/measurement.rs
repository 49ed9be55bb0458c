//! The plans of the runs that measure a bot, in place of ranking a field: `compare`, `bench` and `tune`.

use serde::{Deserialize, Serialize};

use crate::text::Untrusted;

/// What `referee compare` tests: whether the first bot leads the second by `elo1`, or only by `elo0`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SequentialTest {
    pub elo0: f64,
    pub elo1: f64,
    /// The chance of passing a bot that leads by `elo0`.
    pub alpha: f64,
    /// The chance of failing a bot that leads by `elo1`.
    pub beta: f64,
    /// Whether every second match repeats the one before it, with the bots' seats and seeds swapped.
    #[serde(default)]
    pub mirrored: bool,
}

impl SequentialTest {
    pub const USUAL: SequentialTest = SequentialTest { elo0: 0.0, elo1: 10.0, alpha: 0.05, beta: 0.05, mirrored: true };

    /// The lower and upper values of the log-likelihood ratio at which the test stops.
    pub fn bounds(self) -> [f64; 2] {
        [(self.beta / (1.0 - self.alpha)).ln(), ((1.0 - self.beta) / self.alpha).ln()]
    }
}

/// `referee bench`. The last bot places the fleets, and each of the others sinks them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BenchPlan {
    /// The number of fleets for each bot.
    pub games: u32,
    /// The name of their style, or of the bot that places them.
    pub fleets: Untrusted,
}

/// `referee tune`. Its first matches search, and the rest test the best values against the defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TuningPlan {
    pub objective: Objective,
    /// A whole number of groups.
    pub search_matches: u64,
    /// How many matches are chosen at once, from the results of all earlier ones. A whole number of groups.
    pub batch: u64,
    /// The most that the test may take.
    pub test_matches: u64,
    /// The bots from this index on are the opponents in the search.
    pub first_opponent: usize,
    /// Whether the best values go into the bot's `bot.toml`.
    pub writes: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    #[default]
    Wins,
    Shots,
}

impl Objective {
    pub const NAMED: &[(&str, Objective)] = &[("wins", Objective::Wins), ("shots", Objective::Shots)];
}

impl TuningPlan {
    /// The index of the bot whose values vary. The same bot with its defaults is next, and then come the others.
    pub const TUNED: usize = 0;
    pub const DEFAULTS: usize = 1;
    /// This many matches in a row have the same opponent and seeds, so that their luck cancels.
    pub const GROUP: u64 = 8;
    /// The search needs a few groups, and the test ten matches.
    pub const MIN_MATCHES: u64 = 50;

    /// Gives a fifth of the matches to the test. A batch is large enough to keep the workers busy.
    pub fn new(objective: Objective, matches: u64, workers: usize) -> TuningPlan {
        let search_matches = (matches - matches / 5) / TuningPlan::GROUP * TuningPlan::GROUP;
        let batch = (search_matches / 20).max(16).max(workers as u64).next_multiple_of(TuningPlan::GROUP);
        let (test_matches, first_opponent) = ((matches - search_matches) / 2 * 2, TuningPlan::DEFAULTS + 1);
        TuningPlan { objective, search_matches, batch, test_matches, first_opponent, writes: false }
    }
}
