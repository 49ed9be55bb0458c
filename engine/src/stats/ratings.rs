//! Bradley-Terry ratings with 95% intervals. `docs/results.md` explains the method.

use std::f64::consts::LN_10;

use nalgebra::{DMatrix, DVector};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::record::MatchScore;

/// The fit works in natural log-odds.
const ELO_PER_UNIT: f64 = 400.0 / LN_10;
/// The prior's standard deviation: too weak to move a measured rating, enough to keep a perfect score finite.
const PRIOR_ELO: f64 = 1000.0;
const PRIOR_PRECISION: f64 = (ELO_PER_UNIT / PRIOR_ELO) * (ELO_PER_UNIT / PRIOR_ELO);
pub(super) const NORMAL_95: f64 = 1.96;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub elo: f64,
    /// Half the width of the 95% interval.
    pub margin: f64,
}

impl Rating {
    /// For a bot with no rated game: the prior.
    pub const UNKNOWN: Rating = Rating { elo: 0.0, margin: NORMAL_95 * PRIOR_ELO };
}

pub struct Ratings {
    /// `None` for a bot with no rated game.
    pub by_bot: Vec<Option<Rating>>,
    /// There are too few matches to see whether games within one depend on each other.
    pub assumes_independence: bool,
}

/// One match's rated games, with the bots numbered among the rated ones.
struct Sample {
    bots: [usize; 2],
    wins: f64,
    games: f64,
}

impl Sample {
    /// How many more games the first bot won than expected, and that number's variance.
    fn surprise(&self, strengths: &DVector<f64>) -> (f64, f64) {
        let chance = 1.0 / (1.0 + (strengths[self.bots[1]] - strengths[self.bots[0]]).exp());
        (self.wins - self.games * chance, (self.games * chance * (1.0 - chance)).max(1e-12))
    }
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

    let freedom = (samples.len() + groups(rated, &samples)).saturating_sub(rated) as f64;
    let pearson: f64 = samples
        .iter()
        .map(|sample| sample.surprise(&strengths))
        .map(|(excess, variance)| excess * excess / variance)
        .sum();
    let factor =
        if freedom > 0.0 { NORMAL_95.max(student_95(freedom) * (pearson / freedom).sqrt()) } else { NORMAL_95 };
    // Only differences are measured, so the variance is that of a rating less the mean of all.
    let (mean_strength, mean_covariance) = (strengths.mean(), covariance.mean());
    let rating = |bot: usize| {
        let variance = covariance[(bot, bot)] - 2.0 * covariance.column(bot).mean() + mean_covariance;
        Rating {
            elo: (strengths[bot] - mean_strength) * ELO_PER_UNIT,
            margin: factor * variance.max(0.0).sqrt() * ELO_PER_UNIT,
        }
    };
    Ratings { by_bot: numbers.into_iter().map(|bot| bot.map(rating)).collect(), assumes_independence: freedom == 0.0 }
}

/// The two-sided 95% point of Student's t.
pub(super) fn student_95(freedom: f64) -> f64 {
    let distribution = StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| freedom < 10_000.0);
    distribution.map_or(NORMAL_95, |distribution| distribution.inverse_cdf(0.975))
}

/// The likeliest strengths, by Newton's method, and their covariance.
fn fit(bots: usize, samples: &[Sample]) -> (DVector<f64>, DMatrix<f64>) {
    let mut strengths = DVector::zeros(bots);
    let mut steps_left = 200;
    loop {
        let mut slope = &strengths * -PRIOR_PRECISION;
        let mut information = DMatrix::identity(bots, bots) * PRIOR_PRECISION;
        for sample in samples {
            let ([a, b], (excess, variance)) = (sample.bots, sample.surprise(&strengths));
            slope[a] += excess;
            slope[b] -= excess;
            information[(a, a)] += variance;
            information[(b, b)] += variance;
            information[(a, b)] -= variance;
            information[(b, a)] -= variance;
        }
        // The prior makes the matrix positive definite.
        let factors = nalgebra::Cholesky::new_unchecked(information);
        let step = factors.solve(&slope);
        let longest = step.iter().fold(0.0, |longest: f64, change| longest.max(change.abs()));
        // A long step can overshoot where a bot has a perfect score.
        strengths += step / (longest / 2.0).max(1.0);
        steps_left -= 1;
        if longest < 1e-4 || steps_left == 0 {
            return (strengths, factors.inverse());
        }
    }
}

/// The number of groups of bots that no match connects; one in any finished round-robin.
fn groups(bots: usize, samples: &[Sample]) -> usize {
    let mut group: Vec<usize> = (0..bots).collect();
    let mut count = bots;
    for sample in samples {
        let [kept, merged] = sample.bots.map(|bot| group[bot]);
        if kept != merged {
            group.iter_mut().filter(|group| **group == merged).for_each(|group| *group = kept);
            count -= 1;
        }
    }
    count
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
            let [Some(first), Some(second)] = ratings.by_bot[..] else { panic!("both are rated") };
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
        let ratings: Vec<Rating> = rate(6, &scores).by_bot.into_iter().flatten().collect();
        assert!(ratings.iter().all(|rating| rating.elo.is_finite() && rating.margin.is_finite()));
        assert!(ratings.windows(2).all(|pair| pair[0].elo > pair[1].elo + 400.0), "{ratings:?}");
    }

    #[test]
    fn a_bot_with_no_rated_game_leaves_the_others_alone() {
        let with_idler = rate(3, &[score([0, 2], [60, 40]), score([0, 1], [0, 0])]).by_bot;
        let without = rate(2, &[score([0, 1], [60, 40])]).by_bot;
        assert_eq!(with_idler, [without[0], None, without[1]]);
        assert_eq!(rate(2, &[]).by_bot, [None, None]);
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
            let ratings = rate(truth.len(), &pairs.map(play).collect::<Vec<_>>()).by_bot;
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
}
