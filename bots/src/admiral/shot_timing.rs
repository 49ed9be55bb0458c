//! How late a shooter comes to each place, from its shots in past games.

use super::atlas::Atlas;

/// The share of the past that outlasts a game.
const MEMORY: f32 = 0.99;
/// A place's own record counts as much as its mirror images' after so many games.
const MIRROR_GAMES: f32 = 15.0;
/// Their record is half believed after so many games.
const CAUTION: f32 = 5.0;

pub(super) struct Lateness {
    /// For each place, the sum of its past scores, with older games fading.
    sums: Vec<f32>,
    games: f32,
}

impl Lateness {
    pub(super) fn new<const W: usize>(atlas: &Atlas<W>) -> Lateness {
        Lateness { sums: vec![0.0; atlas.places.len()], games: 0.0 }
    }

    /// Adds one game, and returns how late each place was first shot in it, as a standard score in its class.
    pub(super) fn record<const W: usize>(&mut self, atlas: &Atlas<W>, shots: &[usize]) -> Vec<f32> {
        let unshot = atlas.cells.len().saturating_sub(shots.len());
        let mut times = vec![shots.len() as f32 + unshot as f32 / 2.0; atlas.cells.len()];
        shots.iter().enumerate().for_each(|(time, &cell)| times[cell] = time as f32);
        let first_shot = atlas.places.iter().map(|place| place.run().map(|cell| times[cell]).fold(f32::MAX, f32::min));
        let scores = standardised(atlas, first_shot.collect());
        self.sums.iter_mut().zip(&scores).for_each(|(sum, score)| *sum = *sum * MEMORY + score);
        self.games = self.games * MEMORY + 1.0;
        scores
    }

    /// The score that each place can expect in the next game.
    pub(super) fn forecast<const W: usize>(&self, atlas: &Atlas<W>) -> Vec<f32> {
        // Most shooters treat mirror images alike, so each place borrows from its own while games are few.
        let mut mirrored = vec![(0.0, CAUTION); self.sums.len()];
        for (place, sum) in atlas.places.iter().zip(&self.sums) {
            mirrored[place.mirror].0 += sum;
            mirrored[place.mirror].1 += self.games;
        }
        let forecasts = atlas.places.iter().zip(&self.sums).map(|(place, sum)| {
            let (mirror_sum, mirror_games) = mirrored[place.mirror];
            (sum + MIRROR_GAMES * mirror_sum / mirror_games) / (self.games + MIRROR_GAMES)
        });
        forecasts.collect()
    }
}

fn standardised<const W: usize>(atlas: &Atlas<W>, mut values: Vec<f32>) -> Vec<f32> {
    for class in &atlas.classes {
        let values = &mut values[class.places.clone()];
        let mean = values.iter().sum::<f32>() / values.len() as f32;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / values.len() as f32;
        values.iter_mut().for_each(|value| *value = (*value - mean) / variance.sqrt().max(1.0));
    }
    values
}
