//! Single elimination, seeded in file order.

use super::{Finished, Pairing, halvings};

/// A tied match goes on for at most this many games. Equal bots use them all in one tie of a thousand.
pub const MOST_FURTHER_GAMES: u32 = 20;

pub struct Bracket {
    /// From the first round to the final, each from the top. Tie `n` is fed by ties `2n` and `2n + 1` before it.
    pub rounds: Vec<Vec<Tie>>,
}

/// One place in the bracket.
#[derive(Clone, Copy, Debug)]
pub struct Tie {
    /// `None` for a bye.
    pub match_id: Option<u64>,
    /// Upper and lower. `None` until it is known, and opposite a bye.
    pub bots: [Option<usize>; 2],
    /// In the order of `bots`, once the match is finished.
    pub wins: Option<[u32; 2]>,
    pub winner: Option<usize>,
}

/// How far a bot has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    pub round: u32,
    /// After the final, true of the winner alone.
    pub is_unbeaten: bool,
}

impl Bracket {
    pub fn new(bots: usize, finished: &Finished) -> Bracket {
        let mut entrants: Vec<Option<usize>> =
            seeding(halvings(bots)).into_iter().map(|bot| (bot < bots).then_some(bot)).collect();
        let (mut rounds, mut ids) = (Vec::<Vec<Tie>>::new(), 1..);
        while entrants.len() > 1 {
            let tie = |&bots: &[Option<usize>; 2]| match bots {
                [bot, None] if rounds.is_empty() => Tie { match_id: None, bots, wins: None, winner: bot },
                _ => Tie::new(ids.next(), bots, finished),
            };
            let ties: Vec<Tie> = entrants.as_chunks().0.iter().map(tie).collect();
            entrants = ties.iter().map(|tie| tie.winner).collect();
            rounds.push(ties);
        }
        Bracket { rounds }
    }

    /// Every tie, byes too, with its round.
    pub fn ties(&self) -> impl Iterator<Item = (u32, &Tie)> {
        (1..).zip(&self.rounds).flat_map(|(round, ties)| ties.iter().map(move |tie| (round, tie)))
    }

    pub fn winner(&self) -> Option<usize> {
        self.rounds.last()?.first()?.winner
    }

    /// By bot.
    pub fn reaches(&self, bots: usize) -> Vec<Reach> {
        let mut reaches = vec![Reach::default(); bots];
        for (round, tie) in self.ties() {
            for bot in tie.bots.into_iter().flatten() {
                reaches[bot] = Reach { round, is_unbeaten: tie.winner.is_none_or(|winner| winner == bot) };
            }
        }
        reaches
    }

    /// The id, round and bots of each match whose bots are known.
    pub(super) fn pairings(&self) -> impl Iterator<Item = (u64, Pairing)> + use<> {
        let pairing = |(round, tie): (u32, &Tie)| Some((tie.match_id?, (round, by_seed(tie.bots)?)));
        self.ties().filter_map(pairing).collect::<Vec<_>>().into_iter()
    }
}

impl Tie {
    fn new(match_id: Option<u64>, bots: [Option<usize>; 2], finished: &Finished) -> Tie {
        let score = match_id.and_then(|id| finished.get(&id));
        let Some(([higher, lower], score)) = by_seed(bots).zip(score) else {
            return Tie { match_id, bots, wins: None, winner: None };
        };
        let wins_of = |bot: Option<usize>| score.wins[usize::from(bot != Some(higher))];
        let winner = if score.wins[0] >= score.wins[1] { higher } else { lower };
        Tie { match_id, bots, wins: Some(bots.map(wins_of)), winner: Some(winner) }
    }

    /// Whether further games left it level, so that the higher seed went on.
    pub fn went_by_seed(&self) -> bool {
        self.wins.is_some_and(|[upper, lower]| upper == lower)
    }
}

/// The higher seed opens the match.
fn by_seed([upper, lower]: [Option<usize>; 2]) -> Option<[usize; 2]> {
    upper.zip(lower).map(|(a, b)| [a.min(b), a.max(b)])
}

/// The seeds from the top of the bracket: the best meets the worst, and the best two can meet only in the final.
fn seeding(rounds: u32) -> Vec<usize> {
    (1..=rounds).fold(vec![0], |seeds, round| seeds.iter().flat_map(|&seed| [seed, (1 << round) - 1 - seed]).collect())
}
