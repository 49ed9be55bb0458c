//! Pairing one Swiss stage from the top down, with as few rematches as possible.
//!
//! Only the size of a maximum matching is ever used, so the pairings do not depend on which one is found.

use petgraph::algo::maximum_matching;
use petgraph::graph::{NodeIndex, UnGraph};

use crate::spec::BotId;

/// How often each two bots have met.
pub struct History {
    meetings: Vec<Vec<u32>>,
    /// Once every two bots have met, only a third meeting counts as a rematch, and so on.
    fewest_meetings: u32,
    /// The most opponents that would be a rematch for any one bot.
    most_rematches: usize,
}

impl History {
    pub fn new(bots: usize, pairs: impl Iterator<Item = [BotId; 2]> + Clone) -> History {
        let mut meetings = vec![vec![0; bots]; bots];
        for [BotId(a), BotId(b)] in pairs.clone() {
            meetings[a][b] += 1;
            meetings[b][a] += 1;
        }
        let fewest_meetings = (0..bots).flat_map(|bot| &meetings[bot][..bot]).copied().min().unwrap_or(0);
        let mut rematches = vec![0; bots];
        for [BotId(a), BotId(b)] in pairs {
            if meetings[a][b] > fewest_meetings {
                rematches[a] += 1;
                rematches[b] += 1;
            }
        }
        History { meetings, fewest_meetings, most_rematches: rematches.into_iter().max().unwrap_or(0) }
    }

    fn meetings(&self, a: BotId, b: BotId) -> u32 {
        self.meetings[a.0][b.0]
    }

    fn is_rematch(&self, a: BotId, b: BotId) -> bool {
        self.meetings(a, b) > self.fewest_meetings
    }

    /// The fewest rematches with which `bots` can be paired, leaving out those at the indices `without`.
    fn rematches(&self, bots: &[BotId], without: &[usize]) -> usize {
        let count = bots.len() - without.len();
        // By Dirac's theorem all can be paired if each may meet half of them, so a large field needs no search.
        if count / 2 > self.most_rematches {
            return 0;
        }
        let kept = (0..bots.len()).filter(|index| !without.contains(index));
        let rest: Vec<BotId> = kept.map(|index| bots[index]).collect();
        let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
        let allowed = pairs.filter(|&(a, b)| !self.is_rematch(rest[a], rest[b]));
        let graph = UnGraph::<(), ()>::from_edges(allowed.map(|(a, b)| (NodeIndex::new(a), NodeIndex::new(b))));
        count / 2 - maximum_matching(&graph).len()
    }
}

/// Removes the lowest-ranked bot that is due a bye, unless removing another would save a rematch.
pub fn give_bye(order: &mut Vec<BotId>, history: &History, is_due: impl Fn(BotId) -> bool) {
    let due = (0..order.len()).rev().filter(|&index| is_due(order[index]));
    if let Some(index) = due.min_by_key(|&index| history.rematches(order, &[index])) {
        order.remove(index);
    }
}

/// Pairs an even number of bots, given best first. Among those with equal points, the upper half meets the lower.
pub fn pair(mut waiting: Vec<BotId>, history: &History, points: impl Fn(BotId) -> u64) -> Vec<[BotId; 2]> {
    let mut pairs = Vec::new();
    let mut rematches = history.rematches(&waiting, &[]);
    while let [top, _, ..] = waiting[..] {
        let equals = waiting.partition_point(|&bot| points(bot) == points(top));
        let middle = (equals / 2).max(1);
        let lower_half = middle..equals;
        let upper_half = (1..middle).rev();
        let with_fewer_points = equals..waiting.len();
        let mut candidates: Vec<usize> = lower_half.chain(upper_half).chain(with_fewer_points).collect();
        candidates.sort_by_key(|&index| history.meetings(top, waiting[index]));

        let cost = |index: usize| usize::from(history.is_rematch(top, waiting[index]));
        let costs_no_more = |&index: &usize| cost(index) + history.rematches(&waiting, &[0, index]) == rematches;
        // The top bot's partner in any best pairing passes this test, so one is always found.
        let index = candidates.into_iter().find(costs_no_more).unwrap_or(1);
        rematches = rematches.saturating_sub(cost(index));
        pairs.push([top, waiting.remove(index)]);
        waiting.remove(0);
    }
    pairs
}
