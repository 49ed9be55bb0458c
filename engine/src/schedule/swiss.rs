//! The Swiss system: in each stage, bots meet others with the same points.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::pairing::{self, History};
use super::types::{Finished, Pairing, rounds_to_one};
use crate::record::MatchScore;
use crate::spec::{BotId, MatchId, PerBot};

const WIN: u64 = 2;
const DRAW: u64 = 1;

/// One bot's results. Points are counted in halves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    half_points: u64,
    opponents_half_points: u64,
    wins: u64,
    games: u64,
    pub byes: u64,
}

impl Score {
    pub fn points(&self) -> f64 {
        self.half_points as f64 / WIN as f64
    }

    /// The sum of its opponents' points.
    pub fn buchholz(&self) -> f64 {
        self.opponents_half_points as f64 / WIN as f64
    }

    /// Points, then the tie-breaks: Buchholz, and the share of games won. Greater is better.
    pub fn rank_key(&self) -> [u64; 3] {
        let share = (u128::from(self.wins) << 62).checked_div(self.games.into()).unwrap_or(0);
        [self.half_points, self.opponents_half_points, share as u64]
    }
}

/// The number of stages. The default is just enough to leave at most one bot unbeaten.
pub fn stages(chosen: Option<u32>, bots: usize) -> u32 {
    chosen.unwrap_or_else(|| rounds_to_one(bots))
}

/// The score of each bot. A bye counts once its stage is over.
pub fn scores(bots: usize, finished: &Finished) -> PerBot<Score> {
    add_up(bots, &played(bots, finished, MatchId(u64::MAX)), stages_over(bots, finished))
}

/// The id, stage and bots of each match of the first stage that is not over.
pub(super) fn next_stage(bots: usize, stages: u32, finished: &Finished) -> Vec<(MatchId, Pairing)> {
    let over = stages_over(bots, finished);
    if over >= stages {
        return Vec::new();
    }
    // Only earlier stages count, so that a stage's pairings stay the same while it is played.
    let last_id = MatchId(u64::from(over) * (bots / 2) as u64);
    let earlier = played(bots, finished, last_id);
    let scores = add_up(bots, &earlier, over);
    let mut order: Vec<BotId> = scores.keys().collect();
    order.sort_by_key(|&bot| Reverse(scores[bot].rank_key()));

    let history = History::new(bots, earlier.iter().map(|result| result.bots));
    if bots % 2 == 1 {
        let fewest_byes = scores.iter().map(|score| score.byes).min();
        pairing::give_bye(&mut order, &history, |bot| Some(scores[bot].byes) == fewest_byes);
    }
    let pairs = pairing::pair(order, &history, |bot| scores[bot].half_points);

    // The bot that has opened fewer matches opens this one.
    let mut openings = PerBot::from(vec![0_u32; bots]);
    for result in &earlier {
        openings[result.bots[0]] += 1;
    }
    let pairings = pairs.into_iter().map(|[a, b]| (over + 1, if openings[a] <= openings[b] { [a, b] } else { [b, a] }));
    (last_id.0 + 1..).map(MatchId).zip(pairings).collect()
}

/// The points for a match in which a bot won `own` games, and its opponent `other`.
pub fn points(own: u32, other: u32) -> f64 {
    half_points(own, other) as f64 / WIN as f64
}

fn half_points(own: u32, other: u32) -> u64 {
    if own > other {
        WIN
    } else if own == other && own > 0 {
        DRAW
    } else {
        0
    }
}

/// The bot that sat out each stage that is over, if one did.
pub fn byes(bots: usize, finished: &Finished) -> Vec<Option<BotId>> {
    let everyone: BTreeSet<BotId> = (0..bots).map(BotId).collect();
    let mut idle_by_stage = vec![everyone; stages_over(bots, finished) as usize];
    for result in finished.values() {
        if let Some(stage) = result.round.checked_sub(1)
            && let Some(idle) = idle_by_stage.get_mut(stage as usize)
        {
            for bot in result.bots {
                idle.remove(&bot);
            }
        }
    }
    idle_by_stage.iter().map(|idle| idle.first().copied()).collect()
}

fn stages_over(bots: usize, finished: &Finished) -> u32 {
    let consecutive = finished.keys().zip(1..).take_while(|&(&id, expected)| id == MatchId(expected)).count();
    consecutive.checked_div(bots / 2).unwrap_or(0) as u32
}

/// The finished matches up to `last_id`. It skips any with an unknown bot, which only a damaged file has.
fn played(bots: usize, finished: &Finished, last_id: MatchId) -> Vec<&MatchScore> {
    let results = finished.range(..=last_id).map(|(_, result)| result);
    results.filter(|result| result.bots.iter().all(|bot| bot.0 < bots)).collect()
}

fn add_up(bots: usize, matches: &[&MatchScore], stages_over: u32) -> PerBot<Score> {
    // A bot had a bye in each finished stage in which it has no match.
    let mut scores = PerBot::from(vec![Score { byes: stages_over.into(), ..Score::default() }; bots]);
    for result in matches {
        for (own, other) in [(0, 1), (1, 0)] {
            let score = &mut scores[result.bots[own]];
            score.half_points += half_points(result.wins[own], result.wins[other]);
            score.wins += u64::from(result.wins[own]);
            score.games += u64::from(result.games);
            if result.round <= stages_over {
                score.byes = score.byes.saturating_sub(1);
            }
        }
    }
    for score in &mut scores {
        score.half_points += score.byes * WIN;
        // A bye counts as an opponent as good as the bot itself, so that it costs nothing in the tie-break.
        score.opponents_half_points = score.byes * score.half_points;
    }
    for result in matches {
        let [first, second] = result.bots;
        for (own, other) in [(first, second), (second, first)] {
            let opponents_half_points = scores[other].half_points;
            scores[own].opponents_half_points += opponents_half_points;
        }
    }
    scores
}
