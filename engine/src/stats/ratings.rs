//! Bradley-Terry ratings with 95% intervals. `docs/results.md` explains the method.

use std::f64::consts::LN_10;

use ndarray::{Array1, Array2};
use petgraph::algo::connected_components;
use petgraph::graph::UnGraph;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::linear::{self, Link};
use crate::record::MatchScore;

/// The fit works in natural log-odds.
pub(super) const ELO_PER_UNIT: f64 = 400.0 / LN_10;
/// The prior's standard deviation: too weak to move a measured rating, enough to keep a perfect score finite.
const PRIOR_ELO: f64 = 1000.0;
pub(super) const PRIOR_PRECISION: f64 = (ELO_PER_UNIT / PRIOR_ELO) * (ELO_PER_UNIT / PRIOR_ELO);
pub(super) const NORMAL_95: f64 = 1.96;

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
    numbers: Vec<Option<usize>>,
    strengths: Array1<f64>,
    /// It is right only for differences between strengths, which are all that games can measure.
    covariance: Array2<f64>,
    /// How many standard errors make a 95% interval.
    factor: f64,
    /// Whether there are too few matches to see if the games within one depend on each other.
    pub assumes_independence: bool,
}

impl Ratings {
    /// Each bot's rating, as its difference from the anchor's. Without a rated anchor, it is from the mean of all.
    pub fn by_bot(&self, anchor: Option<usize>) -> Vec<Option<Rating>> {
        if let Some(anchor) = anchor.filter(|&anchor| self.numbers[anchor].is_some()) {
            return (0..self.numbers.len()).map(|bot| self.difference(bot, anchor)).collect();
        }
        let [mean_strength, mean_covariance] =
            [self.strengths.mean(), self.covariance.mean()].map(Option::unwrap_or_default);
        let from_mean = |bot: usize| {
            let with_mean = self.covariance.row(bot).mean().unwrap_or_default();
            self.rating(
                self.strengths[bot] - mean_strength,
                self.covariance[(bot, bot)] - 2.0 * with_mean + mean_covariance,
            )
        };
        self.numbers.iter().map(|bot| bot.map(from_mean)).collect()
    }

    /// How far one bot leads another, if both are rated. What is uncertain about both alike cancels out.
    pub fn difference(&self, bot: usize, other: usize) -> Option<Rating> {
        let (a, b, covariance) = (self.numbers[bot]?, self.numbers[other]?, &self.covariance);
        Some(self.rating(
            self.strengths[a] - self.strengths[b],
            covariance[(a, a)] + covariance[(b, b)] - 2.0 * covariance[(a, b)],
        ))
    }

    fn rating(&self, strength: f64, variance: f64) -> Rating {
        Rating { elo: strength * ELO_PER_UNIT, margin: self.factor * variance.max(0.0).sqrt() * ELO_PER_UNIT }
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

pub fn rate(bots: usize, scores: &[MatchScore]) -> Ratings {
    let (mut numbers, mut rated) = (vec![None; bots], 0);
    let mut number = |bot: usize| {
        *numbers[bot].get_or_insert_with(|| {
            rated += 1;
            rated - 1
        })
    };
    let samples: Vec<Sample> = scores
        .iter()
        .filter(|score| score.wins != [0, 0])
        .map(|score| Sample {
            bots: score.bots.map(&mut number),
            wins: score.wins[0].into(),
            games: (score.wins[0] + score.wins[1]).into(),
        })
        .collect();
    let (strengths, covariance) = fit(rated, &samples);

    // Bots that no chain of matches links cannot be compared, so each separate group has one unknown fewer.
    let links = samples.iter().map(|sample| (sample.bots[0] as u32, sample.bots[1] as u32));
    let groups = connected_components(&UnGraph::<(), ()>::from_edges(links));
    let freedom = (samples.len() + groups).saturating_sub(rated) as f64;
    let residuals = samples.iter().map(|sample| sample.residual(&strengths));
    let pearson: f64 = residuals.map(|(excess, variance)| excess * excess / variance).sum();
    let factor =
        if freedom > 0.0 { NORMAL_95.max(student_95(freedom) * (pearson / freedom).sqrt()) } else { NORMAL_95 };
    Ratings { numbers, strengths, covariance, factor, assumes_independence: freedom == 0.0 }
}

/// The two-sided 95% point of Student's t.
pub(super) fn student_95(freedom: f64) -> f64 {
    let distribution = StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| freedom < 10_000.0);
    distribution.map_or(NORMAL_95, |distribution| distribution.inverse_cdf(0.975))
}

/// The likeliest strengths, by Newton's method, and their covariance.
pub(super) fn fit(bots: usize, samples: &[Sample]) -> (Array1<f64>, Array2<f64>) {
    let mut strengths = Array1::zeros(bots);
    let mut steps_left = 200;
    loop {
        let mut gradient = &strengths * -PRIOR_PRECISION;
        let mut links = Vec::with_capacity(samples.len());
        for sample in samples {
            let ([a, b], (excess, variance)) = (sample.bots, sample.residual(&strengths));
            gradient[a] += excess;
            gradient[b] -= excess;
            links.push(Link { ends: sample.bots, weight: variance });
        }
        let step = linear::solve(&links, PRIOR_PRECISION, gradient, 1e-8);
        let longest = step.iter().fold(0.0, |longest: f64, change| longest.max(change.abs()));
        // A long step can overshoot where a bot has a perfect score.
        strengths += &(step / (longest / 2.0).max(1.0));
        steps_left -= 1;
        if longest < 1e-4 || steps_left == 0 {
            return (strengths, linear::invert(&links, PRIOR_PRECISION, bots));
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::testing::score;

    #[test]
    fn two_bots_get_the_known_difference_and_interval() {
        for (wins, difference, margin) in
            [([550, 450], 34.86, 21.67), ([500, 500], 0.0, 21.56), ([60, 40], 70.44, 70.57)]
        {
            let ratings = rate(2, &[score([0, 1], wins)]);
            let [Some(first), Some(second)] = ratings.by_bot(None)[..] else { panic!("both are rated") };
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
        assert_eq!(with_idler, [without[0], None, without[1]]);
        assert_eq!(rate(2, &[]).by_bot(None), [None, None]);
    }

    /// The share of intervals that hold the true rating. Each match's odds are off by up to `luck` Elo,
    /// as when a bot keeps one fleet for a whole match.
    fn coverage(truth: &[f64], rounds: usize, luck: f64) -> f64 {
        let (mut rng, leagues, mut covered) = (ChaCha8Rng::seed_from_u64(1), 400, 0);
        for _ in 0..leagues {
            let pairs = (0..truth.len()).flat_map(|a| (0..a).map(move |b| [a, b])).flat_map(|pair| vec![pair; rounds]);
            let play = |[a, b]: [usize; 2]| {
                let lead = truth[a] - truth[b] + luck * rng.random_range(-1.0..1.0);
                let wins = (0..100).filter(|_| rng.random_bool(1.0 / (1.0 + 10f64.powf(-lead / 400.0)))).count() as u32;
                score([a, b], [wins, 100 - wins])
            };
            let ratings = rate(truth.len(), &pairs.map(play).collect::<Vec<_>>()).by_bot(None);
            covered += ratings
                .iter()
                .flatten()
                .zip(truth)
                .filter(|(rating, truth)| (rating.elo - **truth).abs() <= rating.margin)
                .count();
        }
        covered as f64 / (leagues * truth.len()) as f64
    }

    #[test]
    fn intervals_cover_the_true_strength_whether_or_not_games_are_independent() {
        let four = [-120.0, -20.0, 40.0, 100.0];
        for (truth, rounds, luck) in
            [(&four[..], 1, 0.0), (&four, 5, 0.0), (&four, 5, 150.0), (&[-20.0, 20.0], 10, 150.0)]
        {
            let coverage = coverage(truth, rounds, luck);
            println!("{} bots, {rounds} rounds, luck {luck}: {coverage}", truth.len());
            assert!((0.93..0.995).contains(&coverage), "{rounds} rounds, luck {luck}: {coverage}");
        }
    }

    #[test]
    fn an_anchored_rating_stays_put_when_weak_bots_leave() {
        let strong = [score([0, 1], [640, 360])];
        let weak = (2..7).flat_map(|weak| [score([0, weak], [990, 10]), score([1, weak], [982, 18])]);
        let [alone, among] = [rate(2, &strong), rate(7, &strong.into_iter().chain(weak).collect::<Vec<_>>())];
        let first = |ratings: &Ratings, anchor| ratings.by_bot(anchor)[0].unwrap().elo;
        assert!((first(&alone, None) - first(&among, None)).abs() > 400.0);
        assert!((first(&alone, Some(1)) - first(&among, Some(1))).abs() < 2.0);
        assert_eq!(among.by_bot(Some(1))[1], Some(Rating { elo: 0.0, margin: 0.0 }));
    }

    #[test]
    fn equal_bots_are_told_apart_once_in_twenty_however_uncertain_the_rest_are() {
        let (mut rng, mut told_apart) = (ChaCha8Rng::seed_from_u64(1), 0);
        for _ in 0..1000 {
            let mut play = |bots, chance| {
                let wins = (0..100).filter(|_| rng.random_bool(chance)).count() as u32;
                score(bots, [wins, 100 - wins])
            };
            let round = |_| [play([0, 1], 0.5), play([0, 2], 0.998), play([1, 2], 0.998)];
            let lead = rate(3, &(0..5).flat_map(round).collect::<Vec<_>>()).difference(0, 1).unwrap();
            told_apart += u32::from(!(0.025..=0.975).contains(&lead.chance_above_zero()));
        }
        assert!((15..=65).contains(&told_apart), "{told_apart} of 1,000");
    }
}
