//! The figures of `referee bench`.

use std::time::Duration;

use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::ratings::{NORMAL_95, student_95};
use crate::record::BenchResult;
use crate::spec::{BotId, PerBot};

/// A mean, and half the width of its 95% interval. A single game gives no interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub mean: f64,
    pub margin: Option<f64>,
}

/// One bot's figures, over the games that it finished.
pub struct Shooting {
    pub finished: u64,
    /// How many games took each number of shots.
    pub histogram: Vec<u64>,
    pub shots: Option<Estimate>,
    /// How many more shots it took than the first bot, over the games that both finished.
    pub difference: Option<Estimate>,
    pub time_per_move: Option<Duration>,
}

/// How the games of a bench came about.
#[derive(Clone, Copy)]
pub struct Sampling {
    pub match_length: usize,
    /// Each fleet was drawn by itself. A bot that places fleets may instead keep one habit for a whole match.
    pub has_drawn_fleets: bool,
}

impl Sampling {
    /// With fewer matches, Student's t over them is several times too wide for games that are independent.
    pub const MIN_MATCHES: usize = 5;
}

impl Shooting {
    pub fn of_all(results: &PerBot<BenchResult>, sampling: Sampling) -> PerBot<Shooting> {
        let mut all = PerBot::new();
        for (bot, result) in results.iter_enumerated() {
            let difference = if bot == BotId(0) { None } else { extra_shots(result, &results[BotId(0)], sampling) };
            all.push(Shooting { difference, ..Shooting::of(result, sampling) });
        }
        all
    }

    fn of(result: &BenchResult, sampling: Sampling) -> Shooting {
        let finished = || result.shots.iter().flatten().map(|&shots| usize::from(shots));
        let mut histogram = vec![0; finished().max().map_or(0, |most| most + 1)];
        for shots in finished() {
            histogram[shots] += 1;
        }
        let total_shots: usize = finished().sum();
        Shooting {
            finished: finished().count() as u64,
            histogram,
            shots: estimate(result.shots.iter().map(|shots| shots.map(f64::from)), sampling),
            difference: None,
            time_per_move: Duration::try_from_secs_f64(result.time.as_secs_f64() / total_shots as f64).ok(),
        }
    }

    pub fn median(&self) -> Option<f64> {
        let lower = self.nth_fewest_shots(self.finished.checked_sub(1)? / 2)?;
        let upper = self.nth_fewest_shots(self.finished / 2)?;
        Some((lower + upper) as f64 / 2.0)
    }

    /// `rank` is counted from 0.
    fn nth_fewest_shots(&self, rank: u64) -> Option<usize> {
        let mut games_so_far = 0;
        for (shots, games) in self.histogram.iter().enumerate() {
            games_so_far += games;
            if games_so_far > rank {
                return Some(shots);
            }
        }
        None
    }

    pub fn worst(&self) -> Option<usize> {
        self.histogram.len().checked_sub(1)
    }
}

/// How many more shots one bot took than another, over the games that both finished.
fn extra_shots(own: &BenchResult, other: &BenchResult, sampling: Sampling) -> Option<Estimate> {
    let pairs = own.shots.iter().zip(&other.shots);
    estimate(pairs.map(|(&own, &other)| Some(f64::from(own?) - f64::from(other?))), sampling)
}

/// The mean, with the wider of two intervals: one treats games as independent, the other only whole matches.
/// Over a few matches of drawn fleets, the second is used only if the matches differ by more than chance.
fn estimate(games: impl Iterator<Item = Option<f64>> + Clone, sampling: Sampling) -> Option<Estimate> {
    let values = || games.clone().flatten();
    let count = values().count();
    if count == 0 {
        return None;
    }
    let mean = values().sum::<f64>() / count as f64;
    let Some(by_game) = Spread::of(values().map(|value| value - mean), count) else {
        return Some(Estimate { mean, margin: None });
    };
    let mut margin = by_game.margin();
    let excesses = excesses_by_match(games, mean, sampling.match_length);
    if let Some(by_match) = Spread::of(excesses.into_iter(), count) {
        let are_few_and_drawn = sampling.has_drawn_fleets && by_match.units < Sampling::MIN_MATCHES;
        if !are_few_and_drawn || by_match.is_clearly_wider_than(&by_game) {
            margin = margin.max(by_match.margin());
        }
    }
    Some(Estimate { mean, margin: Some(margin) })
}

/// For each match with a finished game, how far its games are above the mean in all.
fn excesses_by_match(games: impl Iterator<Item = Option<f64>>, mean: f64, match_length: usize) -> Vec<f64> {
    let mut excesses = Vec::new();
    let mut last_match = None;
    for (game, value) in games.enumerate() {
        let Some(value) = value else { continue };
        let this_match = Some(game / match_length);
        match excesses.last_mut() {
            Some(excess) if this_match == last_match => *excess += value - mean,
            _ => excesses.push(value - mean),
        }
        last_match = this_match;
    }
    excesses
}

/// The variance of a mean, as it is seen from some independent units: games, or whole matches.
struct Spread {
    units: usize,
    variance: f64,
}

impl Spread {
    /// `excesses` has how far each unit is above the mean of all `games`. It takes two units to see a spread.
    fn of(excesses: impl Iterator<Item = f64> + Clone, games: usize) -> Option<Spread> {
        let units = excesses.clone().count();
        if units < 2 {
            return None;
        }
        let squares: f64 = excesses.map(|excess| excess * excess).sum();
        let variance = squares * units as f64 / (units - 1) as f64 / (games as f64).powi(2);
        Some(Spread { units, variance })
    }

    fn freedom(&self) -> f64 {
        (self.units - 1) as f64
    }

    fn margin(&self) -> f64 {
        student_95(self.freedom()).max(NORMAL_95) * self.variance.sqrt()
    }

    fn is_clearly_wider_than(&self, other: &Spread) -> bool {
        let statistic = self.variance / other.variance.max(1e-12) * self.freedom();
        ChiSquared::new(self.freedom()).is_ok_and(|distribution| distribution.cdf(statistic) > 0.99)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn result(shots: &[u16]) -> BenchResult {
        BenchResult {
            shots: shots.iter().map(|&shots| Some(shots).filter(|&shots| shots > 0)).collect(),
            ..Default::default()
        }
    }

    #[test]
    fn a_game_lost_to_a_fault_is_in_no_figure_and_no_pair() {
        let results = vec![result(&[40, 50, 60, 90]), result(&[38, 48, 58, 0]), result(&[0; 4])];
        let all = Shooting::of_all(&results.into(), drawn(100)).raw;
        assert_eq!((all[0].median(), all[0].worst(), all[0].difference), (Some(55.0), Some(90), None));
        assert_eq!((all[1].finished, all[1].median()), (3, Some(48.0)));
        assert_eq!(all[1].difference, Some(Estimate { mean: -2.0, margin: Some(0.0) }));
        // Student's t for two degrees of freedom is 4.303.
        assert!((all[1].shots.unwrap().margin.unwrap() - 4.303 * 10.0 / 3f64.sqrt()).abs() < 0.01);
        assert_eq!((all[2].shots, all[2].median(), all[2].worst(), all[2].time_per_move), (None, None, None, None));
    }

    fn drawn(match_length: usize) -> Sampling {
        Sampling { match_length, has_drawn_fleets: true }
    }

    /// The share of intervals that hold the true mean, and their median margin. Each match is off by up to `luck`.
    fn simulate(matches: usize, luck: f64, sampling: Sampling) -> (f64, f64) {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let bench = |_| {
            let lucks: Vec<f64> = (0..matches).map(|_| luck * rng.random_range(-1.0..1.0)).collect();
            let games: Vec<f64> =
                (0..matches * 100).map(|game| lucks[game / 100] + rng.random_range(-15.0..15.0)).collect();
            let Estimate { mean, margin } = estimate(games.iter().copied().map(Some), sampling).unwrap();
            (margin.unwrap(), mean.abs() <= margin.unwrap())
        };
        let mut outcomes: Vec<(f64, bool)> = (0..2000).map(bench).collect();
        outcomes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let coverage = outcomes.iter().filter(|(_, covers)| *covers).count() as f64 / 2000.0;
        println!(
            "{matches} matches, luck {luck}, drawn {}: {coverage}, ±{:.2}",
            sampling.has_drawn_fleets, outcomes[1000].0
        );
        (coverage, outcomes[1000].0)
    }

    #[test]
    fn more_games_narrow_the_interval_and_it_covers_the_true_mean() {
        let simulated = [1, 2, 3, 4, 5, 10].map(|matches| simulate(matches, 0.0, drawn(100)));
        assert!(simulated.iter().all(|(coverage, _)| (0.93..0.99).contains(coverage)));
        let margins = simulated.map(|(_, margin)| margin);
        assert!([1, 2, 3].iter().all(|&more| margins[more] < margins[more - 1]));
        assert!(margins[4] < margins[1]);
    }

    #[test]
    fn intervals_cover_the_true_mean_when_games_depend_on_their_match() {
        let by_a_bot = Sampling { has_drawn_fleets: false, ..drawn(100) };
        for (matches, sampling) in [(2, by_a_bot), (4, by_a_bot), (5, drawn(100)), (10, drawn(100))] {
            assert!(simulate(matches, 5.0, sampling).0 >= 0.93);
        }
        // Here the output says that it assumes independent games. Matches that clearly differ still widen the interval.
        assert!(simulate(2, 5.0, drawn(100)).0 > 0.6);
    }
}
