//! Everyone meets everyone, by the circle method.
//!
//! The pairings come in batches in which no bot plays twice, so a run that stops
//! halfway has given every bot about the same number of matches.

use super::types::Pairing;
use crate::spec::BotId;

/// Each pairing with its round. Who opens a match is balanced within a round, and swaps from round to round.
pub fn pairings(bots: usize, rounds: u32) -> impl Iterator<Item = Pairing> + Send {
    (1..=rounds).flat_map(move |round| {
        one_round(bots).map(move |[low, high]| {
            let low_opens = (low + high + round as usize).is_multiple_of(2);
            let pair = if low_opens { [low, high] } else { [high, low] };
            (round, pair.map(BotId))
        })
    })
}

fn one_round(bots: usize) -> impl Iterator<Item = [usize; 2]> {
    // One position is fixed while the others rotate. With an odd number of bots it is empty, and its opponent rests.
    let fixed = bots.next_multiple_of(2).saturating_sub(1);
    let pairs = (0..fixed).flat_map(move |rotation| {
        (0..=fixed / 2).map(move |offset| match offset {
            0 => [rotation, fixed],
            _ => [(rotation + offset) % fixed, (rotation + fixed - offset) % fixed],
        })
    });
    pairs.map(|[a, b]| [a.min(b), a.max(b)]).filter(move |&[_, high]| high < bots)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn two_rounds_hold_every_pairing_once_each_way() {
        for bots in 2..20 {
            let all: Vec<[BotId; 2]> = pairings(bots, 2).map(|(_, pair)| pair).collect();
            assert_eq!(all.len(), bots * (bots - 1));
            assert_eq!(all.iter().collect::<HashSet<_>>().len(), all.len());
            assert!(all.iter().all(|&[a, b]| a != b && a.max(b) < BotId(bots)));
        }
        assert_eq!(pairings(2, 1).next(), Some((1, [BotId(0), BotId(1)])), "the bot named first opens");
    }

    #[test]
    fn a_run_cut_short_anywhere_has_played_the_bots_evenly() {
        for bots in 2..20 {
            let mut played = vec![0; bots];
            for (_, pair) in pairings(bots, 3) {
                for BotId(bot) in pair {
                    played[bot] += 1;
                }
                assert!(played.iter().max().unwrap() - played.iter().min().unwrap() <= 1 + bots % 2);
            }
        }
    }
}
