//! Fits the search's weights, by experiments in classic games against uniform fleets.
//!
//! Now and then a search shot goes to a random one of the best cells, or a random empty cell is shown for free. A
//! regression of each game's length on the features of those cells, less their mean, gives the shots that each saves.

use std::ops::Range;
use std::thread;

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use referee_game::{Board, Fleet, Rules};

use super::aim;
use super::belief::Belief;
use super::bitboard::Bitboard;
use super::budget::{MAX_COUNT_STEPS, MAX_EXPLANATIONS};
use super::evidence::Evidence;
use super::hidden_ship::{FEATURES, HiddenShip};
use super::inference::{Inference, Prior};
use super::placement_table::PlacementTable;
use super::search::{AllWeights, MISS_ROW, Search, WEIGHTS, Weights, shot_row};

/// The chances, for each search shot, of the two experiments.
const RANDOM_SHOT: f64 = 0.3;
const FREE_MISS: f64 = 0.04;
/// A random shot goes to one of this many best cells.
const BEST_CELLS: usize = 12;
/// A weight is expected to be about this far from where it started. This steadies the features that are alike.
const PRIOR_SPREAD: f64 = 0.1;
/// The games of earlier rounds are weighted by this after each round, as they were played with other weights.
const DECAY: f64 = 0.8;

/// The terms of the regression are one for each weight, then those for luck, and last a constant.
const WEIGHT_TERMS: usize = (MISS_ROW + 1) * 2 * FEATURES;
/// Luck is the hits less their chances. It says nothing of the weights, but explains most of a game's length.
const LUCK_TERMS: usize = 3 * MISS_ROW + 1;
const TERMS: usize = WEIGHT_TERMS + LUCK_TERMS + 1;

/// The terms of one game, followed by its length.
type Sample = [f64; TERMS + 1];

/// Plays `rounds` of `games`, and gives `show` the weights after each, as Rust source. With `afresh` it starts from
/// weights that only count the chance of a hit, and otherwise from those in `search.rs`.
pub fn fit_weights(rounds: u64, games: u64, afresh: bool, mut show: impl FnMut(&str)) {
    let by_chance = [0.5, 0.0, 0.0, 0.0, 0.0, 0.0];
    let start = if afresh { [Weights { last: by_chance, earlier: by_chance }; MISS_ROW + 1] } else { WEIGHTS };
    let mut weights = start;
    let mut products = vec![[0.0; TERMS + 1]; TERMS + 1];
    for round in 0..rounds {
        for sum in products.iter_mut().flatten() {
            *sum *= DECAY;
        }
        for sample in play_all(&weights, round * games..(round + 1) * games) {
            add_products(&mut products, &sample);
        }
        weights = solve(&products, &start);
        show(&weights.map(|row| format!("    {row:.3?},\n")).concat());
    }
}

fn add_products(products: &mut [Sample], sample: &Sample) {
    for (row, left) in products.iter_mut().zip(sample) {
        for (sum, right) in row.iter_mut().zip(sample) {
            *sum += left * right;
        }
    }
}

fn play_all(weights: &AllWeights, seeds: Range<u64>) -> Vec<Sample> {
    let table = PlacementTable::<2>::new(&Rules::classic());
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let play_on_core = |core: usize| -> Vec<Sample> {
        let own_seeds = seeds.clone().skip(core).step_by(cores);
        own_seeds.filter_map(|seed| play(&table, weights, seed)).collect()
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|core| scope.spawn(move || play_on_core(core))).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("no panic")).collect()
    })
}

/// Returns `None` in the rare game where sampling leaves no explanation of the hits.
fn play(table: &PlacementTable<2>, weights: &AllWeights, seed: u64) -> Option<Sample> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let fleet = Fleet::random(&table.rules, rng.random());
    let ship_length = |cell: usize| fleet.ship_at(table.cells[cell]).map(|ship| table.rules.ships[ship].length);
    let mut board = Board::new(&table.rules, fleet.clone());
    let mut evidence = Evidence::new(table);
    let prior = Prior::uniform(table);
    let mut sample = [0.0; TERMS + 1];
    sample[TERMS - 1] = 1.0;
    while !board.is_sunk() {
        let inference = Inference::new(table, &evidence, &prior, MAX_EXPLANATIONS, usize::MAX, &mut rng);
        let belief = Belief::new(&inference, MAX_COUNT_STEPS as f64)?;
        let search = Search::new(table, &belief, &Bitboard::EMPTY, weights);
        let mut cell = aim::choose(&inference, &belief, &Bitboard::EMPTY, weights, usize::MAX, &mut rng)?;
        let mut is_free = false;
        if belief.damaged.iter().all(|&chance| chance == 0.0) {
            let mut open: Vec<usize> = (0..table.cells.len()).filter(|&cell| search.chances[cell] > 0.0).collect();
            let empty: Vec<usize> = open.iter().copied().filter(|&cell| ship_length(cell).is_none()).collect();
            for &each in &empty {
                add(&mut sample, &search, each, |_| MISS_ROW, -FREE_MISS / empty.len() as f64);
            }
            is_free = !empty.is_empty() && rng.random_bool(FREE_MISS);
            if is_free {
                cell = *empty.choose(&mut rng)?;
                add(&mut sample, &search, cell, |_| MISS_ROW, 1.0);
            } else if rng.random_bool(RANDOM_SHOT) {
                let values = search.shot_values();
                open.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
                open.truncate(BEST_CELLS);
                cell = *open.choose(&mut rng)?;
                for &each in &open {
                    add(&mut sample, &search, each, shot_row, -1.0 / open.len() as f64);
                }
                add(&mut sample, &search, cell, shot_row, 1.0);
            }
        }
        if !is_free {
            add_luck(&mut sample, &search, &belief, cell, ship_length(cell));
            sample[TERMS] += 1.0;
        }
        board.fire(table.cells[cell]).ok()?;
        evidence.learn(table, board.announcements().last()?);
    }
    Some(sample)
}

/// Adds a cell's features to the terms of the weights. They count against the length, as a weight is shots saved.
fn add(sample: &mut Sample, search: &Search, cell: usize, row: impl Fn(&HiddenShip) -> usize, scale: f64) {
    for (ship, last, earlier) in search.factors(|ship| ship.count) {
        let features =
            [last, earlier].into_iter().flat_map(|factor| ship.features.iter().map(move |all| factor * all[cell]));
        let terms = &mut sample[row(ship) * 2 * FEATURES..];
        for (term, feature) in terms.iter_mut().zip(features) {
            *term -= scale * f64::from(feature);
        }
    }
}

/// `hit` is the length of the ship on the cell, if there is one.
fn add_luck(sample: &mut Sample, search: &Search, belief: &Belief, cell: usize, hit: Option<usize>) {
    let luck = &mut sample[WEIGHT_TERMS..][..LUCK_TERMS];
    if belief.damaged[cell] > 0.0 {
        luck[LUCK_TERMS - 1] += f64::from(hit.is_some()) - belief.damaged[cell] - f64::from(search.chances[cell]);
        return;
    }
    for (ship, last, _) in search.factors(|ship| ship.count) {
        let surprise = f32::from(hit == Some(ship.length)) - ship.count * ship.coverage[cell];
        let sizes = [1.0, ship.shots_to_find / 10.0, last / ship.count.max(1.0) * ship.shots_to_find / 10.0];
        let terms = &mut luck[3 * shot_row(ship)..];
        for (term, size) in terms.iter_mut().zip(sizes) {
            *term += f64::from(surprise * size);
        }
    }
}

/// Solves the regression one term at a time, with each weight drawn towards its `start`.
fn solve(products: &[Sample], start: &AllWeights) -> AllWeights {
    let start: Vec<f64> = start.iter().flat_map(|row| row.last.into_iter().chain(row.earlier)).map(f64::from).collect();
    let mut fitted = [0.0; TERMS];
    let explained = |row: &Sample, fitted: &[f64]| row.iter().zip(fitted).map(|(sum, term)| sum * term).sum::<f64>();
    for _ in 0..20_000 {
        let variance = (products[TERMS][TERMS] - explained(&products[TERMS], &fitted)) / products[TERMS - 1][TERMS - 1];
        for (index, row) in products[..TERMS].iter().enumerate() {
            let (pull, towards) = match start.get(index) {
                Some(&weight) => (variance.max(1.0) / PRIOR_SPREAD.powi(2), weight),
                // The other terms get only enough pull to avoid a division by zero.
                None => (1e-9, 0.0),
            };
            let slope = row[TERMS] - explained(row, &fitted) + pull * (towards - fitted[index]);
            fitted[index] += slope / (row[index] + pull);
        }
    }
    let part = |first: usize| std::array::from_fn(|feature| fitted[first * FEATURES + feature] as f32);
    std::array::from_fn(|row| Weights { last: part(2 * row), earlier: part(2 * row + 1) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_regression_finds_the_weights_that_made_the_lengths() {
        let truth: Vec<f32> = WEIGHTS.iter().flat_map(|row| row.last.into_iter().chain(row.earlier)).collect();
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut products = vec![[0.0; TERMS + 1]; TERMS + 1];
        for _ in 0..500 {
            let mut sample: Sample = std::array::from_fn(|_| rng.random_range(-10.0..10.0));
            sample[TERMS - 1] = 1.0;
            sample[TERMS] =
                44.0 + truth.iter().zip(sample).map(|(&weight, term)| f64::from(weight) * term).sum::<f64>();
            add_products(&mut products, &sample);
        }
        let fitted = solve(&products, &[Weights { last: [0.0; FEATURES], earlier: [0.0; FEATURES] }; MISS_ROW + 1]);
        let fitted = fitted.iter().flat_map(|row| row.last.into_iter().chain(row.earlier));
        assert!(fitted.zip(truth).all(|(fitted, truth)| (fitted - truth).abs() < 0.02));
    }

    #[test]
    fn each_round_shows_new_weights() {
        let mut shown = Vec::new();
        fit_weights(2, 10, false, |weights| shown.push(weights.to_owned()));
        assert!(shown[0] != shown[1] && shown[1].lines().count() == 4 && !shown[1].contains("NaN"), "{shown:?}");
    }
}
