//! The Swiss system: in each stage, bots meet others with the same points.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::pairing::{self, History};
use super::types::{Finished, Pairing, rounds_to_one};
use crate::record::MatchScore;
use crate::spec::Settings;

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
pub fn stages(settings: &Settings) -> u32 {
    settings.stages.unwrap_or_else(|| rounds_to_one(settings.bots.len()))
}

/// The score of each bot, indexed by bot. A bye counts once its stage is over.
pub fn scores(bots: usize, finished: &Finished) -> Vec<Score> {
    add_up(bots, &played(bots, finished, u64::MAX), stages_over(bots, finished))
}

/// The id, stage and bots of each match of the first stage that is not over.
pub(super) fn next_stage(bots: usize, stages: u32, finished: &Finished) -> Vec<(u64, Pairing)> {
    let over = stages_over(bots, finished);
    if over >= stages {
        return Vec::new();
    }
    // Only earlier stages count, so that a stage's pairings stay the same while it is played.
    let last_id = u64::from(over) * (bots / 2) as u64;
    let earlier = played(bots, finished, last_id);
    let scores = add_up(bots, &earlier, over);
    let mut order: Vec<usize> = (0..bots).collect();
    order.sort_by_key(|&bot| Reverse(scores[bot].rank_key()));

    let history = History::new(bots, earlier.iter().map(|result| result.bots));
    if bots % 2 == 1 {
        let fewest_byes = scores.iter().map(|score| score.byes).min();
        pairing::give_bye(&mut order, &history, |bot| Some(scores[bot].byes) == fewest_byes);
    }
    let mut openings = vec![0; bots];
    earlier.iter().for_each(|result| openings[result.bots[0]] += 1);
    let pairs = pairing::pair(order, &history, |bot| scores[bot].half_points);
    let pairings = pairs.into_iter().map(|[a, b]| (over + 1, if openings[a] <= openings[b] { [a, b] } else { [b, a] }));
    (last_id + 1..).zip(pairings).collect()
}

/// The points for a match in which a bot won `own` games, and its opponent `other`.
pub fn points(own: u32, other: u32) -> f64 {
    half_points(own, other) as f64 / WIN as f64
}

fn half_points(own: u32, other: u32) -> u64 {
    match own {
        _ if own > other => WIN,
        1.. if own == other => DRAW,
        _ => 0,
    }
}

/// The bot that sat out each stage that is over, if one did.
pub fn byes(bots: usize, finished: &Finished) -> Vec<Option<usize>> {
    let mut idle = vec![BTreeSet::from_iter(0..bots); stages_over(bots, finished) as usize];
    for result in finished.values() {
        let stage = idle.get_mut((result.round as usize).wrapping_sub(1));
        stage.into_iter().for_each(|idle| result.bots.iter().for_each(|bot| _ = idle.remove(bot)));
    }
    idle.iter().map(|idle| idle.first().copied()).collect()
}

fn stages_over(bots: usize, finished: &Finished) -> u32 {
    let consecutive = finished.keys().zip(1..).take_while(|&(&id, expected)| id == expected).count();
    consecutive.checked_div(bots / 2).unwrap_or(0) as u32
}

/// The finished matches up to `last_id`. It skips any with an unknown bot, which only a damaged file has.
fn played(bots: usize, finished: &Finished, last_id: u64) -> Vec<&MatchScore> {
    let results = finished.range(..=last_id).map(|(_, result)| result);
    results.filter(|result| result.bots.iter().all(|&bot| bot < bots)).collect()
}

fn add_up(bots: usize, matches: &[&MatchScore], stages_over: u32) -> Vec<Score> {
    let mut scores = vec![Score { byes: stages_over.into(), ..Score::default() }; bots];
    let participants = || matches.iter().flat_map(|result| [(result, 0), (result, 1)]);
    for (result, index) in participants() {
        let (score, own, other) = (&mut scores[result.bots[index]], result.wins[index], result.wins[1 - index]);
        score.half_points += half_points(own, other);
        score.wins += u64::from(own);
        score.games += u64::from(result.games);
        score.byes = score.byes.saturating_sub((result.round <= stages_over).into());
    }
    for score in &mut scores {
        score.half_points += score.byes * WIN;
        // A bye counts as an opponent as good as the bot itself, so that it costs nothing in the tie-break.
        score.opponents_half_points = score.byes * score.half_points;
    }
    for (result, index) in participants() {
        scores[result.bots[index]].opponents_half_points += scores[result.bots[1 - index]].half_points;
    }
    scores
}
