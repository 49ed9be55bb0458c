//! The figures of `referee bench`.

use statrs::distribution::{ChiSquared, ContinuousCDF};
use std::time::Duration;

use super::ratings::{NORMAL_95, student_95};
use crate::record::BenchResult;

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
    pub fn of_all(results: &[BenchResult], sampling: Sampling) -> Vec<Shooting> {
        let of = |(index, result): (usize, &BenchResult)| {
            let finished = || result.shots.iter().flatten().map(|&shots| usize::from(shots));
            let mut histogram = vec![0; finished().max().map_or(0, |most| most + 1)];
            finished().for_each(|shots| histogram[shots] += 1);
            let pairs = result.shots.iter().zip(&results[0].shots);
            let differences = pairs.map(|(own, first)| Some(f64::from((*own)?) - f64::from((*first)?)));
            let total_shots: usize = finished().sum();
            Shooting {
                finished: finished().count() as u64,
                histogram,
                shots: estimate(result.shots.iter().map(|shots| shots.map(f64::from)), sampling),
                difference: estimate(differences, sampling).filter(|_| index > 0),
                time_per_move: Duration::try_from_secs_f64(result.time.as_secs_f64() / total_shots as f64).ok(),
            }
        };
        results.iter().enumerate().map(of).collect()
    }

    pub fn median(&self) -> Option<f64> {
        let nth = |rank: u64| {
            let mut below = 0;
            self.histogram.iter().position(|games| {
                below += games;
                below > rank
            })
        };
        Some((nth(self.finished.checked_sub(1)? / 2)? + nth(self.finished / 2)?) as f64 / 2.0)
    }

    pub fn worst(&self) -> Option<usize> {
        self.histogram.len().checked_sub(1)
    }
}

/// The mean, with the wider of two intervals: one treats games as independent, the other only whole matches.
/// Over a few matches of drawn fleets, the second is used only if the matches differ by more than chance.
fn estimate(games: impl Iterator<Item = Option<f64>> + Clone, sampling: Sampling) -> Option<Estimate> {
    let values = || games.clone().enumerate().filter_map(|(game, value)| Some((game / sampling.match_length, value?)));
    let count = values().count() as f64;
    let mean = Some(values().map(|(_, value)| value).sum::<f64>() / count).filter(|_| count > 0.0)?;
    let mut excesses: Vec<(usize, f64)> = Vec::new();
    for (number, value) in values() {
        match excesses.last_mut() {
            Some((last, excess)) if *last == number => *excess += value - mean,
            _ => excesses.push((number, value - mean)),
        }
    }
    let variance = |units: f64, squares: f64| (units > 1.0).then(|| squares * units / (units - 1.0) / (count * count));
    let margin = |units: f64, variance: f64| student_95(units - 1.0).max(NORMAL_95) * variance.sqrt();
    let matches = excesses.len() as f64;
    let Some(by_game) = variance(count, values().map(|(_, value)| (value - mean).powi(2)).sum()) else {
        return Some(Estimate { mean, margin: None });
    };
    let by_match = variance(matches, excesses.iter().map(|(_, excess)| excess * excess).sum()).filter(|by_match| {
        let differ = || {
            ChiSquared::new(matches - 1.0)
                .is_ok_and(|chance| chance.cdf(by_match / by_game.max(1e-12) * (matches - 1.0)) > 0.99)
        };
        !sampling.has_drawn_fleets || excesses.len() >= Sampling::MIN_MATCHES || differ()
    });
    let margin = margin(count, by_game).max(by_match.map_or(0.0, |by_match| margin(matches, by_match)));
    Some(Estimate { mean, margin: Some(margin) })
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
        let all = Shooting::of_all(&[result(&[40, 50, 60, 90]), result(&[38, 48, 58, 0]), result(&[0; 4])], drawn(100));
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
        assert!(
            [1, 2, 3].iter().all(|&more| simulated[more].1 < simulated[more - 1].1) && simulated[4].1 < simulated[1].1
        );
    }

    #[test]
    fn intervals_cover_the_true_mean_when_games_depend_on_their_match() {
        let placed = Sampling { has_drawn_fleets: false, ..drawn(100) };
        for (matches, sampling) in [(2, placed), (4, placed), (5, drawn(100)), (10, drawn(100))] {
            assert!(simulate(matches, 5.0, sampling).0 >= 0.93);
        }
        // Here the output says that it assumes independent games. Matches that clearly differ still widen the interval.
        assert!(simulate(2, 5.0, drawn(100)).0 > 0.6);
    }
}
