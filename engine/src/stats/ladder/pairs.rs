//! The matches of each two versions, added up.

use crate::record::MatchScore;

/// Before there are repeats to measure it by, matches are taken to vary twice as much as independent games would.
const PRIOR_DISPERSION: f64 = 2.0;
const PRIOR_REPEATS: f64 = 3.0;
/// A version's own dispersion counts as much as the whole ladder's once it has this many repeats.
const OWN_REPEATS: f64 = 8.0;
/// With fewer wins or losses than this, a pair's matches say too little about how much they vary.
const MIN_EACH_WAY: f64 = 3.0;

pub(super) struct Pair {
    /// The lower index comes first.
    pub(super) ends: [usize; 2],
    /// The share of the rated games that the first won.
    pub(super) share: f64,
    /// How many independent games its games are worth. A bot that keeps one fleet for a match makes that fewer.
    pub(super) games: f64,
}

/// The pairs, in the order of their ends. The order of the scores makes no difference.
pub(super) fn add_up(versions: usize, scores: &[MatchScore]) -> Vec<Pair> {
    let ordered = |score: &MatchScore| {
        let first = usize::from(score.bots[0] > score.bots[1]);
        ([score.bots[first], score.bots[1 - first]], score.wins[first], score.rated_games())
    };
    let mut matches: Vec<_> = scores.iter().filter(|score| score.rated_games() > 0).map(ordered).collect();
    matches.sort_unstable();

    // Pearson's statistic and its degrees of freedom: of each version, and of all.
    let (mut own, mut all, mut pairs) = (vec![[0.0, 0.0]; versions], [0.0, 0.0], Vec::new());
    for matches in matches.chunk_by(|a, b| a.0 == b.0) {
        let (ends, figures) =
            (matches[0].0, matches.iter().map(|&(_, wins, games)| (f64::from(wins), f64::from(games))));
        let (wins, games) = figures.clone().fold((0.0, 0.0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
        let share = wins / games;
        if wins.min(games - wins) >= MIN_EACH_WAY {
            let spread: f64 = figures.map(|(wins, games)| (wins - games * share).powi(2) / games).sum();
            let [first, second] = own.get_disjoint_mut(ends).map_or([None, None], |both| both.map(Some));
            for [pearson, repeats] in [first, second, Some(&mut all)].into_iter().flatten() {
                *pearson += spread / (share * (1.0 - share));
                *repeats += (matches.len() - 1) as f64;
            }
        }
        pairs.push(Pair { ends, share, games });
    }
    let usual = (all[0] + PRIOR_DISPERSION * PRIOR_REPEATS) / (all[1] + PRIOR_REPEATS);
    let dispersion = |version: usize| (own[version][0] + usual * OWN_REPEATS) / (own[version][1] + OWN_REPEATS);
    for pair in &mut pairs {
        pair.games /= pair.ends.map(dispersion).into_iter().fold(1.0, f64::max);
    }
    pairs
}
