//! Single elimination, seeded in file order.

use super::types::{Finished, Pairing, rounds_to_one};
use crate::spec::{BotId, MatchId, PerBot};

/// A tied match goes on for at most this many games. Between equal bots, one tied match in a thousand needs them all.
pub const MAX_FURTHER_GAMES: u32 = 20;

pub struct Bracket {
    /// From the first round to the final, each from the top.
    /// The winners of matches `2n` and `2n + 1` meet in match `n` of the next round.
    pub rounds: Vec<Vec<BracketMatch>>,
}

/// One pairing in the bracket: a match or a bye.
#[derive(Clone, Copy, Debug)]
pub struct BracketMatch {
    /// `None` for a bye.
    pub match_id: Option<MatchId>,
    /// The upper and the lower bot. `None` for one that is not known yet, and for the empty side of a bye.
    pub bots: [Option<BotId>; 2],
    /// The games that each of `bots` won, once the match is finished.
    pub wins: Option<[u32; 2]>,
    pub winner: Option<BotId>,
}

/// How far a bot has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub round: u32,
    /// After the final, this is true only for the winner.
    pub is_unbeaten: bool,
}

impl Bracket {
    pub fn new(bots: usize, finished: &Finished) -> Bracket {
        let seeds = seeding(rounds_to_one(bots));
        let mut entrants: Vec<Option<BotId>> = seeds.iter().map(|&seed| (seed < bots).then_some(BotId(seed))).collect();
        let mut rounds = Vec::new();
        let mut last_id = 0;
        while entrants.len() > 1 {
            let mut round = Vec::new();
            for &pair in entrants.as_chunks::<2>().0 {
                let is_bye = rounds.is_empty() && pair[1].is_none();
                if is_bye {
                    round.push(BracketMatch { match_id: None, bots: pair, wins: None, winner: pair[0] });
                } else {
                    last_id += 1;
                    round.push(BracketMatch::new(MatchId(last_id), pair, finished));
                }
            }
            entrants = round.iter().map(|tie| tie.winner).collect();
            rounds.push(round);
        }
        Bracket { rounds }
    }

    /// Every match and every bye, with its round.
    pub fn ties(&self) -> impl Iterator<Item = (u32, &BracketMatch)> {
        (1..).zip(&self.rounds).flat_map(|(round, ties)| ties.iter().map(move |tie| (round, tie)))
    }

    pub fn winner(&self) -> Option<BotId> {
        self.rounds.last()?.first()?.winner
    }

    pub fn progress(&self, bots: usize) -> PerBot<Progress> {
        let mut progress = PerBot::from(vec![Progress::default(); bots]);
        for (round, tie) in self.ties() {
            for bot in tie.bots.into_iter().flatten() {
                progress[bot] = Progress { round, is_unbeaten: tie.winner.is_none_or(|winner| winner == bot) };
            }
        }
        progress
    }

    /// The id, round and bots of each match whose bots are known.
    pub(super) fn pairings(&self) -> Vec<(MatchId, Pairing)> {
        let mut pairings = Vec::new();
        for (round, tie) in self.ties() {
            if let Some(id) = tie.match_id
                && let Some(bots) = by_seed(tie.bots)
            {
                pairings.push((id, (round, bots)));
            }
        }
        pairings
    }
}

impl BracketMatch {
    fn new(id: MatchId, bots: [Option<BotId>; 2], finished: &Finished) -> BracketMatch {
        let unplayed = BracketMatch { match_id: Some(id), bots, wins: None, winner: None };
        let Some([higher, lower]) = by_seed(bots) else { return unplayed };
        let Some(score) = finished.get(&id) else { return unplayed };
        let [higher_wins, lower_wins] = score.wins;
        let wins = bots.map(|bot| if bot == Some(higher) { higher_wins } else { lower_wins });
        let winner = if higher_wins >= lower_wins { higher } else { lower };
        BracketMatch { wins: Some(wins), winner: Some(winner), ..unplayed }
    }

    /// Whether the match was still tied after its extra games, so that the higher seed went through.
    pub fn went_by_seed(&self) -> bool {
        self.wins.is_some_and(|[upper, lower]| upper == lower)
    }
}

/// Puts the higher seed first, as it opens the match.
fn by_seed([upper, lower]: [Option<BotId>; 2]) -> Option<[BotId; 2]> {
    upper.zip(lower).map(|(a, b)| [a.min(b), a.max(b)])
}

/// The seeds from the top of the bracket: the best meets the worst, and the best two can meet only in the final.
fn seeding(rounds: u32) -> Vec<usize> {
    let mut seeds = vec![0];
    for round in 1..=rounds {
        let worst = (1 << round) - 1;
        seeds = seeds.iter().flat_map(|&seed| [seed, worst - seed]).collect();
    }
    seeds
}
