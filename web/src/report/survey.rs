//! One pass over the games of the bots that have a card in a report.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use referee_engine::error::Result;
use referee_engine::record::MatchScore;
use referee_engine::results::{Games, Results, Summary};
use referee_engine::spec::{BotId, PerBot};
use referee_engine::stats::Profile;
use referee_game::Side;

use super::sample::StoredMatch;

pub struct Survey {
    pub profiles: BTreeMap<BotId, Profile>,
    /// Those bots' matches whose games are stored, in schedule order.
    pub matches: Vec<StoredMatch>,
    /// How many games those bots have played. It includes the games that a ladder has pruned.
    pub games_played: u64,
}

impl Survey {
    /// With `is_about_all`, it also has the games between a ladder's old versions, which have no cards.
    pub fn new(results: &Results, summary: &Summary, has_card: &PerBot<bool>, is_about_all: bool) -> Result<Survey> {
        let rules = results.contest().rules();
        let is_wanted = |score: &MatchScore| is_about_all || score.bots.iter().any(|&bot| has_card[bot]);
        let mut survey = Survey {
            profiles: has_card.keys().filter(|&bot| has_card[bot]).map(|bot| (bot, Profile::new(rules))).collect(),
            matches: Vec::new(),
            games_played: summary
                .scores
                .iter()
                .filter(|score| is_wanted(score))
                .map(|score| u64::from(score.games))
                .sum(),
        };
        // Neighbouring matches are read together. So a report on all bots reads the file straight through, and a report
        // on one bot reads only that bot's games.
        let stored: Vec<&MatchScore> = summary.with_games().collect();
        for neighbours in stored.split(|score| !is_wanted(score)) {
            survey.read(results, neighbours)?;
        }
        Ok(survey)
    }

    /// The id of each bot's first game with each kind of fault.
    pub fn faulty_games(&self) -> Vec<u64> {
        self.profiles.values().flat_map(|profile| profile.first_faults).flatten().collect()
    }

    fn read(&mut self, results: &Results, scores: &[&MatchScore]) -> Result<()> {
        let Some(ids) = game_ids(results, scores)? else { return Ok(()) };
        let rules = results.contest().rules();
        let mut scores = scores.iter().peekable();
        for game in results.games(Games { ids, ..Games::default() }) {
            let game = game?;
            while scores.next_if(|score| score.id < game.match_id).is_some() {}
            // If the run is still going, it has by now played games that the leaderboard did not count.
            let Some(score) = scores.peek().filter(|score| score.id == game.match_id && game.game <= score.games)
            else {
                continue;
            };
            if game.game == 1 {
                self.matches.push(StoredMatch::new(score, game.id));
            }
            for side in Side::BOTH {
                if let Some(profile) = self.profiles.get_mut(&game.bots[side]) {
                    profile.add(rules, &game, side);
                }
            }
        }
        Ok(())
    }
}

/// From the first game of the first match to the last game of the last.
fn game_ids(results: &Results, scores: &[&MatchScore]) -> Result<Option<RangeInclusive<u64>>> {
    Ok(match scores {
        [] => None,
        [only] => Some(results.match_games(only.id)?),
        [first, .., last] => Some(*results.match_games(first.id)?.start()..=*results.match_games(last.id)?.end()),
    })
}
