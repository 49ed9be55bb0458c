//! The order in which games are added to a page, chosen so that any prefix of it is a fair sample.

use std::collections::{HashMap, HashSet};

use referee_engine::error::Result;
use referee_engine::record::{GameRecord, MatchScore};
use referee_engine::results::Results;
use referee_engine::spec::BotId;

/// A match whose games can be read.
#[derive(Clone, Copy)]
pub struct StoredMatch {
    bots: [BotId; 2],
    /// The id of its first game. The others have the ids that follow.
    first_game: u64,
    games: u32,
}

impl StoredMatch {
    pub fn new(score: &MatchScore, first_game: u64) -> StoredMatch {
        StoredMatch { bots: score.bots, first_game, games: score.games }
    }

    /// The id of the game that it gives in this pass, counted from 0. It gives its first game, its last, its second and
    /// so on, which shows a bot that learns both before and after.
    fn game_in_pass(self, pass: u32) -> Option<u64> {
        if pass >= self.games {
            return None;
        }
        let offset = if pass.is_multiple_of(2) { pass / 2 } else { self.games - 1 - pass / 2 };
        Some(self.first_game + u64::from(offset))
    }
}

/// The `faulty` games, then a game of each match in turn. A game that has just been pruned is left out.
pub fn games(
    results: &Results,
    faulty: Vec<u64>,
    matches: &[StoredMatch],
    with_logs: bool,
) -> impl Iterator<Item = Result<GameRecord>> {
    let mut seen = HashSet::new();
    let ids = faulty.into_iter().chain(spread(matches)).filter(move |&id| seen.insert(id));
    results.listed_games(ids, with_logs)
}

/// The id of every game of these matches, which take turns to give one.
fn spread(matches: &[StoredMatch]) -> impl Iterator<Item = u64> {
    let order = order_of_turns(matches);
    let count = order.len();
    let longest = matches.iter().map(|stored| stored.games).max().unwrap_or(0);
    let turns = (0..longest).flat_map(move |pass| (0..count).map(move |turn| (pass, turn)));
    turns.filter_map(move |(pass, turn)| order[turn].game_in_pass(pass))
}

/// Matches that show a bot for the first time come first. Among equals, later ones such as a final come first.
fn order_of_turns(matches: &[StoredMatch]) -> Vec<&StoredMatch> {
    let mut appearances = HashMap::<BotId, u32>::new();
    let mut ranked = Vec::with_capacity(matches.len());
    for stored in matches.iter().rev() {
        let mut fewest = u32::MAX;
        for bot in stored.bots {
            let count = appearances.entry(bot).or_default();
            fewest = fewest.min(*count);
            *count += 1;
        }
        ranked.push((fewest, stored));
    }
    ranked.sort_by_key(|&(fewest, _)| fewest);
    ranked.into_iter().map(|(_, stored)| stored).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each game as the number of its match, counted from 1, and its offset in that match.
    fn order(matches: &[([usize; 2], u32)]) -> Vec<(u64, u64)> {
        const GAP: u64 = 100;
        let mut stored = Vec::new();
        for (number, &(bots, games)) in (1..).zip(matches) {
            stored.push(StoredMatch { bots: bots.map(BotId), first_game: number * GAP, games });
        }
        spread(&stored).map(|id| (id / GAP, id % GAP)).collect()
    }

    #[test]
    fn matches_take_turns_and_give_each_game_once_from_both_ends() {
        let games = order(&[([0, 1], 5), ([0, 1], 0), ([0, 1], 2)]);
        assert_eq!(games, [(3, 0), (1, 0), (3, 1), (1, 4), (1, 1), (1, 3), (1, 2)]);
    }

    #[test]
    fn a_sample_as_large_as_the_field_shows_every_bot() {
        let matches: Vec<_> = (0..30).flat_map(|a| (0..a).map(move |b| ([a, b], 10))).rev().collect();
        let shown: HashSet<usize> =
            order(&matches)[..30].iter().flat_map(|&(id, _)| matches[id as usize - 1].0).collect();
        assert_eq!(shown.len(), 30);
    }
}
