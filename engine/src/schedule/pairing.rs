//! Pairing one Swiss stage from the top down, never so that the rest need more rematches than they must.
//!
//! Only the size of a maximum matching is ever used, so the pairings do not depend on which one is found.

use petgraph::algo::maximum_matching;
use petgraph::graph::{NodeIndex, UnGraph};

/// How often each two bots have met.
pub struct History {
    meetings: Vec<Vec<u32>>,
    /// Once every two bots have met, only a third meeting counts as a rematch, and so on.
    fewest_meetings: u32,
    /// The most opponents that would be a rematch for any one bot.
    most_barred: usize,
}

impl History {
    pub fn new(bots: usize, pairs: impl Iterator<Item = [usize; 2]> + Clone) -> History {
        let mut meetings = vec![vec![0; bots]; bots];
        for [a, b] in pairs.clone() {
            meetings[a][b] += 1;
            meetings[b][a] += 1;
        }
        let fewest_meetings = (0..bots).flat_map(|bot| &meetings[bot][..bot]).copied().min().unwrap_or(0);
        let mut barred = vec![0; bots];
        pairs.filter(|&[a, b]| meetings[a][b] > fewest_meetings).flatten().for_each(|bot| barred[bot] += 1);
        History { meetings, fewest_meetings, most_barred: barred.into_iter().max().unwrap_or(0) }
    }

    fn is_rematch(&self, a: usize, b: usize) -> bool {
        self.meetings[a][b] > self.fewest_meetings
    }

    /// The fewest rematches with which `bots` can be paired, leaving out those at the places `without`.
    fn rematches(&self, bots: &[usize], without: &[usize]) -> usize {
        let count = bots.len() - without.len();
        // By Dirac's theorem all can be paired if each may meet half of them, so a large field needs no search.
        if count / 2 > self.most_barred {
            return 0;
        }
        let rest: Vec<usize> = (0..bots.len()).filter(|place| !without.contains(place)).map(|at| bots[at]).collect();
        let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
        let allowed = pairs.filter(|&(a, b)| !self.is_rematch(rest[a], rest[b]));
        let graph = UnGraph::<(), ()>::from_edges(allowed.map(|(a, b)| (NodeIndex::new(a), NodeIndex::new(b))));
        count / 2 - maximum_matching(&graph).len()
    }
}

/// Takes out the lowest bot that is due a bye, unless another's absence would save a rematch.
pub fn give_bye(order: &mut Vec<usize>, history: &History, is_due: impl Fn(usize) -> bool) {
    let due = (0..order.len()).rev().filter(|&place| is_due(order[place]));
    if let Some(place) = due.min_by_key(|&place| history.rematches(order, &[place])) {
        order.remove(place);
    }
}

/// Pairs an even number of bots, given best first. Among those with equal points, the upper half meets the lower.
pub fn pair(mut waiting: Vec<usize>, history: &History, points: impl Fn(usize) -> u64) -> Vec<[usize; 2]> {
    let (mut pairs, mut rematches) = (Vec::new(), history.rematches(&waiting, &[]));
    while let [top, _, ..] = waiting[..] {
        let equals = waiting.partition_point(|&bot| points(bot) == points(top));
        let middle = (equals / 2).max(1);
        let mut wishes: Vec<usize> = (middle..equals).chain((1..middle).rev()).chain(equals..waiting.len()).collect();
        wishes.sort_by_key(|&place| history.meetings[top][waiting[place]]);
        let cost = |place: usize| usize::from(history.is_rematch(top, waiting[place]));
        let costs_no_more = |&place: &usize| cost(place) + history.rematches(&waiting, &[0, place]) == rematches;
        // Its partner in any best pairing passes, so one is always found.
        let place = wishes.into_iter().find(costs_no_more).unwrap_or(1);
        rematches = rematches.saturating_sub(cost(place));
        pairs.push([top, waiting.remove(place)]);
        waiting.remove(0);
    }
    pairs
}
