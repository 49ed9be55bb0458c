//! The Swiss system: in each stage, bots meet others with the same points.

use std::cmp::Reverse;

use super::pairing::{self, History};
use super::{Finished, Pairing, halvings};
use crate::config::Settings;
use crate::record::MatchScore;

const WIN: u64 = 2;
const DRAW: u64 = 1;

/// One bot's results. Points are counted in halves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Card {
    half_points: u64,
    opponents_half_points: u64,
    wins: u64,
    games: u64,
    pub byes: u64,
}

impl Card {
    pub fn points(&self) -> f64 {
        self.half_points as f64 / WIN as f64
    }

    /// The sum of its opponents' points.
    pub fn buchholz(&self) -> f64 {
        self.opponents_half_points as f64 / WIN as f64
    }

    /// Points, then the tie-breaks: Buchholz, and the share of games won. Greater is better.
    pub fn merit(&self) -> [u64; 3] {
        let share = (u128::from(self.wins) << 62).checked_div(self.games.into()).unwrap_or(0);
        [self.half_points, self.opponents_half_points, share as u64]
    }
}

/// By default, as many as leave one bot unbeaten at most.
pub fn stages(settings: &Settings) -> u32 {
    settings.stages.unwrap_or_else(|| halvings(settings.bots.len()))
}

/// By bot. A bye counts once its stage is over.
pub fn cards(bots: usize, finished: &Finished) -> Vec<Card> {
    score(bots, &played(bots, finished, u64::MAX), stages_over(bots, finished))
}

/// The id, stage and bots of each match of the first stage that is not over.
pub(super) fn next_stage(bots: usize, stages: u32, finished: &Finished) -> Vec<(u64, Pairing)> {
    let over = stages_over(bots, finished);
    if over >= stages {
        return Vec::new();
    }
    // What is finished of this stage must not change its pairings.
    let last_id = u64::from(over) * (bots / 2) as u64;
    let earlier = played(bots, finished, last_id);
    let cards = score(bots, &earlier, over);
    let mut order: Vec<usize> = (0..bots).collect();
    order.sort_by_key(|&bot| Reverse(cards[bot].merit()));

    let history = History::new(bots, earlier.iter().map(|score| score.bots));
    if bots % 2 == 1 {
        let fewest_byes = cards.iter().map(|card| card.byes).min();
        pairing::give_bye(&mut order, &history, |bot| Some(cards[bot].byes) == fewest_byes);
    }
    let mut openings = vec![0; bots];
    earlier.iter().for_each(|score| openings[score.bots[0]] += 1);
    let pairs = pairing::pair(order, &history, |bot| cards[bot].half_points);
    let seated = pairs.into_iter().map(|[a, b]| (over + 1, if openings[a] <= openings[b] { [a, b] } else { [b, a] }));
    (last_id + 1..).zip(seated).collect()
}

fn stages_over(bots: usize, finished: &Finished) -> u32 {
    let unbroken = finished.keys().zip(1..).take_while(|&(&id, expected)| id == expected).count();
    unbroken.checked_div(bots / 2).unwrap_or(0) as u32
}

/// The matches up to `last_id`, but for any with a bot that only a damaged file could name.
fn played(bots: usize, finished: &Finished, last_id: u64) -> Vec<&MatchScore> {
    let scores = finished.range(..=last_id).map(|(_, score)| score);
    scores.filter(|score| score.bots.iter().all(|&bot| bot < bots)).collect()
}

fn score(bots: usize, matches: &[&MatchScore], stages_over: u32) -> Vec<Card> {
    let mut cards = vec![Card { byes: stages_over.into(), ..Card::default() }; bots];
    let seats = || matches.iter().flat_map(|score| [(score, 0), (score, 1)]);
    for (score, seat) in seats() {
        let (card, own, other) = (&mut cards[score.bots[seat]], score.wins[seat], score.wins[1 - seat]);
        card.half_points += match own {
            _ if own > other => WIN,
            1.. if own == other => DRAW,
            _ => 0,
        };
        card.wins += u64::from(own);
        card.games += u64::from(score.games);
        card.byes = card.byes.saturating_sub((score.round <= stages_over).into());
    }
    for card in &mut cards {
        card.half_points += card.byes * WIN;
        // A bye counts as an opponent as good as the bot itself, so that it costs nothing in the tie-break.
        card.opponents_half_points = card.byes * card.half_points;
    }
    for (score, seat) in seats() {
        cards[score.bots[seat]].opponents_half_points += cards[score.bots[1 - seat]].half_points;
    }
    cards
}
