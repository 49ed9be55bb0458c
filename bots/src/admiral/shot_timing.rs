//! Measures each placement's *lateness*: how late a player first shoots at it, as a z-score within its class.

use super::placement_table::PlacementTable;

/// Past games are weighted by this after each game, so that recent games matter most.
const DECAY: f32 = 0.99;
/// After this many games, a placement's own record counts as much as that of its mirror images.
const MIRROR_GAMES: f32 = 15.0;
/// The mirror images' record starts with this many games of zero lateness, so that one game cannot sway it.
const PRIOR_GAMES: f32 = 5.0;

pub(super) struct ShotTiming {
    /// For each placement, this is the weighted sum of its lateness in past games.
    sums: Vec<f32>,
    games: f32,
}

impl ShotTiming {
    pub(super) fn new<const W: usize>(table: &PlacementTable<W>) -> ShotTiming {
        ShotTiming { sums: vec![0.0; table.placements.len()], games: 0.0 }
    }

    /// Records one game's shots, and returns each placement's lateness in that game.
    pub(super) fn record<const W: usize>(&mut self, table: &PlacementTable<W>, shots: &[usize]) -> Vec<f32> {
        let unshot = table.cells.len().saturating_sub(shots.len());
        let mut times = vec![shots.len() as f32 + unshot as f32 / 2.0; table.cells.len()];
        for (time, &cell) in shots.iter().enumerate() {
            times[cell] = time as f32;
        }
        let first_shot =
            table.placements.iter().map(|info| info.cell_indices().map(|cell| times[cell]).fold(f32::MAX, f32::min));
        let scores = standardised(table, first_shot.collect());
        for (sum, score) in self.sums.iter_mut().zip(&scores) {
            *sum = *sum * DECAY + score;
        }
        self.games = self.games * DECAY + 1.0;
        scores
    }

    /// Predicts each placement's lateness in the next game.
    pub(super) fn forecast<const W: usize>(&self, table: &PlacementTable<W>) -> Vec<f32> {
        // Most players treat mirror images alike, so pooling their records helps while there are few games.
        let mut mirrored = vec![(0.0, PRIOR_GAMES); self.sums.len()];
        for (info, sum) in table.placements.iter().zip(&self.sums) {
            mirrored[info.mirror].0 += sum;
            mirrored[info.mirror].1 += self.games;
        }
        let forecasts = table.placements.iter().zip(&self.sums).map(|(info, sum)| {
            let (mirror_sum, mirror_games) = mirrored[info.mirror];
            (sum + MIRROR_GAMES * mirror_sum / mirror_games) / (self.games + MIRROR_GAMES)
        });
        forecasts.collect()
    }
}

fn standardised<const W: usize>(table: &PlacementTable<W>, mut values: Vec<f32>) -> Vec<f32> {
    for class in &table.classes {
        let values = &mut values[class.placements.clone()];
        let mean = values.iter().sum::<f32>() / values.len() as f32;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / values.len() as f32;
        for value in values {
            *value = (*value - mean) / variance.sqrt().max(1.0);
        }
    }
    values
}
