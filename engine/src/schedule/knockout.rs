//! Single elimination, seeded in file order.

use super::types::{Finished, Pairing, rounds_to_one};

/// A tied match goes on for at most this many games. Between equal bots, one tied match in a thousand needs them all.
pub const MAX_FURTHER_GAMES: u32 = 20;

pub struct Bracket {
    /// From the first round to the final, each from the top. Matchup `n` is fed by ties `2n` and `2n + 1` before it.
    pub rounds: Vec<Vec<Matchup>>,
}

/// One pairing in the bracket: a match or a bye.
#[derive(Clone, Copy, Debug)]
pub struct Matchup {
    /// `None` for a bye.
    pub match_id: Option<u64>,
    /// The upper and the lower bot. `None` for one that is not known yet, and for the empty side of a bye.
    pub bots: [Option<usize>; 2],
    /// The games that each of `bots` won, once the match is finished.
    pub wins: Option<[u32; 2]>,
    pub winner: Option<usize>,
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
        let mut entrants: Vec<Option<usize>> =
            seeding(rounds_to_one(bots)).into_iter().map(|bot| (bot < bots).then_some(bot)).collect();
        let (mut rounds, mut ids) = (Vec::<Vec<Matchup>>::new(), 1..);
        while entrants.len() > 1 {
            let tie = |&bots: &[Option<usize>; 2]| match bots {
                [bot, None] if rounds.is_empty() => Matchup { match_id: None, bots, wins: None, winner: bot },
                _ => Matchup::new(ids.next(), bots, finished),
            };
            let ties: Vec<Matchup> = entrants.as_chunks().0.iter().map(tie).collect();
            entrants = ties.iter().map(|tie| tie.winner).collect();
            rounds.push(ties);
        }
        Bracket { rounds }
    }

    /// Every tie, byes too, with its round.
    pub fn ties(&self) -> impl Iterator<Item = (u32, &Matchup)> {
        (1..).zip(&self.rounds).flat_map(|(round, ties)| ties.iter().map(move |tie| (round, tie)))
    }

    pub fn winner(&self) -> Option<usize> {
        self.rounds.last()?.first()?.winner
    }

    /// The progress of each bot, indexed by bot.
    pub fn progress(&self, bots: usize) -> Vec<Progress> {
        let mut progress = vec![Progress::default(); bots];
        for (round, tie) in self.ties() {
            for bot in tie.bots.into_iter().flatten() {
                progress[bot] = Progress { round, is_unbeaten: tie.winner.is_none_or(|winner| winner == bot) };
            }
        }
        progress
    }

    /// The id, round and bots of each match whose bots are known.
    pub(super) fn pairings(&self) -> Vec<(u64, Pairing)> {
        let pairing = |(round, tie): (u32, &Matchup)| Some((tie.match_id?, (round, by_seed(tie.bots)?)));
        self.ties().filter_map(pairing).collect()
    }
}

impl Matchup {
    fn new(match_id: Option<u64>, bots: [Option<usize>; 2], finished: &Finished) -> Matchup {
        let score = match_id.and_then(|id| finished.get(&id));
        let Some(([higher, lower], score)) = by_seed(bots).zip(score) else {
            return Matchup { match_id, bots, wins: None, winner: None };
        };
        let wins_of = |bot: Option<usize>| score.wins[usize::from(bot != Some(higher))];
        let winner = if score.wins[0] >= score.wins[1] { higher } else { lower };
        Matchup { match_id, bots, wins: Some(bots.map(wins_of)), winner: Some(winner) }
    }

    /// Whether the match was still tied after its extra games, so that the higher seed went through.
    pub fn went_by_seed(&self) -> bool {
        self.wins.is_some_and(|[upper, lower]| upper == lower)
    }
}

/// Puts the higher seed first, as it opens the match.
fn by_seed([upper, lower]: [Option<usize>; 2]) -> Option<[usize; 2]> {
    upper.zip(lower).map(|(a, b)| [a.min(b), a.max(b)])
}

/// The seeds from the top of the bracket: the best meets the worst, and the best two can meet only in the final.
fn seeding(rounds: u32) -> Vec<usize> {
    (1..=rounds).fold(vec![0], |seeds, round| seeds.iter().flat_map(|&seed| [seed, (1 << round) - 1 - seed]).collect())
}
