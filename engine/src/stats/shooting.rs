//! The figures of target practice.

use std::time::Duration;

use super::ratings::{NORMAL_95, student_95};
use crate::record::Practice;

/// A mean, and half the width of its 95% interval, which one game alone does not give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub mean: f64,
    pub margin: Option<f64>,
}

/// Over the games that were finished.
pub struct Shooting {
    pub finished: u64,
    /// How many games took each number of shots.
    pub histogram: Vec<u64>,
    pub shots: Option<Estimate>,
    /// From the first bot, over the games that both finished.
    pub difference: Option<Estimate>,
    pub time_per_move: Option<Duration>,
}

impl Shooting {
    pub fn of_all(practices: &[Practice], match_length: usize) -> Vec<Shooting> {
        let of = |(index, practice): (usize, &Practice)| {
            let finished = || practice.shots.iter().flatten().map(|&shots| usize::from(shots));
            let mut histogram = vec![0; finished().max().map_or(0, |most| most + 1)];
            finished().for_each(|shots| histogram[shots] += 1);
            let pairs = practice.shots.iter().zip(&practices[0].shots);
            let differences = pairs.map(|(own, first)| Some(f64::from((*own)?) - f64::from((*first)?)));
            Shooting {
                finished: finished().count() as u64,
                histogram,
                shots: estimate(practice.shots.iter().map(|shots| shots.map(f64::from)), match_length),
                difference: estimate(differences, match_length).filter(|_| index > 0),
                time_per_move: Duration::try_from_secs_f64(
                    practice.time.as_secs_f64() / finished().sum::<usize>() as f64,
                )
                .ok(),
            }
        };
        practices.iter().enumerate().map(of).collect()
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

/// The wider of two intervals: one that takes games as independent, and one that takes only matches so.
fn estimate(games: impl Iterator<Item = Option<f64>> + Clone, match_length: usize) -> Option<Estimate> {
    let values = || games.clone().enumerate().filter_map(|(game, value)| Some((game / match_length, value?)));
    let count = values().count() as f64;
    let mean = Some(values().map(|(_, value)| value).sum::<f64>() / count).filter(|_| count > 0.0)?;
    let mut excesses: Vec<(usize, f64)> = Vec::new();
    for (number, value) in values() {
        match excesses.last_mut() {
            Some((last, excess)) if *last == number => *excess += value - mean,
            _ => excesses.push((number, value - mean)),
        }
    }
    let margin = |units: f64, squares: f64| {
        (units > 1.0).then(|| student_95(units - 1.0).max(NORMAL_95) * (squares * units / (units - 1.0)).sqrt() / count)
    };
    let by_game = margin(count, values().map(|(_, value)| (value - mean).powi(2)).sum());
    let by_match = margin(excesses.len() as f64, excesses.iter().map(|(_, excess)| excess * excess).sum());
    Some(Estimate { mean, margin: by_game.map(|by_game| by_game.max(by_match.unwrap_or(0.0))) })
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn practice(shots: &[u16]) -> Practice {
        Practice {
            shots: shots.iter().map(|&shots| Some(shots).filter(|&shots| shots > 0)).collect(),
            ..Default::default()
        }
    }

    #[test]
    fn a_game_lost_to_a_fault_is_in_no_figure_and_no_pair() {
        let all = Shooting::of_all(&[practice(&[40, 50, 60, 90]), practice(&[38, 48, 58, 0]), practice(&[0; 4])], 100);
        assert_eq!((all[0].median(), all[0].worst(), all[0].difference), (Some(55.0), Some(90), None));
        assert_eq!((all[1].finished, all[1].median()), (3, Some(48.0)));
        assert_eq!(all[1].difference, Some(Estimate { mean: -2.0, margin: Some(0.0) }));
        // Student's t for two degrees of freedom is 4.303.
        assert!((all[1].shots.unwrap().margin.unwrap() - 4.303 * 10.0 / 3f64.sqrt()).abs() < 0.01);
        assert_eq!((all[2].shots, all[2].median(), all[2].worst(), all[2].time_per_move), (None, None, None, None));
    }

    #[test]
    fn intervals_cover_the_true_mean_whether_or_not_games_are_independent() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for luck in [0.0, 5.0] {
            let mut covers = || {
                let lucks: Vec<f64> = (0..10).map(|_| luck * rng.random_range(-1.0..1.0)).collect();
                let games: Vec<f64> = (0..200).map(|game| lucks[game / 20] + rng.random_range(-15.0..15.0)).collect();
                let Estimate { mean, margin } = estimate(games.iter().copied().map(Some), 20).unwrap();
                mean.abs() <= margin.unwrap()
            };
            let covered = (0..1000).filter(|_| covers()).count();
            assert!((930..990).contains(&covered), "{covered} of 1,000 with luck {luck}");
        }
    }
}
