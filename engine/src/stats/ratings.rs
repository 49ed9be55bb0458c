//! Bradley-Terry ratings with 95% intervals. `docs/results.md` explains the method.

use std::f64::consts::LN_10;

use ndarray::{Array1, Array2, ArrayView1, Axis};
use statrs::distribution::{ContinuousCDF, Normal};

use super::linear::{self, Link};
use super::noise::{self, Design, FittedMatch};
use super::student::NORMAL_95;
use crate::record::MatchScore;
use crate::spec::{BotId, PerBot};

/// The fit works in natural log-odds.
pub(super) const ELO_PER_UNIT: f64 = 400.0 / LN_10;
/// The prior's standard deviation: too weak to move a measured rating, enough to keep a perfect score finite.
const PRIOR_ELO: f64 = 1000.0;
pub(super) const PRIOR_PRECISION: f64 = (ELO_PER_UNIT / PRIOR_ELO) * (ELO_PER_UNIT / PRIOR_ELO);
const MAX_STEPS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub elo: f64,
    /// Half the width of the 95% interval.
    pub margin: f64,
}

impl Rating {
    /// The prior, which stands in for the rating of a bot with no rated game.
    pub const UNKNOWN: Rating = Rating { elo: 0.0, margin: NORMAL_95 * PRIOR_ELO };

    /// For a difference: the probability that it is above 0. It is 97.5% when the interval just reaches 0.
    pub fn chance_above_zero(self) -> f64 {
        Normal::standard().cdf(NORMAL_95 * self.elo / self.margin.max(f64::MIN_POSITIVE))
    }
}

pub struct Ratings {
    /// Each bot's number among the rated ones. `None` for a bot with no rated game.
    numbers: PerBot<Option<usize>>,
    strengths: Array1<f64>,
    /// How the strengths move with each bot's wins. It is right only for differences, which are all that games measure.
    response: Array2<f64>,
    /// That, times the covariance of the bots' wins.
    noise: Array2<f64>,
    /// Some games are taken as independent, and there are too few matches to check that.
    pub assumes_independence: bool,
    /// Some games repeat or drift, and there are too few matches to measure how much that matters.
    pub discounts_games: bool,
}

impl Ratings {
    /// Each bot's rating, as its difference from the anchor's. Without a rated anchor, it is from the mean of all.
    pub fn by_bot(&self, anchor: Option<BotId>) -> PerBot<Option<Rating>> {
        if let Some(anchor) = anchor
            && self.is_rated(anchor)
        {
            return self.numbers.keys().map(|bot| self.difference(bot, anchor)).collect();
        }
        let mean_strength = self.strengths.mean().unwrap_or_default();
        let mean_response = self.response.mean_axis(Axis(0)).unwrap_or_default();
        let mean_noise = self.noise.mean_axis(Axis(0)).unwrap_or_default();
        let from_mean = |number: usize| self.lead_over(number, mean_strength, mean_response.view(), mean_noise.view());
        self.numbers.iter().map(|number| number.map(from_mean)).collect()
    }

    pub fn is_rated(&self, bot: BotId) -> bool {
        self.numbers[bot].is_some()
    }

    /// How far one bot leads another, if both are rated. What is uncertain about both alike cancels out.
    pub fn difference(&self, bot: BotId, other: BotId) -> Option<Rating> {
        let a = self.numbers[bot]?;
        let b = self.numbers[other]?;
        Some(self.lead_over(a, self.strengths[b], self.response.row(b), self.noise.row(b)))
    }

    /// The last three arguments are those of another bot, or the means of all.
    fn lead_over(
        &self,
        number: usize,
        strength: f64,
        response: ArrayView1<'_, f64>,
        noise: ArrayView1<'_, f64>,
    ) -> Rating {
        let variance = (&self.response.row(number) - &response).dot(&(&self.noise.row(number) - &noise));
        // Games never make a difference less certain than it was before them.
        let variance = variance.clamp(0.0, 2.0 / PRIOR_PRECISION);
        Rating {
            elo: (self.strengths[number] - strength) * ELO_PER_UNIT,
            margin: NORMAL_95 * variance.sqrt() * ELO_PER_UNIT,
        }
    }
}

/// One match's rated games, with the bots numbered among the rated ones.
pub(super) struct Sample {
    pub(super) bots: [usize; 2],
    pub(super) wins: f64,
    pub(super) games: f64,
}

impl Sample {
    /// How many more games the first bot won than expected, and that number's variance.
    fn residual(&self, strengths: &Array1<f64>) -> (f64, f64) {
        let chance = chance(strengths[self.bots[0]] - strengths[self.bots[1]]);
        (self.wins - self.games * chance, (self.games * chance * (1.0 - chance)).max(1e-12))
    }
}

/// The chance of winning a game with this lead in log-odds.
pub(super) fn chance(lead: f64) -> f64 {
    1.0 / (1.0 + (-lead).exp())
}

pub fn rate(bots: usize, scores: &[MatchScore], design: &Design) -> Ratings {
    let mut numbers = PerBot::from(vec![None; bots]);
    let mut rated = 0;
    let mut samples = Vec::with_capacity(scores.len());
    let rated_scores = || scores.iter().filter(|score| score.rated_games() > 0);
    for score in rated_scores() {
        let mut ends = [0; 2];
        for (end, bot) in ends.iter_mut().zip(score.bots) {
            *end = numbers[bot].unwrap_or(rated);
            if *end == rated {
                numbers[bot] = Some(rated);
                rated += 1;
            }
        }
        samples.push(Sample { bots: ends, wins: score.wins[0].into(), games: score.rated_games().into() });
    }
    let (strengths, response) = fit(rated, &samples);

    let suspected = rated_scores().map(|score| design.suspected.get(&score.id).copied().unwrap_or(1.0));
    let fitted = samples.into_iter().zip(suspected).map(|(sample, more)| fitted(&sample, more, &strengths, &response));
    let mut matches: Vec<FittedMatch> = fitted.collect();
    matches.sort_by_key(|played| played.bots);
    let measured = noise::measure(&matches, design.has_fixed_pairs);
    let links = matches.iter().zip(measured.variances).map(|(played, weight)| Link { ends: played.bots, weight });
    let of_wins = linear::matrix(&links.collect::<Vec<_>>(), rated) + Array2::<f64>::eye(rated) * PRIOR_PRECISION;
    Ratings {
        numbers,
        strengths,
        noise: response.dot(&of_wins),
        response,
        assumes_independence: measured.assumes_independence,
        discounts_games: measured.discounts_games,
    }
}

fn fitted(sample: &Sample, suspected: f64, strengths: &Array1<f64>, response: &Array2<f64>) -> FittedMatch {
    let a = sample.bots[0].min(sample.bots[1]);
    let b = sample.bots[0].max(sample.bots[1]);
    let (_, variance) = sample.residual(strengths);
    FittedMatch {
        bots: [a, b],
        wins: if a == sample.bots[0] { sample.wins } else { sample.games - sample.wins },
        games: sample.games,
        expected: chance(strengths[a] - strengths[b]),
        leverage: variance * (response[(a, a)] + response[(b, b)] - 2.0 * response[(a, b)]),
        suspected,
    }
}

/// The likeliest strengths, by Newton's method, and their covariance if all games are independent.
pub(super) fn fit(bots: usize, samples: &[Sample]) -> (Array1<f64>, Array2<f64>) {
    let mut strengths = Array1::<f64>::zeros(bots);
    let mut links = Vec::with_capacity(samples.len());
    for _ in 0..MAX_STEPS {
        let mut gradient = &strengths * -PRIOR_PRECISION;
        links.clear();
        for sample in samples {
            let [a, b] = sample.bots;
            let (excess, variance) = sample.residual(&strengths);
            gradient[a] += excess;
            gradient[b] -= excess;
            links.push(Link { ends: sample.bots, weight: variance });
        }
        let step = linear::solve(&links, PRIOR_PRECISION, gradient, 1e-8);
        let longest = linear::largest_magnitude(&step);
        // A long step can overshoot where a bot has a perfect score.
        strengths += &(step / (longest / 2.0).max(1.0));
        if longest < 1e-4 {
            break;
        }
    }
    (strengths, linear::invert(&links, PRIOR_PRECISION, bots))
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::testing::score;

    fn rate(bots: usize, scores: &[MatchScore]) -> Ratings {
        super::rate(bots, scores, &Design { has_fixed_pairs: true, ..Design::default() })
    }

    #[test]
    fn two_bots_get_the_known_difference_and_interval() {
        for (wins, difference, margin) in
            [([550, 450], 34.86, 21.67), ([500, 500], 0.0, 21.56), ([60, 40], 70.44, 70.57)]
        {
            let ratings = rate(2, &[score([0, 1], wins)]);
            let [Some(first), Some(second)] = ratings.by_bot(None).raw[..] else { panic!("both are rated") };
            assert!((first.elo - second.elo - difference).abs() < 0.1, "{first:?}");
            // The known margins map a score's interval to Elo, which is a little wider than the symmetric one.
            assert!(((first.margin + second.margin) / margin - 1.0).abs() < 0.02, "{first:?}");
            assert!((first.elo + second.elo).abs() < 1e-9 && ratings.assumes_independence);
        }
    }

    #[test]
    fn perfect_scores_give_finite_ratings_in_the_right_order() {
        let pairs = (0..6).flat_map(|a| (a + 1..6).map(move |b| [a, b]));
        let scores: Vec<_> = pairs.map(|pair| score(pair, [10_000_000, 0])).collect();
        let ratings: Vec<Rating> = rate(6, &scores).by_bot(None).into_iter().flatten().collect();
        assert!(ratings.iter().all(|rating| rating.elo.is_finite() && rating.margin.is_finite()));
        assert!(ratings.windows(2).all(|pair| pair[0].elo > pair[1].elo + 400.0), "{ratings:?}");
    }

    #[test]
    fn a_bot_with_no_rated_game_leaves_the_others_alone() {
        let with_idler = rate(3, &[score([0, 2], [60, 40]), score([0, 1], [0, 0])]).by_bot(None);
        let without = rate(2, &[score([0, 1], [60, 40])]).by_bot(None);
        assert_eq!(with_idler.raw, [without[BotId(0)], None, without[BotId(1)]]);
        assert_eq!(rate(2, &[]).by_bot(None).raw, [None, None]);
    }

    #[test]
    fn an_anchored_rating_stays_put_when_weak_bots_leave() {
        let strong = [score([0, 1], [640, 360])];
        let weak = (2..7).flat_map(|weak| [score([0, weak], [990, 10]), score([1, weak], [982, 18])]);
        let all: Vec<_> = strong.into_iter().chain(weak).collect();
        let alone = rate(2, &strong);
        let among = rate(7, &all);
        let first = |ratings: &Ratings, anchor| ratings.by_bot(anchor)[BotId(0)].unwrap().elo;
        assert!((first(&alone, None) - first(&among, None)).abs() > 400.0);
        assert!((first(&alone, Some(BotId(1))) - first(&among, Some(BotId(1)))).abs() < 2.0);
        assert_eq!(among.by_bot(Some(BotId(1)))[BotId(1)], Some(Rating { elo: 0.0, margin: 0.0 }));
    }

    #[test]
    fn equal_bots_are_told_apart_once_in_twenty_however_uncertain_the_rest_are() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut told_apart = 0;
        for _ in 0..1000 {
            let mut play = |bots, chance| {
                let wins = (0..100).filter(|_| rng.random_bool(chance)).count() as u32;
                score(bots, [wins, 100 - wins])
            };
            let round = |_| [play([0, 1], 0.5), play([0, 2], 0.998), play([1, 2], 0.998)];
            let scores: Vec<_> = (0..5).flat_map(round).collect();
            let lead = rate(3, &scores).difference(BotId(0), BotId(1)).unwrap();
            told_apart += u32::from(!(0.025..=0.975).contains(&lead.chance_above_zero()));
        }
        assert!((15..=65).contains(&told_apart), "{told_apart} of 1,000");
    }
}
