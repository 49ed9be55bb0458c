//! Whole searches on simulated games. No luck cancels here, as it does between real bots.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;

/// What `referee tune --max-games 50000` gives to the search: 400 matches of 100.
const MATCHES: usize = 400;
const BATCH: usize = 24;

/// The Elo below the optimum at a point. The defaults are all 0.
type Loss = fn(&[f64]) -> f64;

/// Returns the values that the search ends on, against an opponent that has the defaults.
fn tune(loss: Loss, size: usize, seed: u64) -> Vec<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut samples = Vec::new();
    while samples.len() < MATCHES {
        for point in Search::new(&samples, size).next_points(BATCH.min(MATCHES - samples.len()), &mut rng) {
            let chance = 1.0 / (1.0 + 10f64.powf((loss(&point) - loss(&vec![0.0; size])) / 400.0));
            let wins = (0..100).filter(|_| rng.random_bool(chance)).count() as f64;
            let score = 400.0 * ((wins + 0.5) / (100.5 - wins)).log10();
            samples.push(Sample { point, score, group: samples.len() as u64 / 8 });
        }
    }
    let search = Search::new(&samples, size);
    let best = search.best();
    (0..size).map(|axis| if search.effect(&best, axis).is_clear { best[axis] } else { 0.0 }).collect()
}

/// Six parameters of unequal weight, 60 Elo from the defaults.
fn bowl(point: &[f64]) -> f64 {
    let optimum = [0.5, -0.4, 0.3, -0.6, 0.45, -0.35];
    let losses = [20.0, 12.0, 10.0, 8.0, 6.0, 4.0];
    (0..6).map(|axis| losses[axis] * (point[axis] / optimum[axis] - 1.0).powi(2)).sum()
}

/// `SIMULATED_TUNES` sets the number for each row.
#[test]
fn the_search_ends_near_the_optimum_of_many_kinds_of_surface() {
    let runs = std::env::var("SIMULATED_TUNES").map_or(4u64, |runs| runs.parse().unwrap());
    let surfaces: [(&str, Loss, usize); 6] = [
        ("quadratic", bowl, 6),
        ("a diagonal valley", |x| 150.0 * (x[0] - x[1] - 0.4).powi(2) + 40.0 * (x[0] + x[1] - 0.9).powi(2), 2),
        ("lopsided", |x| x.iter().map(|x| 25.0 * ((3.0 * (0.4 - x)).exp() - 3.0 * (0.4 - x) - 1.0)).sum(), 3),
        ("a peak on a plain", |x| 120.0 * (1.0 - (-3.0 * ((x[0] - 0.4).powi(2) + (x[1] + 0.3).powi(2))).exp()), 2),
        ("on a bound", |x| 40.0 * (1.0 - x[0]) + 80.0 * (x[1] - 0.5).powi(2), 2),
        ("beside a crash", |x| if x[0] < -0.5 { 2000.0 } else { 100.0 * (x[0] - 0.5).powi(2) + 60.0 * x[1] * x[1] }, 2),
    ];
    for (name, loss, size) in surfaces {
        let missing = (1000..1000 + runs).map(|seed| loss(&tune(loss, size, seed))).sum::<f64>() / runs as f64;
        println!("{name}: {:.0} Elo at the start, {missing:.2} at the end", loss(&vec![0.0; size]));
        assert!(missing < 4.0, "{name}");
    }
}

#[test]
fn a_parameter_that_does_nothing_keeps_its_default() {
    let ends: Vec<_> = (0..10).map(|seed| tune(|x| 100.0 * (x[0] - 0.6).powi(2), 2, seed)).collect();
    assert!(ends.iter().all(|end| (end[0] - 0.6).abs() < 0.2), "{ends:?}");
    assert!(ends.iter().filter(|end| end[1] == 0.0).count() >= 8, "{ends:?}");
}

#[test]
fn scores_that_never_differ_show_no_effect() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let points = Search::new(&[], 3).next_points(40, &mut rng);
    let samples: Vec<_> = points.into_iter().map(|point| Sample { point, score: 7.0, group: 0 }).collect();
    let search = Search::new(&samples, 3);
    assert!(search.next_points(5, &mut rng).concat().iter().chain(&search.best()).all(|x| x.abs() <= 1.0));
    assert!(!search.effect(&search.best(), 0).is_clear);
}
