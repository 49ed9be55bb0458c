//! One match as plain data: what goes in, and what comes out.

use serde::{Deserialize, Serialize};

use super::seeds::{MatchSeeds, Seeds};
use crate::record::{Change, ExitLogs, Fixture, GameRecord, MatchScore};
use crate::schedule;
use crate::spec::{Conditions, Recording, Run, Values};
use crate::text::Untrusted;

/// All that is needed to play a match, apart from its two bots. No other match's seeds follow from it.
#[derive(Clone, Serialize, Deserialize)]
pub struct MatchJob {
    pub fixture: Fixture,
    pub conditions: Conditions,
    pub recording: Recording,
    /// How many games may be added to break a tie.
    pub max_further_games: u32,
    /// One for each game that may be played.
    pub seeds: MatchSeeds,
    /// For each of the fixture's bots, the values that replace its parameters' defaults.
    pub values: [Values; 2],
}

/// What comes of a match, in the order in which it is to be stored.
pub enum MatchEvent {
    /// With the host of the worker that plays it, if one does. If it comes again, the games so far are void.
    Began(Fixture, Option<Untrusted>),
    Played(Box<GameRecord>),
    Finished(MatchScore, ExitLogs),
    /// A bot's files are no longer those that it was prepared with.
    Changed(Change),
}

impl MatchJob {
    /// A match with no games to break a tie, which records only the moves and the bots' stderr.
    pub fn new(fixture: Fixture, conditions: Conditions, seeds: &Seeds) -> MatchJob {
        MatchJob::with_seeds(fixture, conditions, seeds.of_games(fixture.games))
    }

    pub fn with_seeds(fixture: Fixture, conditions: Conditions, seeds: MatchSeeds) -> MatchJob {
        MatchJob {
            fixture,
            conditions,
            recording: Recording::default(),
            max_further_games: 0,
            seeds,
            values: Default::default(),
        }
    }

    pub fn of_run(run: &Run, fixture: Fixture) -> MatchJob {
        let max_further_games = schedule::max_further_games(run);
        let seeds = Seeds::of_run_match(run, fixture.round, fixture.bots);
        MatchJob {
            fixture,
            conditions: run.conditions.clone(),
            recording: run.recording,
            max_further_games,
            seeds: seeds.of_games(fixture.games + max_further_games),
            values: Default::default(),
        }
    }

    pub(super) fn needs_another_game(&self, score: &MatchScore) -> bool {
        match score.games.checked_sub(self.fixture.games) {
            None => true,
            Some(further) => schedule::needs_further_game(self.max_further_games, further, score.wins),
        }
    }

    /// The same match, except that no number of faults forfeits the rest of it.
    pub fn without_strikes(mut self) -> MatchJob {
        self.conditions.limits.strikes = 0;
        self
    }
}

#[cfg(test)]
mod tests {
    use referee_game::Rules;

    use super::*;
    use crate::spec::BotId;
    use crate::testing;

    #[test]
    fn a_job_survives_json_and_does_not_hold_the_runs_seed() {
        let run = testing::run(&Rules::classic());
        let job = MatchJob::of_run(&run, Fixture::single([BotId(0), BotId(1)], 3));
        let json = serde_json::to_string(&job).unwrap();
        assert!(!json.contains(run.seed.raw()));
        let received: MatchJob = serde_json::from_str(&json).unwrap();
        assert_eq!(serde_json::to_string(&received).unwrap(), json);
        assert!(received.seeds.iter().eq(job.seeds.iter()) && job.seeds.iter().count() == 3);
    }
}
