//! The plans of the runs that measure a bot, instead of ranking a field: `compare`, `bench` and `tune`.

use serde::{Deserialize, Serialize};

use super::ids::BotId;
use crate::text::Untrusted;

/// `referee compare`. It plays match after match, until the test has a verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ComparePlan {
    pub test: SequentialTest,
    pub question: Question,
    /// It gives up after this many matches.
    pub max_matches: u32,
}

impl ComparePlan {
    pub const NEW: BotId = BotId(0);
    /// Any opponents follow it.
    pub const OLD: BotId = BotId(1);
}

/// In what the new bot is to do better than the old one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    /// In games between the two.
    HeadToHead,
    /// In games against the run's other bots.
    Pool,
    /// In sinking the fleets of the run's other bots. A saving of `shots0` should fail, and one of `shots1` pass.
    Shots { shots0: f64, shots1: f64 },
}

impl Question {
    /// Against a pool, a game has only one of the two bots in it, so it takes four games to learn as much.
    pub fn usual_max_games(self) -> u64 {
        if self == Question::Pool { 400_000 } else { 100_000 }
    }
}

/// What `referee compare` tests: whether the first bot leads the second by `elo1`, or only by `elo0`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SequentialTest {
    pub elo0: f64,
    pub elo1: f64,
    /// The chance of passing a bot that leads by `elo0`.
    pub alpha: f64,
    /// The chance of failing a bot that leads by `elo1`.
    pub beta: f64,
    /// Whether every second match repeats the one before it, with the two bots in each other's place.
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
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BenchPlan {
    /// The number of fleets for each bot.
    pub games: u32,
    /// The name of their style, or of the bot that places them.
    pub fleets: Untrusted,
}

impl BenchPlan {
    /// A bot that learns gets stronger in a longer match, so the length is fixed wherever it can be. But the games of
    /// a match may depend on each other, so an interval takes about ten matches.
    pub fn match_length(games: u32) -> u32 {
        games.div_ceil(10).clamp(1, 100)
    }
}

/// `referee tune`. Its first matches search, and the rest test the best values against the defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TuningPlan {
    pub objective: Objective,
    /// A whole number of groups.
    pub search_matches: u64,
    /// How many matches are chosen at once, from the results of all earlier ones. A whole number of groups.
    pub batch: u64,
    /// The most that the test may take.
    pub test_matches: u64,
    /// This bot and those after it are the opponents in the search.
    pub first_opponent: BotId,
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
    /// The bot whose values vary.
    pub const TUNED: BotId = BotId(0);
    /// The same bot with its default values. The other opponents follow it.
    pub const DEFAULTS: BotId = BotId(1);
    /// This many matches in a row have the same opponent and seeds, so that their luck cancels.
    pub const GROUP: u64 = 8;
    /// The search needs a few groups, and the test ten matches.
    pub const MIN_MATCHES: u64 = 50;

    /// Gives a fifth of the matches to the test. A batch is large enough to keep the workers busy.
    pub fn new(objective: Objective, matches: u64) -> TuningPlan {
        let search_matches = (matches - matches / 5) / TuningPlan::GROUP * TuningPlan::GROUP;
        let batch = (search_matches / 20).max(16).next_multiple_of(TuningPlan::GROUP);
        let test_matches = (matches - search_matches) / 2 * 2;
        let first_opponent = BotId(TuningPlan::DEFAULTS.0 + 1);
        TuningPlan { objective, search_matches, batch, test_matches, first_opponent, writes: false }
    }
}
