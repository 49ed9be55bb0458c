//! The order in which games are added to the page, chosen so that any prefix of it is a fair sample.

use std::collections::{HashMap, HashSet};

use referee_engine::error::Result;
use referee_engine::record::{GameRecord, MatchScore};
use referee_engine::store::{Games, Reader};

/// The `faulty` games, then a game of each match in turn.
pub fn games<'a>(
    results: &'a Reader,
    faulty: Vec<u64>,
    matches: &[&'a MatchScore],
    with_logs: bool,
) -> impl Iterator<Item = Result<GameRecord>> {
    let spread = spread(matches).map(|(id, offset)| Ok(results.match_games(id)?.start() + u64::from(offset)));
    let mut seen = HashSet::new();
    faulty.into_iter().map(Ok).chain(spread).filter_map(move |id| match id {
        Ok(id) if seen.insert(id) => {
            results.games(Games { ids: id..=id, with_logs, with_heat: true, ..Games::default() }).next()
        }
        Ok(_) => None,
        Err(error) => Some(Err(error)),
    })
}

/// Every game as its match's id and its offset there. A match gives its first game, its last, its second and so
/// on, which shows a bot that learns both before and after.
fn spread<'a>(matches: &[&'a MatchScore]) -> impl Iterator<Item = (u64, u32)> + use<'a> {
    // Matches that show a bot for the first time come first. Among equals, later ones such as a final come first.
    let mut appearances = HashMap::<usize, u32>::new();
    let mut appear = |bot| *appearances.entry(bot).and_modify(|count| *count += 1).or_default();
    let mut turns: Vec<(u32, &MatchScore)> =
        matches.iter().rev().map(|&score| (appear(score.bots[0]).min(appear(score.bots[1])), score)).collect();
    turns.sort_by_key(|&(turn, _)| turn);

    let longest = matches.iter().map(|score| score.games).max().unwrap_or(0);
    let count = turns.len();
    (0..longest).flat_map(move |pass| (0..count).map(move |at| (pass, at))).filter_map(move |(pass, at)| {
        let MatchScore { id, games, .. } = *turns[at].1;
        (pass < games).then(|| (id, if pass % 2 == 0 { pass / 2 } else { games - 1 - pass / 2 }))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use referee_engine::testing::score;

    fn order(matches: &[([usize; 2], u32)]) -> Vec<(u64, u32)> {
        let scores: Vec<_> =
            (1..).zip(matches).map(|(id, &(bots, games))| MatchScore { id, ..score(bots, [games, 0]) }).collect();
        spread(&scores.iter().collect::<Vec<_>>()).collect()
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
