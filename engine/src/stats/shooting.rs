//! The figures of `referee bench`.

use std::time::Duration;

use super::student::{NORMAL_95, student_95};
use crate::record::BenchResult;
use crate::spec::{BotId, PerBot};

/// A mean, and half the width of its 95% interval. A single match gives no interval.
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

impl Shooting {
    pub fn of_all(results: &PerBot<BenchResult>, match_length: usize) -> PerBot<Shooting> {
        let mut all = PerBot::new();
        for (bot, result) in results.iter_enumerated() {
            let difference = if bot == BotId(0) { None } else { extra_shots(result, &results[BotId(0)], match_length) };
            all.push(Shooting { difference, ..Shooting::of(result, match_length) });
        }
        all
    }

    fn of(result: &BenchResult, match_length: usize) -> Shooting {
        let finished = || result.shots.iter().flatten().map(|&shots| usize::from(shots));
        let mut histogram = vec![0; finished().max().map_or(0, |most| most + 1)];
        for shots in finished() {
            histogram[shots] += 1;
        }
        let total_shots: usize = finished().sum();
        Shooting {
            finished: finished().count() as u64,
            histogram,
            shots: estimate(result.shots.iter().map(|shots| shots.map(f64::from)), match_length),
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
fn extra_shots(own: &BenchResult, other: &BenchResult, match_length: usize) -> Option<Estimate> {
    let pairs = own.shots.iter().zip(&other.shots);
    estimate(pairs.map(|(&own, &other)| Some(f64::from(own?) - f64::from(other?))), match_length)
}

/// `games` has `None` for a game that was not finished.
fn estimate(games: impl Iterator<Item = Option<f64>> + Clone, match_length: usize) -> Option<Estimate> {
    Estimate::of_games(games.enumerate().filter_map(|(game, value)| Some((game / match_length, value?))))
}

impl Estimate {
    /// Each game comes with a number for its match, and those of one match come together.
    /// The interval is the wider of two: one treats games as independent, and the other only whole matches.
    pub fn of_games(games: impl Iterator<Item = (usize, f64)> + Clone) -> Option<Estimate> {
        let values = || games.clone().map(|(_, value)| value);
        let count = values().count();
        if count == 0 {
            return None;
        }
        let mean = values().sum::<f64>() / count as f64;
        let by_game = Spread::of(values().map(|value| value - mean), count);
        let by_match = Spread::of(excesses_by_match(games, mean).into_iter(), count);
        let margin = by_game.zip(by_match).map(|(by_game, by_match)| by_game.margin().max(by_match.margin()));
        Some(Estimate { mean, margin })
    }
}

/// For each match, how far its games are above the mean in all.
fn excesses_by_match(games: impl Iterator<Item = (usize, f64)>, mean: f64) -> Vec<f64> {
    let mut excesses = Vec::new();
    let mut last_match = None;
    for (this_match, value) in games {
        match excesses.last_mut() {
            Some(excess) if Some(this_match) == last_match => *excess += value - mean,
            _ => excesses.push(value - mean),
        }
        last_match = Some(this_match);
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

    fn margin(&self) -> f64 {
        student_95((self.units - 1) as f64).max(NORMAL_95) * self.variance.sqrt()
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::spec::BenchPlan;

    fn result(shots: &[u16]) -> BenchResult {
        BenchResult {
            shots: shots.iter().map(|&shots| Some(shots).filter(|&shots| shots > 0)).collect(),
            ..Default::default()
        }
    }

    #[test]
    fn a_game_lost_to_a_fault_is_in_no_figure_and_no_pair() {
        let results = vec![result(&[40, 50, 60, 90]), result(&[38, 48, 58, 0]), result(&[0; 4])];
        let all = Shooting::of_all(&results.into(), 1).raw;
        assert_eq!((all[0].median(), all[0].worst(), all[0].difference), (Some(55.0), Some(90), None));
        assert_eq!((all[1].finished, all[1].median()), (3, Some(48.0)));
        assert_eq!(all[1].difference, Some(Estimate { mean: -2.0, margin: Some(0.0) }));
        // Student's t for two degrees of freedom is 4.303.
        assert!((all[1].shots.unwrap().margin.unwrap() - 4.303 * 10.0 / 3f64.sqrt()).abs() < 0.01);
        assert_eq!((all[2].shots, all[2].median(), all[2].worst(), all[2].time_per_move), (None, None, None, None));
    }

    /// The share of intervals that hold the true mean, and their mean margin over the true one.
    /// Each match is off by up to `luck`.
    fn simulate(games: u32, luck: f64) -> [f64; 2] {
        let length = BenchPlan::match_length(games) as usize;
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let bench = |_| {
            let lucks: Vec<f64> = (0..=games as usize / length).map(|_| luck * rng.random_range(-1.0..1.0)).collect();
            let shots = (0..games as usize).map(|game| Some(lucks[game / length] + rng.random_range(-15.0..15.0)));
            estimate(shots.collect::<Vec<_>>().into_iter(), length).unwrap()
        };
        let benches: Vec<Estimate> = (0..1000).map(bench).collect();
        let mean = |of: fn(&Estimate) -> f64| benches.iter().map(of).sum::<f64>() / 1000.0;
        let coverage = mean(|bench| f64::from(bench.mean.abs() <= bench.margin.unwrap()));
        let ratio = mean(|bench| bench.margin.unwrap()) / (1.96 * mean(|bench| bench.mean.powi(2)).sqrt());
        println!("{games} games, luck {luck}: covered {coverage}, ratio {ratio:.2}");
        [coverage, ratio]
    }

    #[test]
    fn intervals_fit_at_any_length_whether_or_not_games_depend_on_their_match() {
        for games in [50, 200, 1000] {
            for luck in [0.0, 5.0] {
                let [coverage, ratio] = simulate(games, luck);
                assert!(coverage >= 0.93 && (0.8..=1.4).contains(&ratio), "{games} games, luck {luck}");
            }
        }
    }

    #[test]
    fn one_match_gives_no_interval() {
        assert_eq!(estimate([Some(40.0), Some(50.0)].into_iter(), 2), Some(Estimate { mean: 45.0, margin: None }));
    }
}
