//! One machine's share of a schedule.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::ids::MatchId;

const MAX_SHARDS: u32 = 100_000;

/// `2/8` is the second of eight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    /// Each block of `count` matches gives one match to every shard, starting at a shard that varies by block.
    /// Pairings repeat at a fixed step, so a fixed start could give one shard every match of a slow bot.
    /// Stored runs depend on this never changing.
    pub fn holds(self, match_id: MatchId) -> bool {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let count = u64::from(self.count.max(1));
        let block = (match_id.0 - 1) / count;
        let offset = (match_id.0 - 1) % count;
        let first = ((block.wrapping_mul(GOLDEN_RATIO) >> 32) * count) >> 32;
        (first + offset) % count + 1 == u64::from(self.index)
    }

    pub fn share_of(self, matches: u64) -> u64 {
        let count = u64::from(self.count.max(1));
        let last_block = matches - matches % count + 1..=matches;
        matches / count + u64::from(last_block.into_iter().any(|id| self.holds(MatchId(id))))
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let numbers = text.split_once('/').map(|(index, count)| (index.trim().parse(), count.trim().parse()));
        match numbers {
            Some((Ok(index @ 1..), Ok(count @ ..=MAX_SHARDS))) if index <= count => Ok(Shard { index, count }),
            _ => Err("write I/N, such as 2/8, with I from 1 to N, and N at most 100,000"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all(count: u32) -> impl Iterator<Item = Shard> {
        (1..=count).map(move |index| Shard { index, count })
    }

    #[test]
    fn every_match_is_in_one_shard_and_shares_differ_by_at_most_one() {
        for (count, matches) in (1..12).flat_map(|count| (0..60).map(move |matches| (count, matches))) {
            assert!((1..=matches).all(|id| all(count).filter(|shard| shard.holds(MatchId(id))).count() == 1));
            for shard in all(count) {
                let share = (1..=matches).filter(|&id| shard.holds(MatchId(id))).count() as u64;
                assert_eq!(shard.share_of(matches), share);
                assert!(share - matches / u64::from(count) <= 1);
            }
        }
    }

    #[test]
    fn matches_that_come_at_a_fixed_step_are_spread_over_the_shards() {
        for (step, shard) in (2..20).flat_map(|step| all(8).map(move |shard| (step, shard))) {
            let share = (1..=800).filter(|nth| shard.holds(MatchId(nth * step))).count();
            // A shuffle would give 100, with a standard deviation of 9.4.
            assert!((70..=130).contains(&share), "step {step}: {share} of 800 in {shard}");
        }
    }
}
